"""Plain text. Nothing changes but the line ends."""

from trigcore.readers import limits
from trigcore.readers.blocks import BlockWriter, Book, paragraphs
from trigcore.readers.decoding import decode_text


def parse(content: bytes) -> Book:
    writer = BlockWriter()
    for paragraph in paragraphs(read_lines(content)):
        writer.add_exactly(paragraph)
    return Book(writer.blocks)


def read_lines(content: bytes) -> str:
    """The file's text, with every line ended by LF."""
    text = decode_text(content)
    limits.check_story_length(len(text))
    return text.replace("\r\n", "\n").replace("\r", "\n") if "\r" in text else text
