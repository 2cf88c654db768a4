"""One module for each output format. Each has `write(results, stream)`, which streams."""

from collections.abc import Iterable
from importlib import import_module
from typing import Literal, TextIO

from trigcore.result import Result

Format = Literal["table", "jsonl", "csv", "pan", "html"]


def write_report(format: Format, results: Iterable[Result], stream: TextIO) -> None:
    import_module(f"{__name__}.{format}").write(results, stream)
