"""A copy of a book as an EPUB, with a notice before each scene or with the scenes left out."""

import re
import zipfile
from contextlib import suppress
from dataclasses import dataclass, field
from typing import BinaryIO

from trigcore.document import Document
from trigcore.readers.formats.html.places import SourceMap
from trigcore.reports.marked.cutting import cut_scenes
from trigcore.reports.marked.edition import Edition, Item, link_to
from trigcore.reports.marked.markup import Token, element, elements
from trigcore.reports.marked.simple import SimpleBook
from trigcore.reports.marked.source import Source, read_source
from trigcore.reports.marked.splitting import FIRST_PAGE, mark_scenes
from trigcore.reports.marked.stretches import Marked, NoPlace, place_scenes
from trigcore.reports.marked.tidying import remove_scripts, tidy
from trigcore.reports.marked.wording import NOTICE, TITLE, Wording, own_page
from trigcore.reports.scenes import Scene
from trigcore.result import Result, fingerprint_of

__all__ = ["Copy", "Source", "is_copy", "make_copy", "read_source"]

_LONGEST_WORD = 50
_SIGNATURE = b"trigcore marked copy of "
_SIMPLIFIED = "This copy has the book's words, but not its pictures or its layout."


@dataclass(frozen=True)
class Copy:
    content: bytes = field(repr=False)
    scenes: int
    lost_layout: bool
    """The source is an EPUB, but a scene could be marked only in a simple one."""


def make_copy(source: Source, result: Result, cut: bool = False) -> Copy:
    """`result` is that of `source.document`. Without `avoid` answers, every warning is marked."""
    wording = Wording(result, cut)
    edition, marks, is_simple = _placed(source, wording.skips.scenes)
    (cut_scenes if cut else mark_scenes)(edition, marks, wording.describe)
    has_lost = is_simple and bool(source.epub or source.parsed.pictures)
    body = wording.first_page(marks, [_SIMPLIFIED] * has_lost)
    first = edition.add_page(FIRST_PAGE, own_page(TITLE, body, edition.is_epub3), 0)
    _list_in_contents(edition, first)
    remove_scripts(edition)
    tidy(edition)
    content = edition.to_bytes(_SIGNATURE + fingerprint_of(source.document).encode())
    return Copy(content, len(marks), is_simple and bool(source.epub))


def is_copy(file: BinaryIO, of: Document | None = None) -> bool:
    """Whether trigcore wrote the file. Its sign is the zip's comment, which editors drop."""
    sign = _SIGNATURE + (fingerprint_of(of).encode() if of else b"")
    try:
        with zipfile.ZipFile(file) as archive:
            return archive.comment.startswith(sign)
    except (zipfile.BadZipFile, ValueError):
        return False


def _placed(source: Source, scenes: list[Scene]) -> tuple[Edition, list[Marked], bool]:
    """The book's own EPUB if every scene has a place in it, and otherwise a simple one."""
    text = source.document.text
    spans = [_whole_words(text, scene.start, scene.end) for scene in scenes]
    if source.epub and isinstance(source_map := source.document.source, SourceMap):
        edition = Edition(source.epub)
        with suppress(NoPlace):
            return edition, place_scenes(edition, scenes, source_map.places(spans)), False
    simple = SimpleBook(source.parsed, source.story, source.document)
    edition = Edition(simple.to_bytes())
    return edition, place_scenes(edition, scenes, simple.places(spans)), True


def _whole_words(text: str, start: int, end: int) -> tuple[int, int]:
    before = text[max(start - _LONGEST_WORD, 0) : start + 1][::-1]
    after = text[max(end - 1, 0) : end + _LONGEST_WORD]
    back, on = (max(len(re.split(r"\s", each)[0]) - 1, 0) for each in (before, after))
    return start - back, end + on


def _list_in_contents(edition: Edition, first: Item) -> None:
    for item in edition.contents:
        page, link = edition.pages[item.file], link_to(first.file, item.file)
        entry: list[Token]
        if "nav" in item.properties:
            navs = (n for n, nav in elements(page.tokens, "nav") if "toc" in nav.get("epub:type"))
            start = next(navs, 0)
            places = [n + 1 for n, _ in elements(page.tokens, "ol") if n > start]
            entry = element("li", {"class": NOTICE}, *element("a", {"href": link}, TITLE))
        else:
            places = [n for n, _ in elements(page.tokens, "navpoint")]
            prefix = page.prefix
            label = element(f"{prefix}navLabel", {}, *element(f"{prefix}text", {}, TITLE))
            target = element(f"{prefix}content", {"src": link})
            entry = element(
                f"{prefix}navPoint", {"id": FIRST_PAGE, "class": NOTICE}, *label, *target
            )
        if places:
            page.tokens[places[0] : places[0]] = entry
