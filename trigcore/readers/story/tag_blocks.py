"""A block of `Label: value` lines above a story, as FanFicFare and many authors write it."""

import re
from collections.abc import Iterable
from dataclasses import replace

from trigcore.readers.blocks import Block, Book, is_wrapped

_KNOWN_FIELD = re.compile(
    r"[*_]{0,2}((?:archive |content |trigger )?warnings?|(?:additional |freeform |extra )?tags"
    r"|ratings?|categor(?:y|ies)|fandoms?|relationships?|pairings?|characters?|genres?|language"
    r"|series|collections?|stats|status|published|updated|completed|packaged|chapters|words"
    r"|word count|publisher|(?:story|author|series) url|summary|title|author|disclaimer)"
    r"[*_]{0,2}:[*_]{0,2}\s*(.*)",
    re.I,
)
_ANY_FIELD = re.compile(r"([A-Z][A-Za-z ]{1,24}):\s+(.*)")
_BLURB_LABELS = re.compile(r"warning|rating|tags|genre|fandom|pairing|summary|url|packaged", re.I)
_INDENTED = re.compile(r"\n*(?:\t| {8})\S")
# In blocks: how far into the file a tag block may start, and how long it may be.
LATEST_START = 6
LONGEST_HEADER = 60


def parse_fields(lines: Iterable[str]) -> list[tuple[str, str]]:
    """`Label: value` lines, where a value may run on over later lines."""
    fields: list[tuple[str, list[str]]] = []
    previous = ""
    for line in map(str.strip, lines):
        runs_on = is_wrapped(previous, line) or previous.endswith((":", ","))
        if match := _KNOWN_FIELD.match(line) or (not runs_on and _ANY_FIELD.match(line)):
            fields.append((match[1], [match[2]]))
        elif fields:
            fields[-1][1].append(line)
        previous = line or previous
    return [(label, " ".join(value).strip()) for label, value in fields]


def drop_tag_block(book: Book) -> None:
    blocks = book.blocks
    start = 0
    while start < len(blocks) and not _KNOWN_FIELD.match(blocks[start].text.lstrip()[:100]):
        start += 1
        if start > LATEST_START or not blocks[start - 1].line:
            return
    end, rest = _end_of_fields(blocks, start)
    is_fanficfare_text = bool(blocks) and blocks[-1].line == "End file."
    titles = [i for i, b in enumerate(blocks) if b.line and _INDENTED.match(b.text) and i >= start]
    if is_fanficfare_text and titles and titles[0] <= end + LONGEST_HEADER:
        end, rest = titles[0], ""
    header = "".join(block.text for block in blocks[start:end]).removesuffix(rest)
    fields = parse_fields(header.split("\n"))
    known = {label for label, _ in fields if _KNOWN_FIELD.match(f"{label}:")}
    if len(known) < 3 or not any(map(_BLURB_LABELS.search, known)):
        return
    book.fields += fields
    book.title = book.title or dict(fields).get("Title") or (blocks[0].line if start else None)
    if is_fanficfare_text:
        for index in titles:
            blocks[index].level, blocks[index].opens_chapter = 2, True
        book.blocks = blocks[end:-1]
    else:
        blocks[start:end] = [replace(blocks[end - 1], text=rest)] if rest else []


def _end_of_fields(blocks: list[Block], start: int) -> tuple[int, str]:
    """The block after the last field, and any story text that shares a block with that field."""
    for index in range(start, min(len(blocks), start + LONGEST_HEADER)):
        lines = blocks[index].text.lstrip().splitlines(keepends=True)
        fields = [n for n, line in enumerate(lines[:200]) if _KNOWN_FIELD.match(line.strip())]
        if not fields or fields[0]:
            return index, ""
        for number in range(1, len(lines)):
            line = lines[number].strip()
            is_field = _KNOWN_FIELD.match(line) or (number < fields[-1] and _ANY_FIELD.match(line))
            if line and not is_field and not is_wrapped(lines[number - 1], line):
                return index + 1, "".join(lines[number:])
    return min(len(blocks), start + LONGEST_HEADER), ""
