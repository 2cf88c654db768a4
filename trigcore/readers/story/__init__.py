"""A parsed book to its story, its chapters, its asides and the author's tags."""

from trigcore.document import Document
from trigcore.errors import InputError
from trigcore.readers import limits
from trigcore.readers.blocks import Book, count_characters
from trigcore.readers.cancelling import check_cancelled
from trigcore.readers.story.ao3 import is_from_ao3, mark_ao3_matter
from trigcore.readers.story.asides import aside_texts
from trigcore.readers.story.chapters import join_chapters
from trigcore.readers.story.contents import mark_contents
from trigcore.readers.story.gaps import mark_stand_ins, report_gaps, report_pictures_in_a_row
from trigcore.readers.story.gutenberg import mark_gutenberg
from trigcore.readers.story.notes import mark_front_and_back, mark_inline_notes
from trigcore.readers.story.sections import split_sections
from trigcore.readers.story.tag_blocks import mark_tag_block
from trigcore.readers.story.tags import author_tags
from trigcore.readers.story.warnings import find_warnings, mark_warning_lines, warnings_in


def story_of(book: Book, id: str) -> Document:
    limits.check_story_length(count_characters(book.blocks) + count_characters(book.asides))
    report_pictures_in_a_row(book)
    book.move_asides()
    for step in (
        mark_gutenberg,
        mark_contents,
        _mark_header,
        find_warnings,
        mark_inline_notes,
        mark_warning_lines,
    ):
        check_cancelled()
        step(book)
        book.move_asides()
    sections = split_sections(book)
    check_cancelled()
    mark_stand_ins(book, sections)
    mark_front_and_back(sections)
    book.move_asides()
    sections = [section for section in sections if section.blocks[0].role == "story"]
    if all(section.is_empty for section in sections):
        raise book.unread or InputError("no-text", "The file holds no story text.")
    chapters = join_chapters(sections, book.files)
    report_gaps(book, sections, len(chapters))
    return Document(
        id,
        chapters,
        " ".join((book.title or "").split()) or None,
        author_tags(book.fields, book.subjects, warnings_in(book)),
        book.unread,
        aside_texts(book),
        book.source_of(book.blocks) if book.source_of else None,
        author=_author(book),
    )


def _author(book: Book) -> str | None:
    in_fields = (value for label, value in book.fields if label.lower() == "author")
    name = " ".join((book.author or next(in_fields, "")).split()).strip(" ,'")
    return name if name not in ("", "Unknown") else None  # Calibre's word for no author


def _mark_header(book: Book) -> None:
    if is_from_ao3(book):
        mark_ao3_matter(book)
    elif not any(block.role == "tags" for block in book.asides):
        mark_tag_block(book)
