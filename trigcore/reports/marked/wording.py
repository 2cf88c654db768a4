"""What a marked copy says: its first page and its notices. Neither quotes the book."""

from collections.abc import Iterable, Sequence
from dataclasses import replace

from trigcore.avoid import answer_topics
from trigcore.reports.answers import STANCES, say_answer
from trigcore.reports.marked.edition import OWN
from trigcore.reports.marked.markup import DECLARATION, XHTML, Page, Token, element
from trigcore.reports.marked.stretches import Marked
from trigcore.reports.places import Places
from trigcore.reports.scenes import Skips, percentage, share_of, worst_level
from trigcore.reports.terminal import counted
from trigcore.result import Passage, Result

TITLE = "Content warnings"
NOTICE = f"{OWN}-notice"
"""The class of all that is added to the book's own files."""
CUT, UNREAD = f"{OWN}-cut", f"{OWN}-unread-"
"""Ids on the first page, by which a later run knows what the copy's text no longer shows."""
REST_IS_CUT = "The rest of that scene is left out here."
_ENGLISH = {"xml:lang": "en", "dir": "ltr"}
_XHTML_11 = '"-//W3C//DTD XHTML 1.1//EN" "http://www.w3.org/TR/xhtml11/DTD/xhtml11.dtd"'
# No colours: they would be wrong in night mode, and faint on e-ink.
_BOX = (
    "display: block; clear: both; margin: 1.5em 0; padding: 0.5em 0.8em; border: 2px solid;"
    " font-family: sans-serif; font-size: 0.9em; page-break-inside: avoid"
)
_LINE = "margin: 0.4em 0; text-indent: 0; text-align: left"


class Wording:
    def __init__(self, result: Result, cut: bool) -> None:
        self._has_topics, self._cut = bool(result.avoid), cut
        if not self._has_topics:
            warned = (*(each.label for each in result.warnings), *result.declared)
            result = replace(result, avoid=answer_topics(result, warned))
        self._result = result
        self.skips = Skips(result)

    def describe(self, mark: Marked) -> str:
        """The sentence of a notice."""
        topics = []
        for topic in self.skips.topics_in(mark.scene):
            is_warning = any(each.label == topic for each in self._result.warnings)
            level = worst_level(each.level for each in self._passages(topic, mark))
            topics.append("possibly " * (not is_warning) + topic + f" ({level})" * bool(level))
        opening = "A scene is left out here" if self._cut else "Content notice"
        return f"{opening}: {', '.join(topics)}. {_about(mark.words).capitalize()}."

    def first_page(self, marks: Sequence[Marked], remarks: Iterable[str]) -> list[Token]:
        result = self._result
        body = element("h1", {}, TITLE)
        if result.error:
            cause = element("span", {"id": UNREAD + result.error.code}, result.error.message)
            body += _box(
                *_line(*element("b", {}, "Only part of this book was checked.")),
                *_line(*cause, " That part may hold anything, without a notice."),
            )
        if result.avoid:
            body += _line("Your topics:" if self._has_topics else "In this book:")
            body += _list([*element("b", {}, t), self._answer(t, marks)] for t in result.avoid)
        elif not result.error:
            body += _line("No warning was found." if not result.possible else "Nothing is certain.")
        body += self._summary(marks)
        for remark in (*self._doubts(), *remarks):
            body += _line(remark)
        return body

    def _passages(self, topic: str, mark: Marked) -> list[Passage]:
        return [each for each in self.skips.by_topic.get(topic, ()) if each in mark.scene.passages]

    def _answer(self, topic: str, marks: Sequence[Marked]) -> str:
        result, passages = self._result, self.skips.by_topic.get(topic, [])
        placed = [own for mark in marks if (own := self._passages(topic, mark))]
        facts = [say_answer(topic, result), worst_level(each.level for each in passages)]
        if placed:
            facts.append(f"{counted(len(placed), 'scene')} {'left out' if self._cut else 'marked'}")
        sentences = [", ".join(filter(None, facts))]
        if result.avoid[topic].status == "unknown":
            sentences.append("It could not be checked" + " in the whole book" * bool(result.error))
        if topic in result.in_asides and topic in self.skips.by_topic:
            sentences.append("A note, summary or comment mentions it, and that has no notice")
        elif topic in self.skips.unplaced:
            sentences.append("It may be anywhere in the book, without a notice")
        if sum(map(len, placed)) < len(passages):
            sentences.append("The table of contents mentions it, and that has no notice")
        return f": {'. '.join(sentences)}."

    def _summary(self, marks: Sequence[Marked]) -> list[Token]:
        if not marks:
            return _line("No scene is left out." if self._cut else "No scene is marked.")
        share = percentage(share_of((mark.scene for mark in marks), self._result))
        words = _about(sum(mark.words for mark in marks))
        extent = f"{counted(len(marks), 'scene')}, {words}, {share} of the text"
        if not self._cut:
            return _line(
                f"Marked: {extent}. Before each scene comes a notice, with a link that skips it. "
                "The scene itself starts on a new page."
            )
        places = Places(self._result)
        cuts = [
            (places.of_stretch(each.scene.chapter, each.scene.start, each.scene.end), each.words)
            for each in marks
        ]
        total = element("span", {"id": CUT}, f"Left out: {extent}.")
        return _line(*total, " A notice stands in the place of each.") + _list(
            [f"{place[0].upper()}{place[1:]}: {_about(words)}"] for place, words in cuts
        )

    def _doubts(self) -> Iterable[str]:
        result = self._result
        if any(answer.status == "possible" for answer in result.avoid.values()):
            yield "“Possible” means a close call or a passing mention."
        if not self._has_topics:
            if possible := [f.label for f in result.possible if f.label not in result.avoid]:
                yield f"Possible, and not marked: {', '.join(possible)}."
            if result.not_assessed:
                yield f"Not checked: {', '.join(result.not_assessed)}."
        if result.tags.stance == "chose-not-to-warn":
            yield STANCES[result.tags.stance]
        yield "trigcore checked the words of this book, and not its pictures. It can miss a scene."


def notice(
    text: str, anchors: Sequence[str], onward: str | None = None, into: str | None = None
) -> list[Token]:
    """`onward` links past the scene, and `into` to it, where turning the page would not."""
    targets = [token for anchor in anchors for token in element("span", {"id": anchor})]
    lines = _line(*targets, text)
    if onward:
        reading: Sequence[Token] = _link(into, "read it") if into else ["turn the page to read it"]
        lines += _line(*element("b", {}, *_link(onward, "Skip the scene")), ", or ", *reading, ".")
    return _box(*lines)


def last_page(is_epub3: bool) -> Page:
    """Where a link leads that skips the book's last scene."""
    return own_page("The end", _line("That scene was the end of the book."), is_epub3)


def own_page(title: str, body: list[Token], is_epub3: bool) -> Page:
    content = [*element("head", {}, *element("title", {}, title)), *element("body", {}, *body)]
    doctype = "<!DOCTYPE html>" if is_epub3 else f"<!DOCTYPE html PUBLIC {_XHTML_11}>"
    root = element("html", {"xmlns": XHTML, **_ENGLISH}, *content)
    return Page(root, f"{DECLARATION}{doctype}\n")


def _about(words: int) -> str:
    """To two digits."""
    return f"about {counted(round(words, min(2 - len(str(words)), 0)), 'word')}"


def _link(href: str, text: str) -> list[Token]:
    return element("a", {"href": href, "style": "text-decoration: underline"}, text)


def _box(*content: Token) -> list[Token]:
    return element("div", {"class": NOTICE, "style": _BOX, **_ENGLISH}, *content)


def _line(*content: Token) -> list[Token]:
    return [*element("p", {"style": _LINE}, *content), "\n"]


def _list(entries: Iterable[list[Token]]) -> list[Token]:
    items = (token for entry in entries for token in (*element("li", {}, *entry), "\n"))
    return element("ul", {}, *items)
