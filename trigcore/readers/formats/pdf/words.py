"""Words that typesetting has cut in two, at a line's end or after a drop cap."""

import re
from collections import Counter
from functools import cached_property

from trigcore.readers.formats.pdf.extract import BROKEN, Line

_WORD = re.compile(rf"[^\W\d_]+(?:(?:-|{BROKEN}\n)[^\W\d_]+)*")
_BREAK = re.compile(rf"(\w{{0,30}}){BROKEN}\n?(\w*)")
_INITIAL = re.compile(r"([\"'“‘]?([A-Z]))(?: (.*))?")
_KEEPS_HYPHEN = re.compile(
    r"(?:self|half|well|non|anti|ill)-(?!ish|less|ness|sense|cs?\b|qu|dote)", re.I
)
_MAY_STAND_ALONE = "AIO"


class Vocabulary:
    """The book's own words tell which way of joining two pieces it uses."""

    def __init__(self, pages: list[list[Line]]) -> None:
        self._pages = pages

    @cached_property
    def _counts(self) -> Counter[str]:
        counts: Counter[str] = Counter()
        for lines in self._pages:
            counts.update(_WORD.findall("\n".join(line.text for line in lines).lower()))
        return counts

    def mend_hyphens(self, paragraph: str) -> str:
        return _BREAK.sub(self._joined, paragraph) if BROKEN in paragraph else paragraph

    def with_drop_caps_joined(self, lines: list[Line]) -> list[Line]:
        joined: list[Line] = []
        for line in lines:
            before = _INITIAL.fullmatch(joined[-1].text) if joined else None
            if before and not before[3] and _is_beside(joined[-1], line):
                joined[-1] = line._replace(text=self._after_initial(before, line.text))
            elif line.opens_large and (own := _INITIAL.fullmatch(line.text)) and own[3]:
                joined.append(line._replace(text=self._after_initial(own, own[3])))
            else:
                joined.append(line)
        return joined

    def _joined(self, pieces: re.Match[str]) -> str:
        head, tail = pieces[1], pieces[2]
        closed, hyphened = head + tail, f"{head}-{tail}"
        counts = self._counts
        if counts[closed.lower()] or counts[hyphened.lower()]:
            return closed if counts[closed.lower()] > counts[hyphened.lower()] else hyphened
        are_words = all(len(each) > 3 and counts[each.lower()] for each in (head, tail))
        is_name = head[-1:].islower() and not tail[:1].islower()
        return hyphened if are_words or is_name or _KEEPS_HYPHEN.match(hyphened) else closed

    def _after_initial(self, initial: re.Match[str], rest: str) -> str:
        word = match[0].lower() if (match := _WORD.match(rest)) else ""
        # Less one, because this very occurrence is in the counts.
        is_apart = initial[2] in _MAY_STAND_ALONE and (
            self._counts[word] - 1 > self._counts[initial[2].lower() + word]
        )
        return initial[1] + " " * is_apart + rest


def _is_beside(initial: Line, line: Line) -> bool:
    is_level = line.top - line.size / 2 > initial.bottom
    return initial.size > 1.3 * line.size and is_level and line.left > initial.left
