"""Chapters named so that a reader can find them, without their titles, which can spoil."""

from collections.abc import Iterable, Sequence

from trigcore.readers.story.headings import parse_heading, parse_numeral
from trigcore.result import Result

_SPELT = (
    *("one", "two", "three", "four", "five", "six", "seven", "eight", "nine", "ten", "eleven"),
    *("twelve", "thirteen", "fourteen", "fifteen", "sixteen", "seventeen", "eighteen", "nineteen"),
)


def chapter_numbers(numbers: Sequence[int], result: Result) -> str:
    """Ascending positions, such as `2-4, 7`.

    After a prologue the book counts differently, and the reader would skip the wrong pages.
    Its own numbering is then added: `2-4 (headed Chapter 1 to Chapter 3)`.
    """
    titles = {p.chapter: p.chapter_title for found in result.warnings for p in found.passages}
    headings = {n: label for n in numbers if (label := _label_in(titles.get(n) or ""))}
    runs = _runs(numbers)
    positions = ", ".join("-".join(map(str, run)) for run in runs)
    if all(_number_in(label) == position for position, label in headings.items()):
        return positions
    named = (" to ".join(headings.get(n, "(no number)") for n in run) for run in runs)
    return f"{positions} (headed {', '.join(named)})"


def in_chapters(numbers: Sequence[int], result: Result) -> str:
    if not numbers:
        return ""
    return f"chapter{'s' * (len(numbers) > 1)} {chapter_numbers(numbers, result)}"


def _label_in(title: str) -> str | None:
    if heading := parse_heading(title):
        return heading.label
    return title.partition(".")[0] if parse_numeral(title) else None


def _number_in(label: str) -> int | None:
    word = label.split()[-1].lower()
    return _SPELT.index(word) + 1 if word in _SPELT else parse_numeral(word.upper())


def _runs(numbers: Iterable[int]) -> list[list[int]]:
    """The first and last of each unbroken run, or its only number."""
    runs: list[list[int]] = []
    for number in numbers:
        if runs and runs[-1][-1] == number - 1:
            runs[-1][1:] = [number]
        else:
            runs.append([number])
    return runs
