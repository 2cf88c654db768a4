"""Where in a page a scene starts and ends, as indexes into its tokens."""

from bisect import bisect_left, bisect_right
from collections.abc import Collection, Iterator
from itertools import accumulate

from trigcore.readers.blocks import LONGEST_TITLE, plain_letters
from trigcore.readers.formats.html.page import BLOCKS
from trigcore.readers.formats.html.places import Place, Steps
from trigcore.reports.marked.markup import Close, Open, Page, Raw, Token, name_of, text_of

HEADINGS = {"h1", "h2", "h3", "h4", "h5", "h6", "hgroup"}
# In characters: how far a scene may grow to take in a whole paragraph, list or table.
REACH = 1500
_KEPT_WHOLE = {*HEADINGS, "details", "dl", "figure", "math", "ol", "ruby", "svg", "switch", "table"}
_KEPT_WITH_NEXT = {"caption", "col", "colgroup", "dt", "legend", "summary", "tfoot", "thead"}
_KEPT_WITH_PREVIOUS = {"br", "dd", "figcaption", "tfoot"}
_DEEPEST = 200


def find_places(page: Page, places: Collection[Place]) -> dict[Place, int]:
    """Divides the page's texts at the places, and gives the index of the token after each.

    A place that is not in the page is left out.
    """
    wanted: dict[Steps, list[Place]] = {}
    for place in sorted(places, key=lambda place: -place.offset):
        wanted.setdefault(place.text, []).append(place)
    found: dict[Place, int] = {}
    tokens: list[Token] = []
    children: list[int] = []  # how many child elements each open element has had
    here: list[Place] = []  # the places in the text between two tags, last first
    passed = 0  # UTF-16 units of that text
    for token in page.tokens:
        if isinstance(token, str) and here:
            units = token.encode("utf-16-le", "surrogatepass")
            while here and (length := 2 * (here[-1].offset - passed)) < len(units):
                tokens.append(units[:length].decode("utf-16-le", "surrogatepass"))
                units, passed = units[length:], here[-1].offset
                found[here.pop()] = len(tokens)
            token, passed = units.decode("utf-16-le", "surrogatepass"), passed + len(units) // 2
        elif isinstance(token, Open | Close):
            found |= dict.fromkeys(here, len(tokens))
            if isinstance(token, Close):
                children.pop()
            else:
                children[-1:] = [children[-1] + 1, 0] if children else [0]
            here, passed = [], 0
            if 0 < len(children) < _DEEPEST:
                here = wanted.get((*(2 * n for n in children[:-1]), 2 * children[-1] + 1), [])
        tokens.append(token)
    page.tokens = tokens
    return found


class Breaks:
    """The points at which a page's body can be divided and still be good XHTML."""

    def __init__(self, page: Page) -> None:
        self._tokens = page.tokens
        self.body = page.inside("body")
        lengths = (len(each.strip()) if isinstance(each, str) else 0 for each in page.tokens)
        self._characters = list(accumulate(lengths, initial=0))
        self._points = [self.body.start, *self._between_lines(), self.body.stop]

    def at_or_before(self, index: int) -> int:
        point = self._points[bisect_right(self._points, index) - 1]
        return point if self._is_near(point, index) else index

    def at_or_after(self, index: int) -> int:
        point = self._points[bisect_left(self._points, index)]
        return point if self._is_near(index, point) else index

    def after_title(self, start: int, end: int, title: str) -> int:
        """`start`, moved past the chapter's own heading if the scene begins with that."""
        for point in self._points[bisect_right(self._points, start) :]:
            line = self._tokens[start:point]
            text = text_of(line)
            is_heading = len(text) < 2 * LONGEST_TITLE and HEADINGS & set(map(name_of, line))
            if point >= end or not is_heading or _letters(text) not in _letters(title):
                break
            start = point
        return start

    def _is_near(self, start: int, end: int) -> bool:
        return self._characters[end] - self._characters[start] <= REACH

    def _between_lines(self) -> list[int]:
        points: list[int] = []
        opened: list[int] = []
        previous = self._tokens[self.body.start - 1]
        for index, token in self._visible():
            if _may_break(previous, token):
                points.append(index)
            if isinstance(token, Open):
                opened.append(index)
            elif isinstance(token, Close):
                start = opened.pop()
                if name_of(token) in _KEPT_WHOLE and self._is_near(start, index):
                    del points[bisect_right(points, start) :]
            previous = token
        return points

    def _visible(self) -> Iterator[tuple[int, Token]]:
        for index in self.body:
            token = self._tokens[index]
            is_comment = isinstance(token, Raw) and token.markup.startswith("<!--")
            if not is_comment and not (isinstance(token, str) and not token.strip()):
                yield index, token


def _may_break(before: Token, after: Token) -> bool:
    if isinstance(before, Open) or isinstance(after, Close):  # it would leave an empty element
        return False
    if name_of(before) in _KEPT_WITH_NEXT or name_of(after) in _KEPT_WITH_PREVIOUS:
        return False
    return name_of(before) in BLOCKS or name_of(after) in BLOCKS or name_of(before) == "br"


def _letters(text: str) -> str:
    return "".join(filter(str.isalnum, plain_letters(text))).casefold()
