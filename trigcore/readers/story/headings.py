"""Headings that can be told by their words alone."""

import re
from typing import Literal, NamedTuple

_UNITS = "one|two|three|four|five|six|seven|eight|nine"
_SPELT = (
    rf"(?:twenty|thirty|forty|fifty|sixty|seventy|eighty|ninety)(?:[- ](?:{_UNITS}))?"
    rf"|(?:thir|four|fif|six|seven|eigh|nine)teen|ten|eleven|twelve|(?:one )?hundred|zero|{_UNITS}"
    r"|(?:the )?(?:\w+ty[- ])?(?:first|second|third|fourth|fifth|sixth|seventh|eighth|ninth)"
    r"|the (?:tenth|eleventh|twelfth|\w+teenth|\w+tieth|last)"
)
_ROMAN = r"(?=[ivxlc])c{0,3}(?:xc|xl|l?x{0,3})(?:ix|iv|v?i{0,3})(?<=[ivxlc])"
NUMBER = rf"(?:\d{{1,5}}|{_SPELT}|{_ROMAN})(?![^\W_])"

CHAPTER_LABEL = re.compile(rf"\b(?:chapter|chap\.|ch\.|stave|canto|episode) ?{NUMBER}", re.I)
_HEADING = re.compile(
    rf"[#*=~_\[—– -]{{0,12}}(?P<label>(?P<chapter>{CHAPTER_LABEL.pattern[2:]})"
    rf"|(?P<part>(?:part|book|volume|act|arc) {NUMBER})"
    rf"|letter {NUMBER}|(?:prologue|epilogue|interlude)(?: {NUMBER})?)"
    # "Chapter 3 was the worst." is a sentence.
    r"(?:$| ?[.:|*=~_\]—–-]| (?-i:[^a-z]))",
    re.I,
)
_FIRST = re.compile(r"(?<![\w-])(?<!ty )(?:0*1|i|one|first)$|[a-z.]0*1$", re.I)
_NUMERAL = re.compile(r"(\d{1,3})\.?|([IVXLC]{1,8})(?:\.|\. [A-Z].{0,60}(?<!\.))?")
_ROMAN_DIGITS = {"I": 1, "V": 5, "X": 10, "L": 50, "C": 100}


class Heading(NamedTuple):
    kind: Literal["chapter", "part", "extra"]
    """A prologue is an extra: it is story, but has no chapter number."""
    label: str

    @property
    def is_chapter_one(self) -> bool:
        return self.kind == "chapter" and bool(_FIRST.search(self.label))


def parse_heading(line: str) -> Heading | None:
    match = _HEADING.match(line)
    if not match or len(CHAPTER_LABEL.findall(line)) > 2:
        return None
    if inner := CHAPTER_LABEL.search(line):  # also "Book Two: Chapter 1"
        return Heading("chapter", inner[0])
    return Heading("part" if match["part"] else "extra", match["label"])


def parse_numeral(line: str) -> int | None:
    """The value of a line such as "12", "XII." or "XII. The Flood"."""
    if not (match := _NUMERAL.fullmatch(line)):
        return None
    if match[1]:
        return int(match[1])
    digits = [_ROMAN_DIGITS[letter] for letter in match[2]]
    return sum(-d if d < after else d for d, after in zip(digits, [*digits[1:], 0], strict=True))
