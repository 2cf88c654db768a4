"""Places in a book, named so that a reader can find them. Never by title, which can spoil."""

import re
from collections.abc import Iterable, Sequence
from itertools import groupby

from trigcore.readers.story.headings import parse_heading, parse_numeral
from trigcore.result import Finding, Passage, Result

_NUMBERED = re.compile(r"(?P<stem>.+) (?P<number>\d{1,9})")
_PERCENTAGES_SHOWN = 6


class Places:
    """A chapter goes by the book's name for it. Without a safe name, a place is a percentage."""

    def __init__(self, result: Result) -> None:
        self._characters = max(result.characters, 1)
        self._in_asides = result.in_asides
        findings = result.findings if result.chapters > 1 else ()
        passages = [passage for finding in findings for passage in finding.passages]
        self.names = {p.chapter: p.chapter_name for p in passages if p.chapter_name}
        """By the chapter's position."""
        self._is_ambiguous = False
        if not self.names:
            self.names, self._is_ambiguous = _names_from_headings(passages)

    def percent(self, offset: int) -> int:
        return 100 * offset // self._characters

    def of(self, passages: Iterable[Passage]) -> str:
        """Such as `Prologue; Part 2, chapters 4-6, 9`, or `at 12%, 40%`."""
        passages = sorted(passages, key=lambda passage: passage.start)
        named = [self.names[p.chapter] for p in passages if p.chapter in self.names]
        unnamed = [self.percent(p.start) for p in passages if p.chapter not in self.names]
        parts = [*_join_names(dict.fromkeys(named)), _percentages(list(dict.fromkeys(unnamed)))]
        start = (
            f" (from {self.percent(passages[0].start)}%)" if named and self._is_ambiguous else ""
        )
        return "; ".join(filter(None, parts)) + start

    def of_finding(self, finding: Finding) -> str:
        aside = "in a note, summary or comment" * (finding.label in self._in_asides)
        return "; ".join(filter(None, [self.of(finding.passages), aside])) or "place unknown"

    def of_stretch(self, chapter: int, start: int, end: int) -> str:
        """Such as `Chapter 4, at 12-13%`."""
        first, last = self.percent(start), self.percent(end)
        extent = f"at {first}%" if first == last else f"at {first}-{last}%"
        return f"{self.names[chapter]}, {extent}" if chapter in self.names else extent


def _names_from_headings(passages: Sequence[Passage]) -> tuple[dict[int, str], bool]:
    """For a result without chapter names. Also whether they may be those of just one part."""
    titles = {passage.chapter: passage.chapter_title or "" for passage in passages}
    headings = {n: heading for n, title in titles.items() if (heading := parse_heading(title))}
    extras = {n: heading.label for n, heading in headings.items() if heading.kind != "chapter"}
    numbers = {
        n: number
        for n in titles.keys() - extras
        if (number := headings[n].number if n in headings else parse_numeral(titles[n]))
    }
    shifts = {position - number for position, number in numbers.items()}
    if shifts <= {0} and not extras:
        return {position: f"Chapter {position}" for position in titles}, False
    if len(shifts) > 1:  # the numbers start again in each part, whose name is not known
        return extras, False
    return extras | {n: f"Chapter {number}" for n, number in numbers.items()}, bool(shifts - {0})


def _join_names(names: Iterable[str]) -> Iterable[str]:
    """Neighbours that differ only in their last number are said together."""
    parsed = ((name, _NUMBERED.fullmatch(name)) for name in names)
    for stem, group in groupby(parsed, lambda pair: pair[1]["stem"] if pair[1] else pair[0]):
        numbers = [int(match["number"]) for _, match in group if match]
        plural = "s" * (len(numbers) > 1)
        yield f"{re.sub('^Chapter', 'chapter', stem)}{plural} {_ranges(numbers)}".rstrip()


def _ranges(numbers: Iterable[int]) -> str:
    runs: list[list[int]] = []
    for number in numbers:
        if runs and runs[-1][-1] == number - 1:
            runs[-1][1:] = [number]
        else:
            runs.append([number])
    return ", ".join("-".join(map(str, run)) for run in runs)


def _percentages(starts: Sequence[int]) -> str:
    shown = ", ".join(f"{start}%" for start in starts[:_PERCENTAGES_SHOWN])
    more = len(starts) - _PERCENTAGES_SHOWN
    return shown and f"at {shown}" + f" and {more} more" * (more > 0)
