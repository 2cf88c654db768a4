"""AO3's tag block and notes, by their wording: its PDF and MOBI downloads keep no markup."""

import re

from trigcore.readers.blocks import Block, Book, assign, joined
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


def mark_ao3_matter(book: Book) -> None:
    has_headings = any(block.level for block in book.blocks)
    _mark_preface(book)
    book.move_asides()
    assign("note", book.blocks[_start_of_afterword(book.blocks) :])
    book.move_asides()
    blocks, has_begun, index = book.blocks, False, 0
    while index < len(blocks):
        start, label = index, blocks[index].line
        index += 1
        if label in _CHAPTER_LABELS or (label in ("Summary", "Notes") and not has_begun):
            index = _end_of_note(blocks, index, label, has_headings)
            assign("note", blocks[start:index])
        elif _POINTER.fullmatch(label) or _PLEA.fullmatch(label):
            blocks[start].role = "aside"
        else:
            has_begun = True


def _start_of_afterword(blocks: list[Block]) -> int:
    """It is last, unless several works were joined into one file."""
    size = 0
    for index in reversed(range(len(blocks) - 1)):
        following = blocks[index + 1].line
        is_afterword = following == "End Notes" or _PLEA.fullmatch(following)
        if blocks[index].line == "Afterword" and is_afterword:
            return index
        if (size := size + len(blocks[index].text)) > LONGEST_NOTE:
            break
    return len(blocks)


def _mark_preface(book: Book) -> None:
    blocks = book.blocks
    end = next((i for i, b in enumerate(blocks[:LONGEST_HEADER]) if "Stats:" in b.text), None)
    if end is None or not any(_BEFORE_LABEL.search(block.text) for block in blocks[: end + 1]):
        return
    # The counts may run on over several blocks, and the title may share the last of them.
    text = joined(blocks[: end + 12])
    stats = _STATS.match(text, text.index("Stats:"))
    assert stats
    book.fields += parse_fields(_BEFORE_LABEL.sub("\n", text[: stats.start()]).split("\n"))
    book.fields.append(("Stats", stats[0]))
    end, left = 0, stats.end()
    while end < len(blocks) and left >= len(blocks[end].text):
        end, left = end + 1, left - len(blocks[end].text)
    assign("tags", blocks[:end])
    if end < len(blocks) and left:
        blocks[end] = blocks[end].cut(left)
    if end + 1 < len(blocks) and blocks[end].line and blocks[end + 1].line.startswith("by "):
        book.title = blocks[end].line
        book.author = book.author or blocks[end + 1].line.removeprefix("by ")
        assign("aside", blocks[end : end + 2])


def _end_of_note(blocks: list[Block], start: int, label: str, has_headings: bool) -> int:
    """Where nothing shows that a note has ended and the story begun, it is one paragraph."""
    room = LONGEST_SUMMARY if label.endswith("Summary") else LONGEST_NOTE
    ends_at_heading = has_headings and label not in ("Chapter Summary", "Chapter Notes")
    for index in range(start, len(blocks)):
        block = blocks[index]
        is_next_label = label.endswith("Summary") and block.line == label.replace(
            "Summary", "Notes"
        )
        if is_next_label or _POINTER.fullmatch(block.line):
            return index
        if label in ("Summary", "Notes") and block.page != blocks[start].page:
            return index  # the story starts on a new page
        if block.level or block.part != blocks[start].part:
            # Another heading may be the author's own, in the midst of the story.
            is_next = block.part != blocks[start].part or block.opens_chapter
            is_next |= label == "Chapter End Notes" or parse_heading(block.line) is not None
            return index if ends_at_heading and is_next else min(index, start + 1)
        room -= len(block.text.strip())
        if room < 0 or block.line in _CHAPTER_LABELS or parse_heading(block.line):
            return start + 1
    return len(blocks) if ends_at_heading and label == "Chapter End Notes" else start + 1
