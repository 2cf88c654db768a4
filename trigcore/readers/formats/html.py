"""HTML: a page of its own, or the pages inside an EPUB or a Kindle book."""

import re
from collections.abc import Iterable

from selectolax.lexbor import LexborHTMLParser, LexborNode

from trigcore.readers.blocks import Block, BlockWriter, Book
from trigcore.readers.decoding import decode_markup
from trigcore.readers.formats.markup import BLOCKS, HIDDEN, tidy
from trigcore.readers.formats.sites import Site

_LEVELS = {f"h{level}": level for level in range(1, 7)}
_REMOTE = re.compile(r"[a-z]+://|mailto:|//", re.I)


def parse(content: bytes) -> Book:
    return parse_pages([decode_markup(content)])


def parse_pages(pages: Iterable[str]) -> Book:
    """Each block's `part` is the index of its page."""
    site, walker, title = Site(), _Walker(), None
    for part, markup in enumerate(pages):
        page = LexborHTMLParser(tidy(markup))
        if not title and (element := page.css_first("title")):
            title = element.text()
        openings = {node.mem_id for node in site.strip(page)}
        if page.body:
            walker.walk(page.body, part, openings)
    return Book(walker.writer.blocks, site.title or title, site.fields)


class _Walker:
    def __init__(self) -> None:
        self.writer = BlockWriter()
        self._form = Block("")
        self._preformatted = 0
        self._last_target: str | None = None
        self._link_text = ""

    def walk(self, body: LexborNode, part: int, openings: set[int]) -> None:
        self._form = Block("", part=part)
        ancestors: list[LexborNode] = []
        node: LexborNode | None = body
        while node is not None or ancestors:
            if node is None:
                parent = ancestors.pop()
                self._leave(parent.tag or "")
                node = parent.next if ancestors else None
            elif node.is_text_node:
                text = node.text_content or ""
                self.writer.write(text if self._preformatted else text.replace("\n", " "))
                node = node.next
            elif not node.is_element_node or node.tag in HIDDEN:
                node = node.next
            else:
                self._enter(node, node.mem_id in openings)
                ancestors.append(node)
                node = node.first_child

    def _enter(self, node: LexborNode, opens_chapter: bool) -> None:
        tag = node.tag or ""
        if tag in BLOCKS or opens_chapter:
            self._end_block()
            self._form.opens_chapter |= opens_chapter
            self._form.level = _LEVELS.get(tag, 0)
        if tag == "pre":
            self._preformatted += 1
        elif tag in ("br", "td", "th"):
            self.writer.write("\n" if tag == "br" and not self._form.level else " ")
        elif tag == "a":
            target = node.attributes.get("href") or node.attributes.get("filepos")
            # A link that was left open comes again, with the same target, in every paragraph.
            if target and target != self._last_target and not _REMOTE.match(target):
                self._link_text += node.text()
            self._last_target = target

    def _leave(self, tag: str) -> None:
        if tag in BLOCKS:
            self._end_block()
            self._form.level = 0
        self._preformatted -= tag == "pre"

    def _end_block(self) -> None:
        blocks = self.writer.blocks
        first = len(blocks)
        self.writer.end(self._form)
        if len(blocks) > first:
            self._form.opens_chapter = False
            for block in blocks[first + 1 :]:
                block.opens_chapter = False
            if self._link_text and not self._form.level and (line := blocks[first].line):
                blocks[first].is_link = "".join(line.split()) == "".join(self._link_text.split())
        self._link_text = ""
