"""FictionBook 2."""

from trigcore.readers.blocks import BlockWriter, Book
from trigcore.readers.formats.xmlstream import events

_SKIPPED = {"binary", "document-info", "src-title-info", "stylesheet"}
_PARAGRAPHS = {"p", "v", "subtitle", "text-author", "td", "th", "empty-line"}


def parse(content: bytes) -> Book:
    writer = BlockWriter()
    book = Book(writer.blocks)
    depth = 0  # 1 in a body, and one more in each section
    names: list[str] = []
    in_title = in_notes = in_blurb = False
    for kind, name, attributes, text in events(content, _SKIPPED):
        if kind == "text" and name in ("a", "sup") and depth:
            writer.write_raised(text.replace("\n", " "))
        elif kind == "text" and (depth or in_blurb):
            writer.write(text.replace("\n", " "))
        elif name == "annotation" and not depth:
            writer.end(role="note")
            in_blurb = kind == "open"
        elif (kind, name) == ("open", "image") and depth:
            book.pictures.append(len(writer.blocks))
        elif kind == "text" and name == "book-title":
            book.title = text
        elif kind == "text" and name in ("first-name", "middle-name", "last-name"):
            names.append(text)
        elif (kind, name) == ("close", "author"):
            book.author = book.author or " ".join(names)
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
            writer.end(role="note" if in_blurb else "story")
    return book
