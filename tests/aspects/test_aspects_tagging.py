import io
import itertools
import json
import shutil
import threading

import pytest
from made_up_posts import INSULT, PHRASES, post, write_posts

from trigcore import Cancelled, Tagger, batches
from trigcore.document import Unreadable
from trigcore.errors import InputError
from trigcore.reports import write_report
from trigcore_export.aspects.posts import read_posts
from trigcore_export.aspects.recipe import export, train
from trigcore_export.training.release import release

DANGEROUS = f"😀 @ani {INSULT}, merebut pekerjaan; akan MEMBUNUH!"
CALM = "selamat pagi kota, terima kasih kampung. "


@pytest.fixture(scope="module")
def posts(tmp_path_factory):
    return read_posts(write_posts(tmp_path_factory.mktemp("posts") / "posts.jsonl"))


@pytest.fixture(scope="module")
def model(posts, tmp_path_factory):
    folder = tmp_path_factory.mktemp("aspects")
    trained = train(posts, "characters", {"kcoa": "kecoa"}, "linear-svm")
    return release(export(trained), folder, name="made-up", licence="MIT").folder


@pytest.fixture(scope="module")
def moderator(model):
    return Tagger(model, quotes=True)


def test_a_post_gets_its_aspects_their_words_and_a_verdict(moderator):
    result = moderator.tag(DANGEROUS)
    assert result.to_dict()["verdict"] == {"label": "dangerous", "score": 0.565}
    assert {w.label for w in result.warnings} == {"social-context", "accusation-in-a-mirror"}
    for warning in result.warnings:
        best = warning.passages[0]
        assert DANGEROUS[best.start : best.end].lower() in PHRASES[warning.label].split()


def test_slang_is_read_as_its_standard_word_and_quoted_once_as_written(moderator):
    [warning] = moderator.tag(f"{INSULT} seperti KCOA kecoa kecoa").warnings
    assert (warning.label, [p.quote for p in warning.passages]) == ("dehumanization", ["KCOA"])


def test_the_gate_keeps_aspects_from_a_harmless_post(moderator):
    result = moderator.tag(CALM)
    assert (result.status, result.verdict.label, result.warnings) == ("ok", "neither", ())
    assert result.not_assessed == ("attack-on-women-and-children",)


@pytest.mark.parametrize(
    ("text", "code"),
    [
        ("", "no-text"),
        ("RT @ani 123 😀 https://t.co/x", "no-text"),
        ("zebra", "no-text"),
        ("I hate every one of those people", "language"),
        ("猫が寝ている", "language"),
    ],
)
def test_what_cannot_be_judged_gets_no_verdict(moderator, text, code):
    result = moderator.tag(text)
    assert (result.status, result.error.code, result.verdict) == ("error", code, None)


def test_a_long_post_is_read_in_windows_to_its_end(moderator):
    chapters = [CALM * 3000, f"{INSULT} seperti kecoa " * 5]
    result = moderator.tag_chapters(chapters)
    best = next(w for w in result.warnings if w.label == "dehumanization").passages[0]
    assert (result.status, best.chapter, best.quote) == ("ok", 2, "kecoa")


def test_a_long_foreign_stretch_makes_the_result_partial(moderator):
    result = moderator.tag(CALM * 10 + "what we would never have seen " * 10)
    assert (result.status, result.error.code) == ("partial", "language")


def test_the_weights_and_the_gates_thresholds_come_from_the_bundle(model, tmp_path):
    folder = shutil.copytree(model, tmp_path / "model")
    manifest = json.loads((folder / "manifest.json").read_text())
    manifest["settings"]["verdict"]["dangerous_above"] = 0.565
    manifest["settings"]["gate"]["high"] = 0
    (folder / "manifest.json").write_text(json.dumps(manifest))
    assert Tagger(folder).tag(DANGEROUS).verdict.label == "hate"
    assert Tagger(folder).tag(CALM).verdict.label == "neither"
    assert Tagger(folder, sensitivity="high").tag(CALM).verdict.label != "neither"


def test_a_result_does_not_depend_on_its_neighbours(model, posts):
    unreadable = Unreadable("row", InputError("bad-row", "Broken."))
    documents = [post(""), unreadable, *(post(each.text) for each in posts), post(CALM * 30)] * 2
    alone = list(map(Tagger(model).tag_document, documents))
    assert list(Tagger(model).tag_documents(documents)) == alone
    assert list(Tagger(model).tag_documents(documents[::-1])) == alone[::-1]


@pytest.mark.parametrize(("text", "ahead"), [(CALM, 256), (CALM * 1000, 3)], ids=["short", "long"])
def test_an_endless_input_is_read_only_a_batch_ahead(moderator, text, ahead):
    taken = itertools.count()
    assert next(moderator.tag_documents(post(text) for _ in taken)).status == "ok"
    assert next(taken) <= ahead


def test_a_slow_source_does_not_wait_for_a_full_batch(monkeypatch):
    monkeypatch.setattr(batches, "monotonic", itertools.count().__next__)
    assert [len(batch) for batch in batches.batches([post(CALM)] * 3)] == [1, 1, 1]


def test_the_table_never_shows_hate_as_clear(moderator):
    table = io.StringIO()
    write_report("table", map(moderator.tag, [f"{INSULT} kota pasar", DANGEROUS, CALM]), table)
    plain, dangerous, calm, _ = table.getvalue().split("\n\n")
    assert plain.split("\n")[1].split() == ["HATE", "0.000"]
    assert "no warnings" not in plain
    assert "DANGEROUS" in dangerous
    assert "MEMBUNUH" in dangerous
    assert "neither" in calm


def test_eval_scores_the_gate_on_a_training_file(cli, model, tmp_path):
    run = cli("eval", write_posts(tmp_path / "posts.jsonl"), "--model", model, "--format", "json")
    gate = json.loads(run.stdout)["labels"]["hate"]
    assert gate["positives"] > 0
    assert gate["f1"] > 0.9


def test_a_tweet_column_is_found_and_hate_without_aspects_is_counted(cli, model, tmp_path):
    (tmp_path / "tweets.csv").write_text(f"Tweet,HS\n{INSULT},1\n")
    run = cli("tag", tmp_path / "tweets.csv", "--model", model, "--format", "jsonl")
    assert (run.lines[0]["verdict"]["label"], run.lines[0]["warnings"]) == ("hate", [])
    assert "1 with warnings" in run.stderr


def test_a_long_post_reports_progress_and_can_be_cancelled(moderator):
    cancel, steps = threading.Event(), []
    moderator.tag(CALM * 30, progress=lambda done, total: steps.append(done / total))
    assert len(steps) > 1
    assert steps == sorted({*steps, 1})
    with pytest.raises(Cancelled):
        moderator.tag(CALM * 30, progress=lambda *_: cancel.set(), cancel=cancel)
