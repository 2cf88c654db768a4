"""`trigcore text`."""

import sys
from typing import Annotated

import typer

from trigcore.document import Unreadable
from trigcore.frontends.cli.common import INCOMPLETE, IdColumn, TextColumn, say
from trigcore.reports.terminal import printable


def text(
    file: Annotated[str, typer.Argument(metavar="FILE", help="A file, or - for standard input.")],
    text_column: TextColumn = None,
    id_column: IdColumn = None,
) -> None:
    """Print the text as it was read. Passages' offsets count into it."""
    from trigcore.readers import Columns, read_paths

    complete, separator = True, ""
    for document in read_paths([file], Columns(text_column, id_column)):
        problem = document.error if isinstance(document, Unreadable) else document.unread
        if not isinstance(document, Unreadable):
            story = printable(document.text, keep="\n\t") if sys.stdout.isatty() else document.text
            sys.stdout.write(separator + story)
            separator = "\n\n"
        if problem:
            say(f"{document.id}: {problem}")
            complete = False
    if not complete:
        raise typer.Exit(INCOMPLETE)
