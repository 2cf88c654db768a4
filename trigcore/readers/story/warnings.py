"""Warnings that an author writes in words, in a note or on a line of their own."""

import re
from collections.abc import Iterator, Sequence

from trigcore.readers.blocks import Block, Book, ends_sentence
from trigcore.readers.story.headings import parse_heading
from trigcore.readers.story.notes import after_first_line
from trigcore.readers.story.tags import WARNING_LABEL, is_tag_field, labels_in

_OPENING = re.compile(
    rf"[^\w\"“‘']{{0,8}}(?:(?:this )?chapter |story )?(?:(?P<sure>{WARNING_LABEL})|warnings?)\b"
    r"(?P<scope> for this (?:chapter|story|fic|part|work))?"
    r"(?:[*_ ]*(?P<colon>[:!–—]|/{1,2}|- )|(?(sure) |[*_\])\s]*$)|[*_\])\s]*$)",
    re.I,
)
_WITHIN = re.compile(
    r"(?:\b[TC]W:|\b(?i:(?:trigger|content) warnings?(?::| for\b))|\n\W{0,3}Warnings?\W{0,2}:)"
    r"([^\n]{1,300})"
)
_CUE = re.compile(
    rf"\b(?:{WARNING_LABEL}|warn(?:ings?|ed)?|triggers?|triggering|heads.up|contains?|includes?"
    r"|deals? with|depict(?:s|ions?)|mentions?|discuss(?:es|ions?)|references? to|themes? of)\b",
    re.I,
)
_SENTENCE_START = re.compile(r".*[.!?] ", re.S)
_BULLET = re.compile(r"\s*[-*•–]\s")
# A plain "Warning:" is the author's only within this many blocks of a chapter's start.
NEAR_START = 4
LONGEST_LIST = 40
LONGEST_WARNING = 5000


def mark_warning_lines(book: Book) -> None:
    """A line such as "TW: suicide" is a note, if it names a label. "TW" may also be a speaker."""
    blocks: list[Block] = []
    for index, block in enumerate(book.blocks):
        if "W:" in block.text or "arning" in block.text:
            book.warnings += [match[1] for match in _WITHIN.finditer(block.text, 1)]
        opening = _OPENING.match(block.text, 0, 200)
        if opening and (opening["sure"] or opening["scope"] or _is_near_start(book.blocks, index)):
            end = after_first_line(block.text[:LONGEST_WARNING])
            line = block.text[opening.end() : end]
            if not re.search(r"\w", line):  # a list follows, and only its end is in doubt
                items = [block.text[end:], *_list_after(book.blocks, index)]
                book.warnings.append(", ".join(items))
            elif labels_in(line):
                book.warnings.append(line)
                if opening["sure"] and opening["colon"] and not block.level and len(line) < 300:
                    blocks.append(note := block.cut(0, end))
                    note.role, block = "aside", block.cut(end)
        if block.text:
            blocks.append(block)
    book.blocks = blocks


def warnings_in(book: Book) -> Iterator[str]:
    """From each of the author's notes, what follows the first sign of a warning."""
    yield from book.warnings
    prose = (value for label, value in book.fields if not is_tag_field(label))
    asides = book.asides + [Block(value, role="note") for value in prose]
    for index, block in enumerate(asides):
        if block.role == "note" and (cue := _CUE.search(block.text)):
            before = _SENTENCE_START.match(block.text, 0, cue.start())
            yield block.text[before.end() if before else 0 :][:LONGEST_WARNING]
            if block.text.rstrip(" \n*_").endswith(":") or len(block.text[cue.end() :]) < 25:
                yield from _list_after(asides, index)


def _is_near_start(blocks: list[Block], index: int) -> bool:
    return index <= NEAR_START or any(
        each.level or each.part != blocks[index].part or parse_heading(each.line)
        for each in blocks[index - NEAR_START : index + 1]
    )


def _list_after(blocks: Sequence[Block], index: int) -> Iterator[str]:
    """The items under a label. They may be one whole paragraph."""
    for number, block in enumerate(blocks[index + 1 : index + 1 + LONGEST_LIST]):
        is_item = _BULLET.match(block.text) or (block.line and not ends_sentence(block.text))
        is_first = number == 0 and "\n" not in blocks[index].text.strip()
        if block.level or block.role != blocks[index].role or not (is_item or is_first):
            return
        yield block.text[:LONGEST_WARNING]
