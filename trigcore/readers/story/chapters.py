"""Blocks to chapters, by the same rules for every format."""

import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import pairwise

from trigcore.document import Chapter
from trigcore.errors import InputError
from trigcore.readers.blocks import Block, count_words, has_prose
from trigcore.readers.story.headings import Heading, parse_heading, parse_numeral

_FRONT_TITLE = re.compile(
    r"(?:preface|foreword|introduction|dedication|epigraph|title page|copyright|cover|summary"
    r"|(?:table of )?contents|acknowledge?ments|about the author|(?:author.s )?notes?)\W*",
    re.I,
)
_HEADING_LINE = re.compile(r"^[^\w\n]{0,12}(?:chapter|prologue|epilogue)\b.{0,60}$\n*", re.I | re.M)
# More text than this under a part's title, or before the first heading, is a chapter.
LONGEST_LEAD = 150


@dataclass(slots=True)
class Section:
    blocks: list[Block]
    title: str | None

    @property
    def heading(self) -> Heading | None:
        numeral = parse_numeral(self.title or "")
        return Heading("chapter", str(numeral)) if numeral else parse_heading(self.title or "")

    @property
    def kind(self) -> str | None:
        return heading.kind if (heading := self.heading) else None

    @property
    def is_empty(self) -> bool:
        body = self.blocks[bool(self.title) :]
        return all((block.level and block.line) or block.text.isspace() for block in body)


def split_sections(blocks: list[Block]) -> list[Section]:
    """Cut at each heading and each new page, unless the source marks its own chapters."""
    if any(block.opens_chapter for block in blocks):
        starts = {index for index, block in enumerate(blocks) if block.opens_chapter}
        titled = {index for index in starts if blocks[index].level}
    else:
        blocks = _with_heading_lines_apart(blocks)
        starts = {i for i, (a, b) in enumerate(pairwise(blocks), 1) if a.part != b.part}
        titled = _headings(blocks, is_paged=bool(starts))
        starts |= titled
        titled |= {index for index in starts | {0} if blocks and blocks[index].level}
    return [
        Section(blocks[start:end], (blocks[start].line or None) if start in titled else None)
        for start, end in pairwise(sorted(starts | {0, len(blocks)}))
    ]


def join_chapters(sections: list[Section]) -> tuple[Chapter, ...]:
    """Join front matter and bare titles to the chapter after them, so that they take no number."""
    if all(section.is_empty for section in sections):
        raise InputError("no-text", "The file holds no story text.")
    front = _count_front_matter(sections)
    chapters: list[Chapter] = []
    waiting: list[Section] = []
    for index, section in enumerate(sections):
        waiting.append(section)
        if index >= front and _takes_a_number(sections, index):
            chapters.append(_chapter(waiting))
            waiting = []
    if waiting and chapters:
        chapters[-1] = replace(chapters[-1], text=chapters[-1].text + _chapter(waiting).text)
    return tuple(chapters or [_chapter(waiting)])


def _chapter(sections: list[Section]) -> Chapter:
    main = sections[-1]
    title = main.title
    if len(sections) > 1 and not main.kind and (before := sections[-2]).is_empty:
        numbered = before.kind == "chapter" and title
        title = f"{before.title} {title}" if numbered else title or before.title
    text = "".join(block.text for section in sections for block in section.blocks)
    return Chapter(text, title, main.blocks[0].file)


def _takes_a_number(sections: list[Section], index: int) -> bool:
    section = sections[index]
    if section.blocks[0].opens_chapter:
        return True
    precedes_chapter = index + 1 < len(sections) and sections[index + 1].kind == "chapter"
    if section.is_empty:  # a chapter that is only a picture still has its number
        follows_text = index > 0 and not sections[index - 1].is_empty
        is_chapter = section.kind == "chapter" and precedes_chapter
        return is_chapter and follows_text and sections[index - 1].kind == "chapter"
    if not section.title and not has_prose(section.blocks):
        return count_words(section.blocks) > LONGEST_LEAD
    is_part_title = section.kind == "part" and precedes_chapter
    return not (is_part_title and count_words(section.blocks) <= LONGEST_LEAD)


def _count_front_matter(sections: list[Section]) -> int:
    sizes = [count_words(section.blocks) for section in sections]
    for index, section in enumerate(sections):
        if section.blocks[0].opens_chapter:
            return index
        if (heading := section.heading) and heading.kind != "part" and not section.is_empty:
            # In a collection, whole stories can come before the first "Chapter 1".
            is_slight = index == 1 or sum(sizes[:index]) <= max(sum(sizes) / 5, LONGEST_LEAD)
            if is_slight and (heading.is_chapter_one or heading.label.lower() == "prologue"):
                return index
            break
    for index, (section, following) in enumerate(pairwise(sections)):
        if not _is_front_matter(section, following):
            return index
    return len(sections) - 1


def _is_front_matter(section: Section, following: Section) -> bool:
    if section.is_empty or _FRONT_TITLE.fullmatch(section.title or ""):
        return True
    if section.kind or count_words(section.blocks) > LONGEST_LEAD:
        return False
    first, next_first = section.blocks[0], following.blocks[0]
    is_lead = first.part == next_first.part and not section.title and following.kind != "chapter"
    is_under_book_title = 0 < first.level < next_first.level
    return is_lead or is_under_book_title or not has_prose(section.blocks)


def _headings(blocks: list[Block], is_paged: bool) -> set[int]:
    lines = {index: line for index, block in enumerate(blocks) if (line := block.line)}
    found = {i: heading for i, line in lines.items() if (heading := parse_heading(line))}
    named = {index: heading.kind for index, heading in found.items()}
    marked = {index: blocks[index].level for index in lines if blocks[index].level}
    chapters = [index for index, kind in named.items() if kind == "chapter"]
    marked_chapters = Counter(marked[index] for index in chapters if index in marked)
    if 2 * marked_chapters.total() > len(chapters):
        rank = marked_chapters.most_common(1)[0][0]
        # The author may have left one unstyled; but a repeated number is a book within the book.
        labels = {found[index].label for index in chapters if index in marked}
        missed = {i for i in chapters if i in marked or found[i].label not in labels}
        return missed | {index for index, level in marked.items() if level <= rank}
    ranks = Counter(level for index, level in marked.items() if named.get(index) != "part")
    rank = min((level for level, count in ranks.items() if count > 1), default=0)
    ranked = {index for index, level in marked.items() if level <= rank}
    parts = {index for index, kind in named.items() if kind == "part"}
    if len(chapters) > 1:
        outside = {index for index in ranked if not chapters[0] < index < chapters[-1]}
        are_parts_of_chapters = len(parts) > len(chapters)
        return outside | set(named) - (parts if are_parts_of_chapters else set())
    numerals = set() if ranked or is_paged else _numerals(lines, parts, len(blocks))
    return ranked or numerals | (set(named) if chapters or numerals or len(named) > 1 else set())


def _numerals(lines: dict[int, str], parts: set[int], total: int) -> set[int]:
    """Bare numbers that count up from one, with text between them. A part may start again."""
    values = {index: value for index, line in lines.items() if (value := parse_numeral(line))}
    above_scene_one = {i: value for i, value in values.items() if values.get(i + 1) == 1}
    has_scenes = len(above_scene_one) > max(1, list(values.values()).count(1) / 2)
    found: list[int] = []
    expected = {1}
    for index in sorted(parts.union(above_scene_one if has_scenes else values)):
        if index in parts:
            expected.add(1)
        elif values[index] in expected and not (found and found[-1] == index - 1):
            found.append(index)
            expected = {values[index] + 1}
    # Numbers that leave most of a long book undivided are a list, or one story's scenes.
    longest = max(end - start for start, end in pairwise([0, *found, total]))
    return set(found) if len(found) > 1 and longest <= max(total / 2, 200) else set()


def _with_heading_lines_apart(blocks: list[Block]) -> list[Block]:
    """For a text that sets no blank line around its headings."""

    def count(candidates: list[Block]) -> int:
        return sum(parse_heading(block.line) is not None for block in candidates)

    apart = [piece for block in blocks for piece in _cut_at_heading_lines(block)]
    return (
        apart if len(apart) > len(blocks) and count(apart) > max(1, 1.5 * count(blocks)) else blocks
    )


def _cut_at_heading_lines(block: Block) -> Iterator[Block]:
    text, start = block.text, 0
    if not block.level and "\n" in text.strip():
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
                    yield replace(block, text=text[start : match.start()])
                yield replace(block, text=match[0])
                start = match.end()
    if start < len(text):
        yield replace(block, text=text[start:]) if start else block
