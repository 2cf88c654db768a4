"""Users' text made safe for a terminal, and small pieces of wording."""

import re

# Control codes, lone surrogates, and the marks that reorder or break a line.
_ACTIVE = re.compile("[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff]")


def printable(text: str, keep: str = "") -> str:
    """The text with each character that a terminal would obey replaced, except those to `keep`."""
    return _ACTIVE.sub(lambda found: found[0] if found[0] in keep else "\ufffd", text)


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"
