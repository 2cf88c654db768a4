"""A locator's CFI, resolved by the specification's rules in another parser's DOM, is the text."""

import io
import pickle
import random
import re
import zipfile
from xml.dom import minidom

import books
import pytest
from books import epub_of, page, read
from hypothesis import given, settings
from hypothesis import strategies as st
from tiny_model import CALM

from trigcore import Result
from trigcore.readers import read_page


def child(node, step):
    """An element, or for an odd step the text nodes between two elements."""
    chunks = [[]]
    for each in node.childNodes:
        if each.nodeType == each.ELEMENT_NODE:
            chunks += [each, []]
        elif each.nodeType in (each.TEXT_NODE, each.CDATA_SECTION_NODE):
            chunks[-1].append(each)
    return chunks[step - 1]


def follow(node, path):
    for step in path.split("/")[1:]:
        node = child(node, int(step))
    return node


def text_nodes(node):
    for each in node.childNodes:
        if each.nodeType == each.ELEMENT_NODE:
            yield from text_nodes(each)
        elif each.nodeType in (each.TEXT_NODE, each.CDATA_SECTION_NODE):
            yield each


def resolve(content, locator):
    archive = zipfile.ZipFile(io.BytesIO(content))
    pattern = r"epubcfi\(([/\d]+)!([/\d]*),([/\d]+):(\d+),([/\d]+):(\d+)\)"
    spine, shared, *points = re.fullmatch(pattern, locator.cfi).groups()
    package = archive.read(next(name for name in archive.namelist() if name.endswith(".opf")))
    package = minidom.parseString(package.replace(b"dc:", b"")).documentElement
    id = follow(package, spine).getAttribute("idref")
    [item] = [i for i in package.getElementsByTagName("item") if i.getAttribute("id") == id]
    assert locator.href.endswith(item.getAttribute("href"))
    root = minidom.parseString(archive.read(locator.href)).documentElement
    starts, units = {}, b""
    for node in text_nodes(root):
        starts[node] = len(units)
        units += node.data.encode("utf-16-le")
    start, end = (
        starts[follow(root, shared + path)[0]] + 2 * int(offset)
        for path, offset in (points[:2], points[2:])
    )
    return units[start:end].decode("utf-16-le")


def letters(text):
    return re.sub(r"[\s\d\xad\u2060\ufeff]", "", text).replace("ﬁ", "fi")


def located(content, spans):
    document = pickle.loads(pickle.dumps(read(content, "a.epub")))
    return [
        (document.text[start:end], locator)
        for (start, end), locator in zip(spans, document.source.locate(spans), strict=True)
    ]


AWKWARD = epub_of(
    {
        "a.xhtml": page(
            "<h1>One</h1>\n<p><i>She</i> <b>stab\xadbed</b> the ﬁend 😀<!-- c --> twice"
            "<sup>1</sup>, &amp;\n  left.<br/>Then<br/><br/>rain.</p>"
            "<p>(A/N: Sorry!) He woke.</p><div>Bare <p>inner</p> tail</div>"
        ),
        "b.xhtml": page("<table><tr><td>One</td><td><![CDATA[t<wo]]></td></tr></table>"),
    }
)


def test_every_span_resolves_to_its_text():
    text = read(AWKWARD, "a.epub").text
    note, ligature = text.index("He woke"), text.index("iend")
    spans = [(a, b) for a in range(len(text)) for b in (a + 1, a + 7, a + 40)]
    spans = [(a, b) for a, b in spans if not a < note < b and ligature not in (a, b)]
    for quote, locator in located(AWKWARD, spans):
        parts = (
            [resolve(AWKWARD, each) for each in (locator, *locator.continued)] if locator else []
        )
        assert letters("".join(parts)) == letters(quote)


def test_a_ligature_is_taken_whole():
    start = read(AWKWARD, "a.epub").text.index("iend")
    [(_, locator)] = located(AWKWARD, [(start, start + 4)])
    assert resolve(AWKWARD, locator) == "ﬁend"


def test_a_passage_has_a_locator_that_survives_json(tagger):
    content = books.epub({"Chapter 1": [CALM], "Chapter 2": [CALM, "They found a corpse.", CALM]})
    result = tagger.with_options(quotes=True).tag_bytes(content, "a.epub")
    passage = result.warnings[0].passages[0]
    assert letters(resolve(content, passage.locator)) == letters(passage.quote)
    assert (passage.locator.href, passage.chapter_name) == ("OPS/2.xhtml", "Chapter 2")
    assert 0 <= passage.locator.progression < 0.6
    assert Result.from_dict(result.to_dict()) == result


def test_other_formats_have_none(tagger):
    [finding] = tagger.tag_bytes(books.html(), "a.html").warnings
    assert finding.passages[0].locator is None


def test_a_page_leads_back_to_its_paragraphs():
    document = read_page(
        f"<nav><a href='/'>Home</a></nav><div><p>{CALM}</p><p>He <i>died</i>.</div>"
    )
    start = document.text.index("died")
    [[(first, last)]] = document.source.places([(start, start + 4)])
    assert first == (None, (4, 4, 4), (4, 4, 4, 2, 1), 0)
    assert last.offset == 4


@pytest.mark.parametrize(
    "name", ["idpf_moby-dick", "pg_frankenstein", "se_london_lost-face", "se_stub.kepub"]
)
def test_real_books(shared_data, name):
    content = (shared_data / "files" / "epub" / f"{name}.epub").read_bytes()
    length = len(read(content, "a.epub").text)
    starts = random.Random(0).choices(range(length // 10, length - 10), k=8)
    for quote, locator in located(content, [(start, start + 900) for start in starts]):
        parts = [resolve(content, each) for each in (locator, *locator.continued)]
        assert letters("".join(parts)) == letters(quote)


PIECES = [
    *("<p>", "</p>", "<div class=dropcap>T</div>", "<br>", "<pre>", "<td>", "<i>", "<I see it>"),
    *("<sup>1</sup>", "<rt>", "<!--", "-->", "<?What>", "<img alt=A>", "<span hidden>", "</span>"),
    *("He died. ", "\n", "\r", "\xa0", "\xad", "ﬁ", "😀", "(A/N: Hi) ", "TW: gore<br>"),
]


@settings(max_examples=50)
@given(st.lists(st.sampled_from(PIECES), max_size=20))
def test_any_markup_has_a_locator_for_each_word(pieces):
    document = read(epub_of({"a.html": f"<p>{CALM}</p>" + "".join(pieces)}), "a.epub")
    spans = [word.span() for word in re.finditer(r"\S+", document.text)]
    progressions = [locator.progression for locator in document.source.locate(spans)]
    assert progressions == sorted(progressions)
