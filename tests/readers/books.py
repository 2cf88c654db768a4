"""Small books in each format, built in code. The prose is model-written."""

import io
import struct
import textwrap
import zipfile
from xml.sax.saxutils import escape

from trigcore.document import Document
from trigcore.readers import read_bytes

CHAPTERS = {
    "Chapter 1: The Mill": [
        "The mill stood where the river bent, and Ann had not been inside it since the winter her"
        " father left. She didn’t knock, because there was nobody left to hear it.",
        "“It’s only a building,” she said, and went in by the café door.",
    ],
    "Chapter 2: The Flood": [
        "By midnight the water had taken the lower field and was feeling its way along the wall."
        " Tom carried the sacks upstairs one at a time, counting them aloud as he went.",
        "In the morning they found a corpse against the sluice.",
    ],
    "Chapter 3: Bread": [
        "They baked with what was dry, and it lasted until the road was open again. Nobody in the"
        " village spoke of the week afterwards, except to say that the bread had been good.",
    ],
}
WORDS = " ".join(line for title, body in CHAPTERS.items() for line in (title, *body)).split()
TAGS = ["Major Character Death", "Angst", "Implied/Referenced Self-Harm", "No Smut"]


def read(content, name):
    document = read_bytes(content.encode() if isinstance(content, str) else content, name)
    assert isinstance(document, Document), document
    return document


def failure(content, name):
    return read_bytes(content.encode() if isinstance(content, str) else content, name).error


def titles(document):
    return [chapter.title for chapter in document.chapters]


def spell(heading, paragraph, chapters=CHAPTERS, quote=escape):
    """The book, with each title and paragraph put into its template."""
    return "".join(
        heading.replace("@", quote(title)) + "".join(paragraph.replace("@", quote(p)) for p in body)
        for title, body in chapters.items()
    )


def wrapped(text, width):
    return "\n".join(
        textwrap.fill(line, width, break_on_hyphens=False) for line in text.split("\n")
    )


def zipped(files):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return buffer.getvalue()


def txt(chapters=CHAPTERS):
    return spell("@\n\n", "@\n\n", chapters, str).encode()


def markdown(chapters=CHAPTERS):
    return spell("## @\n\n", "@\n\n", chapters, str).encode()


def page(body, attributes=""):
    return (
        '<?xml version="1.0" encoding="utf-8"?><html xmlns="http://www.w3.org/1999/xhtml">'
        f"<head><title/></head><body {attributes}>{body}</body></html>"
    )


def html(chapters=CHAPTERS):
    return page(spell("<h2>@</h2>", "<p>@</p>", chapters)).encode()


def epub_of(pages, spine=None, extra=None, metadata="", manifest=""):
    hrefs = list(spine or pages)
    items = "".join(f'<item id="i{n}" href="{href}"/>' for n, href in enumerate(hrefs))
    order = "".join(f'<itemref idref="i{n}"/>' for n in range(len(hrefs)))
    return zipped(
        {
            "mimetype": "application/epub+zip",
            "META-INF/container.xml": '<container><rootfile full-path="OPS/a.opf"/></container>',
            "OPS/a.opf": f"<package><metadata><dc:title>The Mill</dc:title>{metadata}</metadata>"
            f"<manifest>{items}{manifest}</manifest><spine>{order}</spine></package>",
            **{f"OPS/{name}": content for name, content in reversed(pages.items())},
            **(extra or {}),
        }
    )


def epub(chapters=CHAPTERS):
    return epub_of({f"{n}.xhtml": html(dict([c])) for n, c in enumerate(chapters.items(), 1)})


def docx_of(body, **parts):
    files = {"document": f"<w:body>{body}</w:body>", **parts}
    return zipped({f"word/{n}.xml": f'<w:root xmlns:w="w">{x}</w:root>' for n, x in files.items()})


def docx(chapters=CHAPTERS):
    heading = '<w:p><w:pPr><w:pStyle w:val="Titre1"/></w:pPr><w:r><w:t>@</w:t></w:r></w:p>'
    return docx_of(
        spell(heading, "<w:p><w:r><w:t>@</w:t></w:r></w:p>", chapters),
        styles='<w:style w:styleId="Titre1"><w:name w:val="heading 1"/></w:style>',
    )


def odt_of(body):
    return zipped({"content.xml": f"<office:text>{body}</office:text>"})


def odt(chapters=CHAPTERS):
    return odt_of(
        spell('<text:h text:outline-level="1">@</text:h>', "<text:p>@</text:p>", chapters)
    )


def rtf(chapters=CHAPTERS):
    def quote(text):
        return "".join(c if c.isascii() else rf"\u{ord(c)}?" for c in text)

    body = spell(r"\pard\outlinelevel0 @\par ", r"\pard @\par ", chapters, quote)
    return rf"{{\rtf1\ansi{{\fonttbl{{\f0 Times;}}}}{body}}}".encode()


def fb2(chapters=CHAPTERS, encoding="utf-8"):
    body = spell("</section><section><title><p>@</p></title>", "<p>@</p>", chapters)
    return (
        f'<?xml version="1.0" encoding="{encoding}"?><FictionBook><description><title-info>'
        "<book-title>The Mill</book-title><annotation><p>A blurb.</p></annotation></title-info>"
        f"</description><body><section>{body}</section></body><binary>QUJD</binary></FictionBook>"
    ).encode(encoding)


def mobi_of(records, size, compression=1, encryption=0, tables=()):
    header = bytearray(280)
    struct.pack_into(">2HI3H", header, 0, compression, 0, size, len(records), 4096, encryption)
    struct.pack_into(">4s5I", header, 16, b"MOBI", 232, 2, 65001, 0, 6)
    struct.pack_into(">2I", header, 112, len(records) + 1, len(tables))
    records = [bytes(header), *records, *tables]
    offset, table = 78 + 8 * len(records), []
    for record in records:
        table.append(struct.pack(">2I", offset, 0))
        offset += len(record)
    return b"".join([bytes(60), b"BOOKMOBI", struct.pack(">8xH", len(records)), *table, *records])


def mobi(chapters=CHAPTERS, encryption=0):
    text = spell("<mbp:pagebreak/><p><b>@</b></p>", "<p>@</p>", chapters).encode()
    records = [text[start : start + 4096] for start in range(0, len(text), 4096)]
    return mobi_of(records, len(text), encryption=encryption)


def pdf_of(pages):
    """A page is a list of (size, left, top, text), or None for a scan."""
    objects = [
        b"<</Type/Catalog/Pages 2 0 R>>",
        b"<</Type/Pages/Count %d/Kids[%s]>>"
        % (len(pages), b" ".join(b"%d 0 R" % (4 + 2 * n) for n in range(len(pages)))),
        b"<</Type/Font/Subtype/Type1/BaseFont/Helvetica/Encoding/WinAnsiEncoding>>",
    ]
    for lines in pages:
        stream = b"q 600 0 0 800 0 0 cm BI /W 1 /H 1 /BPC 8 /CS /G ID x EI Q"
        if lines is not None:
            stream = b"\n".join(
                b"BT /F %d Tf %d %d Td <%s> Tj ET" % (*place, text.encode("cp1252").hex().encode())
                for *place, text in lines
            )
        objects += [
            b"<</Type/Page/Parent 2 0 R/MediaBox[0 0 600 800]/Resources<</Font<</F 3 0 R>>>>"
            b"/Contents %d 0 R>>" % (len(objects) + 2),
            b"<</Length %d>>stream\n%s\nendstream" % (len(stream), stream),
        ]
    content, table = bytearray(b"%PDF-1.4\n"), []
    for number, body in enumerate(objects, 1):
        table.append(b"%010d 00000 n \n" % len(content))
        content += b"%d 0 obj\n%s\nendobj\n" % (number, body)
    size = len(objects) + 1
    return bytes(content) + (
        b"xref\n0 %d\n0000000000 65535 f \n%strailer<</Size %d/Root 1 0 R>>\nstartxref\n%d\n%%%%EOF"
        % (size, b"".join(table), size, len(content))
    )


def pdf(chapters=CHAPTERS):
    pages = []
    for title, body in chapters.items():
        top = 0
        for size, paragraph in [(16, title), *((10, paragraph) for paragraph in body)]:
            for line in textwrap.wrap(paragraph, 80):
                if top < 60:
                    pages.append([(8, 60, 780, "THE MILL"), (8, 300, 20, str(len(pages) + 1))])
                    top = 740
                pages[-1].insert(-1, (size, 60, top, line))
                top -= 12
            top -= 12
    return pdf_of(pages)


FORMATS = {
    "txt": txt,
    "md": markdown,
    "html": html,
    "epub": epub,
    "docx": docx,
    "odt": odt,
    "rtf": rtf,
    "fb2": fb2,
    "mobi": mobi,
    "pdf": pdf,
}


def _note(label, text):
    return (
        f'<p>{label}</p><blockquote class="userstuff"><p>{text}</p><p>More talk.</p></blockquote>'
    )


def ao3_preface(warning=TAGS[0]):
    free = ", ".join(f'<a href="https://example.org/t">{tag}</a>' for tag in TAGS[1:])
    return (
        '<div id="preface"><h2 class="toc-heading">Preface</h2><p class="message"><b>The Mill</b>'
        '<br/>Posted originally on the <a href="https://example.org">Archive of Our Own</a> at'
        ' example.org.</p><div class="meta"><dl class="tags"><dt>Rating:</dt><dd>Mature</dd>'
        f"<dt>Archive Warning:</dt><dd>{warning}</dd><dt>Fandom:</dt><dd>Murder Mysteries</dd>"
        f"<dt>Additional Tags:</dt><dd>{free}</dd><dt>Stats:</dt><dd>Published: 2020-01-02"
        ' Words: 120 Chapters: 3/3</dd></dl><h1>The Mill</h1><div class="byline">by miller</div>'
        f"{_note('Summary', 'A blurb.')}{_note('Notes', 'Thanks for reading.')}</div></div>"
    )


AO3_AFTERWORD = (
    '<div id="afterword"><h2 class="toc-heading">Afterword</h2><div class="meta">'
    f'<div id="endnotes">{_note("End Notes", "Goodbye.")}</div></div><p class="message">Please'
    " drop by the Archive and comment to let the creator know if you enjoyed their work!</p></div>"
)


def ao3_chapters(chapters=CHAPTERS):
    return [
        f'<div class="meta group"><h2 class="heading">{title}</h2>'
        f'{_note("Chapter Notes", "Sorry for the wait.")}<div class="endnote-link">See the end of'
        f' the chapter for more <a href="#endnotes{n}">notes</a></div></div>'
        f'<div class="userstuff">{"".join(f"<p>{p}</p>" for p in body)}</div>'
        f'<div class="meta" id="endnotes{n}">{_note("Chapter End Notes", "See you soon.")}</div>'
        for n, (title, body) in enumerate(chapters.items(), 1)
    ]


def ao3_html(chapters=CHAPTERS, warning=TAGS[0]):
    story = f'<div id="chapters" class="userstuff">{"".join(ao3_chapters(chapters))}</div>'
    return page(ao3_preface(warning) + story + AO3_AFTERWORD)
