"""From scenes in the text to stretches of an EPUB's pages."""

from collections.abc import Sequence
from dataclasses import dataclass

from trigcore.readers.formats.html.page import BLOCKS
from trigcore.readers.formats.html.places import Place
from trigcore.reports.marked.breaks import Breaks, find_places
from trigcore.reports.marked.edition import Edition, Item
from trigcore.reports.marked.markup import name_of
from trigcore.reports.scenes import Scene
from trigcore.text import count_words

Ranges = Sequence[tuple[Place, Place]]
"""A scene's start and end in each page that it touches."""


class NoPlace(Exception):
    """A scene stands where no notice can, such as in a frame or a drawing."""


@dataclass(slots=True)
class Stretch:
    """Tokens of one page."""

    item: Item
    start: int
    end: int


@dataclass(slots=True)
class Marked:
    """What one notice stands for."""

    scene: Scene
    stretches: list[Stretch]
    words: int = 0


def place_scenes(
    edition: Edition, scenes: Sequence[Scene], ranges: Sequence[Ranges]
) -> list[Marked]:
    """Scenes that meet in the page become one. The table of contents is never marked."""
    wanted: dict[str, set[Place]] = {}
    for first, last in (pair for each in ranges for pair in each):
        wanted.setdefault(first.href or "", set()).update((first, last))
    pages = {href: _Placed(edition, href, places) for href, places in wanted.items()}
    marks: list[Marked] = []
    for scene, pairs in zip(scenes, ranges, strict=True):
        if not pairs:
            raise NoPlace
        title = scene.passages[0].chapter_title or ""
        stretches = [pages[first.href or ""].stretch(first, last, title) for first, last in pairs]
        if stretches := [each for each in stretches if not each.item.is_contents]:
            marks.append(Marked(scene, stretches))
        while len(marks) > 1 and _meet(marks[-2].stretches[-1], marks[-1].stretches[0]):
            marks[-2:] = [_joined(*marks[-2:])]
    for mark in marks:
        mark.words = sum(_count_words(edition, each) for each in mark.stretches)
    return marks


class _Placed:
    def __init__(self, edition: Edition, href: str, places: set[Place]) -> None:
        item = edition.item_of(href)
        if not item or item.file not in edition.pages:
            raise NoPlace
        self._item, page = item, edition.pages[item.file]
        self._indexes = find_places(page, places)
        try:
            page.inside("head")
            self._breaks = Breaks(page)
        except LookupError:
            raise NoPlace from None
        body = self._breaks.body
        if not all(body.start <= self._indexes.get(place, 0) <= body.stop for place in places):
            raise NoPlace
        self._is_fixed = edition.has_fixed_layout(item)

    def stretch(self, first: Place, last: Place, title: str) -> Stretch:
        breaks = self._breaks
        if self._is_fixed:  # dividing such a page would wreck it
            return Stretch(self._item, breaks.body.start, breaks.body.stop)
        start = breaks.at_or_before(self._indexes[first])
        end = breaks.at_or_after(self._indexes[last])
        return Stretch(self._item, breaks.after_title(start, end, title), end)


def _meet(earlier: Stretch, later: Stretch) -> bool:
    return earlier.item is later.item and later.start <= earlier.end


def _joined(first: Marked, second: Marked) -> Marked:
    a, b = first.stretches[-1], second.stretches[0]
    middle = Stretch(a.item, min(a.start, b.start), max(a.end, b.end))
    passages = [*first.scene.passages, *second.scene.passages]
    return Marked(
        Scene(first.scene.start, second.scene.end, passages),
        [*first.stretches[:-1], middle, *second.stretches[1:]],
    )


def _count_words(edition: Edition, stretch: Stretch) -> int:
    tokens = edition.pages[stretch.item.file].tokens[stretch.start : stretch.end]
    spaced = {*BLOCKS, "br", "td"}
    return count_words(
        "".join(t if isinstance(t, str) else " " * (name_of(t) in spaced) for t in tokens)
    )
