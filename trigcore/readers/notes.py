"""Notes and publishers' pages that are known by their wording. In doubt, they stay."""

import re
from dataclasses import replace
from itertools import pairwise

from trigcore.readers.blocks import Block, count_words, is_wrapped
from trigcore.readers.chapters import Section

_NOTE = re.compile(r"\s*[(\[*_]{0,3}(?:A/N|Author['’]?s?['’]? notes?)[*_]{0,2} ?:[*_ ]*\w", re.I)
_IMPRINT_TITLE = re.compile(r"imprint|colophon|(?:un)?copyright(?: page)?", re.I)
_IMPRINT_WORDS = re.compile(r"©|all rights reserved|public domain|\bisbn\b|standard ebooks", re.I)
_ASIDE_TITLE = re.compile(
    r"(?:author['’]?s['’]? notes?|summary|acknowledge?ments|about the author):?", re.I
)
LONGEST_NOTE = 200
LONGEST_IMPRINT = 600


def drop_inline_notes(blocks: list[Block]) -> list[Block]:
    """A paragraph that opens with "A/N:" goes, as far as its first deliberate line break."""
    kept = []
    for block in blocks:
        if len(blocks) > 1 and not block.level and _NOTE.match(block.text):
            lines = block.text.lstrip().splitlines(keepends=True)
            breaks = (n for n, pair in enumerate(pairwise(lines), 1) if not is_wrapped(*pair))
            end = next(breaks, len(lines))
            if len("".join(lines[:end]).split()) <= LONGEST_NOTE:
                block = replace(block, text="".join(lines[end:]).lstrip("\n"))
        if block.text:
            kept.append(block)
    return kept


def drop_asides(sections: list[Section]) -> list[Section]:
    """Drop short sections about the book, from before and after the story."""
    story = [i for i, s in enumerate(sections) if not s.is_empty and not _is_aside(s)]
    if not story or sum(count_words(sections[i].blocks) for i in story) < LONGEST_NOTE / 10:
        return sections
    return [s for i, s in enumerate(sections) if story[0] <= i <= story[-1] or s.is_empty]


def _is_aside(section: Section) -> bool:
    title = section.blocks[0].line
    if section.blocks[0].opens_chapter:
        return False
    if _IMPRINT_TITLE.fullmatch(title):
        is_legal = any(_IMPRINT_WORDS.search(block.text) for block in section.blocks)
        return is_legal and count_words(section.blocks) <= LONGEST_IMPRINT
    return bool(_ASIDE_TITLE.fullmatch(title)) and count_words(section.blocks) <= LONGEST_NOTE
