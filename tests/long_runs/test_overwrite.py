"""Without `--overwrite`, only trigcore's own results are replaced, and only by as good ones."""

import json
import shutil
from pathlib import Path
from typing import get_args

import pytest
from long_run_tools import contents, names_here, rows, story

from trigcore import Tagger
from trigcore.errors import SetupError
from trigcore.reports import Format
from trigcore.result import Problem, Result
from trigcore.runs.guard import write_results
from trigcore.runs.output import write_file

every_format = pytest.mark.parametrize("format", get_args(Format))
# Written by version 0.1 for the `shelf` fixture.
OLD_REPORTS = Path(__file__).parent / "reports-0.1"


def assert_refused(run, *arguments, because="--overwrite"):
    before = contents(Path())
    done = run(*arguments)
    assert (done.returncode, contents(Path())) == (2, before)
    assert because in done.stderr


@pytest.fixture
def write(tag, format):
    return lambda *arguments: tag(*arguments, "--output", "report", "--format", format)


@every_format
@pytest.mark.parametrize(
    "content",
    [
        story(9),
        "The Mill  (4,559 words)\n\nIt rained.\n",
        "A Poem\n  that is indented\n\n",
        rows([1]),
        '{"work_id": "w1", "labels": [0, 1]}\n',
        "\ufeffid,title,status,text\n1,A,ok,Rain.\n",
        "<!doctype html>\n<title>A story</title>\n",
        "\nRain.",
        "\0\0\0 ftyp",
    ],
    ids=range(9),
)
def test_a_users_file_is_not_replaced(write, shelf, content):
    Path("report").write_text(content, "utf-8")
    assert_refused(write, shelf)


@every_format
def test_overwrite_replaces_anything_but_an_input(tag, write, shelf, format):
    Path("report").write_text("Hours of work." * 5000)
    write(shelf, "--overwrite")
    assert Path("report").read_bytes().decode() == tag(shelf, "--format", format).stdout
    assert names_here() == ["report", "shelf"]


def test_a_glob_after_output_does_not_cost_the_first_story(tag, shelf):
    assert_refused(tag, "--output", *sorted(shelf.glob("*.txt")))


@every_format
def test_the_same_command_works_again(tag, shelf, format):
    awkward = ["=1+1", "a;-b", "it's", "two  spaces", "<b>&amp;", "line\nbreak", "é\ud83d", "w1"]
    works = [json.dumps({"id": id, "title": "A  B", "text": story(1)}) + "\n" for id in awkward]
    (shelf / "works.jsonl").write_text(rows([1]) + "".join(works))
    call = [shelf, "--quotes", "--avoid", "death", "--format", format]
    for number in 10, 11:
        (shelf / "0.txt").write_text(story(number))
        (shelf / f"{number}.txt").write_text(story(number + 10))
        wanted = tag(*call).stdout if number == 10 else None
        assert tag(*call, "--output", shelf / "report.txt").returncode == 1
        report = (shelf / "report.txt").read_bytes().decode()
        assert (wanted in (None, report), f"{number}.txt" in report) == (True, True)


@every_format
@pytest.mark.parametrize("is_old", [False, True])
def test_a_run_that_covers_less_is_refused_before_any_tagging(
    write, shelf, format, is_old, monkeypatch
):
    if is_old:
        shutil.copy(OLD_REPORTS / format, "report")
    else:
        write(shelf)
    with monkeypatch.context() as patch:
        patch.delattr(Tagger, "tag_documents")
        assert_refused(write, shelf / "0.txt", because=str(shelf / "1.txt"))
    assert write(shelf.absolute()).returncode == 1
    assert write(shelf / "0.txt", "--overwrite").returncode == 0


@every_format
def test_errors_do_not_replace_results(write, shelf):
    Path("works.jsonl").write_text(rows(range(6)))
    write("works.jsonl", shelf)
    assert_refused(write, "works.jsonl", shelf, "--text-column", "txet", because="no 'txet' column")
    (shelf / "0.txt").write_text(" ")  # known only once it has been read
    assert_refused(write, "works.jsonl", shelf, because="0.txt")


@pytest.mark.parametrize("format", ["table", "jsonl", "csv", "html"])
def test_a_partial_result_replaces_only_a_partial_one_or_an_error(tmp_path, format):
    def write(status):
        problem = None if status == "ok" else Problem("no-text", "A page is a picture.")
        result = Result("a", status, error=problem)
        write_results(tmp_path / "report", format, [result], inputs=[], overwrite=False)

    for status in "error", "error", "partial", "partial", "ok":
        write(status)
    with pytest.raises(SetupError, match="make worse"):
        write("partial")


@pytest.mark.parametrize(
    ("format", "old", "new"),
    [
        ("table", "\n\n", "\n\nRead this first.\n\n"),
        ("jsonl", '"status"', '"mine": 5, "status"'),
        ("csv", ",quotes", ",quotes,mine"),
        ("pan", '"labels"', '"mine": 5, "labels"'),
    ],
)
def test_a_report_with_the_users_notes_is_theirs(write, shelf, old, new):
    write(shelf)
    report = Path("report")
    report.write_bytes(report.read_bytes().replace(old.encode(), new.encode()))
    assert_refused(write, shelf, because="did not write")


@every_format
def test_a_report_that_was_cut_short_can_be_written_again(write, shelf, format):
    write(shelf)
    whole = Path("report").read_bytes()
    Path("report").write_bytes(whole[: whole.rindex(b"7.txt") + 20])
    assert (write(shelf).returncode, Path("report").read_bytes()) == (1, whole)


def test_another_corpus_with_the_same_ids_replaces_nothing(tag, uninterrupted, out):
    first, second = Path("a.jsonl"), Path("b.jsonl")
    first.write_text(rows(range(4)))
    second.write_text(rows(range(4)).replace("On day", "In week"))
    tag(first, "--output", out)
    assert_refused(tag, second, "--output", out)
    first.write_text(rows(range(4)).replace("day 2", "day two"))
    assert tag(first, "--output", out).returncode == 0
    assert tag(second, "--output", out, "--resume").returncode == 0
    assert out.read_text() == uninterrupted(second, first)
    first.write_text(rows(range(4)))
    tag(first, "--output", out, "--resume")
    assert out.read_text().startswith(uninterrupted(first, second))


def test_rows_from_an_earlier_version_are_matched_by_id(tag, out):
    Path("a.jsonl").write_text(rows(range(3)))
    old = [Result(f"w{n}", "ok", digest=str(n) * 32).to_dict() for n in range(3)]
    out.write_text("".join(json.dumps(line) + "\n" for line in old))
    assert tag("a.jsonl", "--output", out).returncode == 0


def test_a_moved_shelf_is_known_by_its_texts(tag, uninterrupted, shelf, out):
    tag(shelf, "--output", out)
    tag(shelf.rename("moved"), "--output", out)
    assert out.read_text() == uninterrupted("moved")


def test_only_pans_format_replaces_what_may_be_true_labels(tag, out):
    Path("works.jsonl").write_text(rows([1]))
    out.write_text('{"work_id": "w1", "labels": ["death"]}\n')
    assert_refused(tag, "works.jsonl", "--output", out)


@every_format
def test_a_run_that_fails_leaves_the_old_report(write, shelf, monkeypatch):
    write(shelf)
    before, tag_documents = Path("report").read_bytes(), Tagger.tag_documents

    def failing(self, documents):
        yield next(tag_documents(self, documents))
        raise OSError(28, "No space left on device")

    monkeypatch.setattr(Tagger, "tag_documents", failing)
    for flags in [], ["--overwrite"]:
        assert (write(shelf, *flags).returncode, Path("report").read_bytes()) == (1, before)


def test_any_other_file_appears_whole_or_not_at_all(tmp_path):
    book, copy = tmp_path / "book.epub", tmp_path / "copy.epub"
    book.write_bytes(b"Book")

    def write(path, content, overwrite=False, **options):
        with write_file(path, inputs=[book], overwrite=overwrite, **options) as file:
            file.write(content)

    with pytest.raises(TypeError):
        write(copy, None)
    assert contents(tmp_path) == {book: b"Book"}
    write(copy, b"1")
    with pytest.raises(SetupError, match="--overwrite"):
        write(copy, b"2")
    write(copy, b"3", may_replace=lambda old: old.read() == b"1")
    with pytest.raises(SetupError, match="one of the inputs"):
        write(book, b"4", overwrite=True)
    assert contents(tmp_path) == {book: b"Book", copy: b"3"}
