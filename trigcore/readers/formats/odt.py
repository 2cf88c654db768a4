"""OpenDocument text."""

from trigcore.readers.blocks import BlockWriter, Book
from trigcore.readers.formats.archive import Archive
from trigcore.readers.formats.xmlstream import events, first_text

_SKIPPED = {
    *("annotation", "automatic-styles", "binary-data", "desc", "note-citation"),
    *("table-of-content", "tracked-changes"),
}
_MARKS = {"s": " ", "tab": " ", "line-break": "\n"}


def parse(content: bytes) -> Book:
    archive = Archive(content)
    writer, levels = BlockWriter(), [0]
    for kind, name, attributes, text in events(archive.read("content.xml"), _SKIPPED):
        if kind == "text":
            writer.write(text.replace("\n", " "))
        elif name in ("p", "h"):
            writer.end(level=levels[-1])
            if kind == "close":
                levels.pop()
            else:
                levels.append(int(attributes.get("outline-level", 1)) if name == "h" else 0)
        elif kind == "open" and name in _MARKS:
            writer.write(_MARKS[name])
    title = first_text(archive.read("meta.xml"), "title") if "meta.xml" in archive else None
    return Book(writer.blocks, title)
