"""Takes scenes out of an EPUB, with the pictures and narration that belong to them."""

import posixpath
from collections.abc import Callable, Sequence
from urllib.parse import quote

from trigcore.reports.marked.edition import Edition, Item
from trigcore.reports.marked.markup import Token, anchors, name_of
from trigcore.reports.marked.nesting import Ancestor, ancestors, closing
from trigcore.reports.marked.stretches import Marked, Stretch
from trigcore.reports.marked.wording import REST_IS_CUT, notice

_MAY_HOLD_NOTICE = {"article", "aside", "blockquote", "dd", "div", "li", "main", "section", "td"}


def cut_scenes(
    edition: Edition, marks: Sequence[Marked], describe: Callable[[Marked], str]
) -> None:
    cuts: dict[Item, list[tuple[Stretch, str]]] = {}
    for mark in marks:
        for number, stretch in enumerate(mark.stretches):
            text = REST_IS_CUT if number else describe(mark)
            cuts.setdefault(stretch.item, []).append((stretch, text))
    used = _links(edition)
    if any(item.tag.get("media-overlay") for item in cuts):
        _remove_narration(edition)
    linked = _links(edition)
    for item, own in cuts.items():
        _cut_page(edition, item, own, {anchor for file, anchor in linked if file == item.file})
    unused = {file for file, _ in used} - {file for file, _ in _links(edition)}
    for item in edition.items.copy():
        if item.file in unused and not _is_needed(edition, item):
            edition.remove(item)


def _cut_page(
    edition: Edition, item: Item, cuts: list[tuple[Stretch, str]], linked: set[str]
) -> None:
    """A link into a scene now leads to its notice, which takes over the anchor."""
    page = edition.pages[item.file]
    points = [point for stretch, _ in cuts for point in (stretch.start, stretch.end)]
    around = ancestors(page, points, edition.is_epub3)
    for stretch, text in reversed(cuts):
        before, after = around[stretch.start], around[stretch.end]
        depth = _shared_depth(before, after)
        reopened: list[Token] = [
            each.tag if each.index >= stretch.start else each.tag.changed({"id": None})
            for each in after[depth:]
        ]
        lost = dict.fromkeys(anchors(page.tokens[stretch.start : stretch.end]))
        kept = [each for each in lost if each in linked and each not in anchors(reopened)]
        page.tokens[stretch.start : stretch.end] = [
            *closing(before[depth:]),
            *notice(text, kept),
            *reopened,
        ]


def _shared_depth(before: list[Ancestor], after: list[Ancestor]) -> int:
    """How many elements stay open around the notice."""
    shared = [a for a, b in zip(before, after, strict=False) if a.index == b.index]
    while shared and name_of(shared[-1].tag) not in _MAY_HOLD_NOTICE:
        shared.pop()
    return len(shared)


def _links(edition: Edition) -> set[tuple[str, str]]:
    """Of the package, only links to an anchor count: its manifest names every file."""
    return {
        (target, anchor)
        for file in edition.pages
        for target, anchor in edition.links(file)
        if anchor or file != edition.package_file
    }


def _remove_narration(edition: Edition) -> None:
    """All of it, since one recording can span several chapters."""
    for item in edition.items.copy():
        item.tag = item.tag.changed({"media-overlay": None})
        if "smil" in item.kind:
            edition.remove(item)
    edition.package.remove(lambda tag: tag.get("property").startswith("media:"))


def _is_needed(edition: Edition, item: Item) -> bool:
    """Whether the package or a style uses a file that no page links to."""
    id, name = item.tag.get("id"), posixpath.basename(item.file)
    if item.itemref or item.is_contents or "cover-image" in item.properties:
        return True
    if id in (edition.package.meta("cover"), *(each.tag.get("fallback") for each in edition.items)):
        return True
    styles = [edition.files.get(each.file, b"") for each in edition.items if "css" in each.kind]
    return any(name.encode() in style or quote(name).encode() in style for style in styles)
