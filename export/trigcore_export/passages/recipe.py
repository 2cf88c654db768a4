"""A user's own labels on the default architecture, starting from a trained model's weights."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import compress, islice
from pathlib import Path

import numpy as np
from scipy.special import expit

from trigcore.errors import SetupError
from trigcore.labels import EXTRA_LABELS, PAN_LABELS
from trigcore.pipelines.passages import PassagesPipeline
from trigcore.pipelines.passages.encoder import ENCODER, TOKENIZER_FILE, graph_file
from trigcore.pipelines.passages.head import Floats, Head
from trigcore.pipelines.passages.reading import Reading
from trigcore.pipelines.passages.settings import COMMON_WORDS_FILE, HEAD_FILE
from trigcore.runtime.bundle import Bundle, open_bundle, pack_arrays
from trigcore_export.passages.bundling import draft, head_file, read_layouts
from trigcore_export.passages.calibrate import fit_head
from trigcore_export.passages.graph import (
    float_errors,
    model_files,
    round_plainly,
    unquantized_graph,
)
from trigcore_export.passages.transfer.encoding import train_encoder
from trigcore_export.passages.transfer.sample import Cutter, draw_sample
from trigcore_export.passages.transfer.screening import train_screen
from trigcore_export.passages.transfer.start import STARTED_FROM, Start, open_start
from trigcore_export.training.checkpoint import Checkpoint
from trigcore_export.training.progress import note, track
from trigcore_export.training.release import Exported
from trigcore_export.training.thresholds import Validation
from trigcore_export.training.works import Flags, Works

# Every positive is scored by a model that did not learn from it, and the name alone may be enough
# to learn from. But one positive can be found by luck.
FEWEST_POSITIVES = 2
# Keeps more evidence from lowering a score, where the works say little.
LEAST_SLOPE = 0.2
WORKS_AT_A_TIME = 16

_TRAINED = "trained"
_BUNDLE, _FALLBACK, _HELD_OUT = "bundle", "fallback.onnx", "held-out.npz"


def train(checkpoint: Checkpoint, works: Works) -> None:
    bundle = open_start(checkpoint.settings["start"])
    checkpoint.depend_on("starting model", bundle.id)
    has_enough = works.truth.sum(axis=0) >= FEWEST_POSITIVES
    start = Start(bundle, tuple(compress(works.labels, has_enough)))
    checkpoint.step(_TRAINED, lambda folder: _train_into(folder, start, checkpoint, works))


def _train_into(folder: Path, start: Start, checkpoint: Checkpoint, works: Works) -> None:
    sample = draw_sample(works, start.labels, Cutter(start.bundle), checkpoint.settings["seed"])
    screen = train_screen(start, sample, checkpoint.folder / "screen.pt")
    model = start.load_encoder()
    readings = train_encoder(start, model, sample, screen.held_out, checkpoint)

    rounded = round_plainly(model)
    files = screen.files | model_files(ENCODER, model, rounded)
    files |= {name: start.bundle.read(name) for name in (TOKENIZER_FILE, COMMON_WORDS_FILE)}
    draft(folder / _BUNDLE, files, start.settings, start.head)
    (folder / _FALLBACK).write_bytes(unquantized_graph(ENCODER, model, rounded))
    texts = [layout.text(layout.around(0, 1)) for layout in sample.layouts[:8]]
    errors = float_errors(ENCODER, model, rounded, files, start.tokenizer, texts)
    # A sample has too many positives to set thresholds by, and comes with a large validation part.
    kept = slice(None if sample.is_whole else 0)
    held_out = pack_arrays(
        start=start.bundle.id,
        errors=np.append(errors, screen.errors),
        summaries=_summaries(start.head, readings)[kept],
        truth=works.truth[sample.rows[kept]],
        known=works.known[sample.rows[kept]],
    )
    (folder / _HELD_OUT).write_bytes(held_out)


def export(checkpoint: Checkpoint) -> Exported:
    """The head and the thresholds go by the validation works and the cross-validated ones."""
    folder = checkpoint.finished(_TRAINED)
    bundle, held_out = open_bundle(folder / _BUNDLE), dict(np.load(folder / _HELD_OUT))
    works, labels = checkpoint.validation_works, checkpoint.labels
    in_int8, in_float, is_read = _read_validation(bundle, works)
    in_int8, in_float = (np.vstack([each, held_out["summaries"]]) for each in (in_int8, in_float))
    truth = np.vstack([works.truth[is_read], held_out["truth"]])
    known = np.vstack([works.known[is_read], held_out["known"]])
    columns = [labels.index(label) for label in bundle.labels]
    head = Head(**bundle.read_arrays(HEAD_FILE))
    head = _fitted(head, in_int8, truth[:, columns], known[:, columns])

    def scores(summaries: Floats) -> Floats:
        every = np.zeros(truth.shape)
        every[:, columns] = expit((summaries * head.weights).sum(axis=2) + head.bias)
        return every

    files = {name: bundle.read(name) for name in bundle.hashes} | head_file(head)
    on_cpu = graph_file(ENCODER, False)
    return Exported(
        pipeline=checkpoint.pipeline,
        files=files | {on_cpu: (folder / _FALLBACK).read_bytes()},
        settings={**bundle.settings, STARTED_FROM: str(held_out["start"])},
        validation=Validation(
            labels,
            truth,
            known,
            checkpoint.positives,
            fewest_examples=0,
            fewest_positives=FEWEST_POSITIVES,
            cross_validated=len(held_out["truth"]),
        ),
        float_errors=held_out["errors"],
        float_scores=scores(in_float),
        int8_scores=scores(in_int8),
        int8_files={on_cpu: files[on_cpu]},
        descriptions=PAN_LABELS | EXTRA_LABELS,
    )


def _summaries(head: Head, readings: Sequence[Reading]) -> Floats:
    each = [head.summarise(head.evidence(one.logits, one.depth)) for one in readings]
    return np.reshape(each, (len(readings), *head.weights.shape))


def _read_validation(bundle: Bundle, works: Works) -> tuple[Floats, Floats, list[bool]]:
    """The summaries in int8 and in float, and which works could be read."""
    pipelines = [PassagesPipeline(each, "cpu") for each in (bundle, bundle.in_float())]
    cutter, unread = Cutter(bundle), track(works, "Validating", len(works))
    parts = []
    is_read: list[bool] = []
    while batch := [cutter.lay_out(work.document) for work in islice(unread, WORKS_AT_A_TIME)]:
        is_read += map(bool, batch)
        layouts = list(filter(None, batch))
        parts.append([_summaries(p.head, read_layouts(p, layouts, False)) for p in pipelines])
    if not all(is_read):
        note(f"{is_read.count(False):,} validation works are empty or not in English.")
    in_int8, in_float = np.concatenate(parts, axis=1)
    return in_int8, in_float, is_read


def _fitted(head: Head, summaries: Floats, truth: Flags, known: Flags) -> Head:
    """The starting head's weights keep their proportions. The works set their scale."""
    if len(set(truth[known].tolist())) < 2:
        raise SetupError("Training needs works that lack a label, as well as works that have it.")
    logits = (summaries * head.weights).sum(axis=2, keepdims=True)
    fitted = fit_head(head, logits, truth, known.astype(np.float64))
    return replace(fitted, weights=fitted.weights.clip(LEAST_SLOPE) * head.weights)
