import csv
import io
from dataclasses import replace

import pytest
from lxml.html import document_fromstring

from trigcore.reports import write_report
from trigcore.reports.stored import without_quotes
from trigcore.result import Finding, Passage, Problem, Result, Verdict
from trigcore.runs.reports import format_of, read_entries

TEXT = "=1+1 😀 <script>\nbunuh & <b>"
WORD = Passage(1, None, TEXT.index("bunuh"), TEXT.index(" &"), 0.9)
CALL = Result(
    "<call>",
    "ok",
    warnings=(Finding("call-to-violence", 0.9, (WORD,)), Finding("threat-to-group", 0.6, (WORD,))),
    verdict=Verdict("dangerous", 1.9),
    post=TEXT,
)
CALM = Result("calm", "ok", verdict=Verdict("neither", 0), post="pagi")
FOREIGN = Result("foreign", "error", error=Problem("language", "Not Indonesian."))
POSTS = [
    FOREIGN,
    CALM,
    replace(CALM, id="half", status="partial", error=FOREIGN.error),
    replace(CALM, id="hate", verdict=Verdict("hate", 0)),
    replace(CALM, id="aspects", verdict=Verdict("dangerous", 0.7)),
    CALL,
]


def report(format, results):
    stream = io.StringIO()
    write_report(format, results, stream)
    return stream.getvalue()


def test_the_page_lists_posts_by_verdict_gravest_first():
    page = document_fromstring(report("html", POSTS))
    listed = [
        (part.get("id"), [name.text_content() for name in part.find_class("id")])
        for part in page.iter("details")
    ]
    assert listed == [
        ("dangerous", ["<call>", "aspects"]),
        ("hate", ["hate"]),
        ("unjudged", ["foreign", "half"]),
        ("neither", ["calm"]),
    ]
    assert "6 posts" in page.find(".//footer").text_content()


def test_a_post_stays_text_and_its_telling_word_is_marked_once():
    page = document_fromstring(report("html", [CALL]))
    assert page.find(".//blockquote").text_content() == TEXT.replace("\n", "")
    marks = [mark.text_content() for mark in page.iter("mark") if "call" in mark.classes]
    assert marks == ["bunuh"]
    assert not page.xpath("//script | //blockquote//b")


def test_the_csv_holds_the_post_and_never_a_formula():
    [row] = csv.DictReader(io.StringIO(report("csv", [CALL])))
    assert row["post"] == "'=1+1 😀 <script> bunuh & <b>"


@pytest.mark.parametrize("format", ["csv", "html", "table", "jsonl"])
def test_without_quotes_no_report_holds_the_post(format):
    assert "bunuh" not in report(format, [without_quotes(CALL)])


def test_a_stopped_run_shows_what_it_found_and_has_no_footer():
    def stopped():
        yield from POSTS
        raise KeyboardInterrupt

    stream = io.StringIO()
    with pytest.raises(KeyboardInterrupt):
        write_report("html", stopped(), stream)
    page = document_fromstring(stream.getvalue())
    assert (len(page.xpath("//article")), page.xpath("//footer")) == (len(POSTS), [])


def test_a_later_run_can_read_the_page_back():
    file = io.BytesIO(report("html", POSTS).encode())
    assert format_of(file) == "html"
    assert {each.id for each in read_entries(file, "html")} == {each.id for each in POSTS[1:]}
