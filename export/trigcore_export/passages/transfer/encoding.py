"""New outputs on the starting encoder, trained on the windows that the new screen picks."""

from collections.abc import Sequence, Sized
from concurrent.futures import ThreadPoolExecutor
from itertools import chain
from pathlib import Path

import numpy as np
import torch
from scipy.special import softmax

from trigcore.pipelines.passages.encoder import PADDING
from trigcore.pipelines.passages.reading import ENCODED, Effort, Reading
from trigcore.runtime.workers import ordered_map, usable_cores
from trigcore_export.graphs.rounding import Floats
from trigcore_export.passages.graph import states_session
from trigcore_export.passages.network import WindowModel, tokenise
from trigcore_export.passages.transfer.probes import Freedom, fit_probes
from trigcore_export.passages.transfer.sample import POSITIVE, Sample, Targets
from trigcore_export.passages.transfer.start import TOKENS, Start
from trigcore_export.training.checkpoint import Checkpoint
from trigcore_export.training.progress import track

FREEDOM = Freedom(weights=1.0, scale=0.4)
# The windows that are read for each label that a work has, where the screen would pick others.
TEACHING_WINDOWS = 3


def train_encoder(
    start: Start, model: WindowModel, sample: Sample, screened: Floats, checkpoint: Checkpoint
) -> list[Reading]:
    """Trains `model.vote`. Returns each work's quick reading by the models that did not see it.

    `screened` are the screen's held-out logits, so the windows are those of an unseen text.
    """
    readings = [
        Reading(layout, np.stack([own, own], axis=1))
        for layout, own in zip(sample.layouts, _by_work(screened, sample.layouts), strict=True)
    ]
    works = list(zip(readings, sample.targets, strict=True))
    quick, taught = zip(*(_choose(start, *work) for work in works), strict=True)
    windows = [list(dict.fromkeys(chain(*both))) for both in zip(quick, taught, strict=True)]
    rows = [(work, window) for work, own in enumerate(windows) for window in own]

    def write(path: Path) -> None:
        texts = [sample.layouts[work].text(window) for work, window in rows]
        np.save(path, _features(start, model, texts))

    features = torch.from_numpy(np.load(checkpoint.step("windows.npy", write)))
    # It is the blend of the screen and the encoder that must fit, so logits are in its units.
    alone, with_neighbours, share, _, constant = start.head.blend[ENCODED]
    peaks = np.array([readings[work].logits[window, 0].max(axis=0) for work, window in rows])
    offsets = torch.tensor((alone + with_neighbours) * peaks + constant).float().T[..., None]
    vote, shares = model.vote, torch.tensor(share).float()
    first_logits = features @ vote.weight[..., None] + vote.bias[:, None, None]
    probes = fit_probes(
        features,
        shares[:, None, None] * first_logits,
        np.array([_window_targets(sample.targets[work][window]) for work, window in rows]),
        np.array([work for work, _ in rows]),
        sample.learns_from,
        FREEDOM,
        checkpoint.folder / "encoder.pt",
        offsets,
    )
    vote.weight.mul_(probes.scale[:, None]).add_(probes.weights / shares[:, None])
    vote.bias.mul_(probes.scale).add_(probes.bias / shares)

    held_out = _by_work(probes.held_out / shares.numpy(), windows)
    for reading, own, logits in zip(readings, quick, held_out, strict=True):
        reading.record(ENCODED, own, logits[: len(own)])
    return readings


def _by_work(rows: Floats, parts: Sequence[Sized]) -> list[Floats]:
    return np.split(rows, np.cumsum([len(part) for part in parts[:-1]], dtype=int))


def _choose(start: Start, reading: Reading, targets: Targets) -> tuple[list[range], list[range]]:
    """The windows that tagging would read, and the best of those where the labels may be."""
    evidence, reach = (
        start.head.evidence(reading.logits, reading.depth),
        start.settings.encoder_reach,
    )
    quick, fewest = start.settings.quick, start.settings.fewest_windows
    taught = Effort(quick.floor, windows=TEACHING_WINDOWS)
    where_positive = np.where(targets == POSITIVE, evidence, -np.inf)
    return (
        reading.choose(evidence, quick.limits(*evidence.shape), reach, fewest),
        reading.choose(where_positive, taught.limits(*evidence.shape), reach, fewest=0),
    )


def _window_targets(of_segments: Targets) -> Targets:
    return np.where((of_segments == POSITIVE).any(axis=0), POSITIVE, of_segments.min(axis=0))


def _features(start: Start, model: WindowModel, texts: Sequence[str]) -> Floats:
    """By label and text: the tokens' last states, pooled by the label's focus."""
    session, focus = states_session(model), model.focus.weight.numpy()

    def pooled(text: str) -> Floats:
        [tokens] = tokenise(start.tokenizer, [text], TOKENS).astype(np.int64)
        [states] = session.run({"tokens": tokens[tokens != PADDING]})
        return np.asarray(softmax(focus @ states.T, axis=1) @ states)

    features = np.empty((len(focus), len(texts), focus.shape[1]), np.float32)
    with ThreadPoolExecutor(usable_cores()) as pool:
        each = ordered_map(pooled, texts, pool, ahead=3 * usable_cores())
        for row, own in enumerate(track(each, "Encoding", len(texts))):
            features[:, row] = own
    return features
