"""Project Gutenberg's header and licence, in whatever format the book was saved."""

import re

from trigcore.readers.blocks import Block, Book, assign, joined

_NAME = r"\s+OF\s+(?:THE\s+|THIS\s+)?PROJECT\s+GUTENBERG"
_START = re.compile(
    rf"^[* ]{{0,9}}START{_NAME}(?:[^*]{{0,300}}\*{{3}}|.*)\s*|^\*END\*?\s?THE SMALL PRINT.*\s*",
    re.M,
)
_END = re.compile(rf"^[* ]{{0,9}}(?:END{_NAME}|End of (?:[Tt]he |this )?Project Gutenberg)", re.M)
_TITLE = re.compile(r"^Title: *(.+)", re.M)
_AUTHOR = re.compile(r"^Author: *(.+)", re.M)
_MENTION = re.compile(r"gutenberg|\be-?(?:books?|texts?)\b", re.I)
_CREDIT = re.compile(r"\s*(?:Produced|E-?text prepared|Transcribed) (?:by|from) .{0,250}\s*", re.S)
# In characters. The licence has about 19,000, and so had the oldest headers.
LONGEST_LICENCE = 25_000


def mark_gutenberg(book: Book) -> None:
    blocks: list[Block] = []
    marker = 0  # the index after the last start marker, or of the last end marker
    has_ended = is_inside = False
    for block in book.blocks:
        if "PROJECT" in block.text and (start := _START.search(block.text)):
            if has_ended:
                _mark_licence(blocks[marker:])
            blocks.append(block.cut(0, start.end()))
            _mark_header(blocks[marker:])
            header = joined(blocks[max(marker, len(blocks) - 50) :])
            if title := _TITLE.search(header):
                book.title = book.title or title[1]
            if author := _AUTHOR.search(header):
                book.author = book.author or author[1]
            block = block.cut(start.end())
            marker, has_ended, is_inside = len(blocks), False, True
        if is_inside and marker == len(blocks) and _CREDIT.fullmatch(block.text):
            block.role = "licence"
        names_owner = "GUTENBERG" in block.text or "Gutenberg" in block.text
        if names_owner and not has_ended and (end := _END.search(block.text)):
            blocks += [block.cut(0, end.start())] * (end.start() > 0)
            block = block.cut(end.start())
            marker, has_ended, is_inside = len(blocks), True, False
        if block.text:
            blocks.append(block)
    if has_ended:
        _mark_licence(blocks[marker:])
    book.blocks = blocks


def _mark_header(blocks: list[Block]) -> None:
    """The header starts at the earliest nearby block that names Gutenberg or gives a title."""
    start, size = len(blocks) - 1, 0
    for index in reversed(range(len(blocks))):
        if size > LONGEST_LICENCE:
            break
        size += len(text := blocks[index].text)
        if _MENTION.search(text) or _TITLE.match(text):
            start = index
    assign("licence", blocks[start:])


def _mark_licence(blocks: list[Block]) -> None:
    """Text after a whole licence, or too long to be one, was added by someone else."""
    end = size = licence_size = 0
    for index, block in enumerate(blocks, 1):
        if size < LONGEST_LICENCE and _MENTION.search(block.text):
            end, licence_size = index, size + len(block.text)
        size += len(block.text)
    is_followed = licence_size > LONGEST_LICENCE / 2 or size > LONGEST_LICENCE
    assign("licence", blocks[:end] if is_followed else blocks)
