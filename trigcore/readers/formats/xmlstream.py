"""XML as a stream of events. No entity is expanded and nothing outside is read."""

import re
from collections.abc import Container, Iterator
from html import escape, unescape
from typing import Literal, NamedTuple
from xml.parsers import expat

from trigcore.readers import limits
from trigcore.readers.cancelling import check_cancelled
from trigcore.readers.decoding import decode_markup

# Sloppy writers leave bare ampersands, HTML's entities and control characters in XML.
_NOT_XML = re.compile(r"&(?!(?:amp|lt|gt|quot|apos);)(?:#?\w{1,32};)?|[\x00-\x08\x0b\x0c\x0e-\x1f]")
CHUNK = 1 << 16


class Event(NamedTuple):
    kind: Literal["open", "close", "text"]
    name: str
    """Without its prefix. For text, the name of the element around it."""
    attributes: dict[str, str]
    text: str = ""


def mended_xml(content: bytes) -> str:
    """With what XML forbids, such as a bare ampersand, made into text."""
    return _NOT_XML.sub(_as_text, decode_markup(content)).lstrip()


def events(content: bytes, skip: Container[str] = ()) -> Iterator[Event]:
    """Elements named in `skip` are left out, with all that they hold."""
    queue: list[Event] = []
    names: list[str] = []
    skipped_depth = 0

    def opened(name: str, attributes: dict[str, str]) -> None:
        nonlocal skipped_depth
        names.append(name := name.rpartition(":")[2])
        limits.check_nesting(len(names))
        if skipped_depth or name in skip:
            skipped_depth += 1
        else:
            if attributes:
                attributes = {key.rpartition(":")[2]: value for key, value in attributes.items()}
            queue.append(Event("open", name, attributes))

    def closed(_: str) -> None:
        nonlocal skipped_depth
        name = names.pop()
        if skipped_depth:
            skipped_depth -= 1
        else:
            queue.append(Event("close", name, {}))

    def wrote(text: str) -> None:
        if not skipped_depth:
            queue.append(Event("text", names[-1], {}, text))

    parser = expat.ParserCreate()
    parser.buffer_text = True
    parser.StartElementHandler, parser.EndElementHandler = opened, closed
    parser.CharacterDataHandler = wrote
    source = mended_xml(content)
    for start in range(0, len(source) + 1, CHUNK):
        check_cancelled()
        parser.Parse(source[start : start + CHUNK], start + CHUNK > len(source))
        yield from queue
        queue.clear()


def elements(content: bytes, name: str) -> list[dict[str, str]]:
    """The attributes of each element of that name."""
    return [e.attributes for e in events(content) if e.kind == "open" and e.name == name]


def first_text(content: bytes, name: str) -> str | None:
    return next((e.text for e in events(content) if e.text and e.name == name), None)


def _as_text(match: re.Match[str]) -> str:
    text = unescape(match[0])
    return escape(text) if text >= " " else " "
