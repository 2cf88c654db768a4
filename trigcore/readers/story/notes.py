"""Notes and publishers' pages that are known by their wording. In doubt, they stay story."""

import re
from itertools import pairwise

from trigcore.readers.blocks import Book, assign, count_words, is_wrapped
from trigcore.readers.story.sections import Section

_NOTE = re.compile(
    r"\s*[*_]{0,2}([(\[]{0,2})[*_]{0,2}(?:A/N|Author['’]?s?['’]? notes?)[*_]{0,2} ?:[*_ ]*\w", re.I
)
_BRACKETS = re.compile(r"[(\[]|(?<![:;=])[)\]]|[:;=][)\]](?![^(\[]*[)\]])")
_GAP = re.compile(r"[*_]*\s*")
_IMPRINT_TITLE = re.compile(r"imprint|colophon|(?:un)?copyright(?: page)?", re.I)
_IMPRINT_WORDS = re.compile(r"©|all rights reserved|public domain|\bisbn\b|standard ebooks", re.I)
_IMPRINT_ALONE = re.compile(r"\bStandard\sEbooks\b")
_ABOUT_TITLE = re.compile(
    r"(?:author['’]?s['’]? notes?|acknowledge?ments|about the author|(summary)):?", re.I
)
LONGEST_TITLE_PAGE = 20
LONGEST_NOTE = 200
LONGEST_IMPRINT = 600


def mark_inline_notes(book: Book) -> None:
    """A paragraph that opens with "A/N:" is a note, up to its closing bracket or its line's end."""
    blocks = []
    for block in book.blocks:
        is_body = len(book.blocks) > 1 and not (block.level or block.opens_chapter)
        if is_body and (opening := _NOTE.match(block.text)):
            text = block.text[: 20 * LONGEST_NOTE]
            end = (opening[1] and _after_brackets(text)) or after_first_line(text)
            if len(text[:end].split()) <= LONGEST_NOTE and end < 20 * LONGEST_NOTE:
                blocks.append(note := block.cut(0, end))
                note.role, block = "note", block.cut(end)
        if block.text:
            blocks.append(block)
    book.blocks = blocks


def after_first_line(text: str) -> int:
    """The offset after the first line break that is not there only to keep lines short."""
    lines = text.lstrip().splitlines(keepends=True)
    breaks = (n for n, pair in enumerate(pairwise(lines), 1) if not is_wrapped(*pair))
    rest = "".join(lines[next(breaks, len(lines)) :])
    return len(text) - len(rest.lstrip("\n") if rest.strip() else "")


def _after_brackets(text: str) -> int:
    """0 if they never close. A smiley closes them only if nothing after it does."""
    depth = 0
    for bracket in _BRACKETS.finditer(text):
        depth += 1 if bracket[0] in "([" else -1
        if depth <= 0 and (gap := _GAP.match(text, bracket.end())):
            return gap.end()
    return 0


def mark_front_and_back(sections: list[Section]) -> None:
    """Sets aside imprints, and short sections about the book from before and after the story."""
    imprints = [section for section in sections if _is_imprint(section)]
    for section in imprints if len(imprints) < len(sections) else ():
        assign("imprint", section.blocks)
    sections = [section for section in sections if section.blocks[0].role == "story"]
    titles = [_about_title(section) for section in sections]
    story = [
        index
        for index, section in enumerate(sections)
        if not titles[index] and count_words(section.blocks) > LONGEST_TITLE_PAGE
    ]
    for index, title in enumerate(titles if story else ()):
        # A summary at the end belongs to the story, as in a report or a case file.
        if title and (index < story[0] or (index > story[-1] and not title[1])):
            assign("note", sections[index].blocks)


def _is_imprint(section: Section) -> bool:
    first = section.blocks[0]
    is_titled = _IMPRINT_TITLE.fullmatch(first.line)
    if first.opens_chapter or (section.title and not is_titled):
        return False
    proof = _IMPRINT_WORDS if is_titled else _IMPRINT_ALONE
    is_short = count_words(section.blocks) <= LONGEST_IMPRINT
    return is_short and any(proof.search(block.text) for block in section.blocks)


def _about_title(section: Section) -> re.Match[str] | None:
    first = section.blocks[0]
    title = None if first.opens_chapter else _ABOUT_TITLE.fullmatch(first.line)
    return title if title and count_words(section.blocks) <= LONGEST_NOTE else None
