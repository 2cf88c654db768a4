"""From labelled text to a bundle. Slow steps keep their results, so a stopped run goes on."""

import logging
import random
from collections.abc import Callable
from dataclasses import asdict, dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from trigcore.labels import PAN_LABELS
from trigcore.pipelines.passages.encoder import Encoder
from trigcore.pipelines.passages.head import Floats, sigmoid
from trigcore.pipelines.passages.screen import Screen
from trigcore.runtime.bundle import Bundle, Sensitivity, Thresholds, pack_arrays, write_bundle
from trigcore_export.passages import calibrate
from trigcore_export.passages.corpus import (
    ALIASES,
    DEPICTED,
    TOPICS,
    WINDOW_OVERLAP,
    WINDOW_WORDS,
    Corpus,
    Example,
)
from trigcore_export.passages.encoder import (
    POSITIVE_WEIGHT,
    WindowModel,
    averaged,
    export,
    fine_tune,
)
from trigcore_export.passages.keywords import Keywords
from trigcore_export.passages.language import common_words
from trigcore_export.passages.scoring import encode_windows, screen_windows
from trigcore_export.passages.screen import build_vocabulary, fit_screen
from trigcore_export.passages.training_set import (
    TARGETS,
    Window,
    split,
    training_windows,
    unlabelled_windows,
)

log = logging.getLogger(__name__)

PRETRAINED = "sentence-transformers/all-MiniLM-L6-v2"
EPOCHS = 3
RUNS = 2
DISTILLED_WINDOWS = 40_000


@dataclass
class Recipe:
    corpus: Corpus
    work: Path
    pretrained: str = PRETRAINED
    epochs: int = EPOCHS

    def _kept(self, name: str, make: Callable[[], bytes]) -> Path:
        path = self.work / name
        if not path.exists():
            log.info("making %s", name)
            self.work.mkdir(parents=True, exist_ok=True)
            path.with_suffix(".new").write_bytes(make())
            path.with_suffix(".new").replace(path)
        return path

    @cached_property
    def labelled(self) -> list[Window]:
        return training_windows(self.corpus)

    @cached_property
    def unlabelled(self) -> list[str]:
        return [text for *_, text in unlabelled_windows(self.corpus)]

    @cached_property
    def encoder_files(self) -> dict[str, bytes]:
        self.work.mkdir(parents=True, exist_ok=True)
        models = [WindowModel(self.pretrained) for _ in range(RUNS)]
        for seed, model in enumerate(models):
            fine_tune(model, self.labelled, self.epochs, self.work / f"encoder-{seed}.pt", seed)
        return export(averaged(models), [window.text for window in self.labelled[:8]])

    def _encoded(self, name: str, texts: list[str], is_float: bool = False) -> NDArray[np.float32]:
        def encode() -> bytes:
            encoder = Encoder(self.encoder_files.__getitem__, is_float)
            return pack_arrays(logits=encode_windows(encoder, texts))

        logits: NDArray[np.float32] = np.load(self._kept(name, encode))["logits"]
        return logits

    def _train_screen(self) -> bytes:
        """On the labelled windows, and on the encoder's opinion of unlabelled ones."""
        count = min(DISTILLED_WINDOWS, len(self.unlabelled))
        distilled = random.Random(0).sample(self.unlabelled, count)
        opinions = sigmoid(self._encoded("distilled.npz", distilled).astype(np.float64))
        texts = [window.text for window in self.labelled]
        levels = np.array([window.levels for window in self.labelled])
        importance = np.where(levels == DEPICTED, POSITIVE_WEIGHT, 1.0)
        keywords = Keywords(self.corpus.labels)
        model = WindowModel(self.pretrained)
        known = [word for word in model.tokenizer.get_vocab() if word.isascii() and word.isalpha()]
        arrays = fit_screen(
            build_vocabulary(self.unlabelled + 2 * texts, keywords.stems() + known),
            model.embed,
            keywords,
            texts + distilled,
            np.vstack([TARGETS[levels], opinions], dtype=np.float32),
            np.vstack([importance, np.ones_like(opinions)], dtype=np.float32),
        )
        return pack_arrays(**arrays)

    @cached_property
    def screen(self) -> Path:
        return self._kept("screen.npz", self._train_screen)

    def tuning_texts(self, is_float: bool = False) -> list[calibrate.Scored]:
        sections = [each for book in self.corpus.sections("tune").values() for each in book]
        examples = self.corpus.stories("tune") + self.corpus.scenes("tune") + sections
        windows = {e.text: [window for *_, window in split(e.text)] for e in examples}
        every = [window for each in windows.values() for window in each]
        name = "tuning-float.npz" if is_float else "tuning.npz"
        encoded = dict(zip(every, self._encoded(name, every, is_float), strict=True))
        screen = Screen(np.load(self.screen))

        def score(kind: str, example: Example) -> calibrate.Scored:
            own = windows[example.text]
            logits = np.array([encoded[window] for window in own])
            return calibrate.Scored(kind, logits, screen_windows(screen, own), example.levels)

        return calibrate.tuning_texts(self.corpus, score)

    def build(self, output: Path) -> Bundle:
        texts = self.tuning_texts()
        gate = calibrate.fit_gate(texts)
        head = calibrate.fit_head(texts, gate)
        scores = calibrate.document_scores(texts, gate, head)
        thresholds = calibrate.fit_thresholds(texts, scores)
        proven = calibrate.proven_topics(texts, scores, thresholds["normal"])
        topic_of = {
            label: TOPICS.index(ALIASES.get(label, label))
            for label in PAN_LABELS
            if ALIASES.get(label, label) in proven
        }
        settings: dict[str, Any] = {
            "window_words": WINDOW_WORDS,
            "window_overlap": WINDOW_OVERLAP,
            "topic_of": topic_of,
            "gate": gate,
        }
        float_scores = calibrate.document_scores(self.tuning_texts(is_float=True), gate, head)
        english = common_words(self.unlabelled + 5 * [window.text for window in self.labelled])
        return write_bundle(
            output,
            name="default",
            pipeline="passages",
            labels=PAN_LABELS,
            thresholds=_by_label(thresholds, topic_of),
            float_thresholds=_by_label(calibrate.fit_thresholds(texts, float_scores), topic_of),
            settings=settings,
            licence="Apache-2.0",
            files={
                **self.encoder_files,
                "screen.npz": self.screen.read_bytes(),
                "head.npz": pack_arrays(**asdict(head)),
                "common-words.txt": english.encode(),
            },
        )


def _by_label(thresholds: dict[Sensitivity, Floats], topic_of: dict[str, int]) -> Thresholds:
    return {
        level: {label: round(float(values[topic]), 3) for label, topic in topic_of.items()}
        for level, values in thresholds.items()
    }
