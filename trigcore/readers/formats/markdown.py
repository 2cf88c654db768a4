"""Markdown, by way of HTML."""

import re

from markdown_it import MarkdownIt

from trigcore.readers import limits
from trigcore.readers.blocks import Book
from trigcore.readers.decoding import decode_text
from trigcore.readers.formats.html import parse_pages

_FRONT_MATTER = re.compile(r"---\r?\n((?:(?:[a-z][\w-]*:|[ \t]|- ).*\n|\r?\n){1,100})---\r?\n")
_FIELD = re.compile(r"^([a-z][\w-]*):(.*(?:\n[ \t-].*)*)", re.M)
_USUAL_FIELDS = {"title", "author", "date", "tags", "warnings", "summary"}
# Stories use these forms for other ends, and would lose text: "[Ann]: Help", "~~~ Later ~~~".
_UNWANTED_RULES = ["reference", "fence", "code"]
DEEPEST = 100


def parse(content: bytes) -> Book:
    text = decode_text(content).replace("\xa0", " ")
    limits.check_story_length(len(text))
    fields: dict[str, str] = {}
    if front := _FRONT_MATTER.match(text):
        found = dict(_FIELD.findall(front[1]))
        if found.keys() & _USUAL_FIELDS:
            fields, text = found, text[front.end() :]
    parser = MarkdownIt("commonmark", {"maxNesting": DEEPEST + 2}).disable(_UNWANTED_RULES)
    tokens = parser.parse(text)
    limits.check_nesting(max((token.level for token in tokens), default=0), DEEPEST)
    book = parse_pages([parser.renderer.render(tokens, parser.options, {})])
    book.title = fields.get("title", "").strip(" \r\"'") or book.title
    for label, value in fields.items():
        book.fields.append((label, re.sub(r"\n\s*- |[\[\]\"]", ",", value)))
    return book
