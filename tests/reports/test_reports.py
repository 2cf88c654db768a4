import csv
import io
import json
import re
from dataclasses import replace

import pytest
from hypothesis import given
from hypothesis import strategies as st
from lxml.html import fromstring
from made_results import asked, book, finding, scene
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
        warnings=(
            Finding(text, 0.9, (Passage(1, text, 0, 9, 0.9, text, f"{text}.", None, text),)),
        ),
        possible=(Finding(f"{text}?", 0.2, ()),),
        author=text,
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
    shown = (report(format, [result]).split("<body>")[-1].lower() for result in results)
    locked, _, torn, _ = shown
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
        page = fromstring(report("html", [saying(text)]).encode())
        return [(node.tag, list(node.attrib)) for node in page.iter()]

    assert outline(text) == outline("plain")


def test_csv_gives_one_full_row_for_each_input(results):
    locked, grim, torn, clean = rows(results)
    expected = {
        "title": "Zoë’s 物語",
        "warnings": "death",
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
    assert re.fullmatch(r"death \(.*2 scenes, \d+%\) chapters 2-3", grim["where"])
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
    assert "0 books" in fromstring(report("html", [])).find(".//footer").text_content()


def test_without_its_script_the_page_gives_the_answers_and_folds_the_rest(results):
    card = fromstring(report("html", results)).findall(".//article")[1]
    assert [answer.text_content() for answer in card.find_class("answers")[0]][:4] == [
        "death: found",
        "blood: found (declared by the author)",
        "violence: not found",
        "underage: unknown",
    ]
    assert "not declared by the author" in card.find_class("yours")[0].text_content()
    assert "chose not to warn" in card.xpath("string(.//details[not(@open)])")


GRADED = book(
    "Graded",
    finding("blood", scene(12, "minor")),
    finding("suicide", scene(41, "graphic", 1200, "Part 2, chapter 1"), scene(75, "minor")),
    possible=[finding("abuse", scene(42, "moderate", 600, "Part 2, chapter 1"))],
    author="A. Writer",
)


def test_the_table_gives_levels_shares_and_the_scenes_to_skip():
    table = report("table", asked([GRADED], suicide="minor", abuse="minor", racism="minor"))
    assert table.splitlines()[:10] == [
        "shelf/Graded.epub  Graded, by A. Writer  (18,000 words)",
        "  suicide               graphic   2 scenes, 1.8%  Part 2, chapter 1; at 75%",
        "  blood                 minor     1 scene, 0.6%   at 12%",
        "  abuse (possible)      moderate  1 scene, 0.6%   Part 2, chapter 1",
        "  Avoid suicide: found",
        "  Avoid abuse: possible",
        "  Avoid racism: not found",
        "  To skip: 2 scenes, 2.2% of the text",
        "    Part 2, chapter 1, at 41-42%  about 290 words  graphic  suicide, abuse",
        "    at 75%                        about 110 words  minor    suicide",
    ]


def test_csv_gives_levels_shares_and_how_much_to_skip():
    (row,) = rows(asked([GRADED], suicide="minor", abuse="minor"))
    expected = {
        "author": "A. Writer",
        "warnings": "blood, suicide",
        "possible": "abuse",
        "level": "graphic",
        "avoid_abuse": "possible",
        "skip_scenes": "2",
        "skip_share": "2.20%",
    }
    assert {column: row[column] for column in expected} == expected
    assert row["where"].endswith("| abuse (possible, moderate, 1 scene, 0.6%) Part 2, chapter 1")


@pytest.mark.parametrize("format", ["table", "csv", "html"])
@pytest.mark.parametrize("level", ["minor", None])
def test_no_score_is_shown_and_no_level_is_made_up(format, level):
    text = report(format, [book("A", finding("death", scene(12, level)))])
    if format == "html":
        text = fromstring(text).find(".//article").text_content()
    assert "87" not in text
    assert set(re.findall("minor|moderate|graphic", text)) == {level} - {None}


def test_a_book_with_only_a_possible_never_looks_clear():
    doubtful = [book("A", possible=[finding("suicide")])]
    assert rows(doubtful)[0]["warnings"] == "ONLY POSSIBLE"
    page = fromstring(report("html", doubtful)).find(".//article").text_content()
    for text in (report("table", doubtful), page):
        assert "possible" in text
        assert "no warnings" not in text


def test_the_skips_follow_her_level_and_name_what_cannot_be_skipped():
    tagged = replace(GRADED, tags=AuthorTags(("Racism",), ("racism",), "tagged"))
    table = report("table", asked([tagged], suicide="graphic", blood="graphic", racism="minor"))
    assert "To skip: 1 scene, 1.2% of the text" in table
    assert "Avoid blood: not found (milder than you mind)" in table
    assert "Cannot be skipped, as the place is unknown: racism" in table


def test_a_long_list_of_skips_still_names_every_chapter():
    result = book("A", finding("death", *map(scene, range(0, 100, 5))))
    assert "    and 8 more: chapters 7-10\n" in report("table", asked([result], death="minor"))


def test_an_own_topic_that_was_not_found_is_said_to_be_a_search():
    result = book(
        "A",
        scores={"car": 0.1, "car crash": 0.1},
        avoid=dict.fromkeys(["car", "car crash"], Answer("not found")),
        options={"topic": "spiders; car crash (+pile-up)"},
    )
    assert report("table", [result]).splitlines()[2:4] == [
        "  Avoid car: not found",
        "  Avoid car crash: not found (by a search for related words)",
    ]


def test_pan_keeps_to_its_labels_in_its_order():
    found = map(finding, ["war", "blood", "car crash", "violence"])
    result = book("A", *found, possible=[finding("death")])
    result.scores["car crash"] = 0.9
    assert json.loads(report("pan", [result]))["labels"] == ["violence", "blood"]


def test_the_command_writes_csv_that_a_spreadsheet_takes_for_utf8(cli, tiny_model, tmp_path):
    story, output = tmp_path / "Zoë.txt", tmp_path / "shelf.csv"
    story.write_text(QUIET)
    run = cli("tag", story, "--model", tiny_model, "--format", "csv", "--output", output)
    assert run.returncode == 0
    content = output.read_bytes()
    assert content.startswith(b"\xef\xbb\xbfid,")
    assert "Zoë.txt".encode() in content
    assert content.count(b"\r\n") == content.count(b"\r") == 2
