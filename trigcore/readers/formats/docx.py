"""Word documents."""

import re

from trigcore.errors import InputError
from trigcore.readers.blocks import Block, BlockWriter, Book
from trigcore.readers.formats.archive import Archive
from trigcore.readers.formats.xmlstream import Event, elements, events, first_text

# Run properties, tab stops, tracked deletions, and the second copy of a text box.
_SKIPPED = {"rPr", "tabs", "del", "moveFrom", "pPrChange", "Fallback"}
_MARKS = {"tab": " ", "ptab": " ", "br": "\n", "cr": "\n", "noBreakHyphen": "-"}
_HEADING_STYLE = re.compile(r"heading ?([1-9])", re.I)


def parse(content: bytes) -> Book:
    archive = Archive(content)
    reader = _Reader(_heading_styles(archive))
    for kind in ("footnote", "endnote"):
        if f"word/{kind}s.xml" in archive:
            reader.read(archive.read(f"word/{kind}s.xml"))
    reader.read(archive.read(_main_part(archive)))
    book = Book(reader.writer.blocks)
    if "docProps/core.xml" in archive:
        book.title = first_text(archive.read("docProps/core.xml"), "title")
    if reader.met_embedded_file:
        book.unread = InputError(
            "missing-chapter", "Some text is in an embedded file. Save it again from Word."
        )
    return book


def _main_part(archive: Archive) -> str:
    links = (
        elements(archive.read("_rels/.rels"), "Relationship") if "_rels/.rels" in archive else []
    )
    main = (link["Target"] for link in links if link.get("Type", "").endswith("/officeDocument"))
    return next(main, "word/document.xml")


def _heading_styles(archive: Archive) -> dict[str, int]:
    """Style ids are translated ("Titre1"), but their names and outline levels are not."""
    levels, style = {f"Heading{level}": level for level in range(1, 10)}, ""
    if "word/styles.xml" in archive:
        for kind, name, attributes, _ in events(archive.read("word/styles.xml")):
            if kind == "open" and name == "style":
                style = attributes.get("styleId", "")
            elif name == "name" and (match := _HEADING_STYLE.match(attributes.get("val", ""))):
                levels[style] = int(match[1])
            elif kind == "open" and name == "outlineLvl":
                levels[style] = _outline_level(attributes)
    return levels


def _outline_level(attributes: dict[str, str]) -> int:
    return (int(attributes.get("val", 9)) + 1) % 10  # 9 is body text


class _Reader:
    def __init__(self, heading_styles: dict[str, int]) -> None:
        self.writer = BlockWriter()
        self.met_embedded_file = False
        self._heading_styles = heading_styles
        self._level = 0
        self._note = ("", "")
        self._notes: dict[tuple[str, str], list[Block]] = {}
        self._cited: list[Block] = []

    def read(self, part: bytes) -> None:
        for event in events(part, _SKIPPED):
            if event.kind == "open":
                self._open(event)
            elif event.kind == "text" and event.name == "t":
                self.writer.write(event.text)
            elif event.kind == "close" and event.name == "p":
                self.writer.end(level=self._level)
                self.writer.blocks += self._cited  # a footnote belongs to the chapter that cites it
                self._level, self._cited = 0, []
            elif event.kind == "close" and event.name in ("footnote", "endnote"):
                self._notes[self._note], self.writer.blocks = self.writer.blocks, []

    def _open(self, event: Event) -> None:
        name, attributes = event.name, event.attributes
        if name in _MARKS:
            self.writer.write(_MARKS[name])
        elif name == "p":  # one inside another is a text box
            self.writer.end(level=self._level)
        elif name == "pStyle":
            self._level = self._heading_styles.get(attributes.get("val", ""), 0)
        elif name == "outlineLvl":
            self._level = _outline_level(attributes)
        elif name in ("footnote", "endnote"):
            self._note = (f"{name}Reference", attributes.get("id", ""))
        elif name in ("footnoteReference", "endnoteReference"):
            self._cited += self._notes.pop((name, attributes.get("id", "")), [])
        elif name == "altChunk":
            self.met_embedded_file = True
