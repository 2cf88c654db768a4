"""Full-sized models of the two papers' pipelines, which ship none. They are only fit to be timed.

python bench/stand_ins.py TEXTS FOLDER
"""

import argparse
import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np
import torch
from huggingface_hub import hf_hub_download
from transformers import AutoConfig, AutoModel

from trigcore.labels import PAN_LABELS
from trigcore.options import SENSITIVITIES
from trigcore.pipelines.hierarchical import INT8_ENCODER
from trigcore.runtime.bundle import open_bundle, write_bundle
from trigcore_export.hierarchical.encoder_graph import export_encoder, fused_for
from trigcore_export.hierarchical.heads import LONGEST_RUN, LabelHeads
from trigcore_export.hierarchical.int8 import int8_encoder
from trigcore_export.hierarchical.preprocessing import preprocessing

ENCODER = "FacebookAI/roberta-base"


def write_hierarchical(folder: Path) -> None:
    """roberta-base's shape and tokenizer with random weights, through the real export."""
    torch.manual_seed(0)
    config = AutoConfig.from_pretrained(ENCODER)
    with tempfile.TemporaryDirectory() as weights:
        AutoModel.from_config(config).save_pretrained(weights)
        graph = fused_for("cpu", export_encoder(Path(weights)), config)
    write_bundle(
        folder,
        name="stand-in",
        pipeline="hierarchical",
        labels=PAN_LABELS,
        thresholds=dict.fromkeys(SENSITIVITIES, dict.fromkeys(PAN_LABELS, 0.5)),
        settings=preprocessing(config) | {"longest_run": LONGEST_RUN},
        licence="MIT",
        files={
            INT8_ENCODER: int8_encoder(graph, [np.arange(100, 164)]),
            "heads.onnx": LabelHeads(len(PAN_LABELS), config.hidden_size).graph(),
            "tokenizer.json": Path(hf_hub_download(ENCODER, "tokenizer.json")).read_bytes(),
            "common-words.txt": open_bundle("default").read("common-words.txt"),
        },
    )


def write_topics(folder: Path, stories: Path) -> None:
    """Really trained, but with few passes. The tables' sizes depend only on the stories."""
    command = [sys.executable, "-m", "trigcore", "train", "topics", stories, "--output", folder]
    subprocess.run([*command, "--iterations=10", "--vector-epochs=1", "--epochs=3"], check=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("texts", type=Path)
    parser.add_argument("folder", type=Path)
    arguments = parser.parse_args()
    write_hierarchical(arguments.folder / "hierarchical")
    write_topics(arguments.folder / "topics", arguments.texts / "stories" / "train.jsonl.gz")


if __name__ == "__main__":
    main()
