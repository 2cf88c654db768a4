"""Chapters that are known only by counting: bare numbers, or "Day 1", "Day 2"."""

import re
from collections.abc import Iterable
from itertools import pairwise
from statistics import median

from trigcore.readers.story.headings import (
    NUMBER,
    Heading,
    parse_heading,
    parse_number,
    parse_numeral,
)

_COUNTED = re.compile(rf"(?:([A-Za-z]{{3,12}}) )?({NUMBER})\.?", re.I)
_NUMBERED_TITLE = re.compile(r"(\d{1,3})[.:)]? (?:[-–—] )?\D")
# In blocks. Any stretch up to this long may be one chapter.
SHORT_STRETCH = 200


def numbered_lines(lines: dict[int, str], parts: set[int], total: int) -> set[int]:
    """The indexes of the lines that count up from one, with text between them."""
    values = {index: value for index, line in lines.items() if (value := parse_numeral(line))}
    if len(counted := _counted_lines(lines)) > max(2, len(values)):
        values = {index: heading.number or 0 for index, heading in counted.items()}
    # A title and an epigraph may stand between a chapter's number and its first scene's.
    above_scene_one = {a for a, b in pairwise(values) if values[b] == 1 and b - a <= 3}
    if len(above_scene_one) > max(1, list(values.values()).count(1) / 2):
        found = _above_scenes(values, above_scene_one)
    else:
        found = _counting_up(values, parts)
    # Numbers that leave much of a long book undivided are a list, or some stories' scenes.
    lengths = [end - start for start, end in pairwise([0, *found, total])]
    restarts = not parts and sum(values[index] == 1 for index in found) > 1
    is_collection = restarts and max(lengths) > max(8 * median(lengths), SHORT_STRETCH)
    is_divided = len(found) > 1 and divides_evenly(found, total, share=0.5)
    return set(found) if is_divided and not is_collection else set()


def divides_evenly(starts: Iterable[int], total: int, share: float) -> bool:
    """Whether no stretch between them is more than that share of a long book."""
    longest = max(end - start for start, end in pairwise([0, *sorted(starts), total]))
    return longest <= max(share * total, SHORT_STRETCH)


def counted_headings(titles: dict[int, str]) -> dict[int, Heading]:
    """Those titles that number their chapters. One alone, such as "Room 101", is only a title."""
    numbered = {
        index: Heading("chapter", f"Chapter {match[1]}")
        for index, title in titles.items()
        if (match := _NUMBERED_TITLE.match(title))
    }
    headings = max(_counted_lines(titles), numbered, key=len)
    steps = [(b.number or 0) - (a.number or 0) for a, b in pairwise(headings.values())]
    return headings if 2 * steps.count(1) > len(steps) else {}


def _counted_lines(lines: dict[int, str]) -> dict[int, Heading]:
    """Lines such as "Day 3" or "Three", for the word that most of them have."""
    by_word: dict[str, dict[int, Heading]] = {}
    for index, line in lines.items():
        match = _COUNTED.fullmatch(line) if len(line) < 30 else None
        if match and parse_number(match[2]) and not parse_heading(line):
            word = (match[1] or "chapter").lower()
            by_word.setdefault(word, {})[index] = Heading("chapter", f"{word} {match[2]}")
    by_word.pop("page", None)
    return max(by_word.values(), key=len, default={})


def _above_scenes(values: dict[int, int], above_scene_one: set[int]) -> list[int]:
    """The chapters' numbers in a book that numbers its scenes too, unless a chapter has one."""
    found: list[int] = []
    chapter = scene = 0
    for index, value in values.items():
        if index not in above_scene_one:
            is_chapter = value == chapter + 1 != scene + 1
        else:  # a misprinted number still counts if it stands right above the scene's
            is_first = value == 1 and (scene > 0 or not found)
            is_chapter = value == chapter + 1 or is_first or index + 1 in values
        if is_chapter:
            found.append(index)
            chapter, scene = value, 0
        elif value <= scene + 2:  # a larger jump is no scene number, but say a signature, "C."
            scene = value
    return found


def _counting_up(values: dict[int, int], parts: set[int]) -> list[int]:
    """The count may start again, or miss a number, if the next line goes on from there."""
    found: list[int] = []
    following = dict(pairwise(values))
    last, may_restart = 0, True
    for index in sorted(parts.union(values)):
        if index in parts:
            may_restart = True
            continue
        value = values[index]
        goes_on = values.get(following.get(index, -1)) == value + 1
        is_next = value == last + 1 or (value == last + 2 and goes_on)
        is_first = value == 1 and (may_restart or (goes_on and last > 2))
        if (is_next or is_first) and not (found and found[-1] == index - 1):
            found.append(index)
            last, may_restart = value, False
    return found
