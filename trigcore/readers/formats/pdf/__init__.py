"""PDF with a text layer."""

import re
from collections import Counter
from itertools import chain, pairwise
from statistics import median

from trigcore.errors import InputError
from trigcore.readers.blocks import Block, BlockWriter, Book, aside_blocks, ends_sentence
from trigcore.readers.formats.pdf.extract import BROKEN, Line, Page, extract
from trigcore.readers.formats.pdf.words import Vocabulary
from trigcore.readers.story.gaps import has_run_of_pictures
from trigcore.readers.story.headings import parse_heading

_PAGE_NUMBER = re.compile(r"\W*(?:page )?\d+(?: ?(?:of|/) ?\d+)?\W*", re.I)
_DIGITS = re.compile(r"\d+")
HEADING_SCALE = 1.15
PARAGRAPH_GAP = 1.25
# In characters: the most that a scan's caption or stamp holds, and a page's worth of story.
LONGEST_STAMP = 200
FULL_PAGE = 1500


def parse(content: bytes) -> Book:
    extracted, title = extract(content)
    pages = [page.lines for page in extracted]
    vocabulary = Vocabulary(pages)
    sizes: Counter[float] = Counter()
    for line in chain.from_iterable(pages):
        sizes[line.size] += len(line.text)
    body = max(sizes, key=sizes.__getitem__, default=0)
    pages, furniture = _without_furniture(list(map(vocabulary.with_drop_caps_joined, pages)), body)
    scans = _scans(extracted, pages)
    if not any(pages):
        raise InputError("no-text", "The PDF has no text layer. If it is a scan, run OCR on it.")
    book = Book(_blocks(pages, body, vocabulary), title)
    book.asides = aside_blocks([*furniture, *(c for page in extracted for c in page.comments)])
    # A cover and the odd plate are pictures too.
    has_cover = scans[0] and sizes.total() > FULL_PAGE
    counted = scans[has_cover:]
    if sum(counted) > len(pages) / 10 or has_run_of_pictures(counted):
        first = counted.index(True) + 1 + has_cover
        book.report_unread(
            "no-text", f"Scanned pages were not read: {sum(counted)}, from page {first}. Run OCR."
        )
    return book


def _scans(extracted: list[Page], pages: list[list[Line]]) -> list[bool]:
    """Whether each page is a picture, with no more text than a caption and a stamp."""

    def marks(lines: list[Line]) -> set[str]:
        return {_DIGITS.sub("", line.text) for line in lines}

    pictured = [lines for page, lines in zip(extracted, pages, strict=True) if page.pictured]
    repeats = Counter(chain.from_iterable(map(marks, pictured)))
    return [
        page.pictured > (0.4 if lines else 0)
        and sum(len(mark) for mark in marks(lines) if repeats[mark] == 1) <= LONGEST_STAMP
        for page, lines in zip(extracted, pages, strict=True)
    ]


def _without_furniture(pages: list[list[Line]], body: float) -> tuple[list[list[Line]], list[str]]:
    """Takes out page numbers, and running heads: edge lines that many pages have in one place."""

    def mark(line: Line) -> tuple[str, int]:
        return re.sub(r"^\d+|\d+(?:/\d+)?$", "", line.text), round(line.top)

    def is_furniture(line: Line) -> bool:
        is_running = counts[mark(line)] > max(2, len(pages) / 3) and not ends_sentence(line.text)
        is_page_number = _PAGE_NUMBER.fullmatch(line.text) is not None
        is_heading = line.size > HEADING_SCALE * body or parse_heading(line.text)
        return (is_page_number or is_running) and not is_heading

    def top(line: Line) -> float:
        return line.top

    edges = [{min(page, key=top), max(page, key=top)} if page else set() for page in pages]
    counts = Counter(mark(line) for edge in edges for line in edge)
    taken = [set(filter(is_furniture, edge)) for edge in edges]
    kept = [
        [line for line in page if line not in furniture]
        for page, furniture in zip(pages, taken, strict=True)
    ]
    return kept, sorted({mark(line)[0] for furniture in taken for line in furniture})


def _blocks(pages: list[list[Line]], body: float, vocabulary: Vocabulary) -> list[Block]:
    lines = [line for page in pages for line in page]
    larger = sorted({line.size for line in lines if line.size > HEADING_SCALE * body}, reverse=True)
    levels = {size: level for level, size in enumerate(larger, 1)}
    steps = [a.top - b.top for a, b in pairwise(lines) if a.size == b.size == body]
    steps = sorted(step for step in steps if step > body / 2) or [body]
    step = median(steps[: len(steps) // 4 + 1])  # in dialogue, most gaps are between paragraphs

    writer = BlockWriter()
    for page, paragraph in _paragraphs(pages, step / (body or 1)):
        writer.page = page
        text = vocabulary.mend_hyphens("\n".join(line.text for line in paragraph))
        writer.add(text, levels.get(paragraph[0].size, 0))
    return writer.blocks


def _paragraphs(pages: list[list[Line]], spacing: float) -> list[tuple[int, list[Line]]]:
    """Each with the index of the page on which it starts."""
    paragraphs: list[tuple[int, list[Line]]] = []
    for index, page in enumerate(pages):
        for number, line in enumerate(page):
            if paragraphs and _runs_on(paragraphs[-1][1][-1], line, number == 0, spacing):
                paragraphs[-1][1].append(line)
            else:
                paragraphs.append((index, [line]))
    return paragraphs


def _runs_on(before: Line, line: Line, opens_page: bool, spacing: float) -> bool:
    if max(line.size, before.size) > HEADING_SCALE * min(line.size, before.size):
        return False
    if before.text.endswith(BROKEN) and line.text[:1].islower():
        return True
    if opens_page:
        return line.text[:1].islower() or (len(before.text) > 50 and not ends_sentence(before.text))
    is_close = before.top - line.top <= PARAGRAPH_GAP * spacing * line.size
    is_indented = line.left > before.left + line.size / 2 and ends_sentence(before.text)
    return is_close and not is_indented
