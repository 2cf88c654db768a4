import json
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn import metrics
from tiny_model import CALM

from trigcore.document import Chapter, Document
from trigcore.evaluation import Evaluation, score_label
from trigcore.labels import PAN_LABELS
from trigcore.readers.corpora.labelled import LabelledWork

GRIM = "They found a corpse in the hall. "


@given(st.lists(st.tuples(st.booleans(), st.integers(0, 5)), max_size=40))
def test_figures_agree_with_scikit_learn(cases):
    truth, scores = map(np.array, zip((True, 2), (False, 3), *cases, strict=True))
    found = score_label(truth, scores > 2, scores.astype(float))
    expected = metrics.precision_recall_fscore_support(truth, scores > 2, average="binary")
    assert (found.precision, found.recall, found.f1) == pytest.approx(expected[:3])
    assert found.ap == pytest.approx(metrics.average_precision_score(truth, scores))


@pytest.fixture
def works(tmp_path):
    rows = [
        {"text": GRIM, "labels": ["death"], "evidence": {"death": [13, 19]}},
        {"text": CALM, "labels": [int(label == "death") for label in PAN_LABELS]},
        {"text": GRIM, "labels": [], "unsure": ["death"]},
        {"text": "He was bleeding.", "labels": []},
    ]
    path = tmp_path / "works.jsonl"
    path.write_text("".join(json.dumps(row) + "\n" for row in rows))
    return path


def test_eval_leaves_unsure_labels_out(cli, tiny_model, works):
    summary = json.loads(cli("eval", works, "--model", tiny_model, "--format", "json").stdout)
    assert summary["labels"]["death"] == {
        "positives": 2,
        "warned": 1,
        "precision": 1,
        "recall": 0.5,
        "f1": 0.6667,
        "ap": 0.8333,
    }
    assert summary["mac_f1"] == round(2 / 3 / 32, 4)
    assert (summary["mic_p"], summary["sub_acc"]) == (0.5, 0.5)
    assert (summary["unlabelled_warned"], summary["evidence_in_first_three"]) == (0.5, 1)


def test_eval_prints_a_table_and_draws_a_chart(cli, tiny_model, works, tmp_path):
    run = cli("eval", works, "--model", tiny_model, "--plot", tmp_path / "curves.svg")
    assert ["death", "2", "1", "1.000", "0.500", "0.667", "0.833", "0", "0.500"] in [
        line.split() for line in run.stdout.splitlines()
    ]
    assert "death (2)" in (tmp_path / "curves.svg").read_text()


@pytest.mark.parametrize(
    "row", ['{"text": "a", "labels": ["deth"]}', '{"text": "a"}', "{", '{"text": 1, "labels": []}']
)
def test_a_bad_row_is_named_by_its_line(cli, tiny_model, works, row):
    works.write_text(works.read_text() + row)
    run = cli("eval", works, "--model", tiny_model)
    assert (run.returncode, run.stdout) == (2, "")
    assert "line 5" in run.stderr


def test_figures_over_pans_labels_leave_out_the_extra_ones(tagger):
    bundle = replace(tagger.bundle, labels=(*PAN_LABELS, "war"))
    evaluation, grim = Evaluation(bundle), Document("1", (Chapter("They found a corpse."),))
    work = LabelledWork(grim, frozenset(["death", "war"]), frozenset(), {})
    evaluation.add(work, tagger.tag_document(grim))
    summary = evaluation.summary()
    assert (summary["mac_f1"], summary["mic_r"], summary["sub_acc"]) == (round(1 / 32, 4), 1, 1)
    assert summary["labels"]["war"]["positives"] == 1
