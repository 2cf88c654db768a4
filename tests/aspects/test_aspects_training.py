import csv
import gzip
import json
import subprocess
import sys
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from made_up_posts import INSULT, post, write_posts
from scipy import sparse
from sklearn.naive_bayes import MultinomialNB
from sklearn.svm import LinearSVC

from trigcore import SetupError, Tagger
from trigcore.runtime.session import Session
from trigcore_export.aspects.classifiers import CLASSIFIERS, Linear
from trigcore_export.aspects.graph import Graph, run_graph
from trigcore_export.aspects.posts import Post, read_posts
from trigcore_export.aspects.recipe import export, train
from trigcore_export.aspects.tweets import read_tweets
from trigcore_export.training.release import release

SHIPPED = Path(__file__).parents[2] / "models" / "dangerous-speech"


@pytest.mark.parametrize("name", CLASSIFIERS)
def test_each_export_agrees_with_the_trained_model(name):
    chance = np.random.default_rng(0)
    dense = chance.random((200, 900), np.float32) * (chance.random((200, 900)) < 0.05)
    truth = np.column_stack([dense[:, :15].any(axis=1), dense[:, -4:].any(axis=1)])
    rows = sparse.csr_matrix(dense)
    trained, graph = CLASSIFIERS[name](rows[:120], truth[:120]), Graph()
    session = Session(graph.serialise(trained.export(graph), 2))

    exported, expected = run_graph(session, rows), trained.margins(rows)
    assert np.ptp(expected[120:], axis=0).all()
    np.testing.assert_allclose(exported, expected, atol=1e-4)
    alone = [run_graph(session, rows[at]) for at in range(200)]
    np.testing.assert_array_equal(np.vstack(alone), exported)


def test_linear_margins_are_scikit_learns_in_half_precision():
    dense = np.random.default_rng(0).random((40, 9))
    rows, truth = sparse.csr_matrix(dense), dense[:, :1] > 0.5
    svm, bayes = (model.fit(rows, truth[:, 0]) for model in (LinearSVC(), MultinomialNB()))
    odds = np.diff(bayes.predict_joint_log_proba(rows))
    for model, expected in (svm, svm.decision_function(rows)[:, None]), (bayes, odds):
        np.testing.assert_allclose(Linear(model, rows, truth).margins(rows), expected, atol=3e-3)


def test_an_aspect_that_was_not_learnt_is_not_assessed_and_shifts_no_other(tmp_path):
    posts = read_posts(write_posts(tmp_path / "w.jsonl", 400))
    hateful = [each for each in posts if each.hate]
    # Seven copies of one post among many that lack the label: nothing tells them apart.
    plain = Post(INSULT, True, frozenset())
    noise = [replace(plain, aspects=frozenset({"social-context"}))] * 7 + [plain] * 200
    others = [each for each in hateful if "social-context" not in each.aspects]
    harmless = [each for each in posts if not each.hate]
    trained = train(noise + others + harmless, "words", {}, "linear-svm")
    bundle = release(export(trained), tmp_path / "model", licence="MIT")
    assert "social-context" in set(trained.aspects.learnt) & set(bundle.not_assessed)
    result = Tagger(bundle).tag(f"{INSULT} seperti kecoa")
    assert [finding.label for finding in result.warnings] == ["dehumanization"]


def test_a_user_trains_on_their_own_posts_and_tags_with_the_result(cli, tmp_path):
    works, slang, model = write_posts(tmp_path / "w.jsonl"), tmp_path / "s.csv", tmp_path / "model"
    slang.write_text("usr,diusir\n", encoding="utf-8")
    options = ["--classifier", "naive-bayes", "--features", "stems", "--slang", slang]
    trained = cli("train", "aspects", works, "--output", model, *options)
    assert trained.returncode == 0
    assert "not assessed: attack-on-women-and-children" in trained.stderr

    (tmp_path / "new.csv").write_text(f"text\n{INSULT} usr\nselamat pagi kucing\n")
    lines = cli("tag", tmp_path / "new.csv", "--model", model, "--format", "jsonl").lines
    assert [line["verdict"] for line in lines] == [
        {"label": "hate", "score": 0.11},
        {"label": "neither", "score": 0},
    ]
    again = cli("train", "aspects", works, "--output", model)
    assert (again.returncode, "not an empty folder" in again.stderr) == (2, True)


def test_a_missing_extra_is_named(tmp_path):
    script = (
        "import sys; sys.modules['Sastrawi'] = None; import trigcore.frontends.cli as c; c.main()"
    )
    arguments = ["train", "aspects", write_posts(tmp_path / "w.jsonl"), "--output", tmp_path / "m"]
    done = subprocess.run(
        [sys.executable, "-c", script, *arguments], capture_output=True, text=True
    )
    assert (done.returncode, "`train` extra" in done.stderr) == (2, True)


def test_an_unsure_post_teaches_only_what_is_sure(tmp_path):
    rows = [
        {"labels": ["dehumanization"]},
        {"labels": ["hate"], "unsure": ["dehumanization"]},
        {"labels": [], "unsure": ["hate"]},
        {"labels": []},
    ]
    path = tmp_path / "w.jsonl"
    path.write_text("\n".join(json.dumps(row | {"text": "x"}) for row in rows))
    read = [(each.hate, each.aspects) for each in read_posts(path)]
    assert read == [(True, {"dehumanization"}), (True, None), (False, None)]


@pytest.mark.parametrize(("harmless", "message"), [(0, "harmless"), (9, "No aspect")])
def test_too_few_examples_are_refused(harmless, message):
    posts = [Post(INSULT, True, frozenset())] * 9 + [Post("pagi", False, None)] * harmless
    with pytest.raises(SetupError, match=message):
        train(posts, "words", {}, "linear-svm")


def test_the_public_csv_is_joined_to_its_labels_without_duplicates(tmp_path):
    (tmp_path / "labels.tsv").write_text("row\tpart\tdrawn\taspects\n1\ttest\tsought\tC1,M5\n")
    (tmp_path / "left-out.txt").write_text("3\n")
    (tmp_path / "violence.tsv").write_text("row\tcall\n1\tunsure\n")
    path = tmp_path / "re_dataset.csv"
    path.write_bytes(b'Tweet,HS\nRT USER usir!,1\nUsir,1\n"kita\xb2, ya",0\nlain,1\n')
    first, second = read_tweets(path, tmp_path)
    assert (first.text, first.test, first.sought) == ("Usir", True, True)
    assert first.aspects == {"social-context", "threat-to-group"}
    assert (second.text, second.hate, second.aspects) == ("kita², ya", False, None)
    assert (first.call, second.call) == (None, False)

    path.write_text("Tweet,HS\na,1\nb,0\n")
    with pytest.raises(SetupError, match="in its order"):
        read_tweets(path, tmp_path)


def test_both_forms_of_the_tweets_give_the_same_posts(shared_data, tmp_path):
    ours, public = shared_data / "indonesian" / "tweets.jsonl.gz", tmp_path / "re_dataset.csv"
    with gzip.open(ours, "rt", encoding="utf-8") as lines:
        rows = {r["id"]: [r["text"], int("HS" in r["labels"])] for r in map(json.loads, lines)}
    with public.open("w", encoding="latin-1", newline="") as file:
        every = [rows.get(row, ["left out", 0]) for row in range(max(rows) + 1)]
        csv.writer(file).writerows([["Tweet", "HS"], *every])
    assert read_tweets(public) == read_tweets(ours)


def test_the_shipped_gate_meets_its_target_on_the_test_part(shared_data):
    tweets = [t for t in read_tweets(shared_data / "indonesian" / "tweets.jsonl.gz") if t.test]
    results = Tagger(SHIPPED).tag_documents(post(tweet.text) for tweet in tweets)
    found = np.array([bool(r.verdict and r.verdict.label != "neither") for r in results])
    hate = np.array([tweet.hate for tweet in tweets])
    assert 2 * (found & hate).sum() / (found.sum() + hate.sum()) >= 0.82


def test_the_shipped_model_tells_a_greeting_from_an_insult():
    tagger = Tagger(SHIPPED)
    assert "CC-BY-NC-SA" in tagger.bundle.licence
    assert tagger.tag("Selamat pagi semuanya!").verdict.label == "neither"
    assert tagger.tag("Dasar cebong dungu").warnings[0].label == "dehumanization"
