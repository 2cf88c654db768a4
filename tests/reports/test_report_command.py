"""`trigcore report`, in this process. results-0.1.jsonl was written by trigcore 0.1.0."""

import csv
import io
import json
from dataclasses import replace
from pathlib import Path

import pytest
from made_results import asked, book, finding, scene
from typer.testing import CliRunner

from trigcore.errors import SetupError
from trigcore.frontends.cli import app
from trigcore.result import Result

OLD = Path(__file__).with_name("results-0.1.jsonl")
GRIM = book(
    "Grim", finding("suicide", scene(41, "minor", quote="Her words.")), fingerprint="a" * 32
)


def report(*arguments, input=None):
    return CliRunner().invoke(app, ["report", *map(str, arguments)], input, catch_exceptions=False)


def answers(*arguments):
    lines = report(*arguments, "--format", "jsonl").stdout.splitlines()
    return [json.loads(line).get("avoid") for line in lines]


@pytest.fixture
def store(tmp_path):
    def write(*results):
        path = tmp_path / "results.jsonl"
        path.write_text("".join(json.dumps(result.to_dict()) + "\n" for result in results))
        return path

    return write


@pytest.mark.parametrize("format", ["table", "csv", "html", "pan", "jsonl"])
def test_every_report_is_made_from_old_results_without_the_books(format, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    run = report(OLD, "--format", format)
    assert run.exit_code == 1
    assert "7 texts assessed, 5 with warnings, 1 NOT assessed" in run.stderr
    for line in OLD.read_text().splitlines():
        assert json.loads(line)["id"] in run.stdout


def test_old_results_lose_nothing():
    copies = report(OLD, "--format", "jsonl").stdout.splitlines()
    for old, copy in zip(OLD.read_text().splitlines(), copies, strict=True):
        assert json.loads(old).items() <= json.loads(copy).items()


def test_an_answer_from_the_quick_reading_says_so():
    # The quick reading of 0.1.0 missed the suicidal thoughts in Frankenstein.
    run = report(OLD, "--avoid", "suicide,Dog Death,war")
    frankenstein = next(part for part in run.stdout.split("\n\n") if "Frankenstein" in part)
    assert "Avoid suicide: not found (quick reading)" in frankenstein
    assert "Avoid war: unknown" in frankenstein
    assert "Avoid animal-death: found" in run.stdout
    assert "For 7 texts, answers come from the quick reading" in run.stderr
    assert "war was not looked for in 7 texts" in run.stderr
    table = report(OLD, "--avoid", "suicide", "--format", "csv").stdout.removeprefix("\ufeff")
    assert next(csv.DictReader(io.StringIO(table)))["quick_reading"] == "suicide"


def test_only_what_the_run_asked_about_counts_as_read_closely(store, tmp_path):
    (with_avoid,) = asked([book("A")], death="minor")
    path = store(with_avoid, book("B", options={"thorough": True}), book("C"))
    again = tmp_path / "again.jsonl"
    report(path, "--avoid", "death,blood", "--output", again)
    for source in (path, again):
        quick = [
            [topic for topic, answer in each.items() if answer.get("quick")]
            for each in answers(source, "--avoid", "death,blood")
        ]
        assert quick == [["blood"], [], ["death", "blood"]]


def test_answering_again_does_not_make_a_quick_reading_a_close_one(store):
    line = report(store(book("A")), "--avoid", "death", "--format", "jsonl").stdout
    (again,) = asked([Result.from_dict(json.loads(line))], death="graphic")
    assert again.avoid["death"].quick


def test_with_no_topics_every_book_answers_those_of_the_stored_runs(store):
    path = store(book("A"), *asked([GRIM], suicide="minor"))
    assert [each["suicide"]["status"] for each in answers(path)] == ["not found", "found"]


def test_the_profile_gives_topics_levels_and_corrections(store, profile_path):
    path = store(GRIM, replace(GRIM, fingerprint="b" * 32))
    profile_path.parent.mkdir()
    profile_path.write_text(
        '[avoid]\nsuicide = "moderate"\n[topics.spiders]\n'
        f'[[corrections]]\naction = "dismiss"\nbook = "{"a" * 32}"\nlabel = "suicide"\n'
    )
    dismissed, milder = answers(path)
    assert (dismissed["suicide"]["reason"], milder["suicide"]["status"]) == (
        "dismissed",
        "possible",
    )
    assert milder["spiders"]["status"] == "unknown"
    assert answers(path, "--no-profile") == [None, None]


def test_a_typo_is_refused(store):
    with pytest.raises(SetupError, match="Did you mean 'suicide'"):
        report(store(GRIM), "--avoid", "suicde")


@pytest.mark.parametrize("format", ["table", "csv", "html"])
def test_stored_quotes_are_shown_only_when_asked_for(format, store):
    assert "Her words" not in report(store(GRIM), "--format", format).stdout
    assert "Her words" in report(store(GRIM), "--format", format, "--quotes").stdout


def test_a_damaged_line_is_named_and_the_rest_are_reported(store):
    path = store(GRIM, book("Cut"), book("Last"))
    first, cut, last = path.read_text().splitlines()
    path.write_text(f"{first}\n{cut[:90]}\n\n{last}\n")
    run = report(path)
    assert run.exit_code == 1
    assert "NOT ASSESSED (bad-row): Line 2 is not a result" in run.stdout
    assert "Last" in run.stdout


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_results_are_read_from_a_pipe_however_a_shell_saved_them(encoding, store):
    content = store(GRIM).read_text().replace("\n", "\r\n").encode(encoding)
    run = report("-", input=content)
    assert (run.exit_code, run.stdout) == (0, report(store(GRIM)).stdout)


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (None, "Cannot read"),
        ("", "holds no results"),
        ('{"text": "A story."}\n', "does not start with a result"),
        ("A story.\n", "does not start with a result"),
    ],
)
def test_what_is_not_results_is_refused_before_anything_is_written(content, cause, tmp_path):
    path, output = tmp_path / "given.jsonl", tmp_path / "shelf.html"
    if content is not None:
        path.write_text(content)
    with pytest.raises(SetupError, match=cause):
        report(path, "--output", output)
    assert not output.exists()


def test_the_output_replaces_its_own_page_and_nothing_else(store, tmp_path):
    path, page, diary = store(GRIM), tmp_path / "shelf.html", tmp_path / "diary.html"
    diary.write_text("<p>Mine.</p>")
    before = path.read_bytes()
    report(path, "--output", page)
    report(path, "--output", page, "--avoid", "suicide")
    assert "suicide: <b>found" in page.read_text("utf-8")
    with pytest.raises(SetupError, match="--overwrite"):
        report(path, "--output", diary)
    with pytest.raises(SetupError, match="one of the inputs"):
        report(path, "--output", path, "--overwrite")
    assert (diary.read_text(), path.read_bytes()) == ("<p>Mine.</p>", before)
    report(path, "--output", diary, "--overwrite")
    assert "Grim" in diary.read_text("utf-8")
