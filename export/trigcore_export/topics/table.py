"""The features of every work, which is all that the classifiers need of the texts."""

from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Self

import numpy as np
from numpy.typing import NDArray

from trigcore.pipelines.topics.features import Features, Floats, cut_sections
from trigcore_export.topics.corpus import Corpus
from trigcore_export.training.works import Flags, Works

# PAN's works have up to 6,000 words, so none of them is cut.
LONGEST_SECTION = 6000
_LEAST_SPREAD = 1e-4


@dataclass(frozen=True)
class Table:
    """A row for each section. Most works are one section."""

    rows: Floats
    work_of: NDArray[np.intp]
    is_validation: Flags
    section: int
    """The most lemmas in a row, and so the most that the model can be asked about at once."""

    @classmethod
    def of(cls, corpus: Corpus, features: Features, works: Works) -> Self:
        section = min(max(corpus.lengths), LONGEST_SECTION)
        counts = [len(cut_sections(length, section)) for length in corpus.lengths]
        work_of = np.repeat(np.arange(len(works)), counts)
        each = (
            features.of(lemmas[part])
            for lemmas in map(str.split, corpus.lines("Features"))
            for part in cut_sections(len(lemmas), section)
        )
        rows = np.fromiter(each, (np.float32, len(features.of([]))), len(work_of))
        return cls(rows, work_of, works.is_validation[work_of], section)

    def save(self, path: Path) -> None:
        np.savez(path, self.rows, self.work_of, self.is_validation, self.section)

    @classmethod
    def load(cls, path: Path) -> Self:
        with np.load(path) as saved:
            rows, work_of, is_validation, section = saved.values()
        return cls(rows, work_of, is_validation, int(section))

    @cached_property
    def scaling(self) -> tuple[Floats, Floats]:
        """Each column's mean and standard deviation. Unscaled, the vectors differ too little."""
        training = self.rows[~self.is_validation]
        mean, spread = (
            training.mean(axis=0, dtype=np.float64),
            training.std(axis=0, dtype=np.float64),
        )
        return mean.astype(np.float32), spread.clip(_LEAST_SPREAD).astype(np.float32)

    def inputs(self, *more: Floats) -> Floats:
        mean, spread = self.scaling
        return np.hstack([(self.rows - mean) / spread, *more])

    def by_work(self, scores: Floats) -> Floats:
        """From the validation rows' scores, each validation work's: the best of its sections."""
        firsts = np.unique(self.work_of[self.is_validation], return_index=True)[1]
        return np.maximum.reduceat(scores, firsts)
