"""Files from real producers."""

import pytest

from trigcore.readers import Listing, read_paths


@pytest.fixture
def books_in(shared_data):
    def books_in(*patterns):
        return list(
            read_paths(p for g in patterns for p in sorted((shared_data / "files").glob(g)))
        )

    return books_in


@pytest.mark.parametrize(
    ("patterns", "files", "chapters"),
    [
        (["epub/se_epictetus.epub", "other/*.azw3", "other/*.mobi"], 3, 3),
        (["epub/pg_alice*", "other/alice*", "calibre-library"], 3, 12),
        (["epub/lorem*", "other/lorem.*", "other/lorem_calibre.*", "other/lorem_open*"], 7, 1),
    ],
)
def test_one_book_reads_alike_in_each_format(books_in, patterns, files, chapters):
    documents = books_in(*patterns)
    words = [len(document.text.split()) for document in documents]
    assert [len(document.chapters) for document in documents] == [chapters] * files
    assert max(words) <= 1.03 * min(words)
    for mark in ("Gutenberg", "Standard Ebooks", "\ufffd", "\xad"):
        assert not any(mark in document.text for document in documents)


@pytest.mark.parametrize(
    ("name", "chapters", "first"),
    [
        ("idpf_moby-dick.epub", 136, "Chapter 1. Loomings."),
        ("pg_frankenstein.epub", 28, "Letter 1"),
        ("se_london_lost-face.epub", 7, "Lost Face"),
        ("idpf_wasteland-woff-obf.epub", 6, "I. THE BURIAL OF THE DEAD"),
        ("se_stub.kepub.epub", 1, "I"),
    ],
)
def test_chapters(books_in, name, chapters, first):
    [document] = books_in(f"epub/{name}")
    assert (len(document.chapters), document.chapters[0].title) == (chapters, first)
    assert document.unread is None


def test_what_cannot_be_read(books_in):
    results = books_in("other/*password*", "other/*.kfx")
    assert [result.error.code for result in results] == ["password", "unsupported"]


def test_a_comic_is_read_from_its_fallback_pages(books_in):
    [document] = books_in("epub/*haruko*")
    assert "ちょっとした好奇心だった" in document.text


@pytest.mark.parametrize(
    ("book", "chapters", "last"),
    [
        ("jude-the-obscure_153", 53, "Part 6, chapter 11"),
        ("jack-london_white-fang", 25, "Part 5, chapter 5"),
        ("sinclair-lewis_main-street", 39, "Chapter 39"),
        ("radclyffe-hall_the-well-of-loneliness", 56, "Book 5, chapter 56"),
        ("black-beauty_271", 49, "Chapter 49"),
        ("yevgeny-zamyatin_we", 40, "Record 40"),
        ("john-galsworthy_the-forsyte-saga", 74, None),
    ],
)
def test_novels_chapters(shared_data, book, chapters, last):
    [document] = read_paths([shared_data / "books" / f"{book}.txt.gz"])
    assert (len(document.chapters), document.chapters[-1].name) == (chapters, last)
    assert document.unread is None


def test_a_calibre_library(shared_data):
    listing = Listing([shared_data / "files" / "calibre-library"])
    assert ([path.suffix for path in listing], listing.passed_over) == ([".epub"], 3)
