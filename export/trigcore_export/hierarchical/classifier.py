"""The encoder, and the layer through which it is fine-tuned."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
import torch
from numpy.typing import NDArray
from safetensors.torch import load_file, save_file
from torch import Tensor, nn
from transformers import AutoModel, PreTrainedModel

from trigcore.pipelines.hierarchical.encoder import pad
from trigcore.runtime.batching import run_by_length
from trigcore_export.hierarchical.store import Integers
from trigcore_export.training.hardware import mixed_precision, training_device

BATCH = 8
_OUTPUT = "output.safetensors"
_MOMENTUM = 0.05


class CentredLinear(nn.Linear):
    """A linear layer on each vector minus its batch's mean, or minus the running mean in use.

    Most labels are absent from most windows. Through a plain layer, the encoder first learns to
    shift all its vectors the same way, until they are nearly equal. A small corpus cannot undo it.
    """

    centre: Tensor

    def __init__(self, width: int, labels: int) -> None:
        super().__init__(width, labels)
        self.register_buffer("centre", torch.zeros(width))

    def forward(self, vectors: Tensor) -> Tensor:
        if not self.training:
            return super().forward(vectors - self.centre)
        centre = vectors.mean(dim=0)
        self.centre.lerp_(centre.detach(), _MOMENTUM)
        return super().forward(vectors - centre)


class WindowClassifier(nn.Module):
    def __init__(self, encoder: PreTrainedModel, labels: int) -> None:
        super().__init__()
        self.encoder = encoder
        self.output = CentredLinear(encoder.config.hidden_size, labels)
        self.to(training_device())

    def forward(self, windows: Sequence[Integers]) -> Tensor:
        with mixed_precision(self.encoder.device):
            vectors = self._first_tokens(windows)
        return self.output.forward(vectors)

    @torch.no_grad()
    def features(self, windows: Sequence[Integers]) -> NDArray[np.float32]:
        return run_by_length(lambda batch: self._first_tokens(batch).cpu().numpy(), windows, BATCH)

    def _first_tokens(self, windows: Sequence[Integers]) -> Tensor:
        """The last layer's vector for each window's first token. The pooler is not used."""
        padded = pad(windows, self.encoder.config.pad_token_id or 0)
        batch = {name: torch.from_numpy(a).to(self.encoder.device) for name, a in padded.items()}
        hidden: Tensor = self.encoder(**batch).last_hidden_state
        return hidden[:, 0].to(torch.float32, copy=True)

    def save(self, folder: Path) -> None:
        self.encoder.save_pretrained(folder)
        save_file(self.output.state_dict(), folder / _OUTPUT)


def load_classifier(folder: Path) -> WindowClassifier:
    output = load_file(folder / _OUTPUT)
    classifier = WindowClassifier(AutoModel.from_pretrained(folder), len(output["bias"]))
    classifier.output.load_state_dict(output)
    return classifier.eval()
