"""Runs a parser over a page: expat for well-formed XHTML, and libxml2 for anything else.

Both stream their events, so no tree is built, and a reading can be stopped between chunks.
"""

import re
from collections.abc import Callable, Mapping
from contextlib import suppress
from html import unescape
from typing import Protocol, TypeVar
from xml.parsers import expat

from trigcore.readers import limits
from trigcore.readers.cancelling import check_cancelled

_CHUNK = 1 << 16
_XML = re.compile(r"<\?xml\s|xmlns=[\"']http://www\.w3\.org/(?:1999/xhtml|2000/svg)")
# An HTML parser looks for no tags inside these, so one left open would swallow the story.
_RAW_TEXT = "script|style|title|textarea|iframe|noembed|noframes|xmp|plaintext"
_RAW_OPENING = re.compile(rf"<({_RAW_TEXT})(?![\w-])(?![^<>]{{0,2000}}/>)|<!--", re.I)
_RAW_CLOSING = re.compile(rf"</({_RAW_TEXT})\s*>", re.I)


class Target(Protocol):
    def start(self, tag: str, attributes: Mapping[str, str]) -> None: ...
    def end(self, tag: str) -> None: ...
    def comment(self, text: str) -> None: ...
    def close(self) -> None: ...
    @property
    def data(self) -> Callable[[str], None]: ...


Reader = TypeVar("Reader", bound=Target)


def parse_markup(markup: str, new_reader: Callable[[bool], Reader]) -> Reader:
    """`new_reader` is told whether its events will come from the XML parser."""
    limits.check_unpacked_size(len(markup))
    limits.check_paragraphs(markup.count("<") // 2, len(markup))
    if _XML.search(markup, 0, 2000):
        with suppress(expat.ExpatError):
            return _parse_xml(markup.lstrip(), new_reader(True))
    return _parse_html(_with_unclosed_as_text(markup), new_reader(False))


def _parse_xml(markup: str, reader: Reader) -> Reader:
    parser = expat.ParserCreate()
    parser.buffer_text = True
    parser.StartElementHandler, parser.EndElementHandler = reader.start, reader.end
    parser.CharacterDataHandler, parser.CommentHandler = reader.data, reader.comment
    # With these two, every entity but XML's own five is skipped, and none is expanded or fetched.
    parser.UseForeignDTD(True)
    parser.DefaultHandler = lambda _: None
    parser.SkippedEntityHandler = lambda name, _: reader.data(unescape(f"&{name};"))
    for start in range(0, len(markup) + 1, _CHUNK):
        check_cancelled()
        parser.Parse(markup[start : start + _CHUNK], start + _CHUNK > len(markup))
    reader.close()
    return reader


def _parse_html(markup: str, reader: Reader) -> Reader:
    from lxml.etree import HTMLParser

    parser = HTMLParser(target=reader, encoding="utf-8", huge_tree=True)
    for start in range(0, len(markup), _CHUNK):
        check_cancelled()
        parser.feed(markup[start : start + _CHUNK].encode("utf-8", "replace"))
    parser.feed(b"\n")  # it refuses to close if it was fed nothing
    parser.close()
    return reader


def _with_unclosed_as_text(markup: str) -> str:
    """Escapes the bracket of a tag, script or comment that nothing after it closes."""
    closings = {match[1].lower(): match.start() for match in _RAW_CLOSING.finditer(markup)}
    closings[""] = markup.rfind("-->")

    def if_closed(opening: re.Match[str]) -> str:
        is_closed = opening.start() < closings.get((opening[1] or "").lower(), -1)
        return opening[0] if is_closed else "&lt;" + opening[0][1:]

    head, bracket, tail = _RAW_OPENING.sub(if_closed, markup).rpartition(">")
    return head + bracket + tail.replace("<", "&lt;")
