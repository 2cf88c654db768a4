"""Thresholds, int8 rounding and the checks on the way to a bundle."""

from dataclasses import replace

import numpy as np
import pytest
from scipy.special import expit

from trigcore.errors import SetupError
from trigcore_export.graphs.rounding import REDUCED_RANGE, round_to_int8
from trigcore_export.training.release import Exported, release
from trigcore_export.training.thresholds import (
    RECALL_WEIGHTS,
    Validation,
    best_threshold,
    fit_thresholds,
)

TRUTH = np.arange(40)[:, None] % [3, 4] == 0
RIGHT = 0.2 + 0.6 * TRUTH


def validation(truth, training_positives=None):
    labels = tuple("abcdefghij"[: truth.shape[1]])
    return Validation(labels, truth, np.ones_like(truth), training_positives or [9] * len(labels))


@pytest.fixture
def released(tmp_path):
    exported = Exported(
        pipeline="topics",
        files={},
        settings={"window": 9},
        validation=validation(TRUTH),
        float_errors=np.zeros(1),
        float_scores=RIGHT,
    )

    def run(card=True, **changes):
        changed = replace(exported, **changes)
        return release(changed, tmp_path / "model", licence="MIT", card=card)

    return run


def test_a_threshold_lies_between_scores():
    truth, scores = np.array([1, 1, 0, 0, 1, 0], bool), np.array([0.9, 0.8, 0.6, 0.5, 0.4, 0.2])
    assert best_threshold(truth, scores) == pytest.approx(0.7)
    assert best_threshold(truth, scores, recall_weight=2) == pytest.approx(0.3)
    assert best_threshold(truth, np.array([0.9, 0.5, 0.5, 0.5, 0.5, 0.1])) == pytest.approx(0.3)


def test_rare_labels_thresholds_vary_less_than_by_the_truth_alone():
    chance, truth = np.random.default_rng(0), np.arange(160)[:, None] < [3, 3, 3, 3, 15, 30]
    blended, plain = [], []
    for _ in range(30):
        scores = expit(chance.normal(size=truth.shape) + 2.2 * truth - 3)
        fit = fit_thresholds(validation(truth), scores)
        for column, label in enumerate("abcd"):
            low, normal, high = (fit.thresholds[level][label] for level in RECALL_WEIGHTS)
            assert low >= normal >= high
            blended.append(normal)
            plain.append(
                best_threshold(truth[:, column], scores[:, column], RECALL_WEIGHTS["normal"])
            )
    assert np.std(blended) < 0.8 * np.std(plain)


@pytest.mark.parametrize("width", [0.01, 0.9])
def test_scores_that_separate_the_works_are_cut_in_the_gap_however_close_they_lie(width):
    noise = np.random.default_rng(0).random(TRUTH.shape)
    fit = fit_thresholds(validation(TRUTH), 0.05 + width * (0.6 * TRUTH + 0.4 * noise))
    assert fit.f1 == {"a": 1, "b": 1}


def test_a_label_is_assessed_only_if_it_was_seen_and_found():
    truth = np.arange(100)[:, None] < [5, 5, 0, 2]
    scores = 0.2 + 0.6 * truth * [1, 1, 1, 0]
    fit = fit_thresholds(validation(truth, [4, 3, 9, 9]), scores)
    assert fit.assessed == ["a"]


def test_an_unsure_work_moves_no_threshold():
    unsure = np.ones((5, 2), bool)
    more = replace(
        validation(np.vstack([TRUTH, ~unsure])), known=np.vstack([np.ones_like(TRUTH), ~unsure])
    )
    fit = fit_thresholds(more, np.vstack([RIGHT, 0.7 * unsure]))
    assert (fit.thresholds["normal"], fit.f1) == ({"a": 0.5, "b": 0.5}, {"a": 1, "b": 1})


def test_release_verifies_the_graphs(released, tmp_path):
    for wrong in -2e-4, np.nan:
        with pytest.raises(SetupError, match="off the trained model"):
            released(float_errors=np.array([0, wrong]))
    with pytest.raises(SetupError, match="not numbers"):
        released(int8_scores=RIGHT * np.nan)
    with pytest.raises(SetupError, match="in int8"):
        released(int8_scores=1 - RIGHT)
    with pytest.raises(SetupError, match="No label reaches"):
        released(fixed_thresholds={"normal": {"a": 0.9, "b": 0.9}})
    with pytest.raises(SetupError, match="No label reaches"):
        released(validation=validation(TRUTH, [3, 3]))
    assert not (tmp_path / "model").exists()
    assert "int8" not in released(int8_scores=1 - RIGHT, int8_files={"int8": b""}).hashes
    bundle = released(int8_scores=RIGHT / 2, int8_files={"int8": b""})
    assert "int8" in bundle.hashes
    assert bundle.thresholds["normal"]["a"] == pytest.approx(0.25)
    assert bundle.in_float().thresholds["normal"]["a"] == pytest.approx(0.5)
    assert bundle.settings["window"] == 9


def test_thresholds_are_fitted_unless_they_are_fixed(released):
    fixed = {"low": {"a": 0.6}, "normal": {"a": 0.3, "b": 0.7}, "high": {"a": 0.1}}
    assert released(fixed_thresholds=fixed).thresholds == {
        "low": {"a": 0.6, "b": 0.7},
        "normal": {"a": 0.3, "b": 0.7},
        "high": {"a": 0.1, "b": 0.5},
    }


def test_a_model_has_its_own_card_a_written_one_or_none(released):
    assert not (released(card=False).folder / "README.md").exists()
    assert b"| b | 9 | 10 | 1.00 |" in released().read("README.md")
    assert released(files={"README.md": b"Mine"}).read("README.md") == b"Mine"


@pytest.mark.parametrize("axis", [0, 1])
def test_rounding_is_off_by_half_a_step_at_most(axis):
    weights = np.random.default_rng(0).normal(size=(5, 7)).astype(np.float32)
    weights[0] = weights[:, 0] = 0
    integers, scales = round_to_int8(weights, axis, REDUCED_RANGE)
    assert np.abs(integers).max(axis)[1:].tolist() == [REDUCED_RANGE] * (scales.size - 1)
    assert (np.abs(integers * scales - weights) <= scales / 2).all()
