"""One page's markup to blocks, and to an outline of the elements that hold them.

Nothing is judged here that needs the rest of the book, so reading a page again gives the same
blocks. Locators rely on that.
"""

import re
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field

from trigcore.readers import limits
from trigcore.readers.blocks import NOTE_NUMBER, Block, BlockWriter, ends_sentence
from trigcore.readers.cancelling import check_cancelled
from trigcore.readers.formats.html.markup import parse_markup
from trigcore.readers.formats.html.speech import ELEMENTS, Speech

_LEVELS = {f"h{level}": level for level in range(1, 7)}
_CONTAINERS = {
    *("address", "article", "aside", "blockquote", "body", "center", "details", "dialog", "div"),
    *("dl", "fieldset", "figure", "footer", "form", "header", "hgroup", "main", "menu", "nav"),
    *("ol", "pre", "section", "svg", "table", "ul"),
}
CONTROLS = {"button", "datalist", "noscript", "select", "template", "textarea"}
_FRAMES = {"frame", "iframe", "object", "embed"}
BLOCKS = {
    *(*_CONTAINERS, *CONTROLS, *_LEVELS, "caption", "dd", "dt", "figcaption", "frame", "hr"),
    *("iframe", "legend", "li", "option", "p", "summary", "tr"),
}
_UNSHOWN = {
    *("desc", "iframe", "metadata", "noembed", "noframes", "rp", "rt", "script", "style", "title"),
}
_SPACED = {"td", "th", "text"}
_SPECIAL = {*_FRAMES, *_SPACED, "br", "image", "img", "tspan"}
_NUMBER_NAME = re.compile(r"noteref|page-?(?:break|num|no)|\bl(?:ine)?[-_]?n(?:um|o)|backlink")
_NOTE_NAME = re.compile(r"sup|note|\bfn|verse")
_DISPLAY_NONE = re.compile(r"display\s*:\s*none|visibility\s*:\s*hidden", re.I)
SPOILER = re.compile(r"spoil|\bsp-(?:body|wrap)|collaps|accordion|reveal|read-?more", re.I)
_REMOTE = re.compile(r"[a-z]+://|mailto:|//", re.I)
_DROP_CAP = re.compile(r"[\"'“‘]?[A-Z]")
_INITIAL_NAME = re.compile(r"drop-?_?cap|initial", re.I)
_ICON_NAME = re.compile(r"emoji|emoticon|smil(?:ey|ie)|\bicon\b")
_TAG = re.compile(r"</?[a-z][^<>]*>")
_BREAK = "\0"  # stands for <br> while the markup's own line ends become spaces
LONGEST_MARKER = 12
MOST_RUNS = 20
SMALLEST_PICTURE = 100


@dataclass(slots=True, eq=False)
class Element:
    tag: str
    attributes: Mapping[str, str]
    container: "Element | None"
    """The nearest element around it that groups paragraphs, such as a `div`."""
    first: int
    """Its blocks are the page's from `first` up to `end`."""
    end: int = 0

    @property
    def id(self) -> str:
        return self.attributes.get("id", "")

    @property
    def classes(self) -> list[str]:
        return self.attributes.get("class", "").split()

    @property
    def names(self) -> str:
        """Its id, classes and roles, in lower case."""
        keys = ("id", "class", "role", "epub:type")
        return " ".join(self.attributes[key] for key in keys if key in self.attributes).lower()

    @property
    def is_hidden(self) -> bool:
        style = self.attributes.get("style")
        return "hidden" in self.attributes or bool(style and _DISPLAY_NONE.search(style))

    def pixels(self, side: str) -> int | None:
        """Its `width` or `height`, if it states one in pixels."""
        size = self.attributes.get(side, "").removesuffix("px")
        return int(size[:9]) if size.isdecimal() else None

    def outwards(self) -> Iterator["Element"]:
        element: Element | None = self
        while element:
            yield element
            element = element.container


@dataclass(slots=True)
class Page:
    blocks: list[Block]
    containers: list[Element | None] = field(default_factory=list)
    """One for each block."""
    elements: list[Element] = field(default_factory=list)
    """Those that hold blocks, except `p` with no attributes, in the order in which they close."""
    anchors: dict[str, int] = field(default_factory=dict)
    """The index of the block at each id."""
    pictures: list[int] = field(default_factory=list)
    """The index of the block after each picture."""
    frames: list[Element] = field(default_factory=list)
    scripts: list[str] = field(default_factory=list)
    unshown: list[str] = field(default_factory=list)
    """Text that is in no block: glosses, comments, hidden runs, descriptions of pictures."""
    title: str | None = None
    outward_links: int = 0

    def blocks_of(self, element: Element) -> list[Block]:
        check_cancelled()
        return self.blocks[element.first : element.end]


def read_page(markup: str, index: int = 0) -> Page:
    return parse_markup(markup, lambda is_xml: PageReader(markup, index, is_xml)).page


class PageReader:
    """Takes a parser's events."""

    def __init__(self, markup: str, index: int, is_xml: bool) -> None:
        self._writer = BlockWriter(index)
        self._runs = self._writer.runs
        self.page = Page(self._writer.blocks)
        self.data: Callable[[str], None] = self._writer.write
        self._is_xml = is_xml
        self._speech = Speech(markup)
        # Each open element, with the count of block ends and of runs when it opened.
        self._open: list[tuple[Element, int, int]] = []
        self._container: Element | None = None
        self._depth = self._block_ends = self._level = self._preformatted = 0
        self._link_text = ""
        self._may_be_initial = False

    def start(self, tag: str, attributes: Mapping[str, str]) -> None:
        if tag not in ELEMENTS or (attributes and "" in attributes.values()):
            if speech := self._speech.in_tag(tag, attributes):
                self._insert(speech)
                tag, attributes = "span", {}
            tag = tag.rpartition(":")[2].lower() if self._is_xml else tag
        if tag in BLOCKS:
            self._end_block()
            self._level = _LEVELS.get(tag, 0)
            if attributes and _INITIAL_NAME.search(attributes.get("class", "")):
                self._may_be_initial = True
        element = Element(tag, attributes, self._container, len(self.page.blocks))
        if tag in _CONTAINERS:
            self._container, self._depth = element, self._depth + 1
            self._preformatted += tag == "pre"
            limits.check_nesting(self._depth)
        elif tag in _SPECIAL:
            self._start_special(element)
        if attributes and (anchor := attributes.get("id") or attributes.get("name")):
            self.page.anchors.setdefault(anchor, element.first)
        self._open.append((element, self._block_ends, len(self._runs)))
        if len(self._open) > limits.OPEN_TAGS:
            limits.check_nesting(len(self._open), limits.OPEN_TAGS)

    def end(self, _: str) -> None:
        element, block_ends, run = self._open.pop()
        tag, is_inline = element.tag, block_ends == self._block_ends
        if tag in _UNSHOWN and is_inline:
            self._set_apart(tag, self._take(run))
        if tag in BLOCKS:
            self._end_block()
            self._level = 0
            if tag in _CONTAINERS:
                self._container, self._depth = element.container, self._depth - 1
                self._preformatted -= tag == "pre"
        elif is_inline:
            if element.attributes or tag == "sup":
                self._end_inline(element, run)
            return
        element.end = len(self.page.blocks)
        if element.end > element.first and (element.attributes or tag != "p"):
            self.page.elements.append(element)

    def comment(self, text: str) -> None:
        if not self._is_xml and text.startswith("[CDATA["):
            self._insert(text.removeprefix("[CDATA[").removesuffix("]]"))
        elif not self._is_xml and (speech := self._speech.in_comment(text)):
            self._insert(speech)
        elif "{" not in text:
            self._describe(_TAG.sub(" ", text))

    def close(self) -> None:
        self._end_block()

    def _insert(self, text: str) -> None:
        """Writes text that stands in no text node."""
        self._runs.append(text)

    def _take(self, run: int) -> str:
        text = "".join(self._runs[run:]).replace(_BREAK, " ")
        del self._runs[run:]
        return text

    def _describe(self, text: str) -> None:
        words = len(text.split(maxsplit=5))
        if words > 4 or (words > 1 and ends_sentence(text)):  # less is a name, or a template's mark
            self.page.unshown.append(text)

    def _set_apart(self, tag: str, text: str) -> None:
        if tag == "script":
            self.page.scripts.append(text)
        elif tag == "title" and self._container is None:
            self.page.title = self.page.title or text
        elif tag not in ("style", "metadata", "rp") and text.strip():
            self.page.unshown.append(_TAG.sub(" ", text))

    def _start_special(self, element: Element) -> None:
        tag, attributes = element.tag, element.attributes
        if tag == "br":
            self._insert(" " if self._level else _BREAK)
        elif tag in _SPACED or (tag == "tspan" and ("y" in attributes or "dy" in attributes)):
            self._insert(" ")
        elif tag in _FRAMES:
            self.page.frames.append(element)
        elif tag != "tspan":
            description = attributes.get("alt", "")
            if _DROP_CAP.fullmatch(description):
                self._insert(description)
            elif not is_small(element):
                self.page.pictures.append(element.first)
            self._describe(description)

    def _end_inline(self, element: Element, run: int) -> None:
        attributes = element.attributes
        if "title" in attributes:
            self._describe(attributes["title"])
        # An unclosed tag can hold the rest of the page, which is too slow to join for each.
        text = "".join(self._runs[run:]) if len(self._runs) - run <= MOST_RUNS else ""
        if 0 < len(text) <= 2 * LONGEST_MARKER and self._is_marker(element, text, run):
            self._take(run)
        elif element.is_hidden and element.tag != "embed" and not SPOILER.search(element.names):
            self.page.unshown.append(self._take(run))
        elif element.tag == "a" and (target := attributes.get("href") or attributes.get("filepos")):
            self.page.outward_links += "href" in attributes and not target.startswith("#")
            if not _REMOTE.match(target):
                self._link_text += text

    def _is_marker(self, element: Element, text: str, run: int) -> bool:
        """Whether it is the number of a note, a line or a page."""
        names = element.names
        if _NUMBER_NAME.search(names):
            return len(text.strip()) <= LONGEST_MARKER
        if not NOTE_NUMBER.fullmatch(text):
            return False
        before = self._runs[run - 1][-1:].strip() if run else ""
        if element.tag == "a":
            return bool(before)
        is_raised = element.tag == "sup" or "super" in element.attributes.get("style", "")
        return (is_raised or bool(_NOTE_NAME.search(names))) and not before.isdigit()

    def _end_block(self) -> None:
        self._block_ends += 1
        if not self._runs:
            return
        text = "".join(self._runs)
        if self._may_be_initial and _DROP_CAP.fullmatch(text.strip()):
            self._runs[:] = [run for run in self._runs if not run.isspace()]
            return  # a drop cap in a box of its own waits for its paragraph
        self._may_be_initial = False
        if not text.isspace():
            self._add_blocks(text if self._preformatted else text.replace("\n", " "))
        self._runs.clear()
        self._link_text = ""

    def _add_blocks(self, text: str) -> None:
        blocks, first = self.page.blocks, len(self.page.blocks)
        self._writer.add(text.replace("\r", " ").replace(_BREAK, "\n"), self._level)
        self.page.containers += [self._container] * (len(blocks) - first)
        if self._link_text and not self._level and len(blocks) > first:
            linked = "".join(self._link_text.replace(_BREAK, "").split())
            blocks[first].is_link = linked == blocks[first].line.replace(" ", "")


def is_small(element: Element) -> bool:
    """Whether a picture or a frame says that it is no more than an icon."""
    sizes = element.pixels("width"), element.pixels("height")
    is_tiny = any(size is not None and size < SMALLEST_PICTURE for size in sizes)
    return is_tiny or bool(_ICON_NAME.search(element.names))
