import io
import os
from base64 import b64decode

import pytest
from books import ao3_html, epub_of, fb2, html, markdown, read, txt
from lxml.html import fromstring
from PIL import Image

from trigcore.reports import write_report
from trigcore.reports.covers import SIZE, thumbnail
from trigcore.result import Result

FB2_AUTHOR = b"<author><first-name>Ann</first-name><last-name>Miller</last-name></author>"
GUTENBERG = (
    b"Title: The Mill\nAuthor: Ann Miller\n\n*** START OF THE PROJECT GUTENBERG EBOOK ***\n\n"
)


def by(author):
    return epub_of({"a.html": html()}, metadata=f"<dc:creator>{author}</dc:creator>")


def picture(colour, size=(600, 900), format="JPEG"):
    saved = io.BytesIO()
    Image.new("RGB", size, colour).save(saved, format)
    return saved.getvalue()


def covered(cover, metadata="", item='properties="cover-image"'):
    manifest = f'<item id="front" href="art/front" {item}/>'
    return epub_of({"a.html": html()}, None, {"OPS/art/front": cover}, metadata, manifest)


def cover_of(path):
    content = thumbnail(Result(str(path), "ok"))
    return content and Image.open(io.BytesIO(content))


@pytest.mark.parametrize(
    ("name", "content", "author"),
    [
        ("a.epub", by(" Ann\n Miller "), "Ann Miller"),
        ("a.epub", by("Unknown"), None),
        ("a.fb2", fb2().replace(b"<book-title>", FB2_AUTHOR + b"<book-title>"), "Ann Miller"),
        ("a.md", b'---\nauthor: "Ann Miller"\n---\n' + markdown(), "Ann Miller"),
        ("a.txt", GUTENBERG + txt(), "Ann Miller"),
        ("a.txt", txt(), None),
        ("a.html", ao3_html(), "miller"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_the_author_is_read(name, content, author):
    assert read(content, name).author == author


@pytest.mark.parametrize("name", ["se_epictetus.azw3", "se_epictetus.mobi"])
def test_a_kindle_book_gives_its_author_and_cover(name, shared_data):
    path = shared_data / "files" / "other" / name
    assert read(path.read_bytes(), name).author == "Epictetus"
    assert cover_of(path).size == SIZE


@pytest.mark.parametrize(
    ("meta", "item"),
    [("", 'properties="cover-image"'), ('<meta name="cover" content="front"/>', "")],
)
def test_the_page_holds_a_small_cover(meta, item, tagger, tmp_path):
    path, page = tmp_path / "a.epub", io.StringIO()
    path.write_bytes(covered(picture("red"), f"<dc:creator>Ann</dc:creator>{meta}", item))
    (result,) = tagger.tag_files(path)
    write_report("html", [result], page)
    source = fromstring(page.getvalue()).find(".//article/img").get("src")
    cover = Image.open(io.BytesIO(b64decode(source.removeprefix("data:image/webp;base64,"))))
    assert cover.size == SIZE
    assert cover.getpixel((9, 9)) == pytest.approx((255, 0, 0), abs=8)
    assert result.to_dict()["author"] == "Ann"


def test_the_cover_that_calibre_keeps_comes_first(tmp_path):
    (tmp_path / "a.epub").write_bytes(covered(picture("red")))
    (tmp_path / "cover.jpg").write_bytes(picture("blue"))
    assert cover_of(tmp_path / "a.epub").getpixel((9, 9))[0] > 200
    (tmp_path / "metadata.opf").touch()
    assert cover_of(tmp_path / "a.epub").getpixel((9, 9))[2] > 200


def test_a_cover_that_cannot_be_read_is_left_out(tmp_path):
    huge = io.BytesIO()
    Image.new("1", (6000, 6000)).save(huge, "PNG")
    contents = [
        by("Ann"),
        covered(b"<svg/>"),
        covered(picture("red")[:300]),
        covered(huge.getvalue()),
        b"PK",
    ]
    for content in contents:
        (tmp_path / "a.epub").write_bytes(content)
        assert cover_of(tmp_path / "a.epub") is None
    os.mkfifo(tmp_path / "pipe.epub")
    for name in ("pipe.epub", "gone.epub", "nul\0.epub"):
        assert cover_of(tmp_path / name) is None
