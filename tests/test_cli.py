import os
import subprocess
import sys

import pytest
from tiny_model import CALM

GRIM = "They found a corpse in the hall. "


@pytest.fixture
def shelf(tmp_path):
    (tmp_path / "a.txt").write_text(CALM * 3)
    (tmp_path / "b.epub").write_bytes(b"PK\x03\x04 cut short")
    (tmp_path / "c.md").write_text(f"# Title\n\n{CALM * 9}*{GRIM.strip()}*")
    (tmp_path / "cover.jpg").write_bytes(b"\xff\xd8")
    return tmp_path


@pytest.fixture
def tag(cli, tiny_model):
    return lambda *arguments, **options: cli("tag", *arguments, "--model", tiny_model, **options)


def test_an_unreadable_file_gets_its_own_error_and_the_rest_go_on(tag, shelf):
    run = tag(shelf, "--format", "jsonl")
    assert [line["status"] for line in run.lines] == ["ok", "error", "ok"]
    assert run.returncode == 1
    assert run.stderr == (
        "2 texts assessed, 1 with warnings, 1 NOT assessed, 1 other file passed over. Ran on CPU.\n"
    )


def test_offsets_count_into_what_text_prints(cli, tag, shelf):
    run = tag(shelf / "c.md", "--format", "jsonl", "--quotes")
    [passage] = run.lines[0]["warnings"][0]["passages"]
    assert run.returncode == 0
    assert cli("text", shelf / "c.md").stdout[passage["start"] : passage["end"]] == passage["quote"]
    assert passage["quote"].endswith(GRIM.strip())


def test_standard_input(tag):
    [line] = tag("-", "--format", "jsonl", input=GRIM).lines
    assert [warning["label"] for warning in line["warnings"]] == ["death"]


@pytest.mark.parametrize(
    "wrong", [["--avoid", "deth"], ["--format", "xml"], ["--threads", "0"], ["--output", "no/out"]]
)
def test_a_wrong_call_exits_2_with_no_results(tag, shelf, wrong):
    run = tag(shelf, *wrong, cwd=shelf)
    assert (run.returncode, run.stdout) == (2, "")
    assert "Traceback" not in run.stderr


def test_output_never_overwrites_an_input(tag, shelf):
    assert tag(".", "--output", shelf / "a.txt", cwd=shelf).returncode == 2
    assert (shelf / "a.txt").read_text() == CALM * 3


def test_pan_format_names_what_it_cannot_show(tag, shelf):
    run = tag("b.epub", "c.md", "--format", "pan", cwd=shelf)
    assert run.lines == [
        {"work_id": "b.epub", "labels": []},
        {"work_id": "c.md", "labels": ["death"]},
    ]
    assert run.returncode == 1
    assert run.stderr.startswith("b.epub: ")


def test_labels_says_which_are_not_assessed(cli, tiny_model):
    lines = dict(
        line.split(None, 1) for line in cli("labels", "--model", tiny_model).stdout.splitlines()
    )
    assert len(lines) == 32
    assert "not assessed" in lines["underage"]
    assert "not assessed" not in lines["death"]


def test_a_closed_pipe_ends_quietly(tiny_model, tmp_path):
    corpus = tmp_path / "works.jsonl"
    corpus.write_text(f'{{"text": "{GRIM}"}}\n' * 3000)
    command = [sys.executable, "-m", "trigcore", "tag", corpus, "--model", tiny_model]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE) as process:
        assert b"works.jsonl" in process.stdout.readline()
        process.stdout.close()
        assert process.stderr.read() == b""


def test_a_terminal_gets_a_progress_bar_and_the_results_stay_clean(tiny_model, shelf):
    pty = pytest.importorskip("pty")
    ours, theirs = pty.openpty()
    command = [sys.executable, "-m", "trigcore", "tag", shelf / "c.md", "--model", tiny_model]
    environment = os.environ | {"TERM": "xterm"}
    run = subprocess.run(command, stdout=subprocess.PIPE, stderr=theirs, env=environment)
    assert b"1 done" in os.read(ours, 1 << 16)
    assert b"death" in run.stdout
    assert b"\x1b" not in run.stdout
    os.close(ours)
    os.close(theirs)
