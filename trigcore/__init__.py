"""On-device trigger warnings: what a story holds, and where."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from trigcore.document import Chapter, Locator
    from trigcore.errors import Cancelled, SetupError
    from trigcore.options import Options, Topic
    from trigcore.profile import Profile
    from trigcore.related_words import words_for
    from trigcore.result import Answer, Finding, Passage, Result
    from trigcore.runs.marking import mark_book
    from trigcore.tagger import Tagger

__version__ = "0.1.0"

__all__ = [
    "Answer",
    "Cancelled",
    "Chapter",
    "Finding",
    "Locator",
    "Options",
    "Passage",
    "Profile",
    "Result",
    "SetupError",
    "Tagger",
    "Topic",
    "mark_book",
    "words_for",
]

_HOMES = {
    "Answer": "result",
    "Cancelled": "errors",
    "Chapter": "document",
    "Finding": "result",
    "Locator": "document",
    "Options": "options",
    "Passage": "result",
    "Profile": "profile",
    "Result": "result",
    "SetupError": "errors",
    "Tagger": "tagger",
    "Topic": "options",
    "mark_book": "runs.marking",
    "words_for": "related_words",
}


def __getattr__(name: str) -> Any:
    # Importing NumPy starts threads, so nothing is loaded until a name is used.
    if name not in _HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_HOMES[name]}"), name)
