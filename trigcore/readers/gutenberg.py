"""Project Gutenberg's header and licence, in whatever format the book was saved."""

import re
from dataclasses import replace

from trigcore.readers.blocks import Block, Book

_NAME = r"\s+OF\s+(?:THE\s+|THIS\s+)?PROJECT\s+GUTENBERG"
_START = re.compile(
    rf"^[* ]{{0,9}}START{_NAME}(?:[^*]{{0,300}}\*{{3}}|.*)\s*|^\*END\*?\s?THE SMALL PRINT.*\s*",
    re.M,
)
_END = re.compile(rf"^[* ]{{0,9}}(?:END{_NAME}|End of (?:[Tt]he |this )?Project Gutenberg)", re.M)
_TITLE = re.compile(r"^Title: *(.+)", re.M)
_MENTION = re.compile(r"gutenberg|\be-?(?:books?|texts?)\b", re.I)
_CREDIT = re.compile(r"(?:Produced|E-?text prepared|Transcribed) (?:by|from) .{0,250}\s*", re.S)
# In blocks. The header and the licence are never longer, and the licence names its owner often.
LONGEST_HEADER = 80
LONGEST_SILENCE = 15


def drop_gutenberg(book: Book) -> None:
    kept: list[Block] = []
    doubtful: list[Block] | None = None  # in the licence: the blocks since its last mention
    story_start = -1
    for block in book.blocks:
        if ("GUTENBERG" in block.text or "*END" in block.text) and (
            start := _START.search(block.text)
        ):
            header = _take_header(kept, max(story_start, 0)) + block.text[: start.start()]
            if title := _TITLE.search(header + "".join(b.text for b in doubtful or ())):
                book.title = book.title or title[1]
            block, doubtful, story_start = (
                replace(block, text=block.text[start.end() :]),
                None,
                len(kept),
            )
        if doubtful is not None:
            doubtful = [] if _MENTION.search(block.text) else [*doubtful, block]
            if len(doubtful) > LONGEST_SILENCE:
                kept += doubtful
                doubtful = None
            continue
        if ("GUTENBERG" in block.text or "Gutenberg" in block.text) and (
            end := _END.search(block.text)
        ):
            block, doubtful = replace(block, text=block.text[: end.start()]), []
        if block.text and not (len(kept) == story_start and _is_credit(block.text)):
            kept.append(block)
    book.blocks = kept + (doubtful or [])


def _take_header(kept: list[Block], earliest: int) -> str:
    """Remove the blocks from the first that names Gutenberg, or that gives the title."""
    for index in range(max(earliest, len(kept) - LONGEST_HEADER), len(kept)):
        if _MENTION.search(kept[index].text) or _TITLE.match(kept[index].text):
            header = "".join(block.text for block in kept[index:])
            del kept[index:]
            return header
    return ""


def _is_credit(text: str) -> bool:
    return bool(_CREDIT.fullmatch(text.lstrip()))
