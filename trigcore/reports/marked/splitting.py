"""Gives each scene a file of its own, the only page break that every device honours."""

from bisect import bisect_left
from collections.abc import Callable, Sequence
from itertools import count, pairwise

from trigcore.reports.marked.edition import OWN, Edition, Item, link_to
from trigcore.reports.marked.markup import Close, Open, Page, Token, anchors, element, name_of
from trigcore.reports.marked.nesting import ancestors, closing
from trigcore.reports.marked.stretches import Marked, Stretch
from trigcore.reports.marked.wording import NOTICE, last_page, notice

FIRST_PAGE, _LAST_PAGE = f"{OWN}-warnings", f"{OWN}-end"
"""Their ids in the manifest."""
_REOPENED = f"{OWN}-reopened"
"""A later part's head says how many elements it opens again."""


def mark_scenes(
    edition: Edition, marks: Sequence[Marked], describe: Callable[[Marked], str]
) -> None:
    listed = [link for item in edition.contents for link in edition.links(item.file)]
    listed_files = {file for file, _ in listed}
    # The contents must not lead past a notice, so a later file of a scene may need one too.
    noticed = [
        (mark, stretch)
        for mark in marks
        for stretch in mark.stretches
        if stretch is mark.stretches[0] or stretch.item.file in listed_files
    ]
    starts: dict[Item, set[int]] = {s.item: set() for mark in marks for s in mark.stretches}
    ends: dict[Item, set[int]] = {item: set() for item in starts}
    for mark, stretch in noticed:
        starts[stretch.item].add(stretch.start)
        ends[mark.stretches[-1].item].add(mark.stretches[-1].end)
    numbers = count(1)
    divided = {
        item: _Divided(edition, item, starts[item], ends[item], numbers.__next__) for item in starts
    }
    for mark, stretch in noticed:
        last = mark.stretches[-1]
        onward = edition.following(divided[last.item].part_before(last.end))
        onward = onward or edition.add_page(
            _LAST_PAGE, last_page(edition.is_epub3), len(edition.spine)
        )
        targets = {anchor for file, anchor in listed if file == stretch.item.file}
        divided[stretch.item].add_notice(stretch, describe(mark), onward, targets)
    _follow_anchors(edition, [each.parts for each in divided.values()])


def unmark(edition: Edition) -> None:
    """Takes out all that marking added, and joins the files that it divided."""
    for each in edition.pages.values():
        each.remove(lambda tag: tag.get("class") == NOTICE)
    origins: dict[str, str] = {}
    files: list[list[Item]] = []
    for item in edition.spine.copy():
        page = edition.pages.get(item.file)
        if item.tag.get("id") in (FIRST_PAGE, _LAST_PAGE):
            edition.remove(item)
        elif not page:
            continue
        elif not files or not item.tag.get("id").startswith(f"{OWN}-"):
            files.append([item])
        elif reopened := page.meta(_REOPENED):
            whole = files[-1][-1]
            _join(edition.pages[whole.file], page, int(reopened))
            _take_properties(whole, item)
            origins[item.file] = whole.file
            edition.remove(item)
        else:  # a converter has dropped the meta, so the part stays a file of its own
            files[-1].append(item)
    edition.relink(lambda _, target, anchor: origins.get(target, target))
    _follow_anchors(edition, files)


class _Divided:
    """A file in parts. The first keeps its name, so a link to the whole file still holds."""

    def __init__(
        self,
        edition: Edition,
        item: Item,
        starts: set[int],
        ends: set[int],
        next_number: Callable[[], int],
    ) -> None:
        self._edition, page = edition, edition.pages[item.file]
        tokens, head, body = page.tokens, page.inside("head"), page.inside("body")
        self._points = sorted(starts | (ends - {body.stop}))
        edges = [body.start, *self._points, body.stop]
        around = ancestors(page, edges, edition.is_epub3)
        self.parts = [item]
        for number, (start, end) in enumerate(pairwise(edges)):
            meta = element("meta", {"name": _REOPENED, "content": str(len(around[start]))})
            part = [
                *tokens[: head.stop],
                *(meta if number else ()),
                *tokens[head.stop : body.start],
                *(each.tag for each in around[start]),
                *tokens[start:end],
                *closing(around[end]),
                *tokens[body.stop :],
            ]
            if number:
                id, position = f"{OWN}-{next_number()}", edition.spine.index(self.parts[-1]) + 1
                self.parts.append(edition.add_page(id, Page(part, page.prolog), position, item))
            else:
                page.tokens = part

    def part_before(self, point: int) -> Item:
        return self.parts[bisect_left(self._points, point)]

    def add_notice(self, stretch: Stretch, text: str, onward: Item, targets: set[str]) -> None:
        """The notice repeats the anchors by which the contents lead into the scene."""
        part, pages = self.part_before(stretch.start), self._edition.pages
        scene_file = self.parts[self.parts.index(part) + 1].file
        page, scene = pages[part.file], pages[scene_file]
        missing = (targets & set(anchors(scene.tokens))) - set(anchors(page.tokens))
        repeated = [each for each in dict.fromkeys(anchors(scene.tokens)) if each in missing]
        end = page.inside("body").stop
        into = None if part.is_linear else link_to(scene_file, part.file)
        page.tokens[end:end] = notice(text, repeated, link_to(onward.file, part.file), into)


def _follow_anchors(edition: Edition, files: list[list[Item]]) -> None:
    """Leads each link to the first part that has its anchor."""
    origins = {part.file: parts[0].file for parts in files for part in parts}
    held = {file: set(anchors(edition.pages[file].tokens)) for file in origins}
    homes = {(origins[f], anchor): f for f in reversed(origins) for anchor in held[f]}

    def home_of(file: str, target: str, anchor: str) -> str:
        if target == file and anchor in held.get(file, ()):
            return file
        return homes.get((origins.get(target, target), anchor), target)

    edition.relink(home_of)


def _join(whole: Page, part: Page, reopened: int) -> None:
    end, body = whole.inside("body").stop, part.inside("body")
    content: list[Token] = part.tokens[body.start : body.stop]
    pairs = zip(reversed(whole.tokens[end - reopened : end]), content, strict=False)
    if not all(
        isinstance(closed, Close)
        and isinstance(opened, Open)
        and name_of(closed) == name_of(opened)
        for closed, opened in pairs
    ):
        reopened = 0  # an editor has rewritten the copy
    whole.tokens[end - reopened : end] = content[reopened:]


def _take_properties(whole: Item, part: Item) -> None:
    properties = " ".join(dict.fromkeys([*whole.properties, *part.properties]))
    overlay = whole.tag.get("media-overlay") or part.tag.get("media-overlay")
    whole.tag = whole.tag.changed(
        {"properties": properties or None, "media-overlay": overlay or None}
    )
