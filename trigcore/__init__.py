"""On-device trigger warnings: what a story holds, and where."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from trigcore.document import Chapter
    from trigcore.errors import Cancelled, SetupError
    from trigcore.options import Options, Topic
    from trigcore.result import Answer, Finding, Passage, Result
    from trigcore.tagger import Tagger

__all__ = [
    "Answer",
    "Cancelled",
    "Chapter",
    "Finding",
    "Options",
    "Passage",
    "Result",
    "SetupError",
    "Tagger",
    "Topic",
]

_HOMES = {
    "Answer": "result",
    "Cancelled": "errors",
    "Chapter": "document",
    "Finding": "result",
    "Options": "options",
    "Passage": "result",
    "Result": "result",
    "SetupError": "errors",
    "Tagger": "tagger",
    "Topic": "options",
}


def __getattr__(name: str) -> Any:
    # Importing NumPy starts threads, so nothing is loaded until a name is used.
    if name not in _HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_HOMES[name]}"), name)
