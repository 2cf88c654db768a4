"""Makes marked copies from results set by hand, and opens them with a parser of its own."""

import io
import posixpath
import zipfile
from html.entities import html5
from urllib.parse import unquote
from xml.etree import ElementTree

from made_results import ASSESSED, asked

from trigcore.reports.marked import Source, make_copy, read_source
from trigcore.result import Finding, Passage, Problem, Result

PIXEL = bytes.fromhex(
    "89504e470d0a1a0a0000000d49484452000000010000000108000000003a7e9b55"
    "0000000a49444154789c636000000002000148afa4710000000049454e44ae426082"
)
CALM = "The kettle sang on the stove and the cat slept in the sun by the door."


def source_of(content, name="a.epub"):
    source = read_source(content, name)
    assert isinstance(source, Source), source
    return source


def result_of(document, *scenes, possible=(), **fields):
    """A scene is a label, a level, and either two offsets or its first and last words."""

    def passage(level, start, end):
        if isinstance(start, str):
            start = document.text.index(start)
            end = document.text.index(end, start) + len(end)
        *_, (number, _, chapter) = (c for c in document.located_chapters() if c[1] <= start)
        return Passage(number, chapter.title, start, end, 0.9, None, None, level, chapter.name)

    def findings(listed):
        return tuple(
            Finding.from_passages(
                label, 0.9, [passage(*s[1:]) for s in listed if s[0] == label], document.characters
            )
            for label in dict.fromkeys(scene[0] for scene in listed)
        )

    return Result(
        document.id,
        "partial" if document.unread else "ok",
        error=document.unread and Problem(*document.unread.args),
        characters=document.characters,
        chapters=len(document.chapters),
        warnings=findings(scenes),
        possible=findings(possible),
        scores=dict.fromkeys(ASSESSED, 0.1),
        **fields,
    )


def marked(content, *scenes, name="a.epub", cut=False, minds=None, **fields):
    source = source_of(content, name)
    [result] = asked([result_of(source.document, *scenes, **fields)], **(minds or {}))
    return Opened(make_copy(source, result, cut).content)


def local(element):
    return element.tag.rpartition("}")[2]


def is_notice(element):
    return element.get("class") == "trigcore-notice"


def text_in(element):
    """Without notices and scripts."""
    if is_notice(element) or local(element) == "script":
        return ""
    return (element.text or "") + "".join(text_in(e) + (e.tail or "") for e in element)


class Opened:
    def __init__(self, content):
        self.content = content
        archive = zipfile.ZipFile(io.BytesIO(content))
        self.files = {name: archive.read(name) for name in archive.namelist()}
        self.package = next(name for name in self.files if name.endswith(".opf"))
        root = self.tree(self.package)
        items = {e.get("id"): e for e in root.findall(".//{*}item")}
        self.items = {self.follow(self.package, e.get("href")): e for e in items.values()}
        self.spine = [
            self.follow(self.package, items[e.get("idref")].get("href"))
            for e in root.findall(".//{*}itemref")
        ]

    def tree(self, file):
        parser = ElementTree.XMLParser()
        parser.entity.update({name.rstrip(";"): text for name, text in html5.items()})
        return ElementTree.fromstring(
            self.files[file].replace(b"<dc:", b"<").replace(b"</dc:", b"</"), parser
        )

    def follow(self, base, link):
        path = unquote(link.partition("#")[0])
        return posixpath.normpath(posixpath.join(posixpath.dirname(base), path)) if path else base

    def text(self, file):
        return " ".join(text_in(self.tree(file).find("{*}body")).split())

    @property
    def first_page(self):
        return " ".join("".join(self.tree(self.spine[0]).find("{*}body").itertext()).split())

    @property
    def letters(self):
        """All of the book's own text, without its spaces."""
        own = (f for f in self.spine if not f.endswith(("-warnings.xhtml", "trigcore-end.xhtml")))
        return "".join("".join(self.text(f).split()) for f in own if "htm" in f or "xml" in f)

    @property
    def notices(self):
        """Each one's file, its text, and the file that its link leads to."""
        found = []
        for file in self.spine[1:]:
            for notice in filter(is_notice, self.tree(file).findall(".//{*}div")):
                link = notice.find(".//{*}a")
                onward = None if link is None else self.follow(file, link.get("href"))
                found.append((file, " ".join("".join(notice.itertext()).split()), onward))
        return found

    def after(self, file):
        return self.spine[self.spine.index(file) + 1]

    def dangling_links(self):
        marked_up = [f for f, e in self.items.items() if "xml" in e.get("media-type", "xml")]
        trees = {file: self.tree(file) for file in marked_up if file in self.files}
        ids = {f: {e.get("id") or e.get("name") for e in t.iter()} for f, t in trees.items()}
        return {
            link
            for file, tree in trees.items()
            for element in tree.iter()
            if (link := element.get("href") or element.get("src")) and ":" not in link
            if (target := self.follow(file, link)) not in self.files
            or ("#" in link and unquote(link.partition("#")[2]) not in ids.get(target, ()))
        }


def page(body, head=""):
    return (
        '<?xml version="1.0" encoding="utf-8"?><!DOCTYPE html>'
        '<html xmlns="http://www.w3.org/1999/xhtml" xmlns:epub="http://www.idpf.org/2007/ops">'
        f"<head><title>A book</title>{head}</head><body>{body}</body></html>"
    )


def valid_epub(*bodies, contents=("1.xhtml",), files=None, items="", metadata="", properties=None):
    """An EPUB 3 whose pages are `text/1.xhtml` and so on. A body may be a whole page."""
    numbers = range(1, len(bodies) + 1)
    pages = "".join(
        f'<item id="p{n}" href="text/{n}.xhtml" media-type="application/xhtml+xml" '
        f"{(properties or {}).get(n, '')}/>"
        for n in numbers
    )
    order = "".join(f'<itemref idref="p{n}"/>' for n in numbers)
    entries = "".join(f'<li><a href="text/{link}">Entry</a></li>' for link in contents)
    members = {
        "mimetype": "application/epub+zip",
        "META-INF/container.xml": '<container version="1.0" xmlns="urn:oasis:names:tc:opendocument'
        ':xmlns:container"><rootfiles><rootfile full-path="OPS/a.opf" media-type="application/oebps'
        '-package+xml"/></rootfiles></container>',
        "OPS/a.opf": '<package xmlns="http://www.idpf.org/2007/opf" version="3.0" unique-identifier'
        '="id"><metadata xmlns:dc="http://purl.org/dc/elements/1.1/"><dc:identifier id="id">a'
        "</dc:identifier><dc:title>A book</dc:title><dc:language>en</dc:language>"
        f'<meta property="dcterms:modified">2020-01-01T00:00:00Z</meta>{metadata}</metadata>'
        f'<manifest>{pages}{items}<item id="nav" href="nav.xhtml" properties="nav" '
        f'media-type="application/xhtml+xml"/></manifest><spine>{order}</spine></package>',
        "OPS/nav.xhtml": page(f'<nav epub:type="toc"><ol>{entries}</ol></nav>'),
        **{
            f"OPS/text/{n}.xhtml": body if "<body" in body or "<?xml" in body else page(body)
            for n, body in enumerate(bodies, 1)
        },
        **{f"OPS/{name}": content for name, content in (files or {}).items()},
    }
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w") as archive:
        for name, content in members.items():
            archive.writestr(name, content)
    return packed.getvalue()


AWKWARD = valid_epub(
    page(
        '<section id="one" aria-labelledby="title"><h1 id="title">Chapter 1</h1>'
        f'<p onclick="go()">{CALM} <a href="#late">Later.</a></p>'
        '<blockquote><p id="knife" title="A knife in the dark of the hall">She <i>stab</i>bed 😀'
        ' him<a id="ref" epub:type="noteref" href="2.xhtml#note">1</a></p><!-- the first wound -->'
        '<p><img src="../wound.png" alt=""/><img src="../rule.png" alt=""/></p></blockquote>'
        '<h2 id="inner">The cellar</h2><p>He bled until morning.</p>'
        f'<p id="late">{CALM}<img src="../rule.png" alt=""/></p>'
        f"<ol>{''.join(f'<li>Item {n}. {CALM}</li>' for n in range(30))}</ol>"
        "<div>A first line.<br/>A second line.<br/>A third line.</div>"
        "<dl><dt>Ann</dt><dd>Help me.</dd><dt>Tom</dt><dd>Coming.</dd></dl>"
        "<table><thead><tr><th>Who</th></tr></thead><tbody><tr><td>Nobody.</td></tr></tbody></table>"
        '<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 1 1">'
        '<rect width="1" height="1"/></svg>'
        f"<p>{CALM} The last words of one.</p></section>",
        '<script src="../go.js"></script>',
    ),
    f"<h1>Chapter 2</h1><p>The first words of two. {CALM}</p><p>{CALM}</p>"
    '<aside id="note" epub:type="footnote"><p><a href="1.xhtml#ref">1</a> A note.</p></aside>'
    "<p>The very end.</p>",
    contents=["1.xhtml#one", "1.xhtml#inner", "2.xhtml"],
    files={"wound.png": PIXEL, "rule.png": PIXEL, "go.js": "function go() {}"},
    items='<item id="wound" href="wound.png" media-type="image/png"/>'
    '<item id="rule" href="rule.png" media-type="image/png"/>'
    '<item id="go" href="go.js" media-type="application/javascript"/>',
    properties={1: 'properties="scripted svg"'},
)
STABBING = ("violence", "graphic", "She stabbed", "until morning.")
AWKWARD_SCENES = [
    STABBING,
    ("death", "minor", "Item 7", "Item 8"),
    ("death", "minor", "A second", "line."),
    ("abuse", None, "Help me", "me."),
    ("blood", "moderate", "The last words", "The first words"),
    ("death", "moderate", "The very", "end."),
]
