"""Tables of contents. An entry is set aside only if it is a link, or if its words come again."""

import re
from itertools import groupby, takewhile

from trigcore.readers.blocks import Block, Book, assign, ends_sentence, has_prose
from trigcore.readers.story.headings import CHAPTER_LABEL, NUMBER, parse_heading

_TITLE = re.compile(r"\W*(?:table of )?contents\W*", re.I)
_NUMBERING = re.compile(rf"^(?:chapter )?{NUMBER}", re.I)
_NOT_WORDS = re.compile(r"[\W_]+")
_WAY_ON = re.compile(r"\W*(?:(?:next|prev(?:ious)?|back|return)(?: to)?(?: \w+)?|\w+)\W*", re.I)
MOST_STRAYS = 3


def mark_contents(book: Book) -> None:
    blocks = book.blocks
    runs = groupby(range(len(blocks)), lambda index: blocks[index].is_link)
    link_lists = [indexes for is_link, run in runs if is_link and len(indexes := list(run)) > 1]
    titles = [index for index, block in enumerate(blocks) if _TITLE.fullmatch(block.line)]
    places: dict[str, list[int]] = {}
    for index, block in enumerate(blocks if titles or link_lists else ()):
        if block.line and (block.level or len(block.line) < 80 or not ends_sentence(block.line)):
            for key in _keys(block.line):
                places.setdefault(key, []).append(index)
    found = {i for links in link_lists if _is_menu(blocks, links, places) for i in links}
    for title, end in zip(titles, [*titles[1:], len(blocks)], strict=False):
        entries = _entries(blocks, title, end, places)
        if entries or title + 1 in found:
            found.update(entries, [title])
            _mark_headings(blocks, entries, places)
    assign("aside", (blocks[index] for index in sorted(found) if not blocks[index].opens_chapter))


def _is_menu(blocks: list[Block], links: list[int], places: dict[str, list[int]]) -> bool:
    """Whether a run of links is navigation, and not story such as a game book's choices."""

    def is_entry(line: str) -> bool:
        is_title = any(
            not blocks[i].is_link for key in _keys(line) for i in places.get(key, ())[:9]
        )
        return is_title or parse_heading(line) is not None or bool(_WAY_ON.fullmatch(line))

    lines = [blocks[index].line for index in links]
    if 2 * sum(map(is_entry, lines)) > len(lines):
        return True
    opens_page = not has_prose(
        blocks[index]
        for index in takewhile(
            lambda index: blocks[index].page == blocks[links[0]].page, reversed(range(links[0]))
        )
    )
    return opens_page and 2 * sum(map(ends_sentence, lines)) < len(lines)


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
