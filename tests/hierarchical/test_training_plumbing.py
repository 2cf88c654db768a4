import json
import tracemalloc

import numpy as np
import pytest
from tiny_encoder import write_works

from trigcore.errors import SetupError
from trigcore.labels import PAN_LABELS
from trigcore.readers.corpora.labelled import Span
from trigcore_export.training.checkpoint import resume_or_start
from trigcore_export.training.saving import fingerprint
from trigcore_export.training.works import scan_works


def write_rows(path, *rows):
    path.write_text("".join(json.dumps({"text": "A door."} | row) + "\n" for row in rows))
    return path


@pytest.fixture
def path(tmp_path):
    return write_works(tmp_path / "works.jsonl")


def test_labels_are_the_files_own_or_pans(path):
    assert scan_works(path).labels == ("fire", "spiders", "storms")
    vector = [int(label == "blood") for label in PAN_LABELS]
    write_rows(path, {"labels": vector}, {"labels": ["blood"], "unsure": ["violence", "blood"]})
    works = scan_works(path)
    assert works.labels == tuple(PAN_LABELS)
    assert works.truth.tolist() == [vector, vector]
    assert np.argwhere(~works.known).tolist() == [[1, 1]]


@pytest.mark.parametrize(
    "row",
    [
        b"{",
        b"[]",
        b'{"labels": []}',
        b'{"text": "a", "labels": 5}',
        b'{"text": "a", "labels": [0, 1]}',
        b'{"text": "caf\xe9", "labels": [}',
    ],
)
def test_a_bad_row_is_named_by_its_line(path, row):
    path.write_bytes(path.read_bytes() + b"\n" + row)
    with pytest.raises(SetupError, match="line 92"):
        scan_works(path)


def test_the_split_is_seeded_and_shares_out_a_rare_label(path):
    write_rows(path, *[{"labels": ["common"]}] * 200, *[{"labels": ["common", "rare"]}] * 3)
    works = scan_works(path)
    assert works.truth[works.is_validation].sum(axis=0).tolist() == [20, 1]
    assert works.digest == scan_works(path).digest
    assert (works.is_validation != scan_works(path, seed=1).is_validation).any()
    given = scan_works(path, validation=write_rows(path.with_name("held"), {"labels": ["rare"]}))
    assert np.flatnonzero(given.is_validation).tolist() == [203]


def test_texts_stay_on_disk(path):
    write_rows(path, *[{"text": "A door. " * 2000, "labels": ["a"]}] * 500)
    tracemalloc.start()
    characters = sum(map(len, scan_works(path).texts()))
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < characters / 5


def test_works_that_change_during_training_stop_it(path):
    works, text = scan_works(path), path.read_text()
    first = text.splitlines(keepends=True)[0]
    for changed in text.replace("garden", "meadow", 1), text + first, first:
        path.write_text(changed)
        with pytest.raises(SetupError, match="changed during training"):
            list(works)


def test_spans_count_as_data_and_stay_with_the_validation_works(path, tmp_path):
    def scan(end):
        span = {"label": "fire", "level": 2, "start": 0, "end": end}
        rows = {"spans": [span]}, {"spans": []}, {"labels": ["fire"]}
        return scan_works(write_rows(path, *rows), validation=path)

    shorter, works = scan(3), scan(4)
    assert shorter.digest != works.digest
    with resume_or_start(tmp_path / "run", "topics", {}, works) as checkpoint:
        kept = [work.spans for work in checkpoint.validation_works]
    assert kept == [(Span("fire", 2, 0, 4),), (), None]


def test_a_step_is_whole_or_absent(path, tmp_path):
    def fail(target):
        target.write_text("half")
        raise KeyboardInterrupt

    with resume_or_start(tmp_path / "run", "topics", {}, scan_works(path)) as checkpoint:
        with pytest.raises(KeyboardInterrupt):
            checkpoint.step("step", fail)
        with pytest.raises(SetupError, match="has not finished"):
            checkpoint.finished("step")
        checkpoint.step("step", lambda target: target.write_text("whole"))
        assert checkpoint.step("step", fail).read_text() == "whole"


def test_a_checkpoint_serves_one_run(path, tmp_path):
    def start(folder="run", epochs=1):
        return resume_or_start(tmp_path / folder, "topics", {"epochs": epochs}, scan_works(path))

    with start(epochs=9):
        pass
    with start() as checkpoint:
        checkpoint.step("step", lambda target: target.touch())
        with pytest.raises(SetupError, match="Another run"), start():
            pass
    with pytest.raises(SetupError, match="epochs 1, not 2"), start(epochs=2):
        pass
    with pytest.raises(SetupError, match="not a checkpoint"), start("."):
        pass
    path.write_text(path.read_text().replace("garden", "meadow", 1))
    with pytest.raises(SetupError, match="other works"), start():
        pass


def test_a_checkpoint_refuses_an_input_that_changed_in_place(path, tmp_path):
    (encoder := tmp_path / "encoder").mkdir()
    (encoder / "weights").write_text("first")
    with resume_or_start(tmp_path / "run", "topics", {}, scan_works(path)) as checkpoint:
        checkpoint.depend_on("encoder", encoder)
        checkpoint.depend_on("encoder", encoder.rename(moved := tmp_path / "moved"))
        (moved / "weights").write_text("other")
        with pytest.raises(SetupError, match="another encoder"):
            checkpoint.depend_on("encoder", moved)


def test_a_fingerprint_tells_inputs_apart():
    zeros = np.zeros(4, np.int8)
    inputs = (
        ["ab"],
        ["a", "b"],
        [b"ab"],
        [zeros],
        [zeros + 1],
        [zeros.reshape(2, 2)],
        [{"a": zeros}],
    )
    assert len({fingerprint(*each) for each in inputs}) == len(inputs)
    assert fingerprint(zeros) == fingerprint(zeros.copy())
