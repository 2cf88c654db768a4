"""Folders, standard input, and the limits."""

import gzip
import io
import os
import re
import zipfile
from pathlib import Path

import books
import pytest
from books import epub_of, failure, read

from trigcore import readers
from trigcore.readers import Listing, limits, read_paths


def fill(folder, *names):
    for name in names:
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text("A story.")


def outcomes(*paths):
    return [result.error.code if hasattr(result, "error") else "ok" for result in read_paths(paths)]


def test_a_folder_is_sorted_and_counts_what_it_passes_over(tmp_path):
    wanted = ["A/b [1] *.TXT", "A/c.kfx", "b é\n.md", "c/d/-e.txt"]
    fill(tmp_path, *wanted, "A/cover.jpg", "metadata.db", ".git/a.txt", "._a.epub", "~$a.docx")
    listing = Listing([tmp_path])
    assert (list(listing), listing.passed_over) == ([tmp_path / name for name in wanted], 5)
    assert outcomes(tmp_path) == ["ok", "unsupported", "ok", "ok"]


def test_a_story_is_read_whatever_its_name(tmp_path):
    names = [
        "...And Then.txt",
        "...Or/a.txt",
        ".hack Tales/b.txt",
        ".hack.md",
        "Mr. Bean",
        "untitled",
    ]
    fill(tmp_path, *names)
    assert [story.id for story in read_paths([tmp_path])] == [str(tmp_path / n) for n in names]
    assert set(outcomes(tmp_path)) == {"ok"}


def test_what_is_not_read_is_named_but_for_covers_and_metadata(tmp_path):
    named = {".drafts": "a hidden folder", "page 1.png": "a picture", "talk.mp3": "not a text"}
    fill(tmp_path, "a.html", "a.jpg", "a_files/x.js", "a_files/y.png", "cover.jpg", "metadata.opf")
    fill(tmp_path, ".DS_Store", "a.sdr/notes.txt", ".drafts/a.txt", "page 1.png", "talk.mp3")
    fill(tmp_path, ".untitled")
    named[".untitled"] = "a hidden file"
    (tmp_path / "b.odd").write_bytes(bytes(range(256)) * 4)
    skipped = {}
    listing = Listing([tmp_path], on_skip=lambda path, kind: skipped.update({path.name: kind}))
    assert ([path.name for path in listing], skipped) == (["a.html", "b.odd"], named)
    assert outcomes(tmp_path) == ["ok", "unsupported"]


def test_an_unpacked_epub_is_one_book_and_hides_no_other(tmp_path):
    content, folder = books.FORMATS["epub"](), tmp_path / "Book.epub"
    zipfile.ZipFile(io.BytesIO(content)).extractall(folder)
    fill(folder, "iTunesMetadata.plist", "iTunesArtwork")
    for given in tmp_path, folder:
        [book] = read_paths([given])
        assert (book.id, book.chapters) == (str(folder), read(content, "a.epub").chapters)
    fill(folder, "other.html")
    assert list(Listing([tmp_path])) == [folder, folder / "other.html"]


@pytest.mark.skipif(not hasattr(os, "mkfifo"), reason="needs POSIX")
def test_links_and_pipes_do_not_stop_the_run(tmp_path):
    fill(tmp_path, "a.txt")
    for name, target in {"b.txt": "a.txt", "c.txt": "c.txt", "d.txt": "gone", "up": "."}.items():
        (tmp_path / name).symlink_to(target)
    os.mkfifo(tmp_path / "pipe.txt")
    assert outcomes(tmp_path) == ["ok", "ok", "unreadable", "not-found"]
    listing = Listing([tmp_path])
    assert (len(list(listing)), listing.passed_over) == (4, 2)


@pytest.mark.skipif(os.name != "posix" or os.geteuid() == 0, reason="needs permissions to bind")
def test_an_unreadable_folder_is_its_own_error(tmp_path):
    fill(tmp_path, "a/a.txt", "b.txt")
    (tmp_path / "a").chmod(0)
    found = outcomes(tmp_path)
    (tmp_path / "a").chmod(0o700)
    assert found == ["unreadable", "ok"]


def test_a_missing_path_and_an_empty_folder_say_so(tmp_path):
    fill(tmp_path, "cover.jpg")
    assert outcomes(tmp_path / "gone", tmp_path) == ["not-found", "empty-folder"]


@pytest.mark.parametrize("given", ["He died.", '{"text": "He died."}\n', "<html><p>He died."])
def test_standard_input(cli, given):
    run = cli("text", "-", input=given)
    assert (run.returncode, run.stdout.strip()) == (0, "He died.")


def test_a_file_over_the_limit_is_refused_unread(tmp_path):
    with (tmp_path / "a.txt").open("wb") as sparse:
        sparse.truncate(limits.FILE_BYTES + 1)
    assert outcomes(tmp_path) == ["too-large"]


@pytest.mark.parametrize("suffix", ["epub", "docx", "odt", "mobi", "txt.gz"])
def test_the_unpacked_limit(monkeypatch, suffix):
    content = gzip.compress(books.txt()) if suffix == "txt.gz" else books.FORMATS[suffix]()
    monkeypatch.setattr(limits, "UNPACKED_BYTES", 600)
    assert failure(content, f"a.{suffix}").code == "too-large"


@pytest.mark.parametrize("suffix", books.FORMATS)
def test_the_story_limit(monkeypatch, suffix):
    monkeypatch.setattr(limits, "STORY_CHARACTERS", 600)
    assert failure(books.FORMATS[suffix](), f"a.{suffix}").code == "too-large"


def test_the_line_limit(monkeypatch, tmp_path):
    monkeypatch.setattr(limits, "LINE_LENGTH", 100)
    (tmp_path / "a.jsonl").write_text('{"text": "One."}\n{"text": "' + "a" * 100 + '"}')
    assert outcomes(tmp_path) == ["ok", "too-large"]


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.html", "<div>" * 20_000 + "Deep."),
        ("a.epub", epub_of({"a.html": "<div>" * 2000 + "Deep."})),
        ("a.md", ">" * 2000 + " Deep."),
        ("a.fb2", "<FictionBook>" + "<section>" * 2000),
        ("a.rtf", r"{\rtf1" + "{" * 2000),
    ],
    ids=lambda value: value if len(value) < 9 else "",
)
def test_the_nesting_limit(name, content):
    assert failure(content, name).code == "too-deep"


def test_tags_left_open_are_not_nesting():
    assert read("<p><font size=2><span>Word. " * 3000, "a.html").text.count("Word.") == 3000


def test_no_entity_is_followed_or_expanded(tmp_path):
    fill(tmp_path, "other.txt")
    doctype = f'<!DOCTYPE x [<!ENTITY a SYSTEM "{(tmp_path / "other.txt").as_uri()}">'
    doctype += '<!ENTITY b "ha"><!ENTITY c "&b;&b;">]>'
    body = "<FictionBook><body><p>&a; &c; R&D&nbsp;&#233;</p></body></FictionBook>"
    assert read(doctype + body, "a.fb2").text.split() == ["&a;", "&c;", "R&D", "é"]


def test_every_error_code_is_documented():
    package = Path(readers.__file__).parent.parent
    files = [*package.glob("readers/**/*.py"), *package.glob("pipelines/**/*.py")]
    sources = "".join(path.read_text("utf-8") for path in files)
    codes = set(
        re.findall(r'(?:InputError\(|report_unread\(|code, message =)\s*"([a-z-]+)"', sources)
    )
    manual = (Path(__file__).parents[2] / "docs" / "formats.md").read_text("utf-8")
    assert codes == set(re.findall(r"^\| `([a-z-]+)` \|", manual.partition("## Errors")[2], re.M))
