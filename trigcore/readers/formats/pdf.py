"""PDF with a text layer."""

import re
from collections import Counter
from contextlib import closing
from itertools import chain, pairwise
from statistics import median
from threading import Lock
from typing import NamedTuple

import pypdfium2
import pypdfium2.raw as pdfium

from trigcore.errors import InputError
from trigcore.readers import limits
from trigcore.readers.blocks import Block, BlockWriter, Book, ends_sentence
from trigcore.readers.story.headings import parse_heading

_PDFIUM = Lock()  # the library is not safe in threads, even on separate documents
_LINE = re.compile(r"\S(?:[^\r\n]*\S)?")
_PAGE_NUMBER = re.compile(r"\W*(?:page )?\d+(?: ?(?:of|/) ?\d+)?\W*", re.I)
_LINE_END_HYPHEN = re.compile("[\x02\ufffe]")
HEADING_SCALE = 1.15
PARAGRAPH_GAP = 1.25


class _Line(NamedTuple):
    text: str
    left: float
    top: float
    bottom: float
    """Below `top` by more than `size` where a hyphenated word joins two lines."""
    size: float


def parse(content: bytes) -> Book:
    pages, pictured, title = _extract(content)
    sizes: Counter[float] = Counter()
    for line in chain.from_iterable(pages):
        sizes[line.size] += len(line.text)
    body = max(sizes, key=sizes.__getitem__, default=0)
    pages = _without_furniture(pages, body)
    scans = [number for number in pictured if not pages[number - 1]]
    if not any(pages):
        raise InputError("no-text", "The PDF has no text layer. If it is a scan, run OCR on it.")
    book = Book(_blocks(pages, body), title)
    # A cover and the odd plate are pictures too.
    inner = [number for number in scans if number > 1]
    if len(inner) > len(pages) / 10 or any(
        b - a == 2 for a, b in zip(inner, inner[2:], strict=False)
    ):
        book.unread = InputError(
            "no-text", f"Scanned pages were not read: {len(inner)}, from page {inner[0]}."
        )
    return book


def _extract(content: bytes) -> tuple[list[list[_Line]], list[int], str | None]:
    """Each page's lines, the numbers of the pages with an image, and the title."""
    pages, pictured, characters = [], [], 0
    with _PDFIUM, closing(_open(content)) as document:
        for index in range(len(document)):
            with closing(document[index]) as page, closing(page.get_textpage()) as text:
                characters += text.count_chars()
                limits.check_story_length(characters)
                pages.append(_lines(text))
                if len(pages[-1]) <= 2 and any(page.get_objects([pdfium.FPDF_PAGEOBJ_IMAGE])):
                    pictured.append(index + 1)
        return pages, pictured, document.get_metadata_value("Title")


def _open(content: bytes) -> pypdfium2.PdfDocument:
    try:
        return pypdfium2.PdfDocument(content)
    except pypdfium2.PdfiumError as error:
        if error.err_code == pdfium.FPDF_ERR_PASSWORD:
            raise InputError("password", "The PDF is locked with a password.") from error
        if error.err_code == pdfium.FPDF_ERR_SECURITY:
            raise InputError("drm", "The PDF is locked with DRM. Tag a DRM-free copy.") from error
        raise InputError("damaged", "The file is damaged, or is not PDF at all.") from error


def _lines(page: pypdfium2.PdfTextPage) -> list[_Line]:
    def box(units: int) -> tuple[float, ...]:
        index = pdfium.FPDFText_GetCharIndexFromTextIndex(page, units)
        return tuple(page.get_charbox(min(max(index, 0), page.count_chars() - 1), loose=True))

    text, lines, units, position = page.get_text_range(), [], 0, 0
    for line in _LINE.finditer(text):
        start = units + _utf16_length(text[position : line.start()])
        units, position = start + _utf16_length(line[0]), line.end()
        (left, first_bottom, _, first_top), (_, bottom, _, top) = box(start), box(units - 1)
        size = min(first_top - first_bottom, top - bottom)  # a drop cap makes no heading
        words = _LINE_END_HYPHEN.sub("", line[0])
        lines.append(_Line(words, left, first_bottom + size, bottom, round(size * 2) / 2))
    return lines


def _utf16_length(text: str) -> int:
    return len(text.encode("utf-16-le")) // 2


def _without_furniture(pages: list[list[_Line]], body: float) -> list[list[_Line]]:
    """Drop page numbers, and running heads: edge lines that many pages have in the same place."""

    def mark(line: _Line) -> tuple[str, int]:
        return re.sub(r"^\d+|\d+(?:/\d+)?$", "", line.text), round(line.top)

    def is_furniture(line: _Line) -> bool:
        is_running = counts[mark(line)] > max(2, len(pages) / 3) and not ends_sentence(line.text)
        is_page_number = _PAGE_NUMBER.fullmatch(line.text) is not None
        is_heading = line.size > HEADING_SCALE * body or parse_heading(line.text)
        return (is_page_number or is_running) and not is_heading

    def top(line: _Line) -> float:
        return line.top

    edges = [{min(page, key=top), max(page, key=top)} if page else set() for page in pages]
    counts = Counter(mark(line) for edge in edges for line in edge)
    return [
        [line for line in page if not (line in edge and is_furniture(line))]
        for page, edge in zip(pages, edges, strict=True)
    ]


def _blocks(pages: list[list[_Line]], body: float) -> list[Block]:
    lines = [line for page in pages for line in page]
    larger = sorted({line.size for line in lines if line.size > HEADING_SCALE * body}, reverse=True)
    levels = {size: level for level, size in enumerate(larger, 1)}
    steps = [a.bottom - b.top + b.size for a, b in pairwise(lines) if a.size == b.size == body]
    steps = sorted(step for step in steps if step > body / 2) or [body]
    step = median(steps[: len(steps) // 4 + 1])  # most lines of a dialogue end a paragraph

    writer = BlockWriter()
    for paragraph in _paragraphs(pages, step / (body or 1)):
        writer.write("\n".join(line.text for line in paragraph))
        writer.end(level=levels.get(paragraph[0].size, 0))
    return writer.blocks


def _paragraphs(pages: list[list[_Line]], spacing: float) -> list[list[_Line]]:
    paragraphs: list[list[_Line]] = []
    for page in pages:
        for number, line in enumerate(page):
            if paragraphs and _runs_on(paragraphs[-1][-1], line, number == 0, spacing):
                paragraphs[-1].append(line)
            else:
                paragraphs.append([line])
    return paragraphs


def _runs_on(before: _Line, line: _Line, opens_page: bool, spacing: float) -> bool:
    if max(line.size, before.size) > HEADING_SCALE * min(line.size, before.size):
        return False
    if opens_page:
        return line.text[:1].islower() or (len(before.text) > 50 and not ends_sentence(before.text))
    is_close = before.bottom - line.top + line.size <= PARAGRAPH_GAP * spacing * line.size
    is_indented = line.left > before.left + line.size / 2 and ends_sentence(before.text)
    return is_close and not is_indented
