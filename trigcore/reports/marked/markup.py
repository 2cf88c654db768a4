"""A page as a flat list of tags and text, which can be cut anywhere and written again.

It is read by the readers' own parser, so their paths into the page hold here too.
"""

import re
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass
from html import escape

from trigcore.readers.formats.html.markup import parse_markup
from trigcore.readers.formats.html.speech import Speech

XHTML = "http://www.w3.org/1999/xhtml"
DECLARATION = '<?xml version="1.0" encoding="utf-8"?>\n'
LINKS = ("href", "src", "xlink:href", "epub:textref", "data", "poster")
_NAMESPACES = {
    "xmlns": XHTML,
    "xmlns:epub": "http://www.idpf.org/2007/ops",
    "xmlns:xlink": "http://www.w3.org/1999/xlink",
}
_VOID = {"area", "base", "br", "col", "hr", "img", "input", "link", "meta", "source", "wbr"}
_PROLOG = re.compile(r"<!--.*?-->|(<\?xml-.*?\?>|<!DOCTYPE[^>[]*(?:\[.*?\]\s*)?>)|(<\w)", re.S)
_XML_NAME = re.compile(r"(?:(?:epub|xlink|xml):)?[A-Za-z_][\w.-]*|xmlns:[a-z]+", re.ASCII)
_NOT_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")


@dataclass(frozen=True, slots=True)
class Open:
    tag: str
    attributes: Mapping[str, str]

    def get(self, attribute: str) -> str:
        return self.attributes.get(attribute, "")

    def changed(self, attributes: Mapping[str, str | None]) -> "Open":
        """None removes an attribute."""
        merged = {**self.attributes, **attributes}
        return Open(self.tag, {key: value for key, value in merged.items() if value is not None})

    @property
    def anchor(self) -> str:
        return self.get("id") or (self.get("name") if name_of(self) == "a" else "")


@dataclass(frozen=True, slots=True)
class Close:
    tag: str


@dataclass(frozen=True, slots=True)
class Raw:
    """Markup that stands in no text node, such as a comment. It is written as it is."""

    markup: str


Token = Open | Close | Raw | str


@dataclass(slots=True)
class Page:
    tokens: list[Token]
    prolog: str = DECLARATION
    was_well_formed: bool = True

    @property
    def root(self) -> Open:
        return next((tag for _, tag in elements(self.tokens)), Open("", {}))

    @property
    def prefix(self) -> str:
        """That of the root's namespace, such as "ncx:". Most files have none."""
        return "".join(self.root.tag.rpartition(":")[:2])

    def to_bytes(self) -> bytes:
        is_html = name_of(self.root) == "html"
        parts = [self.prolog]
        for before, token in zip([None, *self.tokens], self.tokens, strict=False):
            if isinstance(token, Open):
                pairs = "".join(f' {key}="{escape(v)}"' for key, v in token.attributes.items())
                parts.append(f"<{token.tag}{pairs}>")
            elif not isinstance(token, Close):
                parts.append(token.markup if isinstance(token, Raw) else escape(token, False))
            elif isinstance(before, Open) and (token.tag in _VOID or not is_html):
                parts[-1] = parts[-1][:-1] + "/>"  # HTML parsers would take `<a/>` for `<a>`
            else:
                parts.append(f"</{token.tag}>")
        return xml_safe("".join(parts)).encode()

    def inside(self, name: str) -> range:
        """The content of the first such element. Raises `LookupError` if there is none."""
        for index, _ in elements(self.tokens, name):
            return range(index + 1, end_of(self.tokens, index))
        raise LookupError(name)

    def meta(self, name: str) -> str | None:
        metas = (tag for _, tag in elements(self.tokens, "meta") if tag.get("name") == name)
        return next((tag.get("content") for tag in metas), None)

    def edit_tags(self, edit: Callable[[Open], Open]) -> None:
        self.tokens = [edit(each) if isinstance(each, Open) else each for each in self.tokens]

    def remove(self, is_unwanted: Callable[[Open], bool]) -> None:
        """Removes those elements, with all that they hold."""
        kept, depth = [], 0
        for token in self.tokens:
            if isinstance(token, Open) and (depth or is_unwanted(token)):
                depth += 1
            elif not depth:
                kept.append(token)
            elif isinstance(token, Close):
                depth -= 1
        self.tokens = kept


def parse_page(markup: str) -> Page:
    """What is not well formed is read as HTML, and becomes XHTML."""
    recorder = parse_markup(markup, lambda is_xml: _Recorder(markup, is_xml))
    prolog = DECLARATION
    for match in _PROLOG.finditer(markup if recorder.is_xml else "<!DOCTYPE html>"):
        if match[2]:
            break
        prolog += f"{match[1]}\n" if match[1] else ""
    tags = [index for index, token in enumerate(recorder.tokens) if isinstance(token, Open | Close)]
    return Page(recorder.tokens[tags[0] : tags[-1] + 1] if tags else [], prolog, recorder.is_xml)


def xml_safe(text: str) -> str:
    """With a space for each character that XML forbids."""
    return _NOT_XML.sub(" ", text)


def element(tag: str, attributes: Mapping[str, str], *content: Token) -> list[Token]:
    return [Open(tag, attributes), *content, Close(tag)]


def name_of(token: Token) -> str:
    """A tag's name, without its prefix."""
    return token.tag.rpartition(":")[2].lower() if isinstance(token, Open | Close) else ""


def elements(tokens: Iterable[Token], *names: str) -> Iterator[tuple[int, Open]]:
    """The opening tags with these names, or all of them, each with its index."""
    for index, token in enumerate(tokens):
        if isinstance(token, Open) and (not names or name_of(token) in names):
            yield index, token


def end_of(tokens: list[Token], start: int) -> int:
    """The index of the tag that closes the one at `start`."""
    depth = 0
    for index in range(start, len(tokens)):
        depth += isinstance(tokens[index], Open) - isinstance(tokens[index], Close)
        if not depth:
            return index
    raise LookupError(start)


def anchors(tokens: Iterable[Token]) -> list[str]:
    return [tag.anchor for _, tag in elements(tokens) if tag.anchor]


def text_of(tokens: Iterable[Token]) -> str:
    return "".join(token for token in tokens if isinstance(token, str))


class _Recorder:
    """Takes a parser's events."""

    def __init__(self, markup: str, is_xml: bool) -> None:
        self.tokens: list[Token] = []
        self.is_xml = is_xml
        self._speech = Speech(markup)
        self._open: list[str] = []

    def start(self, tag: str, attributes: Mapping[str, str]) -> None:
        speech = None if self.is_xml else self._speech.in_tag(tag, attributes)
        opening = Open(tag, dict(attributes)) if self.is_xml else _as_xml(tag, attributes)
        if speech:
            opening = Open("span", {})
        elif tag == "body" and not self.is_xml and not any(elements(self.tokens, "head")):
            self.tokens += element("head", {}, *element("title", {}))
        elif tag == "meta":
            opening = _in_utf8(opening)
        self._open.append(opening.tag)
        self.tokens += [opening, Raw(escape(speech))] if speech else [opening]

    def end(self, _: str) -> None:
        self.tokens.append(Close(self._open.pop()))

    def data(self, text: str) -> None:
        self.tokens.append(text)

    def comment(self, text: str) -> None:
        if self.is_xml:
            self.tokens.append(Raw(f"<!--{text}-->"))
        elif text.startswith("[CDATA["):
            self.tokens.append(Raw(escape(text.removeprefix("[CDATA[").removesuffix("]]"))))
        elif speech := self._speech.in_comment(text):
            self.tokens.append(Raw(escape(speech)))

    def close(self) -> None:
        while self._open:
            self.end("")


def _as_xml(tag: str, attributes: Mapping[str, str]) -> Open:
    allowed = {key: value for key, value in attributes.items() if _XML_NAME.fullmatch(key)}
    name = tag if _XML_NAME.fullmatch(tag) else "span"
    return Open(name, allowed | _NAMESPACES if tag == "html" else allowed)


def _in_utf8(meta: Open) -> Open:
    if meta.get("charset"):
        return meta.changed({"charset": "utf-8"})
    if meta.get("http-equiv").lower() == "content-type":
        content = re.sub(r"(?i)(?<=charset=).*", "utf-8", meta.get("content"))
        return meta.changed({"content": content})
    return meta
