"""Any book as a simple EPUB 3: all its paragraphs in their order, and no pictures or styles."""

import uuid
from bisect import bisect_right
from collections.abc import Iterator, Sequence
from html import escape
from itertools import groupby, pairwise
from pathlib import PurePath
from typing import NamedTuple

from trigcore.document import Document
from trigcore.readers.blocks import Block, Book, is_wrapped
from trigcore.readers.formats.html.places import Place
from trigcore.reports.marked.edition import pack
from trigcore.reports.marked.markup import DECLARATION, XHTML, xml_safe
from trigcore.reports.marked.stretches import Ranges
from trigcore.result import fingerprint_of

OTHER_TEXT = "Other text in the file"
LONGEST_FILE = 100_000
"""In characters. Older e-ink devices are slow on larger files, or refuse them."""
_STYLE = "p { margin: 0 0 0.7em } h1, h2, h3, h4, h5, h6 { page-break-after: avoid }"
_CONTAINER = (
    '<container version="1.0" xmlns="urn:oasis:names:tc:opendocument:xmlns:container"><rootfiles>'
    '<rootfile full-path="package.opf" media-type="application/oebps-package+xml"/>'
    "</rootfiles></container>"
)


class _Line(NamedTuple):
    """A line of the story, by its offset in the document's text."""

    offset: int
    text: str
    place: Place


class SimpleBook:
    """`parsed` is the book as its parser gave it, and `story` the blocks of `document`'s text."""

    def __init__(self, parsed: Book, story: Sequence[Block], document: Document) -> None:
        self._document, self._subjects = document, parsed.subjects
        self._files: list[list[str]] = []
        self._contents: list[tuple[str, str]] = []
        self._lines: list[_Line] = []
        self._room = 0
        self._add_story(parsed.blocks, story)
        fields = [f"{label}: {value}" for label, value in parsed.fields]
        if others := [*fields, *(block.text for block in parsed.asides)]:
            self._open_file(OTHER_TEXT)
            self._add(OTHER_TEXT, "h2")
            for text in others:
                for paragraph in text.split("\n\n"):
                    self._add(paragraph, "p")

    def places(self, spans: Sequence[tuple[int, int]]) -> list[Ranges]:
        """As `SourceMap.places` gives them for an EPUB."""
        offsets = [line.offset for line in self._lines]
        found: list[Ranges] = []
        for start, end in spans:
            near = self._lines[
                max(bisect_right(offsets, start) - 1, 0) : bisect_right(offsets, end)
            ]
            pairs = filter(None, (_within(line, start, end) for line in near))
            files = (list(run) for _, run in groupby(pairs, lambda pair: pair[0].href))
            found.append([(run[0][0], run[-1][1]) for run in files])
        return found

    def to_bytes(self) -> bytes:
        title = _escaped(self._document.title or PurePath(self._document.id).stem or "Untitled")
        id = f"urn:uuid:{uuid.UUID(fingerprint_of(self._document), version=4)}"
        pages = {_file(n): "\n".join(lines) for n, lines in enumerate(self._files, 1)}
        entries = [(file, _escaped(label) or title) for file, label in self._contents]
        links = "".join(f'<li><a href="{file}">{label}</a></li>' for file, label in entries)
        nav = f'<nav epub:type="toc"><ol>{links}</ol></nav>'
        markup = {
            "META-INF/container.xml": _CONTAINER,
            "package.opf": self._package(title, id, list(pages)),
            "toc.ncx": _ncx(title, id, entries),
            **{file: _page(title, body) for file, body in (pages | {"nav.xhtml": nav}).items()},
        }
        return pack({file: (DECLARATION + text).encode() for file, text in markup.items()})

    def _add_story(self, parsed: Sequence[Block], story: Sequence[Block]) -> None:
        chapters = list(self._document.located_chapters())[::-1]
        offset, title = 0, None
        for block, is_story in _interleaved(parsed, story):
            if chapters and chapters[-1][1] <= offset and (is_story or not self._files):
                number, _, chapter = chapters.pop()
                title = chapter.title
                self._open_file(title or chapter.name or (f"Section {number}" if offset else ""))
            level = min(block.level, 6) or 2 * (bool(block.line) and block.line == title)
            self._add(block.text, f"h{level}" if level else "p", offset if is_story else None)
            offset += len(block.text) * is_story

    def _open_file(self, label: str | None = None) -> None:
        self._files.append([])
        self._room = LONGEST_FILE
        if label is not None:
            self._contents.append((_file(len(self._files)), label))

    def _add(self, text: str, tag: str, offset: int | None = None) -> None:
        if not xml_safe(text).strip():
            return
        if self._room <= 0:
            self._open_file()
        self._room -= len(text)
        lines = list(_lines(xml_safe(text)))
        content = "<br/>".join(escape(line, False) for _, line in lines)
        self._files[-1].append(f"<{tag}>{content}</{tag}>")
        file, paragraph = _file(len(self._files)), (4, 2 * len(self._files[-1]))
        for number, (start, line) in enumerate(lines):
            if offset is not None:
                place = Place(file, paragraph, (*paragraph, 2 * number + 1), 0)
                self._lines.append(_Line(offset + start, line, place))

    def _package(self, title: str, id: str, files: list[str]) -> str:
        about = [("creator", self._document.author), *(("subject", s) for s in self._subjects)]
        return (
            '<package xmlns="http://www.idpf.org/2007/opf" version="3.0" unique-identifier="id">'
            '<metadata xmlns:dc="http://purl.org/dc/elements/1.1/">'
            f'<dc:identifier id="id">{id}</dc:identifier><dc:title>{title}</dc:title>'
            + "".join(f"<dc:{k}>{_escaped(v)}</dc:{k}>" for k, v in about if v and _escaped(v))
            + "<dc:language>en</dc:language>"
            '<meta property="dcterms:modified">2000-01-01T00:00:00Z</meta></metadata><manifest>'
            '<item id="ncx" href="toc.ncx" media-type="application/x-dtbncx+xml"/>'
            '<item id="nav" href="nav.xhtml" media-type="application/xhtml+xml" properties="nav"/>'
            + "".join(
                f'<item id="{f}" href="{f}" media-type="application/xhtml+xml"/>' for f in files
            )
            + '</manifest><spine toc="ncx">'
            + "".join(f'<itemref idref="{file}"/>' for file in files)
            + "</spine></package>"
        )


def _interleaved(parsed: Sequence[Block], story: Sequence[Block]) -> Iterator[tuple[Block, bool]]:
    """All the parsed text in order, and whether each piece is story.

    Each block of the story is a parsed block, or was cut from one.
    """
    whole = set(map(id, parsed))
    pending = list(reversed(story))
    for block in parsed:
        done = 0
        while pending and (pending[-1] is block or id(pending[-1]) not in whole):
            piece = pending[-1]
            start = piece.start - block.start
            if (
                piece.page != block.page
                or start < done
                or not block.text.startswith(piece.text, start)
            ):
                break
            if start > done:
                yield block.cut(done, start), False
            yield pending.pop(), True
            done = start + len(piece.text)
        if done < len(block.text):
            yield block.cut(done), False
    yield from ((block, True) for block in reversed(pending))


def _lines(text: str) -> Iterator[tuple[int, str]]:
    """Each line with its offset. Lines that were wrapped only to keep them short are joined."""
    text = text.replace("\r", " ").rstrip()
    start = end = len(text) - len(text.lstrip())
    for line, following in pairwise([*text[start:].split("\n"), ""]):
        end += len(line) + 1
        if not is_wrapped(line, following):
            yield start, text[start : end - 1].replace("\n", " ")
            start = end


def _within(line: _Line, start: int, end: int) -> tuple[Place, Place] | None:
    """The ends of the part of a line that lies in a span, unless that part is blank."""
    first, last = max(start - line.offset, 0), max(end - line.offset, 0)
    if not line.text[first:last].strip():
        return None
    a, b = (len(line.text[:each].encode("utf-16-le")) // 2 for each in (first, last))
    return line.place._replace(offset=a), line.place._replace(offset=b)


def _file(number: int) -> str:
    return f"text-{number}.xhtml"


def _escaped(text: str) -> str:
    return escape(" ".join(xml_safe(text).split()))


def _page(title: str, body: str) -> str:
    return (
        f'<!DOCTYPE html>\n<html xmlns="{XHTML}" xmlns:epub="http://www.idpf.org/2007/ops"'
        f' xml:lang="en"><head><title>{title}</title><style>{_STYLE}</style></head>'
        f"<body>{body}</body></html>"
    )


def _ncx(title: str, id: str, entries: list[tuple[str, str]]) -> str:
    """For devices that know only EPUB 2."""
    points = "".join(
        f'<navPoint id="to-{file}"><navLabel><text>{label}</text></navLabel>'
        f'<content src="{file}"/></navPoint>'
        for file, label in entries
    )
    return (
        '<ncx xmlns="http://www.daisy.org/z3986/2005/ncx/" version="2005-1">'
        f'<head><meta name="dtb:uid" content="{id}"/></head>'
        f"<docTitle><text>{title}</text></docTitle><navMap>{points}</navMap></ncx>"
    )
