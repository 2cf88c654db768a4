"""The training works that are read: their segments, what is known of each, and their folds."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import compress

import numpy as np
from numpy.typing import NDArray

from trigcore.document import Document
from trigcore.errors import InputError, SetupError
from trigcore.pipelines.language import LanguageCheck
from trigcore.pipelines.layout import Layout
from trigcore.pipelines.passages.settings import COMMON_WORDS_FILE, Settings
from trigcore.readers.corpora.labelled import PASSING_MENTION, LabelledWork
from trigcore.runtime.bundle import Bundle
from trigcore.text import count_words
from trigcore_export.training.progress import note, track
from trigcore_export.training.works import Flags, Works

Targets = NDArray[np.int8]
"""A column for each label, of `IGNORED`, `NEGATIVE` and `POSITIVE`."""
IGNORED, NEGATIVE, POSITIVE = -1, 0, 1
FOLDS = 4
# Bounds the time and the memory. A larger corpus is sampled.
MOST_WORDS = 3_000_000
# A sample takes this many works without a label for each work of any one label.
UNLABELLED_PER_TURN = 4


@dataclass(frozen=True)
class Sample:
    layouts: list[Layout]
    targets: list[Targets]
    """For each work, a row for each segment. Some of a work's `POSITIVE` ones show the label."""
    rows: NDArray[np.intp]
    """Each work's row in the `Works`."""
    folds: NDArray[np.intp]
    is_whole: bool
    """Whether no work was left out for lack of room."""

    @cached_property
    def work_of(self) -> NDArray[np.intp]:
        """For each segment of all the works."""
        return np.repeat(np.arange(len(self.layouts)), [*map(len, self.layouts)])

    @property
    def learns_from(self) -> Flags:
        """A row for each work. A column for each fold's model, then one for the final model."""
        return np.asarray(self.folds[:, None] != np.arange(FOLDS + 1))


class Cutter:
    """Lays out a text as the starting model does."""

    def __init__(self, start: Bundle) -> None:
        self._settings = Settings.from_manifest(start.settings)
        self._language = LanguageCheck(start.read(COMMON_WORDS_FILE).decode())

    def lay_out(self, document: Document) -> Layout | None:
        """None for a text that tagging would refuse: it has no words, or is in another language."""
        layout = Layout(document, self._settings.segment_words, self._settings.segment_overlap)
        try:
            self._language.judge(document, [chapter.words for chapter in layout.chapters])
        except InputError:
            return None
        return layout


def draw_sample(works: Works, labels: Sequence[str], cutter: Cutter, seed: int) -> Sample:
    chosen = _within_budget(works, seed)
    layouts, targets, rows = [], [], []
    for row, work in track(compress(enumerate(works), chosen), "Cutting", int(chosen.sum())):
        if layout := cutter.lay_out(work.document):
            layouts.append(layout)
            targets.append(segment_targets(work, layout, labels))
            rows.append(row)
    if unread := chosen.sum() - len(rows):
        problem = f"{unread:,} of {chosen.sum():,} training works are empty or not in English."
        if unread >= len(rows):
            raise SetupError(
                f"{problem} For another language, use `train hierarchical` or `topics`."
            )
        note(f"{problem} They are left out.")
    is_whole = bool((chosen | works.is_validation).all())
    if not is_whole:
        note(f"Learning from a sample of {len(rows):,} works, which favours rare labels.")
    return Sample(layouts, targets, np.array(rows), _folds(works.truth[rows]), is_whole)


def segment_targets(work: LabelledWork, layout: Layout, labels: Sequence[str]) -> Targets:
    """A label's spans say where it is, and so where it is not. Without any, it may be anywhere."""
    starts, ends = np.vstack(
        [each.offset + each.words.source_spans(each.windows) for each in layout.chapters]
    ).T
    targets = np.full((len(layout), len(labels)), NEGATIVE, np.int8)
    for column, label in zip(targets.T, labels, strict=True):
        spans = [span for span in work.spans or () if span.label == label]
        for span in sorted(spans, key=lambda span: span.level):
            shows = label in work.labels and span.level > PASSING_MENTION
            column[(starts < span.end) & (span.start < ends)] = POSITIVE if shows else IGNORED
        if label in work.labels and POSITIVE not in column:
            column[:] = POSITIVE
        elif label in work.unsure - work.labels and not spans:
            column[:] = IGNORED
    return targets


def _within_budget(works: Works, seed: int) -> Flags:
    """The labels take turns to give a work, so that a rare one keeps all its positives."""
    order = np.random.default_rng(seed).permutation(np.flatnonzero(~works.is_validation))
    truth = works.truth[order]
    is_unlabelled = ~truth.any(axis=1)
    turns = np.where(is_unlabelled, is_unlabelled.cumsum() / UNLABELLED_PER_TURN, np.inf)
    for has_label in truth.T:
        turns = np.where(has_label, np.minimum(turns, has_label.cumsum()), turns)
    order = order[np.argsort(turns, kind="stable")]
    words = np.array([count_words(text) for text in works.texts()])[order]
    chosen = np.zeros(len(works), np.bool_)
    chosen[order[words.cumsum() - words < MOST_WORDS]] = True
    return chosen


def _folds(truth: Flags) -> NDArray[np.intp]:
    """Stratified by each work's rarest label.

    Neighbours in the file, which are often chapters of one book, mostly share a fold.
    """
    rarity = np.where(truth, truth.sum(axis=0), np.inf)
    strata = np.where(truth.any(axis=1), rarity.argmin(axis=1), -1)
    folds = np.zeros(len(truth), np.intp)
    for stratum in np.unique(strata):
        rows = np.flatnonzero(strata == stratum)
        folds[rows] = (np.arange(len(rows)) * FOLDS // len(rows) + stratum) % FOLDS
    return folds
