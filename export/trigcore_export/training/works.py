"""Labelled works for training. Their labels are held in memory; their texts stay on disk."""

import hashlib
import zlib
from array import array
from collections.abc import Iterator, Sequence
from dataclasses import astuple, dataclass
from itertools import chain, zip_longest
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from trigcore.errors import SetupError
from trigcore.readers.corpora.labelled import LabelledWork, find_labels, read_labelled
from trigcore.readers.corpora.rows import USUAL_COLUMNS, Columns
from trigcore_export.training.progress import track

Flags = NDArray[np.bool_]

VALIDATION_SHARE = 0.1
# A rare label gives validation up to a third of its positives, to reach this many.
WANTED_POSITIVES = 5


@dataclass(frozen=True)
class Works:
    """Each array has a row for each work, in the files' order."""

    paths: tuple[Path, ...]
    labels: tuple[str, ...]
    truth: Flags
    known: Flags
    """False where a work is unsure of a label: neither a positive nor a negative."""
    is_validation: Flags
    digest: str
    """A hash of the texts, the labels, the spans and the split."""
    checksums: Sequence[int] = ()
    """A hash of each work, to notice a file that changes between two readings."""
    columns: Columns = USUAL_COLUMNS

    def __len__(self) -> int:
        return len(self.truth)

    def __iter__(self) -> Iterator[LabelledWork]:
        works = (read_labelled(path, self.labels, self.columns) for path in self.paths)
        for work, checksum in zip_longest(chain.from_iterable(works), self.checksums):
            if work is None or zlib.crc32(_content(work)) != checksum:
                raise SetupError(f"{' or '.join(map(str, self.paths))} changed during training.")
            yield work

    def texts(self) -> Iterator[str]:
        return (work.document.text for work in self)


def scan_works(
    path: Path,
    labels: Sequence[str] = (),
    validation: Path | None = None,
    seed: int = 0,
    columns: Columns = USUAL_COLUMNS,
) -> Works:
    """Reads every row, so that a bad one stops the run before any training."""
    paths = (path, validation) if validation else (path,)
    for each in paths:
        if not (each.is_file() or each.is_dir()):
            raise SetupError(
                f"{each} is not a file or a folder. Training reads its works several times."
            )
    labels = tuple(labels) or find_labels(path, columns)
    if len(set(labels)) < len(labels):
        raise SetupError("--labels names a label twice.")
    digest, flags, counts = hashlib.sha256(repr(labels).encode()), bytearray(), []
    checksums = array("L")
    for each in paths:
        for work in track(read_labelled(each, labels, columns), f"Checking {each.name}"):
            digest.update(content := _content(work))
            checksums.append(zlib.crc32(content))
            flags.extend(label in work.labels for label in labels)
            flags.extend(label in work.labels or label not in work.unsure for label in labels)
        counts.append(len(flags) // (2 * len(labels)))
    truth, known = np.frombuffer(flags, np.bool_).reshape(-1, 2, len(labels)).swapaxes(0, 1)
    is_validation = np.arange(len(truth)) >= counts[0] if validation else _split(truth, seed)
    digest.update(flags + is_validation.tobytes())
    return Works(paths, labels, truth, known, is_validation, digest.hexdigest(), checksums, columns)


def _content(work: LabelledWork) -> bytes:
    spans = "" if work.spans is None else ascii([*map(astuple, work.spans)])
    return (ascii(work.document.text) + spans).encode()


def _split(truth: Flags, seed: int) -> Flags:
    """Stratified: the rarest label draws its share first, and works without any label last."""
    order = np.random.default_rng(seed).permutation(len(truth))
    chosen, settled = np.zeros((2, len(truth)), np.bool_)
    for group in [*sorted(truth.T, key=np.count_nonzero), ~truth.any(axis=1)]:
        size = int(group.sum())
        wanted = max(round(VALIDATION_SHARE * size), min(WANTED_POSITIVES, size // 3))
        free = order[(group & ~settled)[order]]
        chosen[free[: max(wanted - int((group & chosen).sum()), 0)]] = True
        settled |= group
    return np.asarray(chosen)
