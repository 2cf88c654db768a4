"""What the markup of AO3, FanFicFare and publishers says is not story, and where chapters open."""

import re
from collections import Counter
from collections.abc import Iterable
from itertools import islice

from trigcore.readers.blocks import (
    Block,
    Book,
    assign,
    count_characters,
    has_prose,
    is_prose,
    joined,
)
from trigcore.readers.formats.html.page import CONTROLS, SPOILER, Element, Page
from trigcore.readers.story.headings import parse_heading

_PUBLISHERS_MATTER = {
    *("acknowledgments", "colophon", "copyright-page", "cover", "halftitlepage", "imprint"),
    *("other-credits", "titlepage"),
}
_NAVIGATION = {"landmarks", "loi", "lot", "page-list", "pagebreak", "pagelist", "toc"}
_FANFICFARE_NOTES = {"fff_chapter_notes", "fff_chapter_summary", "fff_head_notes", "fff_foot_notes"}
_FANFICFARE_ANCHOR = re.compile(r"section\d{4}")
_NOTE_LABEL = re.compile(r"\W*(?:[\w'’]+ ){0,2}(?:notes?|summary|a/n)\b", re.I)
_AO3_LANDMARKS = ("Chapter Text", "Work Text:")
_HIDDEN_TAGS = re.compile(r"Show (?:warnings|additional tags)", re.I)
# In characters. Anything longer is mislabelled, or was left open and holds the story.
LONGEST_MATTER = 6000
LONGEST_LICENCE = 30_000


class Site:
    """Marks the pages of one book in turn: AO3 shows its tags on the first alone."""

    def __init__(self, book: Book) -> None:
        self._book = book
        self.is_ao3 = False
        self.is_known = False
        """Whether the markup has said where the story is."""

    def mark(self, page: Page, markup: str) -> None:
        _mark_unshown(page)
        for element in page.elements:
            if element.attributes or element.tag == "nav":
                self._mark_element(page, element)
        # Gutenberg's and AO3's matter is found later by its wording, so it needs no guessing here.
        self.is_known |= "PROJECT GUTENBERG" in markup or "Posted originally on the" in markup
        if "feedbooks.com" in markup:
            _mark_feedbooks(page)
        if self.is_ao3:
            self._mark_ao3(page)
        else:
            self._mark_fanficfare_page(page)

    def _mark_element(self, page: Page, element: Element) -> None:
        attributes, classes = element.attributes, element.classes
        if element.tag == "nav" or "epub:type" in attributes or "role" in attributes:
            _mark_matter(page, element)
        if element.id in ("pg-header", "pg-footer"):
            if count_characters(blocks := page.blocks_of(element)) <= LONGEST_LICENCE:
                assign("licence", blocks)
        elif element.tag == "dl" and ("tags" in classes or {"work", "meta"} <= set(classes)):
            self._take_ao3_tags(page, element)
        elif "fff_chapter" in classes:
            _open_chapter(page.blocks_of(element))
        elif not _FANFICFARE_NOTES.isdisjoint(classes) and not _is_spoiler_box(page, element):
            assign("note", page.blocks_of(element))

    def _mark_fanficfare_page(self, page: Page) -> None:
        starts = [at for name, at in page.anchors.items() if _FANFICFARE_ANCHOR.fullmatch(name)]
        for start in starts:
            _open_chapter(page.blocks[start : start + 1])
        tables = (e for e in page.elements if e.tag == "table" and "full" in e.classes)
        if starts and (table := next(tables, None)) and table.end <= starts[0]:
            self.is_known = True
            for row in (e for e in page.elements if e.tag == "tr" and e.container is table):
                label, _, value = joined(page.blocks_of(row)).partition(":")
                self._book.fields.append((label.strip(), value))
            if table.first and (title := page.blocks[table.first - 1]).level:
                self._book.title, _, self._book.author = title.line.rpartition(" by ")
                title.role = "aside"
            assign("tags", page.blocks_of(table))

    def _take_ao3_tags(self, page: Page, tags: Element) -> None:
        fields, label = [], ""
        for element in (each for each in page.elements if each.container is tags):
            values = [block.text.strip() for block in page.blocks_of(element)]
            if element.tag == "dt":
                label = " ".join(values).rstrip(":")
            elif element.tag == "dd":
                fields.append((label, ",".join(v for v in values if not _HIDDEN_TAGS.fullmatch(v))))
        if any(label.startswith(("Archive Warning", "Rating", "Fandom")) for label, _ in fields):
            self.is_ao3 = self.is_known = True
            self._book.fields += fields
            assign("tags", page.blocks_of(tags))

    def _mark_ao3(self, page: Page) -> None:
        # Authors may use the archive's own classes inside their stories.
        in_story = {index for box in _ao3_stories(page) for index in range(box.first, box.end)}
        skin = next((element for element in page.elements if element.id == "workskin"), None)
        work = range(skin.first, skin.end) if skin else range(len(page.blocks))
        own = [e for e in page.elements if e.first in work and e.first not in in_story]
        headings = list(filter(_is_ao3_heading, own))
        # A chapter's notes share a box with its heading. The story is never in that box.
        boxes = Counter(heading.container for heading in headings)
        notes = [
            box
            for box, count in boxes.items()
            if box and count == 1 and box.tag == "div" and box.id != "chapters"
            if in_story.isdisjoint(range(box.first, box.end))
        ]
        for note in [*notes, *filter(_is_ao3_note, own)]:
            indexes = (index for index in range(note.first, note.end) if index not in in_story)
            assign("note", _still_story(page.blocks[index] for index in indexes))
        for heading in headings:
            assign("story", page.blocks_of(heading))
            _open_chapter(page.blocks_of(heading))
        if title := next(filter(_is_ao3_title, own), None):
            self._book.title = self._book.title or page.blocks[title.first].line
        if byline := next((element for element in own if "byline" in element.classes), None):
            name = page.blocks[byline.first].line.removeprefix("by ")
            self._book.author = self._book.author or name
        if skin:  # the site's own page, saved from a browser
            around = (b for i, b in enumerate(page.blocks) if i not in work and i not in in_story)
            assign("aside", _still_story(around))
            assign("aside", (b for b in page.blocks if b.level and b.line in _AO3_LANDMARKS))


def _open_chapter(blocks: list[Block]) -> None:
    if first := next(iter(_still_story(blocks)), None):
        first.opens_chapter = True


def _still_story(blocks: Iterable[Block]) -> Iterable[Block]:
    return (block for block in blocks if block.role == "story")


def _mark_unshown(page: Page) -> None:
    """Controls and hidden boxes are asides, unless they hold a spoiler, a choice or the story."""
    for element in page.elements:
        if element.tag in CONTROLS or (element.attributes and element.is_hidden):
            blocks = page.blocks_of(element)
            is_choice = element.tag == "button" and _is_sentence(blocks[0])
            is_spoiler = element.tag not in CONTROLS and any(
                SPOILER.search(each.names) for each in islice(element.outwards(), 3)
            )
            if not (is_choice or is_spoiler):
                assign("aside", blocks)
    hidden = [block for block in page.blocks if block.role == "aside" and len(block.text) > 120]
    if hidden and count_characters(hidden) > 2 * count_characters(_still_story(page.blocks)):
        for element in page.elements:
            if any(len(block.text) > 120 for block in page.blocks_of(element)) and (
                element.is_hidden or element.tag in ("noscript", "template", "textarea")
            ):
                assign("story", page.blocks_of(element))


def _mark_matter(page: Page, element: Element) -> None:
    names = f"{element.attributes.get('epub:type')} {element.attributes.get('role')}"
    kinds = set(names.replace("doc-", "").split())
    if element.tag == "nav" or kinds & _NAVIGATION:
        blocks = page.blocks_of(element)
        # A menu of mostly sentences is story: it was never closed, or holds a game's choices.
        if 2 * count_characters(filter(_is_sentence, blocks)) < count_characters(blocks):
            assign("aside", blocks)
    elif kinds & _PUBLISHERS_MATTER and count_characters(page.blocks_of(element)) <= LONGEST_MATTER:
        assign("imprint", page.blocks_of(element))


def _is_sentence(block: Block) -> bool:
    words = block.text.split(maxsplit=30)
    is_mostly_lower = 2 * sum(word[0].islower() for word in words) > len(words)
    return is_prose(block) and is_mostly_lower and not parse_heading(block.line)


def _mark_feedbooks(page: Page) -> None:
    for element in page.elements:
        if element.tag == "div" and {"aboutauthor", "also"} & set(element.classes):
            assign("aside", page.blocks_of(element))
        elif "similar" in element.classes and (box := element.container) and "body" in box.classes:
            assign("aside", page.blocks_of(box))


def _is_spoiler_box(page: Page, box: Element) -> bool:
    """FanFicFare gives a site's spoiler boxes the class of a note."""
    if _NOTE_LABEL.match(page.blocks[box.first].text[:60]):
        return False
    before, after = page.blocks[box.first - 1 : box.first], page.blocks[box.end : box.end + 1]
    names = (each.names for each in page.containers[box.first : box.end] if each)
    is_named = any(map(SPOILER.search, (page.blocks[box.first].line, *names)))
    return is_named or (has_prose(_still_story(before)) and has_prose(after))


def _ao3_stories(page: Page) -> list[Element]:
    """Calibre numbers the class, and can take the id from the box around all the chapters."""
    boxes = [
        element
        for element in page.elements
        if element.tag == "div" and element.attributes.get("class", "").startswith("userstuff")
    ]
    nesting = {box.container for box in boxes}
    return [
        box
        for box in boxes
        if box.id != "chapters"
        and not (box in nesting and all(each.id != "chapters" for each in box.outwards()))
    ]


def _is_ao3_heading(element: Element) -> bool:
    classes = element.classes
    if element.tag == "h2" and "heading" in classes:
        return not {"title", "landmark"} & set(classes)
    is_title = {"h2": "toc-heading", "h3": "title"}.get(element.tag) in classes
    return is_title and _is_in(element, "chapters")


def _is_ao3_title(element: Element) -> bool:
    is_downloads = element.tag == "h1" and _is_in(element, "preface")
    return is_downloads or (element.tag == "h2" and "title" in element.classes)


def _is_in(element: Element, id: str) -> bool:
    return any(each.id == id for each in element.outwards())


def _is_ao3_note(element: Element) -> bool:
    classes = element.classes
    return (
        element.id in ("preface", "afterword")
        or element.id.startswith("endnotes")
        or "endnote-link" in classes
        or "preface" in classes
        or (element.tag == "blockquote" and "userstuff" in classes)
    )
