import json
import shutil

import pytest

from trigcore import SetupError, Tagger
from trigcore.runtime.bundle import open_bundle


@pytest.fixture
def model(tiny_model, tmp_path):
    return shutil.copytree(tiny_model, tmp_path / "model")


def edit_manifest(model, **changes):
    path = model / "manifest.json"
    path.write_text(json.dumps(json.loads(path.read_text()) | changes))


@pytest.mark.parametrize("name", ["encoder.onnx", "screen.onnx", "tokenizer.json", "manifest.json"])
def test_a_cut_file_is_named(model, name):
    (model / name).write_bytes((model / name).read_bytes()[:-20])
    with pytest.raises(SetupError, match=f"damaged.*{name}"):
        Tagger(model)


def test_a_missing_file_is_named(model):
    (model / "head.npz").unlink()
    with pytest.raises(SetupError, match=r"damaged.*head\.npz"):
        Tagger(model)


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"format": 99, "labels": None}, "format 99.*Upgrade"),
        ({"pipeline": "os"}, "pipeline 'os'.*Upgrade"),
        ({"settings": {}}, "damaged"),
        ({"thresholds": {"normal": {"death": 0.5}}}, "damaged"),
        ({"thresholds": {"normal": {}}}, "damaged"),
    ],
)
def test_a_bad_manifest_is_explained(model, changes, message):
    edit_manifest(model, **changes)
    with pytest.raises(SetupError, match=message):
        Tagger(model)


def test_a_missing_model_is_explained(tmp_path):
    with pytest.raises(SetupError, match="No model at"):
        Tagger(tmp_path)


def test_the_id_follows_the_content_and_not_the_place(model, tiny_model):
    assert open_bundle(model).id == open_bundle(tiny_model).id
    edit_manifest(model, settings={"window_words": 41})
    assert open_bundle(model).id != open_bundle(tiny_model).id
