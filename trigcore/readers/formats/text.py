"""Plain text. Nothing changes but the line ends."""

from trigcore.readers import limits
from trigcore.readers.blocks import Block, Book, paragraphs
from trigcore.readers.decoding import decode_text


def parse(content: bytes) -> Book:
    text = decode_text(content)
    limits.check_story_length(len(text))
    text = text.replace("\r\n", "\n").replace("\r", "\n")
    return Book([Block(paragraph) for paragraph in paragraphs(text)])
