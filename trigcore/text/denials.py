"""Plain denials, such as "nobody died", with the denied word hidden from the models.

The small models heed the word and overlook the "nobody". Only a denial that ends its clause
counts, so "nobody died but Tom" and "no one was killed, except the driver" stay as they are.
"""

import re

from trigcore.text.masking import in_place_of

_HELPERS = r"(?:(?:had|has|was|is|were|got|gets|been|ever|actually|badly|seriously)\s+){0,3}"
_HARMS = "died|dies|dead|killed|murdered|drowned|hurt|harmed|injured|wounded|stabbed|shot"
_WHEN = r"(?:\s+(?:(?:that|this|last)\s+\w+|today|tonight|yesterday|after\s+all|at\s+all))?"
_DENIAL = re.compile(
    rf"[Nn]o(?<!\w..)(?:(?:body|[-\s]+one)\s+{_HELPERS}({_HARMS})"
    r"|\s+(blood|bloodshed|deaths|casualties|fatalities|injuries|violence))"
    rf"(?={_WHEN}(?:\s*[.,;!]|\s+and\b|\s*\Z))"
    rf"(?!{_WHEN}\W*(?i:but|except|save|apart|aside|other|besides|only|until|yet)\b)"
)
_HARMLESS = "late"


def without_denials(text: str) -> str:
    """No offset moves."""

    def hide(denial: re.Match[str]) -> str:
        word = denial[1] or denial[2]
        return denial[0].removesuffix(word) + in_place_of(word, _HARMLESS)

    return _DENIAL.sub(hide, text)
