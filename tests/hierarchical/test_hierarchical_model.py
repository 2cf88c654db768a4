"""From `trigcore train hierarchical` to results, on a tiny encoder."""

import json
import shutil
import subprocess
import sys
from dataclasses import replace

import numpy as np
import onnx
import pytest
from sklearn import metrics
from tiny_encoder import CUES, LABELS, prose, torch, transformers, write_encoder, write_works

from trigcore import Tagger
from trigcore.errors import SetupError
from trigcore.frontends.cli import app
from trigcore.pipelines.hierarchical.encoder import pad
from trigcore.pipelines.hierarchical.heads import Heads
from trigcore.runtime.bundle import open_bundle
from trigcore.runtime.session import Session
from trigcore_export.hierarchical import finetune, recipe
from trigcore_export.hierarchical.classifier import WindowClassifier, load_classifier
from trigcore_export.hierarchical.encoder_graph import export_encoder, fused_for
from trigcore_export.hierarchical.head_training import positive_weights
from trigcore_export.hierarchical.heads import LabelHeads
from trigcore_export.hierarchical.smoothing import smooth
from trigcore_export.hierarchical.store import Tokens
from trigcore_export.training import saving
from trigcore_export.training.checkpoint import open_checkpoint, resume_or_start
from trigcore_export.training.works import scan_works

FRENCH = "Elle ouvrit la porte et regarda longtemps le jardin, sans rien dire à personne. "


def run(*arguments):
    app([*map(str, arguments)], standalone_mode=False)


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("hierarchical")
    torch.set_num_threads(1)
    works, encoder = write_works(folder / "works.jsonl"), write_encoder(folder / "encoder")
    options = "--learning-rate", 0.01, "--head-epochs", 6, "--labels", ",".join(LABELS)
    run(
        "train", "hierarchical", works, "--output", folder / "model", "--encoder", encoder, *options
    )
    return folder


@pytest.fixture(scope="module")
def trained(folder):
    return Tagger(folder / "model", threads=1)


def warned(result):
    return {finding.label for finding in result.warnings}


def test_it_learns_the_users_labels(trained):
    for topics in [], *([topic] for topic in CUES):
        result = trained.tag(prose(20, topics, seed=500))
        assert (result.status, warned(result)) == ("ok", set(topics))
        assert result.not_assessed == ("never-seen",)


def test_a_scene_at_the_end_of_a_long_work_is_found_and_placed(trained):
    calm, scene = prose(3000) + "\n", prose(130, ["fire"], seed=7)
    (finding,) = trained.tag_chapters([calm, scene]).warnings
    assert finding.label == "fire"
    places = sorted((passage.start, passage.end) for passage in finding.passages)
    assert finding.chapters == (2,)
    assert (np.diff(np.ravel(places)) > 0).all()
    for start, end in places:
        assert end - start <= 1500
        assert any(cue in (calm + scene)[start:end] for cue in CUES["fire"])
        assert (calm + scene)[start - 1] == " "


def test_what_it_cannot_judge_is_no_all_clear(trained):
    assert trained.tag(FRENCH * 10).error.code == "language"
    assert trained.tag_chapters([prose(200), FRENCH * 40]).status == "partial"
    assert trained.tag("She did it to him.").error.code == "no-text"
    assert trained.tag(" ").error.code == "no-text"


def test_scores_depend_on_neither_neighbours_nor_threads(folder, trained):
    several = Tagger(folder / "model", threads=3).tag_files(folder / "works.jsonl")
    texts = scan_works(folder / "works.jsonl").texts()
    assert [result.scores for result in several] == [trained.tag(text).scores for text in texts]


def test_the_float_graphs_agree(trained):
    in_float = Tagger(trained.bundle.in_float())
    text = prose(700, ["storms"]) + prose(700)
    exact, rough = in_float.tag(text), trained.tag(text)
    assert warned(exact) == warned(rough) == {"storms"}
    assert exact.scores == pytest.approx(rough.scores, abs=0.02)
    places = [max(p.end for p in each.warnings[0].passages) for each in (exact, rough)]
    assert max(places) < 0.6 * len(text)


def test_the_cpu_runs_in_float_if_int8_was_left_out(trained):
    hashes = {name: each for name, each in trained.bundle.hashes.items() if name != "encoder.onnx"}
    text = prose(100, ["storms"])
    in_float = Tagger(trained.bundle.in_float()).tag(text).scores
    assert Tagger(replace(trained.bundle, hashes=hashes)).tag(text).scores == pytest.approx(
        in_float, abs=2e-4
    )


def test_the_graph_is_fused_and_quantized(folder):
    def operators(name):
        return [node.op_type for node in onnx.load(folder / "model" / name).graph.node]

    assert operators("encoder-float.onnx").count("Attention") == 2
    assert operators("encoder.onnx").count("Gelu") == 2
    assert operators("encoder.onnx").count("MatMulInteger") == 2 * 5
    assert operators("encoder.onnx").count("MatMulNBits") == 2


@pytest.mark.parametrize("kind", ["roberta", "bert"])
def test_a_padded_batch_gives_each_windows_first_token(tmp_path, kind):
    model = WindowClassifier(
        transformers.AutoModel.from_pretrained(write_encoder(tmp_path, kind)), 1
    )
    windows = [np.arange(5, 5 + length) for length in (9, 40, 3)]
    alone = np.vstack([model.features([window]) for window in windows])
    exported = export_encoder(tmp_path)
    for device in "cpu", "cuda":
        graph = fused_for(device, exported, model.encoder.config)
        smooth(graph, windows)
        session = Session(graph.SerializeToString())
        assert session.run(pad(windows, 1))[0] == pytest.approx(alone, abs=1e-4)


def test_a_work_scores_the_same_in_a_batch_as_alone_in_onnx():
    heads = LabelHeads(labels=3, width=8)
    works = [
        np.random.default_rng(n).normal(0, 9, (n, 8)).astype(np.float32) for n in (2, 47, 1, 9)
    ]
    in_onnx = Heads(heads.graph(), "cpu", int(heads.longest_run))
    alone = np.array([in_onnx.by_run(work).max(axis=0) for work in works])
    assert heads(works).sigmoid().detach().numpy() == pytest.approx(alone, abs=1e-5)


def test_on_pan_the_weighted_labels_start_at_the_fifteenth():
    # The paper's table 2, in ten-thousandths: labels 12 to 16, and one without positives.
    weights = positive_weights(np.array([161, 171, 244, 146, 136, 0]), np.full(6, 10_000))
    assert weights == pytest.approx([1, 1, 1, 9854 / 146, 9864 / 136, 1])


def test_an_interrupted_run_ends_as_an_unbroken_one(folder, tmp_path, monkeypatch):
    unbroken = open_checkpoint(folder / "model.checkpoint")
    works, saves, write = scan_works(folder / "works.jsonl", LABELS), [], saving.writing

    def write_or_stop(target):
        saves.append(name := target.name)
        if name == "fine-tuning-state.pt" and saves.count(name) == 20:
            monkeypatch.setattr(finetune, "SECONDS_BETWEEN_SAVES", 600)
            raise KeyboardInterrupt
        if name == "heads-so-far.pt" and saves.count(name) == 4:
            raise KeyboardInterrupt
        return write(target)

    def train():
        with resume_or_start(tmp_path, "hierarchical", unbroken.settings, works) as checkpoint:
            recipe.train(checkpoint, works)

    monkeypatch.setattr(finetune, "SECONDS_BETWEEN_SAVES", 0)
    for module in "checkpoint", "finetune":
        monkeypatch.setattr(f"trigcore_export.training.{module}.writing", write_or_stop)
    for _ in range(2):
        with pytest.raises(KeyboardInterrupt):
            train()
        with pytest.raises(SetupError, match="has not finished"):
            run("export", tmp_path, "--output", tmp_path / "model")
    train()
    assert saves.count("heads-so-far.pt") == unbroken.settings["head_epochs"] + 1
    for name in "encoder/model.safetensors", "encoder/output.safetensors", "heads.safetensors":
        assert (tmp_path / name).read_bytes() == (unbroken.folder / name).read_bytes()


def test_a_state_of_version_0_1_is_taken_up(folder, tmp_path):
    trained = open_checkpoint(folder / "model.checkpoint")
    model = load_classifier(trained.finished("encoder"))
    groups = [{"params": part.parameters()} for part in (model.encoder, model.output)]
    parts = {"model": model.state_dict(), "optimiser": torch.optim.Adam(groups).state_dict()}
    torch.save(parts | {"schedule": {"last_epoch": 10**6}}, tmp_path / "fine-tuning.pt")
    # With no steps left and a rate of 0, the trained weights can come only from that state.
    stopped = replace(trained, folder=tmp_path, settings=trained.settings | {"learning_rate": 0})
    works, tokens = scan_works(folder / "works.jsonl", LABELS), Tokens(trained.finished("windows"))
    resumed = finetune.fine_tuned(stopped, works, tokens)
    for name in "model.safetensors", "output.safetensors":
        assert (resumed / name).read_bytes() == (trained.finished("encoder") / name).read_bytes()


def test_export_needs_only_the_checkpoint(folder, tmp_path):
    moved = shutil.copytree(folder / "model.checkpoint", tmp_path / "moved")
    run("export", moved, "--output", tmp_path / "model", "--threshold", 0.3)
    bundle = open_bundle(tmp_path / "model")
    assert set(bundle.thresholds["normal"].values()) == {0.3}
    assert bundle.hashes["heads.onnx"] == open_bundle(folder / "model").hashes["heads.onnx"]


def test_a_missing_encoder_is_named(folder, tmp_path):
    options = "--output", tmp_path / "model", "--encoder", folder
    with pytest.raises(SetupError, match="Cannot load"):
        run("train", "hierarchical", folder / "works.jsonl", *options)


def test_pans_output_and_figures_without_a_training_library(folder, tmp_path):
    def command(*arguments):
        absent = "sys.modules.update(dict.fromkeys(['torch', 'transformers', 'onnx', 'sklearn']))"
        script = f"import sys; {absent}; from trigcore.frontends.cli import main; main()"
        called = [sys.executable, "-c", script, *arguments, "--model", folder / "model"]
        return subprocess.run(called, capture_output=True, check=True, text=True).stdout

    truth = np.random.default_rng(0).random((12, len(LABELS))) < 0.4
    with (works := tmp_path / "works.jsonl").open("w") as file:
        for number, row in enumerate(truth.astype(int).tolist()):
            text = f"<p>{prose(9, LABELS[: number % 3])}</p>"
            print(json.dumps({"work_id": f"w{number}", "text": text, "labels": row}), file=file)
    lines = [json.loads(line) for line in command("tag", works, "--format", "pan").splitlines()]
    assert [list(line) for line in lines] == [["work_id", "labels"]] * 12
    assert [line["work_id"] for line in lines] == [f"w{number}" for number in range(12)]

    found = [[label in line["labels"] for label in LABELS] for line in lines]
    expected = {"sub_acc": metrics.accuracy_score(truth, found)}
    for mean in "macro", "micro":
        figures = metrics.precision_recall_fscore_support(
            truth, found, average=mean, zero_division=0
        )
        expected |= {f"{mean[:3]}_{key}": figures[at] for at, key in enumerate(["p", "r", "f1"])}
    summary = json.loads(command("eval", works, "--format", "json"))
    assert {key: summary[key] for key in expected} == {k: round(v, 4) for k, v in expected.items()}
    assert summary["mic_f1"] > 0
