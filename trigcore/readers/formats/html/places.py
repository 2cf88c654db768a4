"""From offsets in a document's text back to its markup.

A reading keeps only each block's page and offset. Places in the tree are worked out on demand,
by reading that one page again.
"""

import zlib
from array import array
from bisect import bisect_right
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import accumulate, groupby
from typing import NamedTuple

from trigcore.document import Locator
from trigcore.readers.blocks import Block, plain_letters
from trigcore.readers.decoding import decode_markup
from trigcore.readers.formats.html.markup import parse_markup
from trigcore.readers.formats.html.page import BLOCKS, PageReader

Steps = tuple[int, ...]
"""A path from the root element, as in a CFI: 2n is the nth child element, and 2n + 1 the text
after it."""
_DEEPEST_PATH = 200


@dataclass(frozen=True, slots=True)
class SourcePage:
    content: bytes | str
    href: str | None = None
    """Its path in an EPUB."""
    spine_steps: Steps | None = None
    """The path of its `itemref` in the package file."""


class Place(NamedTuple):
    """A point in a page's tree."""

    href: str | None
    paragraph: Steps
    """The innermost block element around it."""
    text: Steps
    offset: int
    """Into that text, in UTF-16 units, as in the DOM."""


class SourceMap:
    """Pages that it does not hold, such as a saved page's frames, have no places."""

    def __init__(self, pages: Sequence[SourcePage | None], blocks: list[Block]) -> None:
        self._pages = pages
        self._offsets = array("L", accumulate((len(block.text) for block in blocks), initial=0))
        self._block_pages = array("L", (block.page for block in blocks))
        self._starts = array("L", (block.start for block in blocks))

    @property
    def checksum(self) -> int:
        checksum = 0
        for page in self._pages:
            if page and isinstance(page.content, bytes):
                checksum = zlib.crc32(page.content, checksum)
        return checksum

    def locate(self, spans: Sequence[tuple[int, int]]) -> list[Locator | None]:
        """One for each span of an EPUB's text."""
        if not any(page and page.href for page in self._pages):
            return [None] * len(spans)
        located: list[Locator | None] = []
        for ranges in self._ranges(spans):
            parts = [_locator(*each) for each in ranges if each[0].href]
            located.append(replace(parts[0], continued=tuple(parts[1:])) if parts else None)
        return located

    def places(self, spans: Sequence[tuple[int, int]]) -> list[list[tuple[Place, Place]]]:
        """For each span, its start and end in each page that it touches, without outer spaces."""
        return [[(start, end) for _, start, end, _ in ranges] for ranges in self._ranges(spans)]

    def _ranges(
        self, spans: Sequence[tuple[int, int]]
    ) -> list[list[tuple[SourcePage, Place, Place, float]]]:
        pieces = [list(self._pieces(*span)) for span in spans]
        found = {}
        for index, wanted in groupby(sorted(set().union(*pieces)), lambda piece: piece[0]):
            if page := self._pages[index] if index < len(self._pages) else None:
                tracer = _trace(page)
                for piece in wanted:
                    if ends := tracer.ends(*piece[1:]):
                        found[piece] = (page, *ends, round(piece[1] / tracer.characters, 6))
        return [[found[piece] for piece in each if piece in found] for each in pieces]

    def _pieces(self, start: int, end: int) -> Iterator[tuple[int, int, int]]:
        """The span in each page: the page's index, and two offsets in that page's text."""
        offsets = self._offsets
        end = min(end, offsets[-1])
        touched = range(bisect_right(offsets, start) - 1, bisect_right(offsets, end - 1))
        for page, run in groupby(touched, self._block_pages.__getitem__):
            blocks = list(run)
            first, last = blocks[0], blocks[-1]
            yield (
                page,
                self._starts[first] + max(start - offsets[first], 0),
                self._starts[last] + min(end, offsets[last + 1]) - offsets[last],
            )


def _locator(page: SourcePage, start: Place, end: Place, progression: float) -> Locator:
    cfi = None
    if page.spine_steps:
        pairs = zip(start.text[:-1], end.text[:-1], strict=False)
        depth = min(len(start.text), len(end.text)) - 1
        shared = next((n for n, (a, b) in enumerate(pairs) if a != b), depth)
        points = ",".join(f"{_path(each.text[shared:])}:{each.offset}" for each in (start, end))
        cfi = f"epubcfi({_path(page.spine_steps)}!{_path(start.text[:shared])},{points})"
    return Locator(page.href or "", progression, cfi)


def _path(steps: Steps) -> str:
    return "".join(f"/{step}" for step in steps)


def _trace(page: SourcePage) -> "_Tracer":
    markup = decode_markup(page.content) if isinstance(page.content, bytes) else page.content
    return parse_markup(markup, lambda is_xml: _Tracer(markup, page.href, is_xml))


class _Run(str):
    """A piece of text that knows where it starts."""

    place: Place
    is_inserted: bool


@dataclass(slots=True)
class _Node:
    steps: Steps
    paragraph: Steps
    children: int = 0
    text_units: int = 0


class _Tracer(PageReader):
    def __init__(self, markup: str, href: str | None, is_xml: bool) -> None:
        super().__init__(markup, 0, is_xml)
        self.data = self._text
        self._href = href
        self._nodes = [_Node((), ())]
        self._group_starts: list[int] = []
        self._groups: list[tuple[str, list[str]]] = []
        """The text of the blocks that ended together, and the runs that made them."""

    @property
    def characters(self) -> int:
        return self._writer.characters

    def start(self, tag: str, attributes: Mapping[str, str]) -> None:
        super().start(tag, attributes)
        parent, is_root = self._nodes[-1], len(self._nodes) == 1
        parent.children, parent.text_units = parent.children + 1, 0
        if tag == "body" and not self._is_xml:  # a browser adds a head if there is none
            parent.children = 2
        # A path stops growing where no real book goes: tags left open would make them quadratic.
        steps = () if is_root else (*parent.steps[:_DEEPEST_PATH], 2 * parent.children)
        is_block = self._open[-1][0].tag in BLOCKS
        self._nodes.append(_Node(steps, steps if is_block else parent.paragraph))

    def end(self, tag: str) -> None:
        super().end(tag)
        self._nodes.pop()

    def ends(self, start: int, end: int) -> tuple[Place, Place] | None:
        """The places before the first and after the last visible character between two offsets."""
        first, last = self._visible_from(start), self._visible_before(end)
        if first > last:
            return None
        return self._letter(*first)[0], self._letter(*last)[1]

    def _visible_from(self, offset: int) -> tuple[int, int]:
        group = bisect_right(self._group_starts, offset) - 1
        before = self._count_before(group, offset)
        is_past = before == _count_visible(self._groups[group][0])
        return (group + 1, 0) if is_past else (group, before)

    def _visible_before(self, offset: int) -> tuple[int, int]:
        group = bisect_right(self._group_starts, offset - 1) - 1
        return group, self._count_before(group, offset) - 1

    def _count_before(self, group: int, offset: int) -> int:
        return _count_visible(self._groups[group][0][: offset - self._group_starts[group]])

    def _letter(self, group: int, number: int) -> tuple[Place, Place]:
        """The places on either side of a group's nth visible character."""
        for run in self._groups[group][1]:
            assert isinstance(run, _Run)
            if number >= (count := _count_visible(run)):
                number -= count
                continue
            if run.is_inserted:
                return run.place, run.place
            return _around_letter(run, number)
        raise AssertionError("A block has more letters than its runs.")

    def _text(self, text: str) -> None:
        self._append(text, is_inserted=False)
        self._nodes[-1].text_units += _utf16_length(text)

    def _insert(self, text: str) -> None:
        self._append(text, is_inserted=True)

    def _append(self, text: str, is_inserted: bool) -> None:
        node, run = self._nodes[-1], _Run(text)
        steps = (*node.steps, 2 * node.children + 1)
        run.place = Place(self._href, node.paragraph, steps, node.text_units)
        run.is_inserted = is_inserted
        self._runs.append(run)

    def _add_blocks(self, text: str) -> None:
        first, start = len(self.page.blocks), self.characters
        super()._add_blocks(text)
        if added := "".join(block.text for block in self.page.blocks[first:]):
            self._group_starts.append(start)
            self._groups.append((added, self._runs.copy()))


def _around_letter(run: _Run, number: int) -> tuple[Place, Place]:
    index = bisect_right(range(len(run)), number, key=lambda n: _count_visible(run[: n + 1]))
    before = run.place._replace(offset=run.place.offset + _utf16_length(run[:index]))
    return before, before._replace(offset=before.offset + _utf16_length(run[index]))


def _count_visible(text: str) -> int:
    return len("".join(plain_letters(text).replace("\0", "").split()))


def _utf16_length(text: str) -> int:
    return len(text) if text.isascii() else len(text.encode("utf-16-le", "surrogatepass")) // 2
