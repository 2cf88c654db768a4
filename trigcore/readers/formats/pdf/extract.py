"""What PDFium finds on each page: lines with their places, pictures and comments."""

import ctypes
import re
from contextlib import closing
from dataclasses import dataclass
from threading import Lock
from typing import NamedTuple

import pypdfium2
import pypdfium2.raw as pdfium

from trigcore.errors import InputError
from trigcore.readers import limits
from trigcore.readers.cancelling import check_cancelled

BROKEN = "\ufffe"
"""Ends a line whose last word has a hyphen and goes on in the next."""

_PDFIUM = Lock()  # the library is not safe in threads, even on separate documents
# PDFium puts no line end after such a hyphen.
_LINE = re.compile(r"[^\s\ufffe\x02](?:[^\r\n\ufffe\x02]*[^\s\ufffe\x02])?[\ufffe\x02]?")
_LETTER = re.compile(r"[^\W\d]")
_LAST_HYPHEN = re.compile(r"(?<=[^\W\d])[-\xad]$|\x02")
_DIGITS_AFTER_WORD = re.compile(r"(?<=[a-z]{2}|[a-z][.,;:!?”’])\d{1,3}\b")
# A page with less text than this is searched for pictures.
SPARSE_PAGE = 600
OUTLINED_LETTERS = 200


class Line(NamedTuple):
    text: str
    left: float
    top: float
    size: float
    opens_large: bool = False
    """Its first letter is a drop cap."""

    @property
    def bottom(self) -> float:
        return self.top - self.size


@dataclass(slots=True)
class Page:
    lines: list[Line]
    pictured: float
    """The share of it that pictures cover."""
    comments: list[str]


def extract(content: bytes) -> tuple[list[Page], str | None]:
    """The pages and the title."""
    pages, characters = [], 0
    with _PDFIUM, closing(_open(content)) as document:
        for index in range(len(document)):
            check_cancelled()
            with closing(document[index]) as page, closing(page.get_textpage()) as text:
                characters += (count := text.count_chars())
                limits.check_story_length(characters)
                pictured = _pictured(page) if count < SPARSE_PAGE else 0
                pages.append(Page(_lines(text), pictured, _comments(page)))
        return pages, document.get_metadata_value("Title")


def _open(content: bytes) -> pypdfium2.PdfDocument:
    try:
        return pypdfium2.PdfDocument(content)
    except pypdfium2.PdfiumError as error:
        if error.err_code == pdfium.FPDF_ERR_PASSWORD:
            raise InputError("password", "The PDF is locked with a password.") from error
        if error.err_code == pdfium.FPDF_ERR_SECURITY:
            raise InputError("drm", "The PDF is locked with DRM. Tag a DRM-free copy.") from error
        raise InputError("damaged", "The file is damaged, or is not PDF at all.") from error


def _pictured(page: pypdfium2.PdfPage) -> float:
    area, paths = 0.0, 0
    for each in page.get_objects([pdfium.FPDF_PAGEOBJ_IMAGE, pdfium.FPDF_PAGEOBJ_PATH]):
        if each.type == pdfium.FPDF_PAGEOBJ_PATH:
            paths += pdfium.FPDFPath_CountSegments(each) > 8
            continue
        while each.container:  # only the outermost form has its bounds on the page
            each = each.container
        left, bottom, right, top = each.get_bounds()
        area += (right - left) * (top - bottom)
    width, height = page.get_size()
    return 1 if paths > OUTLINED_LETTERS else area / max(width * height, 1)


def _comments(page: pypdfium2.PdfPage) -> list[str]:
    comments = []
    for index in range(pdfium.FPDFPage_GetAnnotCount(page)):
        annotation = pdfium.FPDFPage_GetAnnot(page, index)
        for key in (b"Contents", b"V"):  # a comment's text, and what was typed into a form
            size = pdfium.FPDFAnnot_GetStringValue(annotation, key, None, 0)
            if size > 2:
                text = (ctypes.c_ushort * (size // 2))()
                pdfium.FPDFAnnot_GetStringValue(annotation, key, text, size)
                comments.append(bytes(text)[:-2].decode("utf-16-le", "replace"))
        pdfium.FPDFPage_CloseAnnot(annotation)
    return comments


def _lines(page: pypdfium2.PdfTextPage) -> list[Line]:
    last = page.count_chars() - 1

    def box(units: int) -> tuple[float, float, float]:
        """A letter's left, bottom and height."""
        index = pdfium.FPDFText_GetCharIndexFromTextIndex(page, units)
        left, bottom, _, top = page.get_charbox(min(max(index, 0), last), loose=True)
        return left, bottom, top - bottom

    text, lines, units, position = page.get_text_range(), [], 0, 0
    for line in _LINE.finditer(text):
        start = units + _utf16_length(text[position : line.start()])
        units, position, words = start + _utf16_length(line[0]), line.end(), line[0]
        (left, _, first), (_, bottom, size) = box(start), box(start + _middle_letter(words))
        for digits in reversed(list(_DIGITS_AFTER_WORD.finditer(words))):
            if box(start + _utf16_length(words[: digits.start()]))[2] < 0.85 * size:
                words = words[: digits.start()] + words[digits.end() :]  # a note's number
        words = _LAST_HYPHEN.sub(BROKEN, words)
        lines.append(Line(words, left, bottom + size, round(size * 2) / 2, first > 1.5 * size))
    return lines


def _utf16_length(text: str) -> int:
    return len(text) if text.isascii() else len(text.encode("utf-16-le")) // 2


def _middle_letter(words: str) -> int:
    """The letter that gives a line its size: no drop cap, note number or invented space."""
    letter = _LETTER.search(words, len(words) // 2) or _LETTER.search(words)
    return _utf16_length(words[: letter.start()]) if letter else 0
