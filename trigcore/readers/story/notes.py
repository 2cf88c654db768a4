"""Notes and publishers' pages that are known by their wording. In doubt, they stay."""

import re
from dataclasses import replace
from itertools import pairwise

from trigcore.readers.blocks import Block, count_words, is_wrapped
from trigcore.readers.story.chapters import Section

_NOTE = re.compile(r"\s*[(\[*_]{0,3}(?:A/N|Author['’]?s?['’]? notes?)[*_]{0,2} ?:[*_ ]*\w", re.I)
_IMPRINT_TITLE = re.compile(r"imprint|colophon|(?:un)?copyright(?: page)?", re.I)
_IMPRINT_WORDS = re.compile(r"©|all rights reserved|public domain|\bisbn\b|standard ebooks", re.I)
_IMPRINT_ALONE = re.compile(r"\bStandard\sEbooks\b")
_ASIDE_TITLE = re.compile(
    r"(?:author['’]?s['’]? notes?|summary|acknowledge?ments|about the author):?", re.I
)
LONGEST_TITLE_PAGE = 20
LONGEST_NOTE = 200
LONGEST_IMPRINT = 600


def drop_inline_notes(blocks: list[Block]) -> list[Block]:
    """A paragraph that opens with "A/N:" goes, as far as its first deliberate line break."""
    kept = []
    for block in blocks:
        if len(blocks) > 1 and not (block.level or block.opens_chapter) and _NOTE.match(block.text):
            lines = block.text.lstrip().splitlines(keepends=True)
            breaks = (n for n, pair in enumerate(pairwise(lines), 1) if not is_wrapped(*pair))
            end = next(breaks, len(lines))
            if len("".join(lines[:end]).split()) <= LONGEST_NOTE:
                block = replace(block, text="".join(lines[end:]).lstrip("\n"))
        if block.text:
            kept.append(block)
    return kept


def drop_asides(sections: list[Section]) -> list[Section]:
    """Drop imprints, and short sections about the book from before and after the story."""
    sections = [section for section in sections if not _is_imprint(section)] or sections
    story = [
        index
        for index, section in enumerate(sections)
        if count_words(section.blocks) > LONGEST_TITLE_PAGE and not _is_aside(section)
    ]
    return [
        section
        for index, section in enumerate(sections)
        if not story or story[0] < index < story[-1] or not _is_aside(section)
    ]


def _is_imprint(section: Section) -> bool:
    first = section.blocks[0]
    is_titled = _IMPRINT_TITLE.fullmatch(first.line)
    if first.opens_chapter or (section.title and not is_titled):
        return False
    proof = _IMPRINT_WORDS if is_titled else _IMPRINT_ALONE
    is_short = count_words(section.blocks) <= LONGEST_IMPRINT
    return is_short and any(proof.search(block.text) for block in section.blocks)


def _is_aside(section: Section) -> bool:
    first = section.blocks[0]
    is_titled = _ASIDE_TITLE.fullmatch(first.line) and not first.opens_chapter
    return bool(is_titled) and count_words(section.blocks) <= LONGEST_NOTE
