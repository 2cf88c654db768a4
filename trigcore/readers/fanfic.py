"""Tag blocks and notes of AO3 and FanFicFare, by their wording: PDF and text have no markup."""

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
_POSTED = re.compile(r"Posted\s+originally\s+on\s+the\s+Archive\s+of\s+Our\s+Own")
_STATS = re.compile(r"(?:(?:Stats|Published|Updated|Completed|Words|Chapters):|[\d,/?\s-])+")
_NOTES_LABEL = re.compile(r"Chapter (?:Summary|Notes|End Notes)")
_WORK_NOTES_LABEL = re.compile(r"Summary|Notes|End Notes")
_POINTER = re.compile(
    r"\(?See the end of the (?:chapter|work) for (?:more )?notes ?\.?\)?"
    r"|Please drop by the archive and comment to let the \w+ know if you enjoyed their work!",
    re.I,
)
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


def drop_fanfic_matter(book: Book) -> None:
    if any(_POSTED.search(block.text[:500]) for block in book.blocks[:LATEST_START]):
        _drop_ao3_preface(book)
        book.blocks = _without_ao3_notes(book.blocks)
    elif not book.fields:
        _drop_tag_block(book)


def _fields_of(blocks: list[Block]) -> list[tuple[str, str]]:
    return parse_fields(line for block in blocks for line in block.text.split("\n"))


def _drop_ao3_preface(book: Book) -> None:
    head = book.blocks[:LONGEST_HEADER]
    end = next((i + 1 for i, block in enumerate(head) if "Stats:" in block.text), 0)
    if not end or sum(len(block.text) for block in head[:end]) > 20_000:
        return
    while end < len(head) and _STATS.fullmatch(head[end].line):
        end += 1
    book.fields += _fields_of(head[:end])
    if end + 1 < len(head) and head[end].line and head[end + 1].line.startswith("by "):
        book.title = head[end].line
        end += 2
    del book.blocks[:end]


def _without_ao3_notes(blocks: list[Block]) -> list[Block]:
    """A note is the indented passage after its label, or else just the next paragraph."""
    kept: list[Block] = []
    index = 0
    in_afterword = False
    while index < len(blocks):
        block = blocks[index]
        index += 1
        if block.line == "Afterword" and index < len(blocks):
            in_afterword = blocks[index].line == "End Notes" or _is_pointer(blocks[index])
            if in_afterword:
                continue
        is_work_label = (in_afterword or not kept) and _WORK_NOTES_LABEL.fullmatch(block.line)
        if is_work_label or _NOTES_LABEL.fullmatch(block.line):
            quotation = blocks[index].quotation if index < len(blocks) else 0
            index += 1
            while quotation and index < len(blocks) and blocks[index].quotation == quotation:
                index += 1
        elif not _is_pointer(block):
            kept.append(block)
    return kept


def _is_pointer(block: Block) -> bool:
    return bool(_POINTER.fullmatch(block.line))


def _drop_tag_block(book: Book) -> None:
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
