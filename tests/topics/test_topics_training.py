import csv
import json
import shutil
import tomllib

import numpy as np
import pytest

pytest.importorskip("fasttext_pybind")
pytest.importorskip("torch")

import fasttext.FastText
import torch

from trigcore import Tagger
from trigcore.errors import SetupError
from trigcore.frontends.cli import app
from trigcore.frontends.cli.export import export
from trigcore.frontends.cli.train.topics import topics
from trigcore.labels import PAN_LABELS
from trigcore.pipelines.topics.features import Topics, Vectors
from trigcore.runtime.bundle import open_bundle
from trigcore.text import clean
from trigcore_export.topics import bigrams, coarse, groups, heads, lda, recipe, seeds, vectors
from trigcore_export.topics.corpus import Corpus
from trigcore_export.topics.table import Table
from trigcore_export.training.checkpoint import open_checkpoint
from trigcore_export.training.works import Works

CUES = {
    "fire": "The flames burned. Smoke rose. ",
    "flood": "The river swelled. Water poured. ",
    "frost": "The snow drifted. Ice cracked. ",
}
PLAIN = "baker sold bread market morning village friend walked home garden window table café"
QUICK = {"iterations": 30, "vector_epochs": 5, "labels": "fire,flood,frost,plague"}


def story(chance, labels):
    parts = [f"The {' '.join(chance.choice(PLAIN.split(), 4))}. " for _ in range(5)]
    return "".join(chance.permutation(parts + [CUES[label] for label in labels] * 2))


def train(works, output, **options):
    topics(works=works, output=output, **QUICK | options)
    return output.with_name(f"{output.name}.checkpoint")


@pytest.fixture(scope="module")
def works(tmp_path_factory):
    torch.set_num_threads(1)
    path, chance = tmp_path_factory.mktemp("topics") / "works.jsonl", np.random.default_rng(0)
    each = [[label for label in CUES if chance.random() < 0.25] for _ in range(200)]
    rows = [{"text": story(chance, labels), "labels": labels} for labels in each]
    path.write_text("".join(f"{json.dumps(row)}\n" for row in [*rows, {"text": "", "labels": []}]))
    return path


@pytest.fixture(scope="module")
def first(works):
    return train(works, works.with_name("e1"))


def labelled(rows, labels):
    truth = np.array([[label in row for label in labels] for row in rows])
    return Works((), tuple(labels), truth, np.ones_like(truth), np.zeros(len(rows), bool), "")


def corpus_of(lines, tmp_path):
    (tmp_path / "lemmas").write_bytes("".join(f"{line}\n" for line in lines).encode())
    return Corpus(tmp_path / "lemmas")


def assert_tags_new_stories(model):
    tagger, chance = Tagger(model), np.random.default_rng(1)
    for labels in [["fire"], ["flood", "frost"], []]:
        result = tagger.tag(story(chance, labels))
        assert sorted(finding.label for finding in result.warnings) == labels
        assert (result.status, result.not_assessed) == ("ok", ("plague",))


def test_a_model_learns_its_own_label_set(first):
    assert_tags_new_stories(first.with_name("e1"))
    assert Tagger(first.with_name("e1")).tag("Er verkaufte sein Brot.").error.code == "language"


@pytest.mark.parametrize(
    ("options", "lambdas"),
    [
        ({"variant": "s"}, {1}),
        ({"variant": "e2"}, {2}),
        ({"variant": "tuned", "epochs": 4}, set(heads.TUNED_LAMBDAS)),
        ({"coarse": "random-forest"}, {1}),
    ],
)
def test_each_variant_trains_on_reused_features(works, first, tmp_path, options, lambdas):
    checkpoint = train(works, tmp_path / "model", reuse=first, **options)
    assert_tags_new_stories(tmp_path / "model")
    assert set(open_bundle(tmp_path / "model").settings["lambdas"].values()) <= lambdas
    assert not (checkpoint / "lemmas.txt").exists()


def test_a_folder_of_csv_with_a_named_column_gives_the_same_model(works, first, tmp_path):
    (folder := tmp_path / "works").mkdir()
    rows = map(json.loads, works.read_text().splitlines())
    with (folder / "all.csv").open("w", encoding="utf-8", newline="") as file:
        cells = (["A summary.", row["text"], ";".join(row["labels"])] for row in rows)
        csv.writer(file).writerows([["text", "tale", "labels"], *cells])
    with pytest.raises(SetupError, match="read as works"):
        train(folder, folder / "model", text_column="tale")
    train(folder, tmp_path / "model", text_column="tale", reuse=first)
    assert open_bundle(tmp_path / "model").id == open_bundle(first.with_name("e1")).id


def test_tagging_gives_the_scores_that_export_verified(first):
    checkpoint, tagger = open_checkpoint(first), Tagger(first.with_name("e1"))
    exported = recipe.export(checkpoint)
    for text, expected in zip(
        checkpoint.validation_works.texts(), exported.int8_scores, strict=True
    ):
        if text:
            assert list(tagger.tag(text).scores.values()) == pytest.approx(expected[:3], abs=1e-4)
    assert np.abs(exported.int8_scores - exported.float_scores).max() < 0.02


def test_export_refuses_a_graph_that_differs_from_the_trained_model(first, tmp_path):
    copy = shutil.copytree(first, tmp_path / "copy")
    arrays = dict(np.load(copy / "coarse.npz"))
    np.savez(copy / "coarse.npz", **arrays | {"layer3": arrays["layer3"] + 1})
    with pytest.raises(SetupError, match="off the trained model"):
        export(copy, tmp_path / "model")


def test_a_run_stopped_among_the_sweeps_ends_as_an_unbroken_one(
    works, first, tmp_path, monkeypatch
):
    real, sweeps = lda.sweep_topics, []

    def sweep(*arguments):
        sweeps.append(real(*arguments))
        if len(sweeps) == 27:
            raise KeyboardInterrupt

    monkeypatch.setattr(lda, "sweep_topics", sweep)
    with pytest.raises(KeyboardInterrupt):
        train(works, tmp_path / "model")
    with pytest.raises(SetupError, match="has not finished"):
        export(tmp_path / "model.checkpoint", tmp_path / "model")
    train(works, tmp_path / "model")
    assert len(sweeps) == 27 + 5
    assert open_bundle(tmp_path / "model").id == open_bundle(first.with_name("e1")).id


def test_a_users_groups_and_seeds_steer_the_topics(capfd, works, tmp_path):
    (tmp_path / "g.toml").write_text('hot = ["fire"]\nwet = ["flood", "frost"]', "utf-8-sig")
    (tmp_path / "s.toml").write_text('hot = ["The flames burned", "purple pair"]')
    options = [f"--{name.replace('_', '-')}={value}" for name, value in QUICK.items()]
    files = ["--groups", tmp_path / "g.toml", "--seeds", tmp_path / "s.toml"]
    arguments = ["train", "topics", works, "--output", tmp_path / "m", *files, *options]
    app([*map(str, arguments)], standalone_mode=False)
    assert capfd.readouterr().out == ""
    chosen = tomllib.loads((tmp_path / "m.checkpoint/seeds.toml").read_text("utf-8"))
    assert chosen["hot"] == ["flame burn", "purple pair"]
    assert {"river swell", "snow drift"} <= set(chosen["wet"])
    model = Topics(open_bundle(tmp_path / "m").read_arrays("topics.npz"))
    assert model.of(clean("purple pair " * 5).keys)[0] > 0.8
    assert model.of(clean("river swell " * 5).keys)[1] > 0.8


@pytest.mark.parametrize(
    ("option", "content", "message"),
    [
        ("groups", 'hot = ["fyre"]', "'fyre', which is not one of the labels"),
        ("groups", 'hot = "fire"', "must be a list of strings"),
        ("seeds", "fire: flame burn", "as UTF-8 TOML"),
        ("seeds", 'hot = ["flame burn"]', "the groups are: fire, flood, frost"),
        ("seeds", 'fire = ["the flames"]', "two words"),
    ],
)
def test_a_bad_file_is_explained_before_any_training(works, tmp_path, option, content, message):
    (tmp_path / "file").write_text(content)
    with pytest.raises(SetupError, match=message):
        train(works, tmp_path / "model", **{option: tmp_path / "file"})
    assert not (tmp_path / "model.checkpoint/lemmas.txt").exists()


def test_features_of_other_settings_are_not_reused(works, first, tmp_path):
    with pytest.raises(SetupError, match="differs in its works, seed"):
        train(works, tmp_path / "model", reuse=first, seed=1)


def test_vectors_are_fasttexts_own_for_seen_and_unseen_words(tmp_path):
    chance = np.random.default_rng(0)
    lines = [" ".join(chance.choice(["bleeding", "weeping", "кровь"], 50)) for _ in range(100)]
    theirs = fasttext.FastText._FastText()
    theirs.f = vectors.train_fasttext(corpus_of(lines, tmp_path), 50, 1, 0)
    ours = Vectors(vectors.export_vectors(theirs.f))
    for lemmas in [["кровь"], ["weeping", "bleeding", "weeping"], ["bleeping"], ["кровью"]]:
        expected = sum(map(theirs.get_word_vector, lemmas))
        found = ours.of(lemmas, clean(" ".join(lemmas)).keys)
        assert found @ expected / np.linalg.norm(expected) > 0.999


def test_the_vocabulary_is_the_bigrams_that_most_works_share(tmp_path, monkeypatch):
    corpus = corpus_of(["a b c", "", "a b c", "a b", "x y x y"], tmp_path)
    monkeypatch.setattr(bigrams, "WORKS_AT_ONCE", 2)
    assert bigrams.find_vocabulary(corpus, tmp_path).tolist() == sorted(bigrams.keys_of("a b c"))
    monkeypatch.setattr(bigrams, "MOST_BIGRAMS", 1)
    assert bigrams.find_vocabulary(corpus, tmp_path).tolist() == sorted(bigrams.keys_of("a b"))


def test_seeds_are_ranked_against_the_background(tmp_path):
    lines = ["only here", "often here", "often here", "all over"] * 2 + ["held out"] * 2
    lines += ["often here", *["all over"] * 9]
    works = labelled([["rare", "usual"]] * 10 + [["usual"]] * 10, ["usual", "rare"])
    works.truth[:2, 0], works.is_validation[8:10] = False, True
    corpus = corpus_of(lines, tmp_path)
    ranked = seeds.rank_seeds(
        corpus, bigrams.find_vocabulary(corpus, tmp_path), works, {"group": ["rare"]}
    )
    assert ranked == {"group": ["only here", "often here"]}


@pytest.mark.parametrize(
    ("rows", "background"),
    [
        (["a", "a", "ab", "a", ""], [1, 1, 0, 1, 1]),
        (["a", "a", "b", "", ""], [0, 0, 0, 1, 1]),
        (["a", "a", "b", "c", "d"], [1, 1, 0, 0, 0]),
    ],
)
def test_the_background(rows, background):
    assert seeds.find_background(labelled(rows, "abcd")).tolist() == background


def test_pans_labels_get_the_papers_groups_and_others_get_six_by_company():
    pans = groups.choose_groups(labelled([[label] for label in PAN_LABELS], PAN_LABELS), None)
    assert [len(group) for group in pans.values()] == [4, 8, 3, 9, 4, 4]
    assert sorted(label for group in pans.values() for label in group) == sorted(PAN_LABELS)
    others = groups.choose_groups(labelled(["ab", "cd", *"efgh"], "abcdefghz"), None)
    assert sorted(map("".join, others.values())) == ["ab", "cd", *"efgh"]


def test_equation_two_and_the_lambdas_of_e2():
    works = labelled(["ab", "a", "a", "", "ab"], "abc")
    works.is_validation[4], works.known[3, 1] = True, False
    [lambdas] = heads.lambdas_to_try("e2", works)
    assert lambdas.tolist() == [1, 2, 2]
    weights = heads.loss_weights(works.truth, works.known, works.is_validation, lambdas)
    np.testing.assert_allclose(weights[[0, 3]], [[4 / 3, 3 / 2, 1], [4, 0, 1]], rtol=1e-6)


def test_each_label_takes_its_best_lambda():
    tried = [np.array([[0.9, 0.9], [0.1, 0.9]]), np.array([[0.1, 0.1], [0.1, 0.9]])]
    assert heads.choose_best(labelled(["a", "b"], "ab"), tried).tolist() == [0, 1]


@pytest.mark.parametrize("classifier", ["network", "forest"])
def test_coarse_scores_are_out_of_fold(classifier):
    """Noise can be learnt by heart, but not predicted."""
    chance = np.random.default_rng(0)
    rows, truth = chance.random((100, 100), np.float32), chance.random((100, 1)) < 0.5
    table = Table(rows, np.arange(100), np.arange(100) >= 90, 1)
    if classifier == "network":
        scores, _ = coarse.fit_network(table, truth, np.ones_like(truth), 10, 0)
    else:
        scores, _ = coarse.fit_forest(table, truth, 1, 0)
    assert 0.3 < ((scores > 0.5) == truth).mean() < 0.7
