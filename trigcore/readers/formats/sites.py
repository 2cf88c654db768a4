"""What the markup of AO3, FanFicFare and publishers says is not story, and where chapters open."""

import re
from collections import Counter

from selectolax.lexbor import LexborHTMLParser, LexborNode

_PUBLISHERS_MATTER = {
    *("acknowledgments", "backlink", "colophon", "copyright-page", "cover", "halftitlepage"),
    *("imprint", "other-credits", "titlepage"),
}
_NAVIGATION = {"landmarks", "loi", "lot", "page-list", "pagelist", "toc"}
_MARKERS = {"noteref", "pagebreak"}
_FANFICFARE_ANCHOR = re.compile(r"section\d{4}")
_AO3_STORY = 'div[class^="userstuff"]:not(#chapters):not(:has(div[class^="userstuff"]))'
# In characters. Anything longer is mislabelled, or was left open and holds the story.
LONGEST_MATTER = 6000
LONGEST_MARKER = 12


class Site:
    """Strips the pages of one book in turn: AO3 shows its tags on the first alone."""

    def __init__(self) -> None:
        self.title: str | None = None
        self.fields: list[tuple[str, str]] = []
        self._is_ao3 = False

    def strip(self, page: LexborHTMLParser) -> list[LexborNode]:
        """Remove what is not story. Returns the elements at which a chapter opens."""
        _remove([node for node in page.css(r"[epub\:type], [role], nav") if _is_matter(node)])
        _remove(page.css("#pg-header, #pg-footer, .fff_chapter_notes, .fff_chapter_summary"))
        _remove(page.css(".fff_head_notes, .fff_foot_notes"))
        if page.css_first('a[href*="feedbooks.com"]'):
            _remove(page.css("div.aboutauthor, div.also, div.body:has(> ul.similar)"))
        if tags := page.css_first("dl.tags, dl.work.meta"):
            self._take_ao3_tags(tags)
        if self._is_ao3:
            return self._strip_ao3(page)
        anchors = page.css('a[name^="section"]')
        anchors = [a for a in anchors if _FANFICFARE_ANCHOR.fullmatch(a.attributes["name"] or "")]
        if anchors and (table := page.css_first("table.full")):
            for row in table.css("tr"):
                label, _, value = row.text(separator=" ").partition(":")
                self.fields.append((label.strip(), value))
            title = page.css_first("h1 a")
            self.title = title.text() if title else None
            _remove([table, *([title.parent] if title and title.parent else [])])
        return anchors + page.css("body.fff_chapter")

    def _take_ao3_tags(self, tags: LexborNode) -> None:
        fields, label = [], ""
        for node in tags.iter():
            if node.tag == "dt":
                label = node.text().strip().rstrip(":")
            elif node.tag == "dd":
                fields.append((label, ",".join(a.text() for a in node.css("a")) or node.text()))
        if any(label.startswith(("Archive Warning", "Rating", "Fandom")) for label, _ in fields):
            self._is_ao3 = True
            self.fields += fields
            _remove([tags])

    def _strip_ao3(self, page: LexborHTMLParser) -> list[LexborNode]:
        if title := page.css_first("#preface h1, #workskin h2.title"):
            self.title = self.title or title.text()
        notes = page.css(
            '#preface, #afterword, div[id^="endnotes"], .endnote-link, blockquote.userstuff'
        )
        if page.css_first("#workskin"):  # the site's own page, saved from a browser
            notes += page.css("#header, #footer, #feedback, .navigation, .landmark, #skiplinks")
            notes += page.css("#workskin > .preface, .preface > .module, .preface > .byline")
        headings = page.css("h2.heading, #chapters h2.toc-heading, #chapters .preface h3.title")
        # Authors may use the archive's own classes inside their stories.
        stories = page.css(_AO3_STORY)
        authors = {node.mem_id for story in stories for node in story.css("blockquote, div, h2")}
        headings = [heading for heading in headings if heading.mem_id not in authors]
        # A chapter's notes share a box with its heading. The story is never in that box.
        boxes = [heading.parent for heading in headings if heading.parent]
        shares = Counter(box.mem_id for box in boxes)
        for box in boxes:
            is_own = box.tag == "div" and box.id != "chapters" and shares[box.mem_id] == 1
            if is_own and not box.css_first(_AO3_STORY):
                notes += [node for node in box.iter() if node.tag not in ("h2", "h3")]
        _remove([n for n in notes if n.mem_id not in authors and not n.css_first(_AO3_STORY)])
        return headings


def _is_matter(node: LexborNode) -> bool:
    attributes = node.attributes
    names = f"{attributes.get('epub:type')} {attributes.get('role')}".replace("doc-", "")
    kinds = set(names.split())
    if node.tag == "nav" or kinds & _NAVIGATION:
        linked = sum(len(link.text(strip=True)) for link in node.css("a"))
        return len(node.text(strip=True)) <= 2 * linked + 100
    if kinds & _MARKERS:
        return len(node.text(strip=True)) <= LONGEST_MARKER
    return bool(kinds & _PUBLISHERS_MATTER) and len(node.text(strip=True)) <= LONGEST_MATTER


def _remove(nodes: list[LexborNode]) -> None:
    for node in nodes:
        node.decompose(recursive=False)
