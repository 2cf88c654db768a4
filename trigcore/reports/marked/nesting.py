"""Which elements are open at a point of a page's body, to close them there and open them again."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from trigcore.reports.marked.markup import Close, Open, Page, Token, name_of


@dataclass(frozen=True, slots=True)
class Ancestor:
    index: int
    tag: Open
    """As it is opened again: a numbered list goes on counting."""


def ancestors(page: Page, points: Iterable[int], is_epub3: bool) -> dict[int, list[Ancestor]]:
    """For each point, the elements around it inside the body, outermost first."""
    body, wanted = page.inside("body"), set(points)
    found: dict[int, list[Ancestor]] = {}
    stack: list[Ancestor] = []
    for index in range(body.start, body.stop + 1):
        if index in wanted:
            found[index] = stack.copy()
        token = page.tokens[index]
        if isinstance(token, Open):
            stack.append(Ancestor(index, token))
        elif isinstance(token, Close) and stack:
            stack.pop()
            # EPUB 2 has no `start`.
            if is_epub3 and stack and (name_of(stack[-1].tag), name_of(token)) == ("ol", "li"):
                stack[-1] = Ancestor(stack[-1].index, _counted_on(stack[-1].tag))
    return found


def closing(open_elements: Sequence[Ancestor]) -> list[Token]:
    return [Close(each.tag.tag) for each in reversed(open_elements)]


def _counted_on(ordered_list: Open) -> Open:
    start = ordered_list.get("start")
    return ordered_list.changed({"start": str((int(start[:9]) if start.isdecimal() else 1) + 1)})
