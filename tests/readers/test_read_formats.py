"""Each format gives the story, whole, and the faults that have broken other readers do not."""

import gzip
import io
import struct
import subprocess
import sys
import zipfile
from concurrent.futures import ThreadPoolExecutor
from threading import Event

import books
import pytest
from books import CHAPTERS, FORMATS, WORDS, epub_of, failure, page, read, titles, zipped
from hypothesis import given
from hypothesis import strategies as st

from trigcore.document import Document, Unreadable
from trigcore.errors import Cancelled
from trigcore.readers import limits, read_bytes, unpacked_size
from trigcore.readers.formats.palm import unpack_palmdoc


@pytest.mark.parametrize("suffix", FORMATS)
def test_every_format_gives_the_same_words_and_chapters(suffix):
    document = read(FORMATS[suffix](), f"The Mill.{suffix.upper()}")
    assert document.text.split() == WORDS
    assert titles(document) == list(CHAPTERS)
    assert document.unread is None


@pytest.mark.parametrize("suffix", sorted(FORMATS.keys() - {"txt"}))
def test_marked_titles_are_chapters_without_the_word(suffix):
    named = {title.partition(": ")[2]: body for title, body in CHAPTERS.items()}
    named["Mill Race"] = named.pop("The Mill")
    assert titles(read(FORMATS[suffix](named), f"a.{suffix}")) == list(named)


@pytest.mark.parametrize("suffix", sorted(FORMATS.keys() - {"md"}))
@pytest.mark.parametrize("name", ["upload", "misnamed.txt"])
def test_the_content_picks_the_format(suffix, name):
    assert read(FORMATS[suffix](), name).text.split() == WORDS


def test_gzip_and_zipped_fb2_are_unpacked():
    assert read(gzip.compress(books.txt()), "a.txt.gz").text.split() == WORDS
    assert read(zipped({"a.fb2": books.fb2()}), "a.fb2.zip").text.split() == WORDS


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "cp1252"])
@pytest.mark.parametrize(
    "text", ["It’s £5…", "Café au lait", books.txt().decode(), "a " * 150_000 + "é."], ids=len
)
def test_text_is_the_same_however_it_was_saved(encoding, text):
    assert read(text.replace("\n", "\r\n").encode(encoding), "a.txt").text == text


def test_a_declared_encoding_is_honoured_unless_it_is_stale():
    russian = "Он ушёл домой."
    assert russian in read(books.fb2({"1": [russian]}, "koi8-r"), "a.fb2").text
    assert russian in read(f"<meta charset=cp1251><p>{russian}".encode("cp1251"), "a.html").text
    for encoding in ("utf-16", "cp1252"):
        assert read(books.html().decode().encode(encoding), "a.html").text.split() == WORDS


@pytest.mark.parametrize(
    ("markup", "text"),
    [
        ("<div>Bare text<br/>and more<br/><br/>Next</div>", "Bare text\nand more\n\nNext"),
        (
            "<p><span class='cap'>S</span>he stab&shy;bed the ﬁend\u2060.</p>",
            "She stabbed the fiend.",
        ),
        ("<p><span class='koboSpan'>One. </span><span>Two.</span></p>", "One. Two."),
        (
            "<p><I killed him> she sent. <Run> <a knife!></p>",
            "<I killed him> she sent. <Run> <a knife!>",
        ),
        ("<p><Script> said Ax. <?What> 1 < 2</p>", "<Script> said Ax. <?What> 1 < 2"),
        ("<script/><style/><p>Open <b>tags<p>and & more", "Open tags\n\nand & more"),
        ("<p>Before <!-- never closed</p>", "Before <!-- never closed"),
        ("<!-- <p>no</p> --><script>a<b</script><p><![CDATA[Kept]]></p>", "Kept"),
        (
            "<table><tr><td>One</td><td>two</td></tr></table><ul><li>x<li>y</ul>",
            "One two\n\nx\n\ny",
        ),
        ('<p>mur<span epub:type="pagebreak">12</span>der<a role="doc-noteref">3</a></p>', "murder"),
        ('<p><a href="#x">Left open.<p>No.<p>Yes.', "Left open.\n\nNo.\n\nYes."),
    ],
)
def test_html_loses_no_text(markup, text):
    assert read(page(markup), "a.html").text == text + "\n\n"


def test_markdown_keeps_what_only_looks_like_markup():
    source = (
        "---\ntitle: The Mill\ntags: [Suicide, Fluff]\n---\n# One\n\n*She* [ran](http://a.b).\n\n"
        "<I killed him>\n\n[Ann]: Help\n\n~~~ Later ~~~\n\n    Indented **words**.\n"
    )
    document = read(source, "a.md")
    expected = "One She ran. <I killed him> [Ann]: Help ~~~ Later ~~~ Indented words."
    assert " ".join(document.text.split()) == expected
    assert (document.title, document.tags.labels) == ("The Mill", ("suicide",))


@pytest.mark.parametrize(
    ("href", "member"),
    [
        ("../Text/a.xhtml", "Text/a.xhtml"),
        ("a%20b.xhtml", "OPS/a b.xhtml"),
        ("a%20b.xhtml", "OPS/a%20b.xhtml"),
        ("text\\a.xhtml", "OPS/text/a.xhtml"),
        ("text/a.xhtml", "OPS\\text\\A.xhtml"),
        ("caf%C3%A9.xhtml", "OPS/cafe\u0301.xhtml"),
    ],
)
def test_epub_paths_are_found(href, member):
    absent = '<item id="x" href="https://example.org/a.js"/><item id="y" href="gone.png"/>'
    document = read(epub_of({}, [href], {member: books.html()}, manifest=absent), "a.epub")
    assert (document.text.split(), document.unread) == (WORDS, None)


def test_epub_chapters_name_their_files():
    document = read(books.epub(), "a.epub")
    assert [chapter.file for chapter in document.chapters] == [f"OPS/{n}.xhtml" for n in (1, 2, 3)]
    assert document.title == "The Mill"


def test_a_missing_spine_file_is_named():
    document = read(epub_of({"1.xhtml": books.html()}, ["1.xhtml", "2.xhtml"]), "a.epub")
    assert document.text.split() == WORDS
    assert document.unread.code == "missing-chapter"
    assert "2.xhtml" in document.unread.message


def encrypted(algorithm, uri):
    listing = (
        f'<encryption><EncryptedData><EncryptionMethod Algorithm="{algorithm}"/>'
        f'<CipherReference URI="{uri}"/></EncryptedData></encryption>'
    )
    return epub_of({"1.xhtml": books.html()}, extra={"META-INF/encryption.xml": listing})


def test_font_obfuscation_is_not_drm():
    content = encrypted("http://www.idpf.org/2008/embedding", "OPS/a.otf")
    assert read(content, "a.epub").text.split() == WORDS


LOCKED_OFFICE = b"\xd0\xcf\x11\xe0" + "EncryptedPackage".encode("utf-16-le")


@pytest.mark.parametrize(
    ("content", "name", "code", "cause"),
    [
        (encrypted("aes128-cbc", "OPS/1.xhtml"), "a.epub", "drm", "DRM"),
        (epub_of({"1.html": bytes(range(256))}, extra={"rights.xml": ""}), "a.kepub", "drm", "DRM"),
        (books.mobi(encryption=2), "a.azw", "drm", "DRM"),
        (b"\xeaDRMION\xee", "a.azw", "drm", "KFX"),
        (b"CONT\x02\x00....", "a.azw", "unsupported", "KFX"),
        (LOCKED_OFFICE, "a.docx", "password", "password"),
        (zipped({"META-INF/manifest.xml": "<encryption-data/>"}), "a.odt", "password", "password"),
        (b"\xd0\xcf\x11\xe0....", "a.doc", "unsupported", "DOC"),
        (zipped({"a.txt": "A story.", "b.txt": "More."}), "a.zip", "unsupported", "Unpack"),
        (bytes(range(256)), "a.txt", "unsupported", "binary"),
        (books.pdf_of([None, None]), "a.pdf", "no-text", "scan"),
        (epub_of({"1.html": page("<img src='a'/>")}), "a.epub", "no-text", "pictures"),
        (books.epub(dict.fromkeys(CHAPTERS, ())), "a.epub", "no-text", "no story"),
        (b"", "a.epub", "no-text", "empty"),
        (b" \n\n", "a.txt", "no-text", "no story"),
        (books.epub()[:-40], "a.epub", "damaged", "damaged"),
        (b"<html>Too many requests</html>", "a.epub", "damaged", "EPUB"),
        (b"Too many requests", "a.pdf", "damaged", "PDF"),
        (books.fb2()[:-200], "a.fb2", "damaged", "cut short"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_what_cannot_be_read_names_the_cause(content, name, code, cause):
    error = failure(content, name)
    assert error.code == code
    assert cause in error.message


def test_a_book_cut_short_is_partial():
    assert read(books.mobi()[:-200], "a.mobi").unread.code == "missing-chapter"
    assert read(books.rtf()[:-200], "a.rtf").unread.code == "missing-chapter"


def test_docx_reads_what_word_shows():
    body = (
        "<w:p><w:r><w:t>She stab</w:t></w:r><w:del><w:r><w:delText>not</w:delText></w:r></w:del>"
        '<w:ins><w:r><w:t>bed</w:t><w:tab/><w:t>him.</w:t><w:footnoteReference w:id="2"/></w:r>'
        "</w:ins></w:p><w:tbl><w:tc><w:p><w:r><w:instrText>PAGE</w:instrText><w:t>Cell.</w:t>"
        "</w:r></w:p></w:tc></w:tbl>"
    )
    note = '<w:footnote w:id="2"><w:p><w:r><w:t>Twice.</w:t></w:r></w:p></w:footnote>'
    document = read(books.docx_of(body, footnotes=note), "a.docx")
    assert document.text == "She stabbed him.\n\nTwice.\n\nCell.\n\n"
    assert read(books.docx_of(body + "<w:altChunk/>"), "a.docx").unread.code == "missing-chapter"


def test_odt_leaves_out_comments():
    body = (
        "<text:p>She<text:s/>ran<office:annotation><text:p>Fix</text:p></office:annotation>"
        " <text:span>off</text:span>.</text:p>"
    )
    assert read(books.odt_of(body), "a.odt").text == "She ran off.\n\n"


def test_rtf_escapes_and_hidden_groups():
    source = (
        rb"{\rtf1\ansicpg1251{\*\generator x;}{\pict\bin3 }}}}\'cf\'f0 don\u8217\'92t \{a\} "
        rb"{\field{\*\fldinst HYPERLINK x}{\fldrslt link}} \u-10179?\u-8704?\par wra"
        b"\r\npped}"
    )
    assert read(source, "a.rtf").text == "Пр don’t {a} link 😀\n\nwrapped\n\n"


def test_a_partly_scanned_pdf_is_partial_but_a_cover_is_not():
    text = [
        (10, 60, 700 - 12 * n, f"She went in by door {n}, and looked about.") for n in range(50)
    ]
    assert read(books.pdf_of([None, text]), "a.pdf").unread is None
    assert "page 2" in read(books.pdf_of([text, None]), "a.pdf").unread.message


def test_pdf_joins_a_word_hyphenated_at_the_line_end():
    lines = [(10, 60, 700, "She said that it was a mur-"), (10, 60, 688, "der, and left.")]
    assert "a murder, and" in read(books.pdf_of([lines]), "a.pdf").text


def test_a_pdf_chapter_number_is_not_a_page_number():
    numbered = {str(number): body for number, body in enumerate(CHAPTERS.values(), 1)}
    pages = [[(18, 60, 740, n), (10, 60, 700, body[0][:80])] for n, body in numbered.items()]
    assert titles(read(books.pdf_of(pages), "a.pdf")) == ["1", "2", "3"]


def test_pdfs_can_be_read_from_several_threads():
    with ThreadPoolExecutor(4) as pool:
        documents = pool.map(lambda content: read(content, "a.pdf"), [books.pdf()] * 16)
        assert all(document.text.split() == WORDS for document in documents)


def test_palmdoc_codes():
    overlapping_copy = struct.pack(">H", 0x8000 | 2 << 3 | 5 - 3)
    assert unpack_palmdoc(b"ab" + overlapping_copy + b"\xe3\x02\xc3\xa9") == "abababa cé".encode()


def test_huffman_compressed_mobi():
    # Two bits a phrase, counting down: 11 is the first. The last is itself coded.
    phrases = [(b"She ", 0x8000), (b"ran", 0x8000), (b". ", 0x8000), (bytes([0b11100111]), 0)]
    table = b"HUFF" + struct.pack(">3I8x256I256x", 24, 24, 1048, *[3 << 8 | 0x80 | 2] * 256)
    entries = [struct.pack(">H", len(text) | plain) + text for text, plain in phrases]
    offsets = [8 + sum(map(len, entries[:n])) for n in range(4)]
    dictionary = b"CDIC" + struct.pack(">3I4H", 16, 4, 2, *offsets) + b"".join(entries)
    content = books.mobi_of([bytes([0b00101001])], 21, 17480, tables=[table, dictionary])
    assert read(content, "a.mobi").text == "She ran. She ranran.\n\n"


@given(st.sampled_from(sorted(FORMATS)), st.floats(0, 1), st.integers(0, 40), st.binary(max_size=8))
def test_damage_never_raises(suffix, place, length, noise):
    content = FORMATS[suffix]()
    at = int(place * len(content))
    result = read_bytes(content[:at] + noise + content[at + length :], f"a.{suffix}")
    assert isinstance(result, Document | Unreadable)


def test_plain_text_imports_no_other_format():
    code = (
        "import sys; from trigcore.readers import read_bytes; print(read_bytes(b'A b.', 'a').text);"
        "print({'ftfy', 'lxml', 'pypdfium2', 'pyromark'} & set(sys.modules))"
    )
    assert subprocess.check_output([sys.executable, "-c", code]).split() == [b"A", b"b.", b"set()"]


def test_stray_bytes_and_mojibake_are_mended():
    text = "“He’d gone,” she said at the café.\n"
    assert read(text.encode().replace("é".encode(), b"\xe9"), "a.txt").text == text
    assert read(text.encode().decode("latin-1"), "a.txt").text == text


@pytest.mark.parametrize("suffix", sorted(FORMATS))
def test_a_zip_of_one_book_is_that_book(suffix):
    files = {f"Mill/a.{suffix}": FORMATS[suffix](), "Mill/cover.jpg": "", "__MACOSX/._a.txt": ""}
    assert read(zipped(files), "a.zip").text.split() == WORDS


def test_an_epub_zipped_with_its_folder_is_read():
    epub = zipfile.ZipFile(io.BytesIO(books.epub()))
    files = {f"Mill.epub/{name}": epub.read(name) for name in epub.namelist()}
    assert read(zipped(files), "a.zip").text.split() == WORDS


@pytest.mark.parametrize(
    ("content", "name"),
    [
        ("<p>He drowned<a href='#n'>[1]</a> there.", "a.html"),
        ("<p>He drowned<span class='linenum'>15</span> there.", "a.html"),
        ("<p><img alt='H' src='h.png'>e <ruby>drowned<rp>(<rt>sank</ruby> there.", "a.html"),
        ("<p data-a='1>2' hidden-x>He drowned <my-tag loading>there</my-tag>.", "a.html"),
        ("<div class='dropcap'>H</div>\n<p>e drowned there.", "a.html"),
        (
            books.docx_of(
                '<w:p><w:framePr w:dropCap="drop"/><w:r><w:t>H</w:t></w:r></w:p>'
                "<w:p><w:r><w:t>e drowned there.</w:t></w:r></w:p>"
            ),
            "a.docx",
        ),
        ("He drowned[^1] there.\n\n[^1]: ", "a.md"),
        (r"{\rtf1 He drowned{\super 1} there.}", "a.rtf"),
        ("<FictionBook><body><p>He drowned<a>[1]</a> there.</p></body></FictionBook>", "a.fb2"),
        (
            books.docx_of(
                '<w:p><w:r><w:t>He drowned</w:t></w:r><w:r><w:vertAlign w:val="superscript"/>'
                "<w:t>1</w:t></w:r><w:r><w:t> there.</w:t></w:r></w:p>"
            ),
            "a.docx",
        ),
        (
            books.pdf_of(
                [[(10, 60, 700, "He drowned"), (6, 113, 703, "1"), (10, 120, 700, "there.")]]
            ),
            "a.pdf",
        ),
    ],
    ids=lambda value: value if len(value) < 9 else "",
)
def test_numbers_glosses_and_drop_caps_spoil_no_word(content, name):
    assert read(content, name).text.split() == ["He", "drowned", "there."]


@pytest.mark.parametrize(
    ("lines", "text"),
    [
        (["She feared self-", "harm most."], "self-harm most"),
        (["He was a self-", "ish man."], "selfish man"),
        (["To-day, and to-", "day only."], "and to-day only"),
        (["The blood was shed. Bloodshed! Such blood-", "shed."], "Such bloodshed."),
    ],
)
def test_pdf_keeps_only_a_hyphen_that_belongs_to_the_word(lines, text):
    for pages in ([[0, 1]], [[0], [1]]):
        placed = [[(10, 60, 700 - 12 * n, lines[n]) for n in each] for each in pages]
        assert text in read(books.pdf_of(placed), "a.pdf").text


@pytest.mark.parametrize(("cap", "rest", "text"), [("T", "he", "The"), ("A", "man", "A man")])
def test_a_pdf_drop_cap_joins_its_line(cap, rest, text):
    lines = [(30, 60, 688, cap), (10, 90, 700, f"{rest} came,"), (10, 90, 688, "and the man left.")]
    assert read(books.pdf_of([lines]), "a.pdf").text.startswith(f"{text} came,")


@pytest.mark.parametrize("suffix", sorted(FORMATS))
def test_reading_stops_when_it_is_cancelled(suffix):
    class SetAtSecondLook(Event):
        def is_set(self):
            was_set = super().is_set()
            self.set()
            return was_set

    with pytest.raises(Cancelled):
        read_bytes(FORMATS[suffix](), f"a.{suffix}", cancel=SetAtSecondLook())


@pytest.mark.parametrize("suffix", sorted(FORMATS.keys() - {"pdf"}))
def test_a_flood_of_tiny_paragraphs_is_refused(monkeypatch, suffix):
    monkeypatch.setattr(limits, "FREE_PARAGRAPHS", 100)
    assert failure(FORMATS[suffix]({"One": ["No."] * 2000}), f"a.{suffix}").code == "too-large"
    assert read(FORMATS[suffix]({"One": ["Not for a good while yet."] * 2000}), f"a.{suffix}")


def test_the_unpacked_size_is_known_before_reading():
    long = {"One": ["Not for a while."] * 100_000}
    text = books.txt(long)
    assert unpacked_size(text) == unpacked_size(gzip.compress(text)) == len(text)
    assert unpacked_size(gzip.compress(text) + gzip.compress(b"")) > 1_000_000
    assert len(text) < unpacked_size(books.epub(long)) < 2 * len(text)
    assert unpacked_size(b"PK\x03\x04 damaged") == 12
