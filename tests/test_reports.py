import csv
import io
import json
import re
from dataclasses import replace

import pytest
from hypothesis import given
from hypothesis import strategies as st
from selectolax.lexbor import LexborHTMLParser
from tiny_model import CALM

from trigcore.document import AuthorTags, Chapter, Document, Unreadable
from trigcore.errors import InputError
from trigcore.reports import write_report
from trigcore.reports.csv import LONGEST_CELL
from trigcore.result import Answer, Finding, Passage, Problem, Result, Verdict

QUIET = CALM * 10
GRIM = Document(
    "shelf/grim.epub",
    (
        Chapter(QUIET, "Morning"),
        Chapter(f"A corpse lay there. {QUIET}", "The Butler Did It"),
        Chapter(f"{QUIET} Another corpse.", "Evening"),
    ),
    "Zoë’s 物語",
    AuthorTags(("Gore",), ("blood",), "chose-not-to-warn"),
)
TORN = Document("torn.epub", (Chapter(QUIET),), unread=InputError("damaged", "A page is missing."))
LOCKED = Unreadable("locked.epub", InputError("drm", "The book has DRM."))
CLEAN = Document("clean.txt", (Chapter(QUIET),))
AWKWARD_TEXT = st.lists(
    st.sampled_from(
        [*"=+-@;,\"' \t\r\n\x00\x07\x9b\u202e\udc80＝&a", "\x1b[2J", "<img src=x>", "</h2>", "<!--"]
    ),
    min_size=1,
).map("".join)


@pytest.fixture(scope="module")
def results(tagger):
    reader = tagger.with_options(avoid=["death", "blood", "violence", "underage"])
    return list(reader.tag_documents([LOCKED, GRIM, TORN, CLEAN]))


def report(format, results):
    stream = io.StringIO(newline="")
    write_report(format, results, stream)
    return stream.getvalue()


def rows(results):
    return list(csv.DictReader(io.StringIO(report("csv", results).removeprefix("\ufeff"))))


def saying(text):
    """A result with this text in every field that a file or a custom model can fill."""
    return Result(
        id=text,
        status="partial",
        title=text,
        error=Problem("damaged", text),
        words=1,
        characters=9,
        chapters=2,
        model=text,
        warnings=(Finding(text, 0.9, (Passage(1, text, 0, 9, 0.9, text, f"{text}."),)),),
        scores={text: 0.9},
        tags=AuthorTags((text,), (text,), "tagged"),
        not_assessed=(text,),
        avoid={text: Answer("found", (1,))},
    )


@pytest.mark.parametrize("format", ["table", "jsonl", "csv", "pan", "html"])
def test_each_result_is_written_before_the_next_is_made(format, results, tmp_path):
    path = tmp_path / "report"

    def watched():
        for result in results:
            yield result
            assert result.id in path.read_text("utf-8")

    with path.open("w", encoding="utf-8") as stream:
        write_report(format, watched(), stream)
    assert results[-1].id in path.read_text("utf-8")


@pytest.mark.parametrize("format", ["table", "csv", "html"])
def test_nothing_spoils_unless_quotes_are_asked_for(format, tagger):
    plain = report(format, [tagger.tag_document(GRIM)])
    quoted = report(format, [tagger.with_options(quotes=True).tag_document(GRIM)])
    assert "corpse" not in plain
    assert "corpse" in quoted
    assert "Butler" not in plain + quoted


@pytest.mark.parametrize("format", ["table", "csv", "html"])
def test_a_book_that_was_not_read_whole_never_looks_clear(format, results):
    locked, _, torn, _ = (report(format, [result]).lower() for result in results)
    assert "not assessed" in locked
    assert "only partly assessed" in torn
    assert not re.search("no warnings|not found", locked + torn)


@pytest.mark.parametrize("format", ["table", "csv", "html"])
def test_a_verdict_is_shown(format):
    warning = Finding("dehumanization", 0.8, ())
    post = Result("post", "ok", warnings=(warning,), verdict=Verdict("dangerous", 0.675))
    assert "dangerous" in report(format, [post]).lower()


@given(AWKWARD_TEXT)
def test_the_table_holds_nothing_that_a_terminal_obeys(text):
    table = report("table", [saying(text)])
    assert table.replace("\n", "").isprintable()
    assert all(line.startswith(("  ", "Not assessed")) for line in table.split("\n")[1:] if line)


@given(AWKWARD_TEXT)
def test_pan_keeps_ids_exactly_and_is_safe_to_print(text):
    line = report("pan", [saying(text)])
    assert line[:-1].isascii()
    assert line[:-1].isprintable()
    assert json.loads(line) == {"work_id": text, "labels": [text]}


@given(AWKWARD_TEXT, st.sampled_from(",;\t"))
def test_no_cell_is_a_formula_whatever_the_spreadsheet_splits_on(text, separator):
    content = report("csv", [saying(text)]).encode().decode("utf-8-sig")
    assert len(content.splitlines()) == 2
    for row in csv.reader(io.StringIO(content), delimiter=separator):
        assert not [cell for cell in row if cell.lstrip().startswith(tuple("=+-@＝"))]


@given(AWKWARD_TEXT)
def test_text_adds_no_markup_to_the_page(text):
    def outline(text):
        page = LexborHTMLParser(report("html", [saying(text)]).encode())
        return [(node.tag, list(node.attributes)) for node in page.css("*")]

    assert outline(text) == outline("plain")


def test_csv_gives_one_full_row_for_each_input(results):
    locked, grim, torn, clean = rows(results)
    expected = {
        "title": "Zoë’s 物語",
        "warnings": "death",
        "where": "death (0.98) chapters 2-3",
        "declared": "blood",
        "undeclared": "death",
        "author_stance": "chose-not-to-warn",
        "skip_chapters": "chapters 2-3",
        "avoid_death": "found",
        "avoid_blood": "found",
        "avoid_violence": "not found",
        "avoid_underage": "unknown",
    }
    assert {column: grim[column] for column in expected} == expected
    assert [row["warnings"] for row in (locked, torn, clean)] == [
        "NOT ASSESSED",
        "ONLY PARTLY ASSESSED",
        "",
    ]
    assert (locked["error_code"], locked["words"], locked["avoid_death"]) == ("drm", "", "unknown")
    assert "underage" in clean["not_assessed"]


def test_a_cell_fits_a_spreadsheet(results):
    (row,) = rows([replace(results[1], title="🌞" * 40_000)])
    assert row["title"] == "🌞" * (LONGEST_CELL - 1) + "…"
    assert len(row["title"].encode("utf-16-le")) // 2 <= 32_767


def test_an_empty_run_gives_a_whole_report():
    assert report("csv", []).startswith("\ufeffid,title,")
    assert "0 books" in LexborHTMLParser(report("html", [])).css_first("footer").text()


def test_the_page_sets_the_author_apart_from_the_model(results):
    book = LexborHTMLParser(report("html", results)).css("article")[1]
    assert [topic.text() for topic in book.css(".topic")] == ["death not declared"]
    assert [answer.text() for answer in book.css(".answers li")] == [
        "death: found",
        "blood: found (declared; place unknown)",
        "violence: not found",
        "underage: unknown",
    ]
    for line in ("Declared by the author: blood", "chose not to warn", "Chapters to skip: 2-3"):
        assert line in book.text()


def test_a_strip_stays_small_however_many_passages_it_has(results):
    passages = tuple(Passage(1, None, 100 * n, 100 * n + 10, 0.9) for n in range(10_000))
    book = replace(results[3], characters=2_000_000, warnings=(Finding("death", 0.9, passages),))
    assert LexborHTMLParser(report("html", [book])).css_first("path").attributes["d"] == "M0 0H100"


def test_the_command_writes_csv_that_a_spreadsheet_takes_for_utf8(cli, tiny_model, tmp_path):
    story, output = tmp_path / "Zoë.txt", tmp_path / "shelf.csv"
    story.write_text(QUIET)
    run = cli("tag", story, "--model", tiny_model, "--format", "csv", "--output", output)
    assert run.returncode == 0
    content = output.read_bytes()
    assert content.startswith(b"\xef\xbb\xbfid,")
    assert "Zoë.txt".encode() in content
    assert content.count(b"\r\n") == content.count(b"\r") == 2
