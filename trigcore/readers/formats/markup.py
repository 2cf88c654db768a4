"""Makes any HTML or XHTML safe for an HTML5 parser, which would otherwise lose text.

Such a parser takes `<title/>` for an open tag and `<I killed him>` for italics, and is
quadratic in open tags. So only structure is passed on, and what is not markup becomes text.
"""

import re
from collections import Counter

from trigcore.readers import limits

CONTAINERS = {
    *("address", "article", "aside", "blockquote", "center", "details", "div", "dl", "fieldset"),
    *("figcaption", "figure", "footer", "h1", "h2", "h3", "h4", "h5", "h6", "header", "hgroup"),
    *("main", "nav", "ol", "pre", "section", "summary", "table", "ul"),
}
BLOCKS = CONTAINERS | {"body", "caption", "dd", "dt", "hr", "p", "tr"}
HIDDEN = {"script", "style", "title"}
_VOID = {"br", "hr", "img"}
_KEPT = BLOCKS | HIDDEN | _VOID | {"a", "td", "th"}
_IGNORED = {
    *("abbr", "area", "b", "base", "big", "cite", "code", "col", "colgroup", "del", "em", "embed"),
    *("font", "form", "head", "html", "i", "input", "ins", "li", "link", "meta", "option", "param"),
    *("rp", "rt", "s", "small", "source", "span", "strike", "strong", "sub", "sup", "tbody"),
    *("tfoot", "thead", "tt", "u", "wbr"),
}
_TOKEN = re.compile(
    r"<(/?)([A-Za-z][\w:.-]*+)((?:[^<>=]++|=\s*+(?:\"[^\"<]*+\"|'[^'<]*+')?)*+)>"
    r"|<!\[CDATA\[|\]\]>|<(?:!--|(?!!\[|!(?i:doctype)|!ENTITY|\?xml))"
)
_CLOSING = re.compile(r"</([A-Za-z][\w:.-]*+)\s*>")
_ATTRIBUTES = re.compile(
    r"(?:\s+(?:async|checked|compact|controls|defer|disabled|hidden|noshade|nowrap|open|reversed"
    r"|selected|itemscope))*+\s*+(?:/?$|(?:[\w:-]++\s++){0,3}(?<=\s)[\w:.@-]++\s*=)"
)
_RUBY = re.compile(r"<r[pt]>[^<]{0,40}</r[pt]>")
_PAGE_NUMBER = re.compile(
    r"<span\b[^<>]{0,200}page(?:break|num)[^<>]{0,200}(?<!/)>[^<]{0,12}</span>"
)


def tidy(markup: str) -> str:
    markup = _RUBY.sub("", _PAGE_NUMBER.sub("", markup))
    last_closed = {match[1].lower(): match.start() for match in _CLOSING.finditer(markup)}
    last_comment_end = markup.rfind("-->")
    depths: Counter[str] = Counter()

    def rewrite(token: re.Match[str]) -> str:
        closes, name, rest = token.groups()
        if name is None:
            if token[0] == "<!--" and token.start() < last_comment_end:
                return token[0]
            return "" if "[" in token[0] or "]" in token[0] else "&lt;" + token[0][1:]
        name, is_empty = name.lower(), rest.endswith("/")
        is_known = name in _KEPT or name in _IGNORED or name in last_closed or ":" in name
        if not _ATTRIBUTES.match(rest) or not (is_known or is_empty or "=" in rest):
            return "&lt;" + token[0][1:]
        if name == "li":  # list items can nest without end; paragraphs cannot
            return f"<{closes}p{rest}>"
        if name not in _KEPT or (closes and name in _VOID):
            return ""
        if is_empty and name not in _VOID:
            return f"{token[0]}</{name}>"
        if name in HIDDEN and token.start() > last_closed.get(name, -1):
            return "&lt;" + token[0][1:]
        if name in CONTAINERS:
            kind = "heading" if name[-1].isdigit() else name
            depths[kind] = max(0, depths[kind] + (-1 if closes else 1))
            limits.check_nesting(depths.total())
        return token[0]

    return _TOKEN.sub(rewrite, markup)
