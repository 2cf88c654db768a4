"""Word documents."""

import re

from trigcore.readers.blocks import Block, BlockWriter, Book, assign
from trigcore.readers.formats.archive import Archive
from trigcore.readers.formats.xmlstream import Event, elements, events, first_text

# Tab stops, earlier formatting, the old place of moved text, and the second copy of a text box.
_SKIPPED = {"tabs", "moveFrom", "pPrChange", "rPrChange", "Fallback"}
_ASIDE_PARTS = re.compile(r"word/(?:comments|header\d*|footer\d*|diagrams/data\d*)\.xml")
_MARKS = {"tab": " ", "ptab": " ", "br": "\n", "cr": "\n", "noBreakHyphen": "-"}
_HEADING_STYLE = re.compile(r"heading ?([1-9])", re.I)


def parse(content: bytes) -> Book:
    archive = Archive(content)
    reader = _Reader(_heading_styles(archive))
    for kind in ("footnote", "endnote"):
        if f"word/{kind}s.xml" in archive:
            reader.read(archive.read(f"word/{kind}s.xml"))
    reader.read(archive.read(_main_part(archive)))
    book = Book(reader.writer.blocks, pictures=reader.pictures)
    book.asides = reader.unshown.blocks + [b for note in reader.notes.values() for b in note]
    for name in filter(_ASIDE_PARTS.fullmatch, archive.names):
        margin = _Reader({})
        margin.read(archive.read(name))
        assign("aside", margin.writer.blocks)
        book.asides += margin.writer.blocks
    if "docProps/core.xml" in archive:
        book.title = first_text(archive.read("docProps/core.xml"), "title")
    if reader.met_embedded_file:
        book.report_unread(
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
        self.unshown = BlockWriter()
        """Hidden and deleted text, and glosses."""
        self.met_embedded_file = False
        self.pictures: list[int] = []
        self._is_hidden = self._is_raised = self._is_gloss = False
        self._heading_styles = heading_styles
        self._is_drop_cap = self._continues = False
        self._level = 0
        self._note = ("", "")
        self.notes: dict[tuple[str, str], list[Block]] = {}
        self._cited: list[Block] = []

    def read(self, part: bytes) -> None:
        for event in events(part, _SKIPPED):
            if event.kind == "open":
                self._open(event)
            elif event.kind == "text" and event.name in ("t", "delText"):
                self._write(event.text, is_deleted=event.name == "delText")
            elif event.kind == "close" and event.name == "rt":
                self._is_gloss = False
            elif event.kind == "close" and event.name == "p" and self._is_drop_cap:
                self._is_drop_cap, self._continues = False, True
            elif event.kind == "close" and event.name == "p":
                self.writer.end(level=self._level)
                self.unshown.end(role="aside")
                self.writer.blocks += self._cited  # a footnote belongs to the chapter that cites it
                self._level, self._cited = 0, []
            elif event.kind == "close" and event.name in ("footnote", "endnote"):
                self.notes[self._note], self.writer.blocks = self.writer.blocks, []

    def _write(self, text: str, is_deleted: bool) -> None:
        if is_deleted or self._is_hidden or self._is_gloss:
            self.unshown.write(text)
        elif self._is_raised:
            self.writer.write_raised(text)
        else:
            self.writer.write(text)

    def _open(self, event: Event) -> None:
        name, attributes = event.name, event.attributes
        if name == "r":
            self._is_hidden = self._is_raised = False
        elif name in _MARKS:
            self.writer.write(_MARKS[name])
        elif name == "vanish":
            self._is_hidden = attributes.get("val") not in ("0", "false", "off")
        elif name == "vertAlign":
            self._is_raised = attributes.get("val") == "superscript"
        elif name == "rt":
            self._is_gloss = True
        elif name in ("blip", "imagedata"):
            self.pictures.append(len(self.writer.blocks))
        elif name == "p":  # one inside another is a text box
            if not self._continues:
                self.writer.end(level=self._level)
            self._continues = False
        elif name == "framePr":  # Word keeps a drop cap in a paragraph of its own
            self._is_drop_cap = attributes.get("dropCap") in ("drop", "margin")
        elif name == "pStyle":
            self._level = self._heading_styles.get(attributes.get("val", ""), 0)
        elif name == "outlineLvl":
            self._level = _outline_level(attributes)
        elif name in ("footnote", "endnote"):
            self._note = (f"{name}Reference", attributes.get("id", ""))
        elif name in ("footnoteReference", "endnoteReference"):
            self._cited += self.notes.pop((name, attributes.get("id", "")), [])
        elif name == "altChunk":
            self.met_embedded_file = True
