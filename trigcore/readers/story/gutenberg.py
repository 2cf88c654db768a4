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
_CREDIT = re.compile(r"\s*(?:Produced|E-?text prepared|Transcribed) (?:by|from) .{0,250}\s*", re.S)
# In characters. The licence has about 19,000, and so had the oldest headers.
LONGEST_LICENCE = 25_000


def drop_gutenberg(book: Book) -> None:
    story: list[Block] = []
    outside: list[Block] = []  # since the file's start, or since the last end marker
    has_ended = is_inside = False
    for block in book.blocks:
        if "PROJECT" in block.text and (start := _START.search(block.text)):
            outside.append(replace(block, text=block.text[: start.start()]))
            if title := _TITLE.search("".join(b.text for b in outside[-50:])):
                book.title = book.title or title[1]
            story += _without_header(_without_licence(outside) if has_ended else outside)
            block = replace(block, text=block.text[start.end() :])
            outside, has_ended, is_inside = [], False, True
        if is_inside and not outside and _CREDIT.fullmatch(block.text):
            continue
        names_owner = "GUTENBERG" in block.text or "Gutenberg" in block.text
        if names_owner and not has_ended and (end := _END.search(block.text)):
            story += [*outside, replace(block, text=block.text[: end.start()])]
            block = replace(block, text=block.text[end.start() :])
            outside, has_ended, is_inside = [], True, False
        if block.text:
            outside.append(block)
    story += _without_licence(outside) if has_ended else outside
    book.blocks = [block for block in story if block.text]


def _without_header(blocks: list[Block]) -> list[Block]:
    """The header starts at the earliest nearby block that names Gutenberg or gives a title."""
    start, size = len(blocks) - 1, 0
    for index in reversed(range(len(blocks))):
        if size > LONGEST_LICENCE:
            break
        size += len(text := blocks[index].text)
        if _MENTION.search(text) or _TITLE.match(text):
            start = index
    return blocks[:start]


def _without_licence(blocks: list[Block]) -> list[Block]:
    """Text after a whole licence, or too long to be one, was added by someone else."""
    end = size = licence_size = 0
    for index, block in enumerate(blocks, 1):
        if size < LONGEST_LICENCE and _MENTION.search(block.text):
            end, licence_size = index, size + len(block.text)
        size += len(block.text)
    return blocks[end:] if licence_size > LONGEST_LICENCE / 2 or size > LONGEST_LICENCE else []
