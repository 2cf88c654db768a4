"""OpenDocument text, zipped or flat."""

from trigcore.readers.blocks import BlockWriter, Book
from trigcore.readers.formats import ZIP
from trigcore.readers.formats.archive import Archive
from trigcore.readers.formats.xmlstream import events, first_text

_SKIPPED = {"binary-data", "creator", "date", "meta", "note-citation", "scripts", "settings"}
_ASIDES = {
    *("annotation", "desc", "master-styles", "ruby-text", "table-of-content", "title"),
    "tracked-changes",
}
_MARKS = {"s": " ", "tab": " ", "line-break": "\n"}


def parse(content: bytes) -> Book:
    if not content.startswith(ZIP):
        return _read(content, first_text(content, "title"))
    archive = Archive(content)
    title = first_text(archive.read("meta.xml"), "title") if "meta.xml" in archive else None
    book = _read(archive.read("content.xml"), title)
    if "styles.xml" in archive:  # it holds the headers and footers
        book.asides += _read(archive.read("styles.xml"), None).asides
    return book


def _read(content: bytes, title: str | None) -> Book:
    story, asides = BlockWriter(), BlockWriter()
    book = Book(story.blocks, title, asides=asides.blocks)
    style, hidden_styles, raised_styles = "", set(), set()
    # For each open element: where its text goes, its heading level, and whether it is raised.
    nesting = [(story, 0, False)]
    for kind, name, attributes, text in events(content, _SKIPPED):
        writer, level, is_raised = nesting[-1]
        if kind == "text":
            (writer.write_raised if is_raised else writer.write)(text.replace("\n", " "))
            continue
        if name in ("p", "h"):
            writer.end(level, "story" if writer is story else "aside")
        if kind == "close":
            nesting.pop()
            if nesting[-1][0] is not writer:
                asides.end(role="aside")
            continue
        if name in _MARKS:
            writer.write(_MARKS[name])
        elif name in ("p", "h"):
            level = int(attributes.get("outline-level", 1)) if name == "h" else 0
        elif name == "style":
            style = attributes.get("name", "")
        elif name == "text-properties" and attributes.get("display") == "none":
            hidden_styles.add(style)
        elif name == "text-properties" and attributes.get("text-position", "").startswith("super"):
            raised_styles.add(style)
        elif name == "image":
            book.pictures.append(len(story.blocks))
        used = attributes.get("style-name")
        is_aside = name in _ASIDES or used in hidden_styles
        nesting.append((asides if is_aside else writer, level, used in raised_styles))
    return book
