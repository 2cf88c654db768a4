"""AO3's tag block and notes, by their wording: its PDF and MOBI downloads keep no markup."""

import re
from dataclasses import replace

from trigcore.readers.blocks import Block, Book
from trigcore.readers.story.headings import parse_heading
from trigcore.readers.story.tag_blocks import LATEST_START, LONGEST_HEADER, parse_fields

_POSTED = re.compile(r"Posted\s+originally\s+on\s+the\s+Archive\s+of\s+Our\s+Own")
_BEFORE_LABEL = re.compile(
    r"(?=(?:Rating|Archive\sWarnings?|Categor(?:y|ies)|Fandoms?|Relationships?|Characters?"
    r"|Additional\sTags|Language|Series|Collections):)"
)
_STATS = re.compile(
    r"(?:\s*(?:Stats:|(?:Published|Updated|Completed|Words|Chapters):\s*[\d,/?-]+))+\s*"
)
_POINTER = re.compile(r"\(?See the end of the (?:chapter|work) for (?:more )?notes ?\.?\)?")
_PLEA = re.compile(r"Please drop by the archive and comment to let the \w+ know if .{,30}", re.I)
_CHAPTER_LABELS = ("Chapter Summary", "Chapter Notes", "Chapter End Notes")
# The archive's own limits, in characters.
LONGEST_SUMMARY = 1250
LONGEST_NOTE = 5000


def is_from_ao3(book: Book) -> bool:
    return any(_POSTED.search(block.text[:500]) for block in book.blocks[:LATEST_START])


def drop_ao3_matter(book: Book) -> None:
    has_headings = any(block.level for block in book.blocks)
    _drop_preface(book)
    blocks, kept, index = _without_afterword(book.blocks), list[Block](), 0
    while index < len(blocks):
        block, label = blocks[index], blocks[index].line
        index += 1
        if label in _CHAPTER_LABELS or (label in ("Summary", "Notes") and not kept):
            index = _end_of_note(blocks, index, label, has_headings)
        elif not (_POINTER.fullmatch(label) or _PLEA.fullmatch(label)):
            kept.append(block)
    book.blocks = kept


def _without_afterword(blocks: list[Block]) -> list[Block]:
    """It is last, unless several works were joined into one file."""
    size = 0
    for index in reversed(range(len(blocks) - 1)):
        following = blocks[index + 1].line
        is_afterword = following == "End Notes" or _PLEA.fullmatch(following)
        if blocks[index].line == "Afterword" and is_afterword:
            return blocks[:index]
        if (size := size + len(blocks[index].text)) > LONGEST_NOTE:
            break
    return blocks


def _drop_preface(book: Book) -> None:
    blocks = book.blocks
    end = next((i for i, b in enumerate(blocks[:LONGEST_HEADER]) if "Stats:" in b.text), None)
    if end is None:
        return
    tags, _, rest = "".join(block.text for block in blocks[: end + 1]).rpartition("Stats:")
    book.fields += parse_fields(_BEFORE_LABEL.sub("\n", tags).split("\n"))
    blocks[: end + 1] = [replace(blocks[end], text="Stats:" + rest)]
    while blocks and (stats := _STATS.match(blocks[0].text)):
        blocks[0].text = blocks[0].text[stats.end() :]
        if blocks[0].text:
            break
        del blocks[0]
    if len(blocks) > 1 and blocks[0].line and blocks[1].line.startswith("by "):
        book.title = blocks[0].line
        del blocks[:2]


def _end_of_note(blocks: list[Block], start: int, label: str, has_headings: bool) -> int:
    """Where nothing shows that a note has ended and the story begun, only one paragraph goes."""
    room = LONGEST_SUMMARY if label.endswith("Summary") else LONGEST_NOTE
    ends_at_heading = has_headings and label not in ("Chapter Summary", "Chapter Notes")
    for index in range(start, len(blocks)):
        block = blocks[index]
        is_next_label = label.endswith("Summary") and block.line == label.replace(
            "Summary", "Notes"
        )
        if is_next_label or _POINTER.fullmatch(block.line):
            return index
        if block.level or block.part != blocks[start].part:
            return index if ends_at_heading else min(index, start + 1)
        room -= len(block.text.strip())
        if room < 0 or block.line in _CHAPTER_LABELS or parse_heading(block.line):
            return start + 1
    return len(blocks) if ends_at_heading and label == "Chapter End Notes" else start + 1
