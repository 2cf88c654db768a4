import json

from tiny_model import CALM


def test_it_measures_the_sample_when_given_nothing(cli, tiny_model):
    run = cli("bench", "--model", tiny_model, "--threads", 1)
    assert run.returncode == 0, run.stderr
    assert "100,000 words in 40 texts" in run.stdout
    assert "on a novel" in run.stdout
    assert "on CPU, 1 thread" in run.stdout


def test_json_counts_what_was_and_was_not_assessed(cli, tiny_model, tmp_path):
    (tmp_path / "story.txt").write_text(CALM * 10 + "A corpse lay there.")
    (tmp_path / "empty.txt").touch()
    figures = json.loads(cli("bench", tmp_path, "--model", tiny_model, "--format", "json").stdout)
    assert (figures["texts"], figures["not_assessed"], figures["words"]) == (1, 1, 164)
    assert 0 < figures["coverage"] < 1
    assert figures["stage_shares"].keys() >= {"read", "clean", "screen", "encode", "sum up"}


def test_nothing_readable_gives_no_figures(cli, tiny_model, tmp_path):
    run = cli("bench", tmp_path / "missing.txt", "--model", tiny_model)
    assert (run.returncode, run.stdout) == (2, "")
    assert "None of the texts" in run.stderr
