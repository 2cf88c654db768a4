"""A block of `Label: value` lines above a story, as FanFicFare and many authors write it."""

import re
from collections.abc import Iterable
from itertools import groupby, islice

from trigcore.readers.blocks import Block, Book, assign, count_words, is_prose, is_wrapped, joined
from trigcore.readers.story.tags import WARNING_LABEL

_KNOWN_FIELD = re.compile(
    rf"[*_]{{0,2}}({WARNING_LABEL}|triggers|(?:archive )?warnings?"
    r"|(?:additional |freeform |extra )?tags"
    r"|rat(?:ings?|ed)|categor(?:y|ies)|fandoms?|relationships?|pairings?|characters?|genres?"
    r"|language|series|collections?|stats|status|published|updated|completed|packaged|chapters"
    r"|words|word count|publisher|(?:story|author|series) url|original source|summary|title|author"
    r"|disclaimer)(?:\(s\))?[*_]{0,2}:[*_]{0,2}\s*(.*)",
    re.I,
)
_ANY_FIELD = re.compile(r"([A-Z][A-Za-z ]{1,24}):\s+(.*)")
_BLURB_LABELS = re.compile(
    rf"{WARNING_LABEL}|triggers|warning|rat(?:ing|ed)|tags|genre|fandom|pairing|summary|url|packaged",
    re.I,
)
_DOWNLOAD_LABELS = {"chapters", "original source", "packaged", "published", "status", "words"}
_NEXT_FIELD = re.compile(r" - (?=[A-Z][a-z]+: )")
_INDENTED = re.compile(r"\n*(?:\t| {8})\S")
# In blocks: how far into the file a tag block may start, and how long it may be.
LATEST_START = 6
LONGEST_HEADER = 60
LONGEST_INFORMATION = 600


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


def mark_tag_block(book: Book) -> None:
    if not _mark_information_page(book):
        _mark_opening_fields(book)


def _mark_information_page(book: Book) -> bool:
    """A downloader's own page before the first chapter, with the summary and the counts."""
    for _, part in islice(groupby(book.blocks, lambda block: block.part), 3):
        blocks = list(part)
        if len(blocks) == len(book.blocks) or count_words(blocks) > LONGEST_INFORMATION:
            return False
        known = [block for block in blocks if _KNOWN_FIELD.match(block.text)]
        fields = parse_fields(_NEXT_FIELD.sub("\n", joined(known)).split("\n"))
        after = blocks[blocks.index(known[-1]) + 1 :] if known else []
        is_download = len({label.lower() for label, _ in fields} & _DOWNLOAD_LABELS) > 1
        if is_download and len(fields) > 2 and not any(map(is_prose, after)):
            book.fields += fields
            assign("note", blocks)
            assign("tags", known)
            return True
    return False


def _mark_opening_fields(book: Book) -> None:
    blocks = book.blocks
    start = 0
    while start < len(blocks) and not _KNOWN_FIELD.match(blocks[start].text.lstrip()[:100]):
        start += 1
        if start > LATEST_START or not blocks[start - 1].line:
            return
    end, rest = _end_of_fields(blocks, start)
    is_fanficfare_text = bool(blocks) and blocks[-1].line == "End file."
    candidates = range(start, len(blocks)) if is_fanficfare_text else ()
    titles = [i for i in candidates if blocks[i].line and _INDENTED.match(blocks[i].text)]
    if titles and titles[0] <= end + LONGEST_HEADER:
        end, rest = titles[0], ""
    header = joined(blocks[start:end]).removesuffix(rest)
    fields = parse_fields(header.split("\n"))
    known = {label for label, _ in fields if _KNOWN_FIELD.match(f"{label}:")}
    if len(known) < 3 or not any(map(_BLURB_LABELS.search, known)):
        return
    book.fields += fields
    book.title = book.title or dict(fields).get("Title") or (blocks[0].line if start else None)
    assign("tags", blocks[start:end])
    if is_fanficfare_text:
        for index in titles:
            blocks[index].level, blocks[index].opens_chapter = 2, True
        assign("aside", [*blocks[:start], blocks[-1]])
    elif rest:
        blocks[end - 1] = blocks[end - 1].cut(len(blocks[end - 1].text) - len(rest))
        blocks[end - 1].role = "story"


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
