"""Starting weights from a model hub: a BERT or an MPNet."""

from collections.abc import Sequence

import torch
from tokenizers import Tokenizer
from transformers import AutoModel, AutoTokenizer

from trigcore_export.passages.network import WindowModel, tokenise

_PARTS = {
    "bert": ("self.query", "self.key", "self.value", "output.dense", "output.LayerNorm"),
    "mpnet": ("attn.q", "attn.k", "attn.v", "attn.o", "LayerNorm"),
}
_MPNET_MARKS = {"[CLS]": "<s>", "[SEP]": "</s>", "[PAD]": "<pad>", "[MASK]": "<mask>"}
# MPNet numbers its tokens' positions from here.
_MPNET_FIRST_POSITION = 2


@torch.no_grad()
def from_hub(
    name: str,
    tokenizer: Tokenizer,
    outputs: Sequence[str],
    longest: int,
    merge_after: Sequence[int],
) -> WindowModel:
    """Its words are put in the order of `tokenizer`, so that one tokenizer serves every model."""
    source = AutoModel.from_pretrained(name)
    config, state = source.config, source.state_dict()
    ids = AutoTokenizer.from_pretrained(name).get_vocab()  # type: ignore[no-untyped-call]
    words = sorted(tokenizer.get_vocab(), key=tokenizer.token_to_id)
    positions, weights = state["embeddings.position_embeddings.weight"], {}
    if config.model_type == "mpnet":
        words = [_MPNET_MARKS.get(word, word) for word in words]
        positions = positions[_MPNET_FIRST_POSITION:]
        buckets = source.encoder.relative_position_bucket(torch.arange(1 - longest, longest))
        weights["by_distance"] = state["encoder.relative_attention_bias.weight"][buckets].T
    else:
        positions = positions + state["embeddings.token_type_embeddings.weight"][0]
    weights["positions"] = positions[:longest]
    weights["words.weight"] = state["embeddings.word_embeddings.weight"][[ids[w] for w in words]]
    for kind in ("weight", "bias"):
        weights[f"norm.{kind}"] = state[f"embeddings.LayerNorm.{kind}"]
        for depth in range(config.num_hidden_layers):
            *projections, mix, norm, widen, narrow, output_norm = (
                state[f"encoder.layer.{depth}.{part}.{kind}"]
                for part in (
                    *(f"attention.{part}" for part in _PARTS[config.model_type]),
                    *("intermediate.dense", "output.dense", "output.LayerNorm"),
                )
            )
            own = {"query_key_value": torch.cat(projections), "mix": mix, "attention_norm": norm}
            own |= {"widen": widen, "narrow": narrow, "output_norm": output_norm}
            weights |= {f"layers.{depth}.{part}.{kind}": value for part, value in own.items()}
    for head in ("vote", "focus"):
        weights[f"{head}.weight"] = torch.zeros(len(outputs), config.hidden_size)
        weights[f"{head}.bias"] = torch.zeros(len(outputs))
    weights = {key: value.contiguous() for key, value in weights.items()}
    model = WindowModel(weights, config.num_attention_heads, config.layer_norm_eps)
    spelt = [output.replace("-", " ") for output in outputs]
    model.start_outputs(tokenise(tokenizer, spelt, longest))
    for depth in merge_after:
        model.salience[str(depth)] = torch.zeros(config.hidden_size, 1)
    return model
