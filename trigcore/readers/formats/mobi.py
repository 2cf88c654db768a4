"""Kindle books: MOBI, and AZW3 (KF8). A file that holds both is read as KF8."""

import re
import struct
from collections.abc import Callable, Iterator
from itertools import groupby, pairwise

from trigcore.errors import InputError
from trigcore.readers import limits
from trigcore.readers.blocks import Block, Book, ends_sentence
from trigcore.readers.cancelling import check_cancelled
from trigcore.readers.formats.html import parse_pages
from trigcore.readers.formats.palm import Huffman, unpack_palmdoc

_PAGE_BREAK = re.compile(r"<mbp:pagebreak[^<>]*>", re.I)
_NONE = 0xFFFFFFFF
_AUTHOR, _SUBJECT, _KF8_START, _COVER, _TITLE = 100, 105, 121, 201, 503


def parse(content: bytes) -> Book:
    records = _records(content)
    if struct.unpack_from(">H", records[0], 12)[0] and content[60:68] == b"BOOKMOBI":
        raise InputError("drm", "The book is locked with DRM. Tag a DRM-free copy.")
    if records[0][16:20] != b"MOBI":
        raise InputError("unsupported", "PalmDOC cannot be read. Convert it to EPUB or text.")
    metadata = _metadata(records[0])
    kf8_start = int.from_bytes(metadata.get(_KF8_START, [b""])[0])
    if 0 < kf8_start < len(records):
        records = records[kf8_start:]
    header = records[0]
    encoding = "utf-8" if _number(header, 28) == 65001 else "cp1252"
    text = _text(records)
    if text.startswith(b"%MOP"):
        raise InputError("unsupported", "Print Replica cannot be read. Convert it to PDF.")
    if _number(header, 36) >= 8 and _number(header, 252) != _NONE:
        book = parse_pages(page.decode(encoding, "replace") for page in _kf8_pages(text, records))
    else:
        book = parse_pages(_PAGE_BREAK.split(text.decode(encoding, "replace")))
        _mark_page_titles(book.blocks)
    name = header[_number(header, 84) :][: _number(header, 88)]
    book.title = metadata.get(_TITLE, [name])[0].decode(encoding, "replace") or book.title
    book.author = metadata.get(_AUTHOR, [b""])[0].decode(encoding, "replace")
    book.subjects = [subject.decode(encoding, "replace") for subject in metadata.get(_SUBJECT, [])]
    if len(text) < 0.99 * _number(header, 4):
        book.unread = InputError("missing-chapter", "The book is cut short.")
    return book


def cover(content: bytes) -> bytes | None:
    """The picture's file. The metadata gives its place among the book's pictures."""
    records = _records(content)
    places = _metadata(records[0]).get(_COVER)
    return records[_number(records[0], 108) + int.from_bytes(places[0])] if places else None


def _mark_page_titles(blocks: list[Block]) -> None:
    """Old MOBI turns headings into bold type, but still gives each chapter a new page."""
    for _, page in groupby(blocks, lambda block: block.part):
        first = next((block for block in page if block.role == "story"), None)
        if (
            first
            and not first.level
            and 0 < len(first.line) <= 80
            and not ends_sentence(first.text)
        ):
            first.level = 2


def _number(record: bytes, offset: int) -> int:
    return int.from_bytes(record[offset : offset + 4])


def _records(content: bytes) -> list[bytes]:
    (count,) = struct.unpack_from(">H", content, 76)
    offsets = [_number(content, 78 + 8 * index) for index in range(count)]
    if offsets != sorted(offsets):
        raise InputError("damaged", "The book's table of records is damaged.")
    return [content[start:end] for start, end in pairwise([*offsets, len(content)])]


def _metadata(header: bytes) -> dict[int, list[bytes]]:
    found: dict[int, list[bytes]] = {}
    position = 16 + _number(header, 20)
    if header[position : position + 4] == b"EXTH":
        count, position = _number(header, position + 8), position + 12
        for _ in range(min(count, len(header) // 8)):
            kind, size = _number(header, position), max(8, _number(header, position + 4))
            found.setdefault(kind, []).append(header[position + 8 : position + size])
            position += size
    return found


def _text(records: list[bytes]) -> bytes:
    header = records[0]
    compression, _, size, count = struct.unpack_from(">2HIH", header)
    limits.check_unpacked_size(size)
    unpack: Callable[[bytes], bytes] = unpack_palmdoc if compression == 2 else bytes
    if compression == int.from_bytes(b"DH"):
        table, *dictionaries = records[_number(header, 112) :][: _number(header, 116)]
        unpack = Huffman(table, dictionaries).unpack
    trailers = _number(header, 240) & 0xFFFF if _number(header, 20) >= 228 else 0
    text = bytearray()
    for record in filter(None, records[1 : count + 1]):
        check_cancelled()
        text += unpack(_without_trailers(record, trailers))
        limits.check_unpacked_size(len(text))
    return bytes(text)


def _without_trailers(record: bytes, flags: int) -> bytes:
    for _ in range((flags >> 1).bit_count()):
        size = 0
        for byte in record[-4:]:  # a number written backwards: its first byte has the top bit
            size = (0 if byte & 0x80 else size << 7) | (byte & 0x7F)
        record = record[: max(0, len(record) - size)]
    return record[: -1 - (record[-1] & 3)] if flags & 1 and record else record


def _kf8_pages(text: bytes, records: list[bytes]) -> Iterator[bytearray]:
    """KF8 stores each page as a skeleton, then the fragments to put into it."""
    fragments = _index(records, _number(records[0], 248))
    total = 0
    for _, skeleton in _index(records, _number(records[0], 252)):
        start, length = skeleton[6][:2]
        page, position = bytearray(text[start : start + length]), start + length
        for _ in range(skeleton[1][0]):
            place, fragment = next(fragments)
            at, end = int(place) - start, position + fragment[6][1]
            page[at:at], position = text[position:end], end
            limits.check_unpacked_size(total + len(page))
        total += len(page)
        limits.check_unpacked_size(total)
        yield page


def _index(records: list[bytes], first: int) -> Iterator[tuple[bytes, dict[int, list[int]]]]:
    """Each entry of an INDX table: its name, and its values by tag."""
    head = records[first]
    table = head[_number(head, 4) :]
    tags = list(struct.iter_unpack("4B", table[12 : _number(table, 4)]))
    for record in records[first + 1 :][: _number(head, 24)]:
        places = struct.unpack_from(f">{_number(record, 24)}H", record, _number(record, 20) + 4)
        for start, end in pairwise([*places, _number(record, 20)]):
            name_end = start + 1 + record[start]
            numbers = _varints(record[name_end + _number(table, 8) : end])
            values = {}
            for tag, width, mask, _ in tags:
                if mask:
                    count = (record[name_end] & mask) // (mask & -mask)
                    values[tag] = [next(numbers) for _ in range(count * width)]
            yield record[start + 1 : name_end], values


def _varints(coded: bytes) -> Iterator[int]:
    value = 0
    for byte in coded:
        value = (value << 7) | (byte & 0x7F)
        if byte & 0x80:
            yield value
            value = 0
