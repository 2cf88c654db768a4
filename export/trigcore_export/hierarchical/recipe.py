"""The steps of training, each kept in the checkpoint, and the export of their outcome."""

import json
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import torch
from transformers import AutoConfig, AutoTokenizer, logging

from trigcore.errors import SetupError
from trigcore.pipelines.hierarchical import FLOAT_ENCODER, INT8_ENCODER
from trigcore.pipelines.hierarchical.encoder import Encoder
from trigcore.pipelines.hierarchical.heads import Heads
from trigcore.pipelines.hierarchical.windows import Cutter
from trigcore.runtime.workers import Workers, ordered_map
from trigcore_export.hierarchical.classifier import load_classifier
from trigcore_export.hierarchical.encoder_graph import export_encoder, fused_for
from trigcore_export.hierarchical.finetune import (
    extract_features,
    fine_tuned,
)
from trigcore_export.hierarchical.head_training import HEADS, load_heads, train_heads
from trigcore_export.hierarchical.int8 import int8_encoder
from trigcore_export.hierarchical.preprocessing import preprocessing
from trigcore_export.hierarchical.store import Features, Integers, Tokens, write_tokens
from trigcore_export.training.checkpoint import Checkpoint
from trigcore_export.training.language import familiar_words
from trigcore_export.training.progress import note, track
from trigcore_export.training.release import Exported
from trigcore_export.training.thresholds import Scores
from trigcore_export.training.works import Works

CALIBRATION_WINDOWS = 24

# Transformers would warn that the pooler is untrained. It is never used.
logging.set_verbosity(logging.log_levels["error"])


def train(checkpoint: Checkpoint, works: Works) -> None:
    checkpoint.step("text", lambda path: _write_text_files(path, checkpoint, works))
    if (pretrained := Path(checkpoint.settings["encoder"])).is_dir():
        checkpoint.depend_on("encoder", pretrained)
    windows = _cut_works(checkpoint, works, "Cutting windows")
    tokens = Tokens(checkpoint.step("windows", lambda path: write_tokens(path, windows)))
    if (
        not tokens.counts[works.is_validation].any()
        or not tokens.counts[~works.is_validation].any()
    ):
        raise SetupError("The works hold nothing but stop words and links.")
    encoder = fine_tuned(checkpoint, works, tokens)
    features = Features(extract_features(checkpoint, encoder, tokens), tokens.counts)
    train_heads(checkpoint, works, features)


def export(checkpoint: Checkpoint) -> Exported:
    heads = load_heads(checkpoint.finished(HEADS))
    text, encoder = checkpoint.finished("text"), checkpoint.finished("encoder")
    settings = json.loads((text / "settings.json").read_bytes())
    settings["longest_run"] = int(heads.longest_run)
    files = {name: (text / name).read_bytes() for name in ("tokenizer.json", "common-words.txt")}
    note("Exporting the graphs.")
    encoders = _encoder_files(checkpoint)
    files |= {"heads.onnx": heads.graph(), FLOAT_ENCODER: encoders[FLOAT_ENCODER]}
    works = checkpoint.validation_works
    in_onnx = Heads(files["heads.onnx"], "cpu", settings["longest_run"])

    def trained_scores() -> Scores:
        model = load_classifier(encoder)
        with torch.no_grad():
            rows = [
                heads([model.features(windows)])[0].sigmoid().numpy() if windows else unread
                for windows in _cut_works(checkpoint, works, "Scoring in PyTorch")
            ]
        return np.array(rows)

    def onnx_scores(name: str) -> Scores:
        graph = Encoder(encoders[name], "cpu", name == FLOAT_ENCODER, settings["padding"])
        threads = torch.get_num_threads()
        with ThreadPoolExecutor(threads) as by_work, ThreadPoolExecutor(threads) as by_window:

            def score(windows: list[Integers]) -> Scores:
                if not windows:
                    return unread
                features = graph.features(windows, Workers(by_window, threads))
                return np.asarray(in_onnx.by_run(features).max(axis=0))

            cut = _cut_works(checkpoint, works, f"Scoring {name}")
            return np.array(list(ordered_map(score, cut, by_work, threads + 1)))

    unread = np.zeros(len(works.labels), np.float32)
    float_scores = onnx_scores(FLOAT_ENCODER)
    return Exported(
        pipeline=checkpoint.pipeline,
        files=files,
        settings=settings,
        validation=checkpoint.validation,
        float_errors=float_scores - trained_scores(),
        float_scores=float_scores,
        int8_scores=onnx_scores(INT8_ENCODER),
        int8_files={INT8_ENCODER: encoders[INT8_ENCODER]},
    )


def load_cutter(checkpoint: Checkpoint) -> Cutter:
    text = checkpoint.finished("text")
    settings = json.loads((text / "settings.json").read_bytes())
    return Cutter((text / "tokenizer.json").read_bytes(), settings)


def _cut_works(checkpoint: Checkpoint, works: Works, what: str) -> Iterator[list[Integers]]:
    cutter = load_cutter(checkpoint)
    for work in track(works, what, len(works)):
        yield [window.tokens for window in cutter.cut(work.document)]


def _encoder_files(checkpoint: Checkpoint) -> dict[str, bytes]:
    folder = checkpoint.finished("encoder")
    exported, config = export_encoder(folder), AutoConfig.from_pretrained(folder)
    tokens = Tokens(checkpoint.finished("windows"))
    sample = np.random.default_rng(0).permutation(len(tokens))[:CALIBRATION_WINDOWS]
    typical = [tokens[window] for window in sample]
    return {
        FLOAT_ENCODER: fused_for("cuda", exported, config).SerializeToString(),
        INT8_ENCODER: int8_encoder(fused_for("cpu", exported, config), typical),
    }


def _write_text_files(folder: Path, checkpoint: Checkpoint, works: Works) -> None:
    name = checkpoint.settings["encoder"]
    try:
        settings = preprocessing(AutoConfig.from_pretrained(name))
        tokenizer = AutoTokenizer.from_pretrained(name)  # type: ignore[no-untyped-call]
        tokenizer_json = tokenizer.backend_tokenizer.to_str()
    except (OSError, ValueError, AttributeError) as error:
        raise SetupError(f"Cannot load {name} as an encoder with a tokenizer: {error}") from error
    folder.mkdir()
    (folder / "settings.json").write_text(json.dumps(settings))
    (folder / "tokenizer.json").write_text(tokenizer_json, "utf-8")
    (folder / "common-words.txt").write_text(familiar_words(works.texts()), "utf-8")
