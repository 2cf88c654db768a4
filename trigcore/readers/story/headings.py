"""Headings that can be told by their words alone."""

import re
from typing import Literal, NamedTuple

_UNITS = "one|two|three|four|five|six|seven|eight|nine"
_TEENS = ("thir", "four", "fif", "six", "seven", "eigh", "nine")
_SPELT = (
    rf"(?:twenty|thirty|forty|fifty|sixty|seventy|eighty|ninety)(?:[- ](?:{_UNITS}))?"
    rf"|(?:{'|'.join(_TEENS)})teen|ten|eleven|twelve|(?:one )?hundred|zero|{_UNITS}"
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
    r"(?:(?: of |/)\d{1,4})?(?:$| ?[.:|*=~_\]—–-]| (?-i:[^a-z]))",
    re.I,
)
_NUMERAL = re.compile(r"(\d{1,3})\.?|([IVXLC]{1,8})(?:\.|\. [A-Z].{0,60}(?<!\.))?")
_ROMAN_DIGITS = {"I": 1, "V": 5, "X": 10, "L": 50, "C": 100}
_WORD = re.compile(r"chapter|chap|ch|stave|canto|episode|[a-z]+", re.I)
_CARDINALS = f"zero|{_UNITS}|ten|eleven|twelve|{'teen|'.join(_TEENS)}teen".split("|")
_ORDINALS = "first second third fourth fifth sixth seventh eighth ninth tenth eleventh twelfth"
_ORDINAL_FIRST = re.compile(rf"({_ORDINALS.replace(' ', '|')}) (part|book|volume|act)\.?", re.I)
_TENS = ("twent", "thirt", "fort", "fift", "sixt", "sevent", "eight", "ninet")
_VALUES = {
    **{word + end: value for value, word in enumerate(_CARDINALS) for end in ("", "th")},
    **{word: value for value, word in enumerate(_ORDINALS.split(), 1)},
    **{stem + end: 10 * tens for tens, stem in enumerate(_TENS, 2) for end in ("y", "ieth")},
    "hundred": 100,
}


class Heading(NamedTuple):
    kind: Literal["chapter", "part", "extra"]
    """A prologue is an extra: it is story, but has no chapter number."""
    label: str
    part: "Heading | None" = None
    """The part that the same line names: "Book Two: Chapter 1"."""

    @property
    def word(self) -> str:
        """What the book calls such a division: "chapter", "book", "prologue"."""
        word = match[0].lower() if (match := _WORD.match(self.label)) else "chapter"
        return "chapter" if word in ("chap", "ch") else word

    @property
    def number(self) -> int | None:
        return parse_number(_WORD.sub("", self.label, 1).strip(". "))

    @property
    def name(self) -> str:
        number = self.number
        return self.label.capitalize() if number is None else f"{self.word.title()} {number}"


def parse_heading(line: str) -> Heading | None:
    if ordinal := _ORDINAL_FIRST.fullmatch(line):
        return Heading("part", f"{ordinal[2]} {ordinal[1]}")
    match = _HEADING.match(line)
    if not match or len(CHAPTER_LABEL.findall(line)) > 2:
        return None
    if inner := CHAPTER_LABEL.search(line):  # also "Book Two: Chapter 1"
        part = Heading("part", match["label"]) if match["part"] else None
        return Heading("chapter", inner[0], part)
    return Heading("part" if match["part"] else "extra", match["label"])


def parse_numeral(line: str) -> int | None:
    """The value of a line such as "12", "XII." or "XII. The Flood"."""
    if not (match := _NUMERAL.fullmatch(line)):
        return None
    return parse_number(match[1] or match[2])


def parse_number(text: str) -> int | None:
    """The value of "21", "XXI", "twenty-one" or "the Twenty-First"."""
    if text.isdecimal():
        return int(text)
    if (
        text
        and (digits := [_ROMAN_DIGITS.get(letter, 0) for letter in text.upper()])
        and all(digits)
    ):
        pairs = zip(digits, [*digits[1:], 0], strict=True)
        return sum(-digit if digit < after else digit for digit, after in pairs)
    words = text.lower().replace("-", " ").removeprefix("the ").replace("one hundred", "hundred")
    values = [_VALUES.get(word, -1) for word in words.split()]
    return sum(values) if values and min(values) >= 0 else None
