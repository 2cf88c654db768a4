"""One module for each output format. Each has `write(results, stream)`, which streams."""

from collections.abc import Iterable
from importlib import import_module
from pathlib import Path
from typing import Literal, TextIO

from trigcore.result import Result

Format = Literal["table", "jsonl", "csv", "pan", "html"]
_FORMAT_OF_SUFFIX: dict[str, Format] = {".jsonl": "jsonl", ".csv": "csv", ".html": "html"}


def format_of_file(path: Path | None) -> Format | None:
    """The format that the name's ending asks for."""
    return _FORMAT_OF_SUFFIX.get(path.suffix.lower()) if path else None


def write_report(format: Format, results: Iterable[Result], stream: TextIO) -> None:
    import_module(f"{__name__}.{format}").write(results, stream)
