"""HTML: a page of its own, or the pages inside an EPUB, a Kindle book or a saved archive."""

from collections.abc import Callable, Iterable
from functools import partial

from trigcore.readers import limits
from trigcore.readers.blocks import Block, Book, aside_blocks, count_words
from trigcore.readers.decoding import decode_markup
from trigcore.readers.formats.html.page import Element, Page, read_page
from trigcore.readers.formats.html.places import SourceMap, SourcePage
from trigcore.readers.formats.html.sites import Site
from trigcore.readers.formats.html.web import (
    FEWEST_WORDS,
    holds_no_story,
    mark_surroundings,
    read_margins,
    report_scripted_story,
    story_frames,
)

Fetch = Callable[[str, str], tuple[str, str] | None]
"""From a file's name and a link in it to the linked file's name and markup, if it is at hand."""

DEEPEST_FRAME = 8


def parse(content: bytes) -> Book:
    return parse_saved_page(decode_markup(content))


def parse_saved_page(markup: str, name: str = "", fetch: Fetch | None = None) -> Book:
    """A page that stands alone, and so may have a site's menus and comments around its story."""
    reader = BookReader(fetch)
    reader.read(markup, name, stands_alone=True)
    reader.book.source_of = partial(SourceMap, [SourcePage(markup)])
    return reader.finish()


def parse_pages(pages: Iterable[str]) -> Book:
    """Each page starts a new part."""
    reader = BookReader()
    for part, markup in enumerate(pages):
        for block in reader.read(markup).blocks:
            block.part = part
    return reader.finish()


class BookReader:
    """Reads pages, and the pages framed in them, into one book."""

    def __init__(self, fetch: Fetch | None = None) -> None:
        self.book = Book([])
        self.names: list[str] = []
        """Of each page that has been read. A block's `page` is an index into it."""
        self._fetch = fetch
        self._site = Site(self.book)
        self._title: str | None = None
        self._framed: set[str] = set()
        self._characters = 0

    def read(self, markup: str, name: str = "", stands_alone: bool = False) -> Page:
        page = self._read(markup, name, stands_alone, 0)
        self.book.blocks += page.blocks
        self._characters += sum(len(block.text) for block in page.blocks)
        limits.check_paragraphs(len(self.book.blocks), self._characters)
        return page

    def finish(self) -> Book:
        self.book.title = self.book.title or self._title
        return self.book

    def _read(self, markup: str, name: str, stands_alone: bool, depth: int) -> Page:
        limits.check_nesting(depth, DEEPEST_FRAME)
        page = read_page(markup, len(self.names))
        self.names.append(name)
        self._title = self._title or page.title
        self._site.mark(page, markup)
        if is_any_site := stands_alone and not self._site.is_known:
            mark_surroundings(page, markup)
            read_margins(self.book, page)
        story = [index for index, block in enumerate(page.blocks) if block.role == "story"]
        is_slight = count_words(page.blocks[index] for index in story) < 3 * FEWEST_WORDS
        # On a site's page, what stands outside the story is the site's.
        span = range(len(page.blocks) + 1)
        if stands_alone and story:
            span = range(story[0], story[-1] + 2)
        self.book.pictures += [len(self.book.blocks) + at for at in page.pictures if at in span]
        in_story = story_frames(page, range(len(page.blocks) + 1) if is_slight else span)
        framed = [
            (frame.first, self._read_frame(frame, name, depth, frame in in_story))
            for frame in page.frames
        ]
        for index, blocks in reversed(framed):
            page.blocks[index:index] = blocks
            if blocks:
                page.anchors = {a: i + len(blocks) * (i > index) for a, i in page.anchors.items()}
        if is_any_site:
            report_scripted_story(self.book, page)
        self.book.asides += aside_blocks(page.unshown)
        return page

    def _read_frame(self, frame: Element, name: str, depth: int, is_story: bool) -> list[Block]:
        link = frame.attributes.get("src") or frame.attributes.get("data") or ""
        if written := frame.attributes.get("srcdoc"):
            found: tuple[str, str] | None = (name, written)
        elif found := self._fetch(name, link) if link and self._fetch else None:
            if found[0] in self._framed or found[0] == name:
                return []
            self._framed.add(found[0])
        if not found:
            if is_story and link and not holds_no_story(link):
                self.book.report_unread(
                    "missing-chapter", "Some of the page is in a frame that was not saved with it."
                )
            return []
        blocks = self._read(found[1], found[0], False, depth + 1).blocks
        for block in blocks:
            block.role = block.role if is_story else "aside"
        return blocks
