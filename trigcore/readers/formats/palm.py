"""The two compressions of Kindle books."""

import re
import struct

from trigcore.errors import InputError

_LITERALS = re.compile(rb"[\x00\x09-\x7f]+")
# A record unpacks to 4,096 bytes. A crafted dictionary could make it any size.
LONGEST_RECORD = 1 << 16
DEEPEST_PHRASE = 32


def unpack_palmdoc(record: bytes) -> bytes:
    text, position = bytearray(), 0
    while position < len(record):
        code = record[position]
        if code >= 0xC0:
            text += bytes((0x20, code & 0x7F))
            position += 1
        elif code >= 0x80:
            pair = int.from_bytes(record[position : position + 2])
            distance, length = (pair >> 3) & 0x7FF, (pair & 7) + 3
            if not 0 < distance <= len(text):
                raise InputError("damaged", "The book's compressed text is damaged.")
            start = len(text) - distance
            text += (text[start : start + length] * (length // distance + 1))[:length]
            position += 2
        elif literals := _LITERALS.match(record, position):
            text += literals[0]
            position = literals.end()
        else:
            text += record[position + 1 : position + 1 + code]
            position += 1 + code
    return bytes(text)


class Huffman:
    """HUFF/CDIC: Huffman codes for phrases, which may themselves be coded."""

    def __init__(self, table: bytes, dictionaries: list[bytes]) -> None:
        by_byte, by_length = struct.unpack_from(">2I", table, 8)
        self._by_byte = struct.unpack_from(">256I", table, by_byte)
        bounds = struct.unpack_from(">64I", table, by_length)
        self._lowest, self._highest = (0, *bounds[::2]), (0, *bounds[1::2])
        self._phrases: list[tuple[bytes, bool]] = []
        for dictionary in dictionaries:
            total, bits = struct.unpack_from(">2I", dictionary, 8)
            count = min(1 << min(bits, 16), total - len(self._phrases))
            for offset in struct.unpack_from(f">{count}H", dictionary, 16):
                (size,) = struct.unpack_from(">H", dictionary, 16 + offset)
                phrase = dictionary[18 + offset : 18 + offset + (size & 0x7FFF)]
                self._phrases.append((phrase, bool(size & 0x8000)))

    def unpack(self, record: bytes, depth: int = 0) -> bytes:
        text, position, padded = bytearray(), 0, record + bytes(5)
        while True:
            if depth > DEEPEST_PHRASE or len(text) > LONGEST_RECORD:
                raise InputError("damaged", "The book's compressed text is damaged.")
            window = int.from_bytes(padded[position // 8 : position // 8 + 5])
            length, index = self._decode((window >> (8 - position % 8)) & 0xFFFFFFFF)
            position += length
            if not length or position > 8 * len(record):
                return bytes(text)
            phrase, is_plain = self._phrases[index]
            if not is_plain:
                phrase = self.unpack(phrase, depth + 1)
                self._phrases[index] = (phrase, True)
            text += phrase

    def _decode(self, bits: int) -> tuple[int, int]:
        """The length of the code at the top of 32 bits, and its phrase's index."""
        entry = self._by_byte[bits >> 24]
        length, highest = entry & 0x1F, entry >> 8
        if not entry & 0x80:
            while bits >> (32 - length) < self._lowest[length]:
                length += 1
            highest = self._highest[length]
        return length, highest - (bits >> (32 - length))
