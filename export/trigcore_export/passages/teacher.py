"""A large model learns the labels, and gives its opinion of every lesson.

That needs a GPU, so the opinions are kept with the labels for as long as the lessons are the same.
"""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
import torch
from numpy.typing import NDArray

from trigcore.runtime.bundle import pack_arrays
from trigcore_export.passages.corpus import Example, fingerprint
from trigcore_export.passages.fitting import Plan, fit, predict
from trigcore_export.passages.network import WindowModel
from trigcore_export.passages.training_set import TARGETS, WEIGHTS

TEACHER = "MoritzLaurer/deberta-v3-large-zeroshot-v2.0"
TEACHER_PLAN = Plan(epochs=3, batch_tokens=8_000, learning_rate=4e-5, layer_decay=0.92)
DROPOUT = 0.1
# Logits are kept to this, which is far finer than a small model can imitate.
STEP = 0.5


def ask_teacher(
    pretrained: str,
    plan: Plan,
    labelled: Sequence[Example],
    lessons: Sequence[str],
    checkpoint: Path,
) -> NDArray[np.float32]:
    torch.manual_seed(0)
    teacher = WindowModel(pretrained, DROPOUT)
    levels = np.array([example.levels for example in labelled])
    texts = [example.text for example in labelled]
    fit(teacher, plan, texts, TARGETS[levels], WEIGHTS[levels], checkpoint)
    return predict(teacher, lessons)


def source_of(labelled: Sequence[Example], lessons: Sequence[str]) -> str:
    """Changes with any text or label."""
    return fingerprint("\n".join([*lessons, *(each.levels.tobytes().hex() for each in labelled)]))


def write_opinions(path: Path, source: str, logits: NDArray[np.float32]) -> None:
    steps = np.round(logits / STEP).astype(np.int8)
    path.write_bytes(pack_arrays(source=source, steps=np.ascontiguousarray(steps.T)))


def read_opinions(path: Path, source: str) -> NDArray[np.float32] | None:
    """None unless they were made from this source."""
    if not path.exists() or (kept := np.load(path))["source"] != source:
        return None
    return np.ascontiguousarray(kept["steps"].T, dtype=np.float32) * np.float32(STEP)
