"""FictionBook 2, plain or zipped."""

from trigcore.readers.blocks import BlockWriter, Book
from trigcore.readers.formats.archive import Archive
from trigcore.readers.formats.xmlstream import events

_SKIPPED = {"annotation", "binary", "document-info", "src-title-info", "stylesheet"}
_PARAGRAPHS = {"p", "v", "subtitle", "text-author", "td", "th", "empty-line"}


def parse(content: bytes) -> Book:
    if content.startswith(b"PK"):
        archive = Archive(content)
        content = archive.read(next(n for n in archive.names if n.lower().endswith(".fb2")))
    writer = BlockWriter()
    book = Book(writer.blocks)
    depth = 0  # 1 in a body, and one more in each section
    in_title = in_notes = False
    for kind, name, attributes, text in events(content, _SKIPPED):
        if kind == "text" and depth:
            writer.write(text.replace("\n", " "))
        elif kind == "text" and name == "book-title":
            book.title = text
        elif name in ("body", "section"):
            writer.end()
            depth += 1 if kind == "open" else -1
            in_notes = in_notes or attributes.get("name") in ("notes", "comments")
        elif name == "title":
            # Each footnote is a titled section, but none is a chapter.
            writer.end(level=depth if in_title and not in_notes else 0)
            in_title = kind == "open"
        elif name in _PARAGRAPHS and in_title:
            writer.write(" ")
        elif name in _PARAGRAPHS:
            writer.end()
    return book
