"""The runtime, on a small made-up bundle: each label has a dimension, and a word along it."""

import subprocess
import sys

import numpy as np
import pytest
from onnx import TensorProto, helper

from trigcore import Tagger
from trigcore.options import SENSITIVITIES
from trigcore.pipelines import topics
from trigcore.runtime.bundle import pack_arrays, write_bundle
from trigcore.text import clean
from trigcore.text.topics import subword_buckets
from trigcore_export.graphs.builder import Graph

CALM = "The baker sold the bread. "
FIRE = "The flames! Flames… “Flames,” the baker said. " * 6
WATER = "The flood, the floods, the flood. " * 6


@pytest.fixture(scope="module")
def model(tmp_path_factory):
    keys = clean("flame flood baker").keys
    order, buckets = keys.argsort(), np.unique(subword_buckets("flame", 3, 6, 10**6))
    vectors = pack_arrays(
        words=keys[order],
        buckets=buckets.astype(np.uint64),
        rows=np.eye(3, dtype=np.int8)[[*order, *[0] * len(buckets)]],
        scales=np.ones(3 + len(buckets), np.float32),
        hashing=[3, 6, 10**6],
    )
    graph = Graph("t", helper.make_tensor_value_info("features", TensorProto.FLOAT, ["texts", 4]))
    scores = graph.add("MatMul", "features", np.eye(4, 3, dtype=np.float32))
    return write_bundle(
        tmp_path_factory.mktemp("topics"),
        name="topics",
        pipeline="topics",
        labels={"fire": "", "water": "", "wind": ""},
        thresholds={level: {"fire": 0.3, "water": 0.3} for level in SENSITIVITIES},
        settings={
            "stop_words": ["the"],
            "section_lemmas": 100,
            "window_words": 20,
            "window_overlap": 5,
        },
        licence="MIT",
        files={
            topics.VECTORS: vectors,
            topics.TOPICS: pack_arrays(
                bigrams=np.zeros(1, np.uint64), likelihoods=np.ones((1, 1), np.float32), alpha=0.5
            ),
            topics.COMMON_WORDS: (CALM + FIRE + WATER).encode(),
            topics.FLOAT_GRAPH: graph.serialise(scores, 3),
        },
    )


def test_a_text_is_its_words_vectors_summed_and_normalised(model):
    result = Tagger(model).tag("Flames, flames, flame! The flood, flood, flood, floods.")
    assert result.scores == {"fire": 0.6, "water": 0.8}
    assert [finding.label for finding in result.warnings] == ["water", "fire"]
    assert result.not_assessed == ("wind",)


def test_an_unseen_word_is_read_through_its_subwords(model):
    assert Tagger(model).tag("The the flamezq").scores["fire"] == 1
    assert Tagger(model).tag("The the zqzqzq").scores["fire"] == 0


def test_one_scene_in_a_long_book_is_found_and_placed(model):
    chapters = ["😀 " + CALM * 400, "* * *", CALM * 200 + FIRE + CALM * 200, WATER + CALM * 300]
    result = Tagger(model, quotes=True, threads=1).tag_chapters(chapters)
    found = {finding.label: finding.passages for finding in result.warnings}
    for label, cue, chapter in [("fire", "Flames", 3), ("water", "flood", 4)]:
        assert {passage.chapter for passage in found[label]} == {chapter}
        assert all(cue in "".join(chapters)[p.start : p.end] for p in found[label])
    assert Tagger(model, quotes=True, threads=3).tag_chapters(chapters) == result


def test_a_window_is_no_passage_unless_its_section_warns(model):
    aside = "Flames. " * 3
    [finding] = Tagger(model).tag(FIRE + CALM * 200 + aside + CALM * 200).warnings
    assert max(passage.end for passage in finding.passages) < len(FIRE + CALM * 10)


@pytest.mark.parametrize(
    ("text", "status", "code"),
    [
        ("Le boulanger a vendu son pain avant midi. " * 5, "error", "language"),
        (CALM * 300 + "Le boulanger a vendu son pain avant midi. " * 60, "partial", "language"),
        ("The the the.", "error", "no-text"),
        ("* * *", "error", "no-text"),
    ],
    ids=["foreign", "part-foreign", "stop-words", "empty"],
)
def test_what_cannot_be_judged_is_no_all_clear(model, text, status, code):
    result = Tagger(model).tag(text)
    assert (result.status, result.error.code) == (status, code)


def tag_without(modules, model):
    script = f"import sys; sys.modules.update(dict.fromkeys({modules})); import trigcore.__main__"
    command = [sys.executable, "-c", script, "tag", "-", "--model", model.folder]
    return subprocess.run(command, input=FIRE, capture_output=True, encoding="utf-8")


def test_tagging_needs_no_training_library(model):
    done = tag_without(["fasttext", "fasttext_pybind", "onnx", "scipy", "sklearn", "torch"], model)
    assert (done.returncode, "fire" in done.stdout) == (0, True)


def test_a_missing_extra_is_named(model):
    done = tag_without(["simplemma"], model)
    assert (done.returncode, "`topics` extra" in done.stderr) == (2, True)
