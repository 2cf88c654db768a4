"""How much input is too much. A five-million-word serial is about 30 million characters."""

from typing import IO

from trigcore.errors import InputError

FILE_BYTES = 500_000_000
UNPACKED_BYTES = 300_000_000
STORY_CHARACTERS = 150_000_000
LINE_LENGTH = 150_000_000
NESTING = 1000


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


def check_nesting(depth: int, limit: int = NESTING) -> None:
    if depth > limit:
        raise InputError("too-deep", f"The markup nests deeper than the limit of {limit:,} levels.")


def read_past(stream: IO[bytes], limit: int) -> bytes:
    """The whole stream, or just enough of it to show that it is over the limit."""
    chunks, size = [], 0
    while size <= limit and (chunk := stream.read(1 << 20)):
        chunks.append(chunk)
        size += len(chunk)
    return b"".join(chunks)
