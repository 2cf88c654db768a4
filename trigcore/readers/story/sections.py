"""Cuts blocks into sections at their headings, by the same rules for every format."""

import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice, pairwise

from trigcore.readers import limits
from trigcore.readers.blocks import LONGEST_TITLE, Block, Book
from trigcore.readers.story.headings import Heading, parse_heading, parse_numeral
from trigcore.readers.story.numbering import counted_headings, divides_evenly, numbered_lines

_HEADING_LINE = re.compile(r"^[^\w\n]{0,12}(?:chapter|prologue|epilogue)\b.{0,60}$\n*", re.I | re.M)
_HEADING_WORDS = ("hapter", "HAPTER", "logue", "LOGUE")


@dataclass(slots=True)
class Section:
    blocks: list[Block]
    title: str | None
    heading: Heading | None

    @property
    def kind(self) -> str | None:
        return self.heading.kind if self.heading else None

    @property
    def is_empty(self) -> bool:
        body = islice(self.blocks, bool(self.title), None)
        return all((block.level and block.line) or block.text.isspace() for block in body)


def split_sections(book: Book) -> list[Section]:
    """Cut at each heading and each new part, unless the source marks its own chapters."""
    if any(block.opens_chapter for block in book.blocks):
        blocks = book.blocks
        starts = {index for index, block in enumerate(blocks) if block.opens_chapter}
        titled = {index for index in starts if blocks[index].level}
    else:
        blocks = book.blocks = _with_heading_lines_apart(book.blocks)
        starts = {i for i, (a, b) in enumerate(pairwise(blocks), 1) if a.part != b.part}
        titled = _headings(blocks, is_paged=bool(starts))
        starts |= titled
        titled |= {index for index in starts | {0} if blocks and blocks[index].level}
    sections = [
        _section(blocks[start:end], start in titled)
        for start, end in pairwise(sorted(starts | {0, len(blocks)}))
    ]
    titles = {i: each.title for i, each in enumerate(sections) if each.title and not each.heading}
    for index, heading in counted_headings(titles).items():
        sections[index].heading = heading
    return sections


def _section(blocks: list[Block], is_titled: bool) -> Section:
    title = _title_of(blocks[0]) if is_titled else ""
    numeral = parse_numeral(title)
    heading = Heading("chapter", f"Chapter {numeral}") if numeral else parse_heading(title)
    return Section(blocks, title or None, heading)


def _title_of(block: Block) -> str:
    """A marked heading is a title however long it is, but only its start is kept."""
    if block.line or not block.level:
        return block.line
    return " ".join(block.text[:LONGEST_TITLE].split()[:-1]) + "…"


def _headings(blocks: list[Block], is_paged: bool) -> set[int]:
    lines = {index: line for index, block in enumerate(blocks) if (line := _title_of(block))}
    found = {i: heading for i, line in lines.items() if (heading := parse_heading(line))}
    named = {index: heading.kind for index, heading in found.items()}
    marked = {index: blocks[index].level for index in lines if blocks[index].level}
    chapters = [index for index, kind in named.items() if kind == "chapter"]
    marked_chapters = Counter(marked[index] for index in chapters if index in marked)
    if 2 * marked_chapters.total() > len(chapters):
        rank = marked_chapters.most_common(1)[0][0]
        # An unstyled heading counts, unless it repeats a number, as when a book is quoted.
        labels = {found[index].label for index in chapters if index in marked}
        missed = {i for i in chapters if i in marked or found[i].label not in labels}
        return missed | {index for index, level in marked.items() if level <= rank}
    ranks = Counter(level for index, level in marked.items() if named.get(index) != "part")
    rank = min((level for level, count in ranks.items() if count > 1), default=0)
    ranked = {index for index, level in marked.items() if level <= rank}
    parts = {index for index, kind in named.items() if kind == "part"}
    if len(chapters) > 1 and (ranked or divides_evenly(named, len(blocks), share=0.8)):
        outside = {index for index in ranked if not chapters[0] < index < chapters[-1]}
        are_parts_of_chapters = len(parts) > len(chapters)
        return outside | set(named) - (parts if are_parts_of_chapters else set())
    # Marked titles may be those of parts, or of front matter, with the chapters numbered below.
    is_sparse = len(ranked - parts) <= 2 * len(parts) + 2
    numerals = numbered_lines(lines, parts, len(blocks)) if is_sparse and not is_paged else set()
    if ranked and len(numerals) <= 2 * len(ranked):
        return ranked
    if numerals:
        return numerals | set(named) | {i for i in ranked if not min(numerals) < i < max(numerals)}
    is_divided = (chapters or len(named) > 1) and divides_evenly(named, len(blocks), share=0.8)
    return set(named) if is_divided or len(chapters) == 1 else set()


def _with_heading_lines_apart(blocks: list[Block]) -> list[Block]:
    """For a text that sets no blank line around its headings."""

    def count(candidates: list[Block]) -> int:
        return sum(parse_heading(block.line) is not None for block in candidates)

    apart: list[Block] = []
    characters = 0
    for block in blocks:
        characters += len(block.text)
        if "\n" in block.text.strip() and any(word in block.text for word in _HEADING_WORDS):
            for piece in _cut_at_heading_lines(block):
                apart.append(piece)
                limits.check_paragraphs(len(apart), characters)
        else:
            apart.append(block)
    return (
        apart if len(apart) > len(blocks) and count(apart) > max(1, 1.5 * count(blocks)) else blocks
    )


def _cut_at_heading_lines(block: Block) -> Iterator[Block]:
    text, start = block.text, 0
    if not block.level:
        for match in _HEADING_LINE.finditer(text):
            before = text[max(0, match.start() - 20) : match.start()].strip()
            is_mid_sentence = before[-1:].isalnum() or before.endswith(",")
            opens_file = match.start() < 200 and not start
            if (is_mid_sentence and not opens_file) or text[
                match.end() : match.end() + 1
            ].islower():
                continue
            if parse_heading(match[0].strip()):
                if start < match.start():
                    yield block.cut(start, match.start())
                yield block.cut(*match.span())
                start = match.end()
    if start < len(text):
        yield block.cut(start) if start else block
