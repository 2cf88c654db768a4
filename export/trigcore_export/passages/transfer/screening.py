"""A screen for new labels: the starting one's convolutions, with new outputs and cue words."""

from copy import deepcopy
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import torch
from numpy.typing import NDArray
from scipy.special import expit
from torch import Tensor, nn

from trigcore.pipelines.layout import Layout
from trigcore.pipelines.passages.screen import ConvolutionalScreen
from trigcore.text import find_rows
from trigcore_export.graphs.rounding import Floats
from trigcore_export.passages.bundled import load_screen
from trigcore_export.passages.network import FIRST_LOGIT
from trigcore_export.passages.screen import CUE_STRENGTH, ScreenModel, screen_files
from trigcore_export.passages.transfer.cues import Cues
from trigcore_export.passages.transfer.probes import Freedom, fit_probes
from trigcore_export.passages.transfer.sample import FOLDS, Sample
from trigcore_export.passages.transfer.start import Start, in_words
from trigcore_export.training.progress import track

# The cues fit the works that chose them too well, so their scale is not learnt from those works.
FREEDOM = Freedom(weights=0.8, scale=0.0)


@dataclass(frozen=True)
class TrainedScreen:
    files: dict[str, bytes]
    held_out: Floats
    """By segment of the sample and label, for the mean of the screen's two readings."""
    errors: Floats
    """The graph's probabilities minus the trained ones, on one work."""


def train_screen(start: Start, sample: Sample, state: Path) -> TrainedScreen:
    model, keys = load_screen(start.bundle)
    features = torch.from_numpy(_features(model, keys, sample))
    known = start.bundle.settings["column_of"]
    weights = torch.zeros(len(start.labels), features.shape[1])
    bias = torch.full([len(start.labels)], FIRST_LOGIT)
    cues = Cues(sample, [*map(in_words, start.labels)], keys)
    table = np.zeros((len(cues.keys), len(start.labels)), np.float32)
    cued = torch.zeros(len(start.labels), len(features), FOLDS + 1)
    for row, label in enumerate(start.labels):
        if label in known:
            weights[row] = torch.hstack([model.output.weight, model.direct.weight])[known[label]]
            bias[row] = model.output.bias[known[label]]
        else:
            by_model = cues.weights(row)
            table[:, row] = by_model[:, -1]
            cued[row] = torch.from_numpy(_cue_logits(cues.counts @ by_model, sample))

    first_logits = cued + (features @ weights.T + bias).T[..., None]
    bags = np.vstack(sample.targets), sample.work_of, sample.learns_from
    probes = fit_probes(features[None], first_logits, *bags, FREEDOM, state)
    _set_outputs(model, weights + probes.weights, bias + probes.bias)

    # A cue that the screen lacks joins its vocabulary, with the vector of an unknown word.
    wider = np.union1d(keys, cues.keys[table.any(axis=1)])
    model.keep_words(torch.from_numpy(find_rows(keys, wider)))
    table = np.pad(table, [(0, 1), (0, 0)])[[*find_rows(cues.keys, wider), -1]]
    files = screen_files(model, wider, table)
    trained = first_logits[..., -1].T + features @ probes.weights.T + probes.bias
    in_graph = _screened(ConvolutionalScreen(files.__getitem__), sample.layouts[0])
    errors = expit(in_graph) - expit(trained[: len(in_graph)].numpy())
    return TrainedScreen(files, probes.held_out, errors)


def _set_outputs(model: ScreenModel, weights: Tensor, bias: Tensor) -> None:
    """`weights` are on the hidden layer, and then on the pooled convolutions."""
    widths = [model.output.in_features, model.direct.in_features]
    model.output = nn.Linear(widths[0], len(bias))
    model.direct = nn.Linear(widths[1], len(bias), bias=False)
    model.output.weight.data, model.direct.weight.data = weights.split_with_sizes(widths, dim=1)
    model.output.bias.data = bias


def _features(model: ScreenModel, keys: NDArray[np.uint64], sample: Sample) -> Floats:
    """What the outputs read, from a copy of the graph that passes it through."""
    width, copy = model.output.in_features + model.direct.in_features, deepcopy(model)
    _set_outputs(copy, torch.eye(width), torch.zeros(width))
    screen = ConvolutionalScreen(screen_files(copy, keys).__getitem__)
    return np.vstack([_screened(screen, each) for each in track(sample.layouts, "Screening")])


def _screened(screen: ConvolutionalScreen, layout: Layout) -> Floats:
    by_chapter = [screen.logits(each.words, each.windows) for each in layout.chapters]
    return np.asarray(np.concatenate(by_chapter).mean(axis=1))


def _cue_logits(sums: Floats, sample: Sample) -> Floats:
    """What the graph adds for each segment's summed cues: the mean of its two readings."""
    counts = [len(each.windows) for layout in sample.layouts for each in layout.chapters]
    padded = (np.pad(own, [(1, 1), (0, 0)]) for own in np.split(sums, np.cumsum(counts[:-1])))
    with_neighbours = np.vstack([own[:-2] + own[1:-1] + own[2:] for own in padded])
    return np.asarray(CUE_STRENGTH * (np.log1p(sums) + np.log1p(with_neighbours)) / 2)
