"""How much input is too much. A five-million-word serial is about 30 million characters."""

from typing import IO

from trigcore.errors import InputError
from trigcore.readers.cancelling import check_cancelled

FILE_BYTES = 500_000_000
UNPACKED_BYTES = 300_000_000
STORY_CHARACTERS = 150_000_000
LINE_LENGTH = 150_000_000
NESTING = 1000
OPEN_TAGS = 50_000
"""Old pages leave a `font` open in every paragraph, so these may go far deeper than boxes."""
# A paragraph takes about 400 bytes, so this keeps memory within 30 times the text.
FREE_PARAGRAPHS = 20_000
CHARACTERS_A_PARAGRAPH = 20


def check_file_size(size: int) -> None:
    if size > FILE_BYTES:
        raise InputError("too-large", f"The file is over the limit of {FILE_BYTES // 10**6} MB.")


def check_unpacked_size(size: int) -> None:
    if size > UNPACKED_BYTES:
        raise InputError(
            "too-large", f"Unpacked, the text is over the limit of {UNPACKED_BYTES // 10**6} MB."
        )


def check_story_length(characters: int) -> None:
    if characters > STORY_CHARACTERS:
        raise InputError(
            "too-large", f"The text is over the limit of {STORY_CHARACTERS:,} characters."
        )


def check_paragraphs(count: int, characters: int) -> None:
    if count > FREE_PARAGRAPHS + characters // CHARACTERS_A_PARAGRAPH:
        raise InputError(
            "too-large",
            f"The text is over the limit of {FREE_PARAGRAPHS:,} paragraphs, "
            f"and one more for every {CHARACTERS_A_PARAGRAPH} characters.",
        )


def check_nesting(depth: int, limit: int = NESTING) -> None:
    if depth > limit:
        raise InputError("too-deep", f"The markup nests deeper than the limit of {limit:,} levels.")


def read_past(stream: IO[bytes], limit: int) -> bytes:
    """The whole stream, or just enough of it to show that it is over the limit."""
    chunks, size = [], 0
    while size <= limit and (chunk := stream.read(1 << 20)):
        check_cancelled()
        chunks.append(chunk)
        size += len(chunk)
    return b"".join(chunks)
