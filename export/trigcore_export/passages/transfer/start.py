"""The starting model, and the labels that it is to learn."""

import re
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import torch
from tokenizers import Tokenizer

from trigcore.errors import SetupError
from trigcore.pipelines.passages.encoder import (
    ENCODER,
    LONGEST_PIECE,
    TOKENIZER_FILE,
    load_tokenizer,
)
from trigcore.pipelines.passages.head import Head
from trigcore.pipelines.passages.reading import Effort
from trigcore.pipelines.passages.settings import HEAD_FILE, Settings
from trigcore.runtime.bundle import Bundle, open_bundle
from trigcore.text import clean
from trigcore_export.passages.bundled import load_encoder, set_outputs
from trigcore_export.passages.network import WindowModel, tokenise
from trigcore_export.training.works import Flags

# A screen that learnt from few works is not trusted to rule a text out. So the encoder reads each
# label's best windows however they score: 24 in a novel, and 4 in a work of 2,350 words.
QUICK = Effort(floor=-1000.0, windows=24, long_from=3000)
# For a new label the encoder starts at 0, and learns to correct the screen. From a few positives it
# could not learn to do as well as the cue words do.
CORRECTING_BLEND = np.array([[0.5, 0.5, 0, 0, 0], [0.5, 0.5, 1, 0, 0], [0.5, 0.5, 1, 0, 0]])
# The setting that names the model which a user's own was started from.
STARTED_FROM = "started_from"
TOKENS = LONGEST_PIECE[ENCODER] + 2


def in_words(label: str) -> str:
    return clean(re.sub(r"[\W_]+", " ", label)).text()


def open_start(model: str) -> Bundle:
    bundle = open_bundle(model)
    if bundle.pipeline != "passages" or bundle.format == 1 or STARTED_FROM in bundle.settings:
        raise SetupError(
            f"Training cannot start from {model}. It needs a `passages` model of format 2 "
            "that `trigcore train` did not make, such as `default`."
        )
    return bundle


@dataclass(frozen=True)
class Start:
    bundle: Bundle
    labels: tuple[str, ...]

    @cached_property
    def is_known(self) -> Flags:
        return np.array([label in self.bundle.settings["column_of"] for label in self.labels])

    def load_encoder(self) -> WindowModel:
        """With an output for each label, as it starts."""
        model = load_encoder(self.bundle)
        # A new focus starts from what sets its name apart from the others, so it needs many others.
        outputs = [*self.labels, *self.bundle.labels]
        names = tokenise(self.tokenizer, [*map(in_words, outputs)], TOKENS)
        set_outputs(model, self.bundle, outputs, names)
        for layer in model.vote, model.focus:
            for parameter in layer.parameters():
                parameter.data = parameter.data[: len(self.labels)]
        for parameter in model.vote.parameters():
            parameter.data[torch.from_numpy(~self.is_known)] = 0
        return model.requires_grad_(False)

    @cached_property
    def tokenizer(self) -> Tokenizer:
        return load_tokenizer(self.bundle.read(TOKENIZER_FILE))

    @cached_property
    def settings(self) -> Settings:
        """The new model's."""
        return replace(
            Settings.from_manifest(self.bundle.settings),
            column_of={label: column for column, label in enumerate(self.labels)},
            quick=QUICK,
            close=replace(QUICK, windows=8 * QUICK.windows),
            doubtful=None,
        )

    @cached_property
    def head(self) -> Head:
        """The new model's, before it is fitted. Few works could not tell how length matters."""
        head = Head(**self.bundle.read_arrays(HEAD_FILE))
        weights = np.tile(head.weights.mean(axis=0), (len(self.labels), 1))
        blend = np.where(self.is_known, head.blend[..., None], CORRECTING_BLEND[..., None])
        return Head(blend, head.lengths, weights, np.zeros(len(self.labels)))
