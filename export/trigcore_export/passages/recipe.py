"""From labelled text to a bundle. Slow steps keep their results, so a stopped run goes on."""

import logging
from collections.abc import Callable
from dataclasses import asdict, dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
import safetensors.torch
import torch
from numpy.typing import NDArray

from trigcore.labels import PAN_LABELS
from trigcore.pipelines.passages.encoder import Encoder
from trigcore.pipelines.passages.head import Floats
from trigcore.pipelines.passages.screen import Screen
from trigcore.runtime.bundle import Bundle, Sensitivity, Thresholds, pack_arrays, write_bundle
from trigcore.text import clean
from trigcore_export.passages import calibrate
from trigcore_export.passages.corpus import (
    ALIASES,
    TOPICS,
    WINDOW,
    Corpus,
    Example,
)
from trigcore_export.passages.encoder_files import export
from trigcore_export.passages.fitting import Plan, fit
from trigcore_export.passages.keywords import Keywords
from trigcore_export.passages.language import common_words
from trigcore_export.passages.lessons import lesson_texts
from trigcore_export.passages.network import Funnel, WindowModel
from trigcore_export.passages.scoring import encode_windows, screen_windows
from trigcore_export.passages.screen import build_vocabulary, fit_screen
from trigcore_export.passages.teacher import (
    TEACHER,
    TEACHER_PLAN,
    ask_teacher,
    read_opinions,
    source_of,
    write_opinions,
)
from trigcore_export.passages.training_set import (
    labelled_texts,
    split,
    unlabelled_windows,
)
from trigcore_export.training.saving import made_once

log = logging.getLogger(__name__)

STUDENT = "sentence-transformers/all-MiniLM-L6-v2"
MERGE_AFTER = (2, 4)
# What two cores can do in under two hours.
STUDENT_PLAN = Plan(
    epochs=3,
    batch_tokens=6_000,
    learning_rate=2e-4,
    layer_decay=0.9,
    tunes_words=True,
    temperature=2.0,
    share=0.48,
)


@dataclass
class Recipe:
    corpus: Corpus
    work: Path
    teacher: str = TEACHER
    student: str = STUDENT
    teacher_plan: Plan = TEACHER_PLAN
    student_plan: Plan = STUDENT_PLAN

    def _kept(self, name: str, make: Callable[[], bytes]) -> Path:
        def write(path: Path) -> None:
            log.info("making %s", name)
            path.write_bytes(make())

        return made_once(self.work / name, write)

    @cached_property
    def labelled(self) -> list[Example]:
        return labelled_texts(self.corpus)

    @cached_property
    def lessons(self) -> list[str]:
        return lesson_texts(self.corpus, self.labelled)

    @cached_property
    def _teacher_logits(self) -> NDArray[np.float32]:
        path, source = self.corpus.labels / "opinions.npz", source_of(self.labelled, self.lessons)
        while (logits := read_opinions(path, source)) is None:
            log.info("the data has changed, so the teacher is trained again")
            checkpoint = self.work / f"teacher-{source}.pt"
            fresh = ask_teacher(
                self.teacher, self.teacher_plan, self.labelled, self.lessons, checkpoint
            )
            write_opinions(path, source, fresh)
        return logits

    def opinions(self, temperature: float) -> NDArray[np.float32]:
        """The teacher's probabilities for each lesson."""
        return torch.from_numpy(self._teacher_logits / temperature).sigmoid().numpy()

    def _train_encoder(self) -> bytes:
        texts = [clean(lesson).text() for lesson in self.lessons]
        targets = self.opinions(self.student_plan.temperature)
        student, checkpoint = Funnel(self.student, MERGE_AFTER), self.work / "encoder.pt"
        fit(student, self.student_plan, texts, targets, np.ones_like(targets), checkpoint)
        return safetensors.torch.save(student.state_dict())

    @cached_property
    def encoder_files(self) -> dict[str, bytes]:
        student = Funnel(self.student, MERGE_AFTER)
        trained = self._kept("encoder.safetensors", self._train_encoder)
        student.load_state_dict(safetensors.torch.load_file(trained))
        return export(student, [clean(each.text).text() for each in self.corpus.scenes("tune")[:8]])

    def _train_screen(self) -> bytes:
        keywords = Keywords(self.corpus.labels)
        model = WindowModel(self.student)
        known = [word for word in model.tokenizer.get_vocab() if word.isascii() and word.isalpha()]
        vocabulary = build_vocabulary(self._prose, keywords.stems() + known)
        arrays = fit_screen(vocabulary, model.embed, keywords, self.lessons, self.opinions(1.0))
        return pack_arrays(**arrays)

    @cached_property
    def _prose(self) -> list[str]:
        """The labelled texts count thrice, for the books outweigh them and are a century old."""
        books = [window for *_, window in unlabelled_windows(self.corpus)]
        return books + 3 * [clean(each.text).text() for each in self.labelled]

    @cached_property
    def screen(self) -> Path:
        return self._kept("screen.npz", self._train_screen)

    @cached_property
    def _tuning_windows(self) -> dict[str, list[str]]:
        sections = [each for book in self.corpus.sections("tune").values() for each in book]
        examples = self.corpus.stories("tune") + self.corpus.scenes("tune") + sections
        return {
            each.text: [window for *_, window in split(each.text, *WINDOW)] for each in examples
        }

    @cached_property
    def _screened(self) -> dict[str, NDArray[np.float32]]:
        screen = Screen(np.load(self.screen))
        return {text: screen_windows(screen, own) for text, own in self._tuning_windows.items()}

    def tuning_texts(self, is_float: bool = False) -> list[calibrate.Scored]:
        every = [window for own in self._tuning_windows.values() for window in own]

        def encode() -> bytes:
            encoder = Encoder(self.encoder_files.__getitem__, is_float)
            return pack_arrays(logits=encode_windows(encoder, every))

        kept = self._kept("tuning-float.npz" if is_float else "tuning.npz", encode)
        encoded = dict(zip(every, np.load(kept)["logits"], strict=True))

        def score(kind: str, example: Example) -> calibrate.Scored:
            logits = np.array([encoded[window] for window in self._tuning_windows[example.text]])
            return calibrate.Scored(kind, logits, self._screened[example.text], example.levels)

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
            "window_words": WINDOW[0],
            "window_overlap": WINDOW[1],
            "topic_of": topic_of,
            "gate": gate,
        }
        float_scores = calibrate.document_scores(self.tuning_texts(is_float=True), gate, head)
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
                "common-words.txt": common_words(self._prose).encode(),
            },
        )


def _by_label(thresholds: dict[Sensitivity, Floats], topic_of: dict[str, int]) -> Thresholds:
    return {
        level: {label: round(float(values[topic]), 3) for label, topic in topic_of.items()}
        for level, values in thresholds.items()
    }
