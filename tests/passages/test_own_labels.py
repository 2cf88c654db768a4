"""`trigcore train passages`, from a tiny model with random weights."""

import json
import random
import shutil
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

torch = pytest.importorskip("torch")

import test_recipe
from test_recipe import GRIM, WORDS, merging_model
from tiny_model import CALM, COMMON_WORDS

from trigcore import Tagger
from trigcore.document import Chapter, Document
from trigcore.errors import SetupError
from trigcore.frontends.cli.export import export
from trigcore.frontends.cli.train.passages import passages
from trigcore.pipelines.layout import Layout
from trigcore.pipelines.passages.encoder import ENCODER
from trigcore.pipelines.passages.screen import ConvolutionalScreen
from trigcore.readers.corpora.labelled import LabelledWork, Span
from trigcore.runtime.bundle import open_bundle
from trigcore.text import clean, find_rows
from trigcore_export.passages import bundling, recipe
from trigcore_export.passages.bundled import load_encoder, load_screen
from trigcore_export.passages.corpus import LABELS
from trigcore_export.passages.graph import model_files, round_plainly
from trigcore_export.passages.screen import ScreenModel, build_vocabulary, screen_files
from trigcore_export.passages.training_set import OUTPUTS
from trigcore_export.passages.transfer import encoding, probes, sample
from trigcore_export.passages.transfer.cues import Cues
from trigcore_export.training.checkpoint import open_checkpoint
from trigcore_export.training.release import release
from trigcore_export.training.works import scan_works

pretrained, tokenizer = test_recipe.pretrained, test_recipe.tokenizer

# Neither the starting screen nor its tokenizer knows these animals.
ZEBRA, WALRUS = "It was a zebra that had come in. ", "There was a walrus at the door. "
FRENCH = "Nous sommes allés au marché hier matin pour acheter des légumes frais. " * 5


def story(chance, *scenes):
    paragraphs = [CALM * chance.randint(1, 3) for _ in range(chance.randint(2, 4))]
    for scene in scenes:
        paragraphs.insert(chance.randrange(len(paragraphs)), scene)
    return "\n\n".join(paragraphs)


def write_works(path, rows):
    path.write_text("".join(json.dumps(row) + "\n" for row in rows))
    return path


@pytest.fixture(scope="module")
def start(pretrained, tokenizer, tmp_path_factory):
    encoder, words = merging_model(pretrained["Bert"], tokenizer), build_vocabulary([], WORDS)
    screen = ScreenModel(torch.randn(len(words), 8), len(OUTPUTS))
    files = model_files(ENCODER, encoder, round_plainly(encoder))
    files |= screen_files(screen, np.array([clean(word).keys[0] for word in words]))
    files["tokenizer.json"] = tokenizer.to_str().encode()
    files["common-words.txt"] = COMMON_WORDS.read_bytes()
    settings, head = replace(bundling.SETTINGS, doubtful=None), bundling.unfitted_head(len(LABELS))
    return bundling.draft(tmp_path_factory.mktemp("start"), files, settings, head)


@pytest.fixture(scope="module")
def works(tmp_path_factory):
    chance = random.Random(0)
    rows = [{"text": story(chance, ZEBRA), "labels": ["x1"]} for _ in range(15)]
    rows += [{"text": story(chance, GRIM), "labels": ["death"]} for _ in range(15)]
    rows += [{"text": story(chance), "labels": []} for _ in range(30)]
    rows += [{"text": story(chance, WALRUS), "labels": ["once"]}]
    rows += [{"text": FRENCH, "labels": []}]
    for _ in range(2):
        text = story(chance, scene := "The otter was there. " * 3)
        place = {"start": text.index(scene), "end": text.index(scene) + len(scene)}
        rows.append({"text": text, "spans": [{"label": "otter", "level": 2, **place}]})
    return write_works(tmp_path_factory.mktemp("works") / "works.jsonl", rows)


def train(works, output, start):
    passages(works=works, output=output, start=str(start))


@pytest.fixture(scope="module")
def model(start, works, tmp_path_factory):
    folder = tmp_path_factory.mktemp("own") / "model"
    train(works, folder, start.folder)
    return open_bundle(folder)


def checkpoint_of(model):
    return model.folder.with_name("model.checkpoint")


def warnings_of(tagger, text):
    return {finding.label: finding for finding in tagger.tag(text).warnings}


@pytest.mark.parametrize("thorough", [False, True])
def test_a_meaningless_name_is_learnt_from_whole_works_and_its_scene_is_found(model, thorough):
    tagger, calm = Tagger(model, thorough=thorough, device="cpu"), f"{CALM * 3}\n\n" * 12
    [scene] = warnings_of(tagger, f"{calm}{ZEBRA}\n\n{calm}")["x1"].passages
    assert 0 < scene.start <= len(calm) < scene.end < 2 * len(calm)
    assert scene.level is None
    assert not warnings_of(tagger, story(random.Random(1)))


def test_a_known_label_keeps_the_starting_focus_and_learns(model, start):
    new, old = (
        load_encoder(b).focus.weight[b.settings["column_of"]["death"]] for b in (model, start)
    )
    assert torch.equal(new, old)
    assert list(warnings_of(Tagger(model, device="cpu"), story(random.Random(1), GRIM))) == [
        "death"
    ]


def test_two_positives_are_checked_by_cross_validation_and_one_is_not_enough(model):
    assert open_checkpoint(checkpoint_of(model)).validation.positives.tolist()[1:3] == [0, 0]
    assert model.not_assessed == ("once",)
    assert "| otter | 2 | 2 |" in model.read("README.md").decode()


def test_it_runs_beside_another_model(model, tiny_model):
    tagger = Tagger([tiny_model, model], avoid=["x1"], device="cpu")
    assert {"x1", "death"} <= warnings_of(tagger, f"{CALM}{ZEBRA}{GRIM}").keys()


def test_a_stopped_run_resumes_to_the_same_model(model, start, works, tmp_path, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr(encoding, "fit_probes", lambda *_: 1 / 0)
        with pytest.raises(ZeroDivisionError):
            train(works, tmp_path / "model", start.folder)
    with pytest.raises(SetupError, match="has not finished"):
        export(tmp_path / "model.checkpoint", tmp_path / "early")
    monkeypatch.delattr(encoding, "states_session")
    train(works, tmp_path / "model", start.folder)
    assert open_bundle(tmp_path / "model").id == model.id


def test_export_needs_only_the_checkpoint(model, tmp_path):
    export(shutil.copytree(checkpoint_of(model), tmp_path / "moved"), tmp_path / "again")
    assert open_bundle(tmp_path / "again").id == model.id


def test_a_model_that_fails_the_int8_check_runs_in_float(model, tmp_path):
    exported = recipe.export(open_checkpoint(checkpoint_of(model)))
    spoilt = replace(exported, int8_scores=exported.int8_scores[::-1])
    encoder = Tagger(release(spoilt, tmp_path, licence=""), device="cpu").pipeline.encoder
    in_float = recipe.PassagesPipeline(model.in_float(), "cpu").encoder
    np.testing.assert_allclose(encoder.run_alone(GRIM), in_float.run_batch([GRIM])[0], atol=1e-3)


def test_what_it_cannot_start_from_is_refused(model, works, tmp_path):
    for unfit in (model.folder, Path(__file__).parent / "format-1"):
        with pytest.raises(SetupError, match="cannot start from"):
            train(works, tmp_path / "model", unfit)


def test_works_in_another_language_are_refused(start, tmp_path):
    rows = [{"text": FRENCH, "labels": ["a"] * (n % 2)} for n in range(12)]
    with pytest.raises(SetupError, match="not in English"):
        train(write_works(tmp_path / "w.jsonl", rows), tmp_path / "model", start.folder)


def test_a_bundled_screen_comes_back_as_it_was_exported(start):
    again = screen_files(*load_screen(start))
    files = {name: start.read(name) for name in again}
    [chapter] = Layout(Document("", (Chapter(CALM * 5 + ZEBRA),)), 40, 0).chapters
    first, second = (
        ConvolutionalScreen(each.get).logits(chapter.words, chapter.windows)
        for each in (files, again)
    )
    np.testing.assert_allclose(first, second, atol=1e-5)


@pytest.mark.parametrize(
    ("labels", "unsure", "levels", "expected"),
    [
        ("", "", [], [0, 0, 0]),
        ("a", "", [], [1, 1, 1]),
        ("", "a", [], [-1, -1, -1]),
        ("a", "", [2], [1, 0, 0]),
        ("a", "", [1, 3], [-1, 1, 0]),
        ("", "a", [1], [-1, 0, 0]),
        ("a", "", [1], [1, 1, 1]),
    ],
)
def test_spans_say_where_a_label_is(labels, unsure, levels, expected):
    document = Document("", (Chapter(CALM),) * 3)
    spans = [Span("a", level, n * len(CALM), n * len(CALM) + 9) for n, level in enumerate(levels)]
    work = LabelledWork(document, frozenset(labels), frozenset(unsure), spans=tuple(spans))
    assert sample.segment_targets(work, Layout(document, 40, 0), ["a"])[:, 0].tolist() == expected


def test_a_sample_of_a_large_corpus_keeps_the_rare_labels(start, works, monkeypatch):
    monkeypatch.setattr(sample, "MOST_WORDS", 2000)
    scanned = scan_works(works)
    drawn = sample.draw_sample(scanned, scanned.labels, sample.Cutter(start), 0)
    assert not drawn.is_whole
    assert not scanned.is_validation[drawn.rows].any()
    assert scanned.truth[drawn.rows].sum(axis=0).tolist()[1:3] == [1, 2]


def test_a_folds_labels_do_not_reach_the_cues_that_score_it(start, works):
    scanned = scan_works(works)
    drawn = sample.draw_sample(scanned, ["x1"], sample.Cutter(start), 0)
    flipped = [t if fold else 1 - t for t, fold in zip(drawn.targets, drawn.folds, strict=True)]
    before, after = (
        Cues(each, ["x1"], load_screen(start)[1]).weights(0)
        for each in (drawn, replace(drawn, targets=flipped))
    )
    assert (before != after).any(axis=0).tolist() == [False, True, True, True, True]


def test_a_name_brings_its_related_words_with_no_example_of_them(start, works):
    drawn = sample.draw_sample(scan_works(works), ["once"], sample.Cutter(start), 0)
    cues = Cues(drawn, ["spiders"], clean("cobwebs table").keys)
    related, other = cues.weights(0)[find_rows(cues.keys, clean("cobwebs table").keys), -1]
    assert related > 1 > 10 * other


def test_held_out_logits_do_not_know_their_own_labels(tmp_path):
    """Each row has a feature of its own, so only a model that saw it could tell its label."""
    works = np.arange(16)
    targets, learns_from = (works[:, None] // 8).astype(np.int8), works[:, None] % 4 != range(5)
    parts = torch.eye(16)[None], torch.zeros(1, 16, 1), targets, works, learns_from
    fitted = probes.fit_probes(*parts, probes.Freedom(3, 0), tmp_path / "probes.pt")
    assert fitted.weights[0, 8:].min() > fitted.weights[0, :8].max() + 1
    np.testing.assert_allclose(fitted.held_out[:8], fitted.held_out[8:], atol=0.01)
