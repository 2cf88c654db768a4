"""Markdown, by way of HTML."""

import re

import pyromark

from trigcore.readers import limits
from trigcore.readers.blocks import Book
from trigcore.readers.formats.html import parse_pages
from trigcore.readers.formats.text import read_lines
from trigcore.readers.story.tags import is_tag_field

_FRONT_MATTER = re.compile(r"\s*--- *\n((?:(?:[A-Za-z][\w -]*:|[ \t]|- ).*\n|\n){1,100})--- *\n")
_FIELD = re.compile(r"^([A-Za-z][\w -]*):(.*(?:\n[ \t-].*)*)", re.M)
_USUAL_FIELDS = {"title", "author", "date", "summary"}
# Markdown would take these parts of a story for code or for a link's definition: indents,
# "~~~ Later ~~~" and "[Ann]: Help".
_INDENT = re.compile(r"\n[ \t]+")
_NOT_MARKUP = re.compile(
    r"\n(?=~~~|```|\[(?!\^)[^\]\n]{1,999}\]:(?! *<?(?:\w+://|data:|[./#]+\w|\S+\.\w{3,4}\b)))"
)
# A comment that was never closed would end at the next arrow in the story.
_COMMENT = re.compile(r"<!--(?:(?:(?!<!--).)*?(-->)([^\S\n]*(?:\n|$))?)?", re.S)
_EXTENSIONS = (
    pyromark.Options.ENABLE_FOOTNOTES
    | pyromark.Options.ENABLE_STRIKETHROUGH
    | pyromark.Options.ENABLE_TABLES
)


def parse(content: bytes) -> Book:
    text = read_lines(content).replace("\xa0", " ")
    # The parser holds a node for each line and each emphasis, as large as a paragraph's.
    marks = sum(map(text.count, "*_[>")) // 2
    limits.check_paragraphs(max(text.count("\n") - text.count("\n\n"), marks), len(text))
    fields: list[tuple[str, str]] = []
    if front := _FRONT_MATTER.match(text):
        found = [(label.lower(), value) for label, value in _FIELD.findall(front[1])]
        if any(label in _USUAL_FIELDS or is_tag_field(label) for label, _ in found):
            fields, text = found, text[front.end() :]
    text = _NOT_MARKUP.sub(r"\n\\", _INDENT.sub("\n", "\n" + text))
    book = parse_pages([pyromark.html(_COMMENT.sub(_if_closed, text), options=_EXTENSIONS)])
    book.title = dict(fields).get("title", "").strip(" \"'") or book.title
    for label, value in fields:
        book.fields.append((label, re.sub(r"\n\s*- |[\[\]\"]", ",", value)))
    return book


def _if_closed(comment: re.Match[str]) -> str:
    text, arrow, line_end = comment[0], comment[1], comment[2]
    return text if arrow and (line_end is not None or "\n\n" not in text) else "\\" + text
