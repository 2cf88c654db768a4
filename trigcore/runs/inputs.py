"""Checks of a run's inputs against its output file, made before any tagging."""

import os
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from pathlib import Path

from trigcore.document import Unreadable
from trigcore.errors import SetupError
from trigcore.readers import Columns, Listing, Loaded, load, parse
from trigcore.readers.folders import STANDARD_INPUT
from trigcore.runs.guard import Guard, WouldLoseResults
from trigcore.runs.ledger import Entry
from trigcore.runs.output import Output, is_same_file, is_stream
from trigcore.runs.reports import format_of


def inputs_beside(output: Output, paths: Sequence[str]) -> Sequence[str]:
    """The paths to read. Raises if the output is among them, or if they hold nothing."""
    if format_of(output.file):
        # A report is no input, though it may lie in an input folder, where `shelf/*` matches it.
        paths = [path for path in paths if not is_same_file(path, output.status)] or paths
        output.refuse_if_among(paths)
    else:
        output.refuse_if_among(source for source in Listing(paths) if isinstance(source, Path))
    if output.status.st_size and all(map(_is_missing, Listing(paths, output.status))):
        raise SetupError(f"There is nothing to tag at {paths[0]}. {output.path} is unchanged.")
    return paths


def check_ahead(guard: Guard, paths: Sequence[str], columns: Columns, output: Output) -> None:
    """Refuses now a run that the guard would refuse at its end, if the inputs show that."""
    if not guard.has_results_to_lose or any(map(can_be_read_only_once, paths)):
        return

    def entries(prepare: Callable[[Loaded], Loaded]) -> Iterator[Entry]:
        for source in Listing(paths, output.status):
            yield from (Entry.at_best(prepare(each)) for each in load(source, columns))

    with suppress(WouldLoseResults):
        guard.check(entries(lambda loaded: loaded))
        return
    guard.check(entries(parse))  # slower, but it knows a renamed book by its text


def can_be_read_only_once(path: str) -> bool:
    with suppress(OSError):
        return path == "-" or is_stream(Path(path))
    return False


def _is_missing(source: Path | Unreadable) -> bool:
    """As with a misspelt path, or the empty folder of a disk that is not mounted."""
    if isinstance(source, Unreadable):
        return True
    return source != STANDARD_INPUT and not os.path.exists(source)  # noqa: PTH110 (never raises)
