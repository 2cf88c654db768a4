"""Stories put thoughts and radio calls in angle brackets, which a parser takes for tags."""

import re
from collections.abc import Mapping
from functools import cached_property

_ELEMENTS = """a abbr acronym address area article aside audio b base basefont bdi bdo big blink
blockquote body br button canvas caption center cite code col colgroup data datalist dd del details
dfn dialog dir div dl dt em embed fieldset figcaption figure font footer form frame frameset g
guide h1 h2 h3 h4 h5 h6 head header hgroup hr html i iframe image img input ins kbd label legend li
link main map mark marquee math menu meta meter nav nobr noframes noscript object ol optgroup option
output p param path picture pre progress q rb rp rt rtc ruby s samp script section select slot small
source span strike strong style sub summary sup svg table tbody td template text textarea tfoot th
thead time title tr track tspan tt u ul var video wbr"""
ELEMENTS = frozenset(_ELEMENTS.split())
_ATTRIBUTE = re.compile(
    r"(?:data|aria|ng|v|x)-.*|[_:@#].*|\w+:\w+|align|allowfullscreen|alt|async|autofocus|autoplay"
    r"|border|checked|class|compact|content|contenteditable|controls|crossorigin|defer|dir|disabled"
    r"|download|height|hidden|href|id|inert|itemscope|lang|loop|multiple|muted|name|nomodule"
    r"|noshade|novalidate|nowrap|open|readonly|rel|required|reversed|role|selected|src|style"
    r"|tabindex|target|title|type|value|width|xmlns"
)
_BRACKETS = re.compile(r"<([A-Za-z?!][^<>]{0,4000})>")
_CLOSING = re.compile(r"</([A-Za-z][\w.-]*)")


class Speech:
    """Gives back, as the page spells it, what was not a tag after all."""

    def __init__(self, markup: str) -> None:
        self._markup = markup

    def in_tag(self, tag: str, attributes: Mapping[str, str]) -> str | None:
        if ":" in tag or tag in ("img", "meta", "html"):
            return None
        words = [w for w, value in attributes.items() if not value and not _ATTRIBUTE.fullmatch(w)]
        if len(words) < 3 and (any(attributes.values()) or (tag in ELEMENTS and not words)):
            return None
        spelt = self._spellings.get(_key(" ".join([tag, *attributes])))
        if len(words) >= 3:
            is_speech = True
        elif tag in ELEMENTS:  # "<I see>" and "<Time flies>", but not "<div flex>"
            is_speech = tag in ("a", "i") or (spelt or "  ")[1:3].istitle()
        else:
            is_speech = bool(spelt and tag.lower() not in self._closed) or bool(
                words and tag.isalpha()
            )
        return (spelt or f"<{' '.join([tag, *attributes])}>") if is_speech else None

    def in_comment(self, text: str) -> str | None:
        """HTML takes "<?What>" and "<!Stop>" for comments."""
        if text.startswith("?"):
            return None if text.lower().startswith(("?xml", "?php")) else f"<{text}>"
        return self._spellings.get(_key("!" + text)) if text[:1].isalpha() else None

    @cached_property
    def _spellings(self) -> dict[str, str]:
        found = {match[0] for match in _BRACKETS.finditer(self._markup) if "=" not in match[0]}
        return {_key(each[1:-1]): each for each in sorted(found) if not each.endswith("/>")}

    @cached_property
    def _closed(self) -> set[str]:
        return {match[1].lower() for match in _CLOSING.finditer(self._markup)}


def _key(words: str) -> str:
    """As the parser has them: in lower case, and each word once."""
    return " ".join(dict.fromkeys(words.lower().replace("/", " ").split()))
