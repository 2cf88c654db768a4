"""Tables of contents. An entry goes only if it is a link, or if its words come again."""

import re
from itertools import groupby

from trigcore.readers.blocks import Block
from trigcore.readers.story.headings import CHAPTER_LABEL, NUMBER, parse_heading

_TITLE = re.compile(r"\W*(?:table of )?contents\W*", re.I)
_NUMBERING = re.compile(rf"^(?:chapter )?{NUMBER}", re.I)
_NOT_WORDS = re.compile(r"[\W_]+")
MOST_STRAYS = 3


def drop_contents(blocks: list[Block]) -> list[Block]:
    dropped = _link_lists(blocks)
    titles = [index for index, block in enumerate(blocks) if _TITLE.fullmatch(block.line)]
    places: dict[str, list[int]] = {}
    for index, block in enumerate(blocks if titles else ()):
        for key in _keys(block.line):
            places.setdefault(key, []).append(index)
    for title, end in zip(titles, [*titles[1:], len(blocks)], strict=False):
        entries = _entries(blocks, title, end, places)
        if entries or title + 1 in dropped:
            dropped.update(entries, [title])
            _mark_headings(blocks, entries, places)
    return [
        block for index, block in enumerate(blocks) if index not in dropped or block.opens_chapter
    ]


def _link_lists(blocks: list[Block]) -> set[int]:
    found: set[int] = set()
    for is_link, run in groupby(range(len(blocks)), lambda index: blocks[index].is_link):
        if is_link and len(indexes := list(run)) > 1:
            found.update(indexes)
    return found


def _keys(line: str) -> set[str]:
    """The forms in which an entry and its heading may agree."""
    heading = parse_heading(line)
    unpaged = line.rstrip("0123456789") if not heading or heading.label != line else line
    forms = {line, unpaged, _NUMBERING.sub("", unpaged), heading.label if heading else ""}
    return {_NOT_WORDS.sub("", form).casefold() for form in forms} - {"", "chapter"}


def _lines(block: Block) -> list[str]:
    return [" ".join(line.split()) for line in block.text.strip().split("\n")]


def _entries(blocks: list[Block], title: int, end: int, places: dict[str, list[int]]) -> list[int]:
    def comes_again(line: str, index: int) -> bool:
        seen = (places[key] for key in _keys(line) if key in places)
        return len(line) <= 160 and any(at[0] < title or at[-1] > index for at in seen)

    entries: list[int] = []
    first: set[str] = set()
    for index in range(title + 1, end):
        block = blocks[index]
        is_the_real_heading = bool(first & _keys(block.line)) or block.opens_chapter
        if is_the_real_heading or index - (entries or [title])[-1] > MOST_STRAYS:
            break
        lines = _lines(block)
        if (
            comes_again(block.line, index)
            or 3 * sum(comes_again(line, index) for line in lines) >= 2 * len(lines)
            or len(CHAPTER_LABEL.findall(block.text)) > max(2, len(block.text) / 80)
        ):
            entries.append(index)
            first = first or _keys(lines[0])
        elif not block.line:
            break
    return entries


def _mark_headings(blocks: list[Block], entries: list[int], places: dict[str, list[int]]) -> None:
    """In a text with no other sign of its chapters, the entries say which lines are titles."""
    lines = [line for index in entries for line in _lines(blocks[index])]
    if any(CHAPTER_LABEL.search(line) for line in lines):
        return
    titles = [places[key][-1] for line in lines for key in _keys(line) if key in places]
    if not any(blocks[index].level for index in titles):
        for index in titles:
            blocks[index].level = 2
