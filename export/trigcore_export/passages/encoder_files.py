"""A trained encoder to the bundle's files."""

from collections.abc import Sequence
from copy import deepcopy

import numpy as np
import torch

from trigcore.pipelines.passages.encoder import TOKENIZER_FILE, Encoder
from trigcore_export.passages.graph import as_exported, encoder_graphs
from trigcore_export.passages.network import Funnel
from trigcore_export.passages.scoring import encode_windows


@torch.no_grad()
def export(model: Funnel, samples: Sequence[str]) -> dict[str, bytes]:
    """The float graph is first checked against the model on `samples`."""
    weights = {name: tensor.numpy() for name, tensor in model.state_dict().items()}
    config = model.bert.config
    files = encoder_graphs(weights, config.num_hidden_layers, config.num_attention_heads)
    files[TOKENIZER_FILE] = model.tokenizer.to_str().encode()
    rounded = deepcopy(model).eval()
    rounded.load_state_dict({name: torch.tensor(w) for name, w in as_exported(weights).items()})
    np.testing.assert_allclose(
        encode_windows(Encoder(files.__getitem__, is_float=True), samples),
        rounded(torch.from_numpy(model.tokenise(samples))).numpy(),
        atol=1e-4,
        rtol=1e-4,
    )
    return files
