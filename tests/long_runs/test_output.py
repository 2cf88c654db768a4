"""`--output` loses nothing that it was not asked to replace."""

import os
from pathlib import Path

import pytest
from long_run_tools import count_lines, feed, names_here, rows, start, wait_until

from trigcore.result import Finding, Result
from trigcore.runs.tally import Tally


@pytest.mark.parametrize("flags", [[], ["--resume"], ["--overwrite"]])
@pytest.mark.parametrize("linked", [False, True])
@pytest.mark.parametrize("row", ['{"text": "Rain."}', '{"schema": 1, "id": "a", "text": "Rain."}'])
def test_an_input_is_never_overwritten(tag, shelf, out, flags, linked, row):
    (corpus := shelf / "works.jsonl").write_text(row)
    out.hardlink_to(corpus)
    for given in shelf, corpus:
        run = tag(given, "--output", out if linked else corpus, *flags)
        assert (run.returncode, corpus.read_text()) == (2, row)
        assert "one of the inputs" in run.stderr


def test_standard_input_is_an_input_too(cli, tiny_model, out):
    out.write_text(rows([1]))
    with out.open() as corpus:
        run = cli("tag", "-", "--output", out, "--model", tiny_model, stdin=corpus)
    assert (run.returncode, out.read_text()) == (2, rows([1]))


def test_results_in_an_input_folder_are_not_an_input(tag, uninterrupted, shelf):
    wanted, inside = uninterrupted(shelf), shelf / "5-results.jsonl"
    for flags in [], [], ["--resume"]:
        tag(shelf, "--output", inside, *flags)
        assert inside.read_text() == wanted
        tag(*sorted(shelf.iterdir()), "--output", inside, *flags)
        assert inside.read_text() == wanted


def test_nor_is_a_redirected_standard_output(uninterrupted, tiny_model, shelf):
    wanted, inside = uninterrupted(shelf), shelf / "results.jsonl"
    with inside.open("w") as stream:
        start(shelf, "--format", "jsonl", "--model", tiny_model, stdout=stream).communicate()
    assert inside.read_text() == wanted


@pytest.mark.parametrize(
    "call", [["shlef"], ["shelf", "--avoid", "deth"], ["shelf", "--scheduler", "127.0.0.1"]]
)
def test_a_wrong_call_leaves_the_old_content(tag, shelf, out, call):
    out.write_text("Hours of work.")
    run = tag(*call, "--output", out, "--overwrite")
    assert (run.returncode, out.read_text()) == (2, "Hours of work.")


@pytest.mark.parametrize(
    ("name", "opening"), [("a.CSV", "\ufeffid,"), ("a.html", "<!doctype"), ("a.txt", "shelf")]
)
def test_the_name_gives_the_format(tag, shelf, name, opening):
    tag(shelf, "--output", name)
    assert Path(name).read_text("utf-8").lower().startswith(opening)


def test_the_closing_lines_name_what_was_passed_over(tag, shelf):
    for name in "cover.jpg", "page.png":
        (shelf / name).touch()
    named, summary = tag(shelf).stderr.splitlines()
    assert named == f"Passed over {shelf / 'page.png'}: a picture."
    assert "2 other files passed over" in summary


def test_texts_with_only_possible_warnings_are_counted_apart():
    tally, found = Tally(), (Finding("death", 0.5, ()),)
    for warnings, possible in (found, found), ((), found), ((), ()):
        tally.add(Result("a", "ok", warnings=warnings, possible=possible))
    assert tally.summary() == "3 texts assessed, 1 with warnings, 1 more with possible ones."


def test_a_device_can_be_the_output(tag, shelf):
    assert tag(shelf / "0.txt", "--output", os.devnull).returncode == 0
    assert tag(shelf / "0.txt", "--output", os.devnull, "--resume").returncode == 2


@pytest.mark.skipif(os.name == "nt", reason="there, the lock keeps this test from reading too")
@pytest.mark.parametrize("first_flags", [[], ["--resume"]])
def test_a_second_writer_is_refused(tag, tiny_model, shelf, out, first_flags):
    first = start("-", "--output", out, "--model", tiny_model, "--threads", 1, *first_flags)
    feed(first, rows(range(20)))
    wait_until(lambda: count_lines(out))
    for flags in [], ["--resume"]:
        second = tag(shelf, "--output", out, *flags)
        assert second.returncode == 2
        assert "Another run is writing" in second.stderr
    first.communicate()
    assert (first.returncode, count_lines(out)) == (0, 20)
    assert names_here() == [out.name, shelf.name]
