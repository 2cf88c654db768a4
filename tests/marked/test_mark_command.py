import shutil
import zipfile

import pytest
from copies import CALM, Opened
from readers import books
from typer.testing import CliRunner

from trigcore import SetupError, mark_book
from trigcore.frontends.cli import app

STORY = {
    "Chapter 1": [CALM * 4, "They found a corpse.", CALM * 4],
    "Chapter 2": [*[CALM * 4] * 3, "She was bleeding.", CALM * 4],
}


@pytest.fixture
def book(tmp_path):
    (tmp_path / "books").mkdir()
    path = tmp_path / "books" / "mill.epub"
    path.write_bytes(books.epub(STORY))
    return path


@pytest.fixture
def mark(tiny_model):
    def run(source, output, *flags):
        arguments = ["mark", source, "--output", output, "--model", tiny_model, *flags]
        return CliRunner().invoke(app, list(map(str, arguments)), catch_exceptions=False)

    return run


def topics_in(path):
    return [
        text.split(": ")[1].split()[0].strip(".")
        for _, text, _ in Opened(path.read_bytes()).notices
    ]


def test_it_marks_her_profiles_topics_or_else_every_warning(mark, book, tmp_path, profile_path):
    copy, before = tmp_path / "copy.epub", book.read_bytes()
    profile_path.parent.mkdir()
    profile_path.write_text('[avoid]\nblood = "minor"\n')
    done = mark(book, copy)
    assert (done.exit_code, done.stderr) == (0, f"Wrote {copy}: 1 scene marked.\n")
    assert topics_in(copy) == ["blood"]
    mark(book, copy, "--no-profile")
    assert topics_in(copy) == ["death", "blood"]
    mark(book, copy, "--no-profile", "--avoid", "death", "--cut")
    assert "corpse" not in Opened(copy.read_bytes()).letters
    assert "bleeding" in Opened(copy.read_bytes()).letters
    assert book.read_bytes() == before


def test_her_own_topic_is_marked_and_its_absence_is_said_to_be_less_sure(mark, book, tmp_path):
    spiders = "A spider sat on her hand, and more spiders dropped from the cobwebs. " * 3
    book.write_bytes(books.epub({**STORY, "Chapter 3": [CALM * 4, spiders]}))
    mark(book, tmp_path / "copy.epub", "--topic", "spiders", "--topic", "car <crash>")
    copy = Opened((tmp_path / "copy.epub").read_bytes())
    assert "cobwebs" in copy.text(copy.after(copy.notices[0][0]))
    assert "car <crash>: not found (by a search for related words)." in copy.first_page


def test_only_a_copy_of_the_same_book_is_replaced_unasked(tagger, book, tmp_path):
    other, copy = tmp_path / "other.txt", tmp_path / "copy.epub"
    other.write_text(CALM)
    for prepare in (
        lambda: shutil.copy(book, copy),
        lambda: mark_book(tagger, other, copy, overwrite=True),
    ):
        prepare()
        before = copy.read_bytes()
        with pytest.raises(SetupError, match="--overwrite"):
            mark_book(tagger, book, copy)
        assert copy.read_bytes() == before
    assert mark_book(tagger, book, copy, overwrite=True).scenes == 2


def test_the_source_is_never_the_output(tagger, book, tmp_path):
    link, unpacked = tmp_path / "link.epub", tmp_path / "unpacked"
    link.symlink_to(book)
    zipfile.ZipFile(book).extractall(unpacked)
    for source, output in [(book, book), (book, link), (unpacked, unpacked / "OPS" / "1.xhtml")]:
        with pytest.raises(SetupError, match="another --output"):
            mark_book(tagger, source, output, overwrite=True)
    assert mark_book(tagger, unpacked, tmp_path / "copy.epub").scenes == 2


@pytest.mark.parametrize(
    ("content", "cause"),
    [(b"", "empty"), ("Der Müller schläft nicht. ".encode() * 60, "English")],
    ids=["empty", "German"],
)
def test_a_book_that_was_not_assessed_gets_no_copy(mark, tmp_path, content, cause):
    (tmp_path / "a.txt").write_bytes(content)
    done = mark(tmp_path / "a.txt", tmp_path / "a.epub")
    assert (done.exit_code, [path.name for path in tmp_path.iterdir()]) == (1, ["a.txt"])
    assert "NOT marked" in done.stderr and cause in done.stderr


def test_a_partly_read_book_gets_a_copy_and_exit_code_1(mark, book, tmp_path):
    book.write_bytes(books.epub_of({"1.xhtml": books.html(STORY)}, spine=["1.xhtml", "2.xhtml"]))
    done = mark(book, tmp_path / "copy.epub")
    assert done.exit_code == 1 and "ONLY PARTLY" in done.stderr
    assert "Only part" in Opened((tmp_path / "copy.epub").read_bytes()).first_page


def test_a_folder_gives_a_folder_even_inside_itself(mark, book):
    folder, output = book.parent, book.parent / "marked"
    (folder / "shelf").mkdir()
    for name in ("mill.txt", "shelf/flood.md"):
        (folder / name).write_bytes(books.txt(STORY))
    (folder / "broken.epub").write_text("not a zip")
    for _ in range(2):
        done = mark(folder, output)
        assert done.exit_code == 1 and "3 of 4 books" in done.stderr
        copies = {path.relative_to(output).as_posix() for path in output.rglob("*.*")}
        assert copies == {"mill.epub", "mill.txt.epub", "shelf/flood.epub"}


def test_a_folders_copies_never_replace_its_books(mark, book):
    (book.parent / "more").mkdir()
    shutil.copy(book, book.parent / "more")
    for output in (book.parent, book.parent / "more"):
        with pytest.raises(SetupError, match="another --output"):
            mark(book.parent, output, "--overwrite")
