"""A parsed book to its story: boilerplate out, chapters and the author's tags in."""

from trigcore.document import Document
from trigcore.readers import limits
from trigcore.readers.blocks import Book
from trigcore.readers.story.ao3 import drop_ao3_matter, is_from_ao3
from trigcore.readers.story.chapters import join_chapters, split_sections
from trigcore.readers.story.contents import drop_contents
from trigcore.readers.story.gutenberg import drop_gutenberg
from trigcore.readers.story.notes import drop_asides, drop_inline_notes
from trigcore.readers.story.tag_blocks import drop_tag_block
from trigcore.readers.story.tags import author_tags


def story_of(book: Book, id: str) -> Document:
    limits.check_story_length(sum(len(block.text) for block in book.blocks))
    drop_gutenberg(book)
    book.blocks = drop_contents(book.blocks)
    if is_from_ao3(book):
        drop_ao3_matter(book)
    elif not book.fields:
        drop_tag_block(book)
    sections = drop_asides(split_sections(drop_inline_notes(book.blocks)))
    if book.unread and all(section.is_empty for section in sections):
        raise book.unread
    return Document(
        id,
        join_chapters(sections),
        " ".join((book.title or "").split()) or None,
        author_tags(book.fields, book.subjects),
        book.unread,
    )
