"""A hierarchical model against its own weights in PyTorch eager, on one core, from text to scores.

The eager side is run as the paper describes: float32, windows padded to 256 tokens, batches of 8.
It is also timed without the padding. Both sides share our cleaning and our batched LSTMs.
"""

import argparse
import time
from collections.abc import Callable
from pathlib import Path

import numpy as np
import torch
from transformers import AutoModel

from trigcore import Tagger
from trigcore.document import Chapter, Document
from trigcore.pipelines.hierarchical.encoder import pad
from trigcore_export.hierarchical.classifier import BATCH
from trigcore_export.hierarchical.head_training import HEADS, load_heads
from trigcore_export.hierarchical.recipe import load_cutter
from trigcore_export.training.checkpoint import open_checkpoint

PAN_AVERAGE_WORDS = 2350


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("model", type=Path)
    parser.add_argument("checkpoint", type=Path, help="the one that the model was exported from")
    parser.add_argument("book", type=Path, help="UTF-8 text, cut into works of PAN's mean length")
    parser.add_argument("--works", type=int, default=6)
    arguments = parser.parse_args()
    torch.set_num_threads(1)
    tagger = Tagger(arguments.model, threads=1, device="cpu")
    checkpoint, settings = open_checkpoint(arguments.checkpoint), tagger.bundle.settings
    cutter, heads = load_cutter(checkpoint), load_heads(checkpoint.finished(HEADS))
    encoder = AutoModel.from_pretrained(checkpoint.finished("encoder"), add_pooling_layer=False)
    assessed = [tagger.bundle.labels.index(label) for label in tagger.bundle.assessed]

    @torch.inference_mode()
    def eager(work: Document, width: int = 0) -> list[float]:
        windows, features = [window.tokens for window in cutter.cut(work)], []
        for at in range(0, len(windows), BATCH):
            # An extra row sets the batch's width.
            rows = pad([*windows[at : at + BATCH], np.zeros(width, np.int64)], settings["padding"])
            batch = {name: torch.from_numpy(array[:-1]) for name, array in rows.items()}
            features.append(encoder(**batch).last_hidden_state[:, 0].numpy())
        return list(heads([np.vstack(features)])[0, assessed].sigmoid().tolist())

    sides: dict[str, Callable[[Document], list[float]]] = {
        "trigcore": lambda work: list(tagger.tag_document(work).scores.values()),
        "PyTorch, as in the paper": lambda work: eager(work, settings["window_tokens"]),
        "PyTorch, padded only to each batch's longest": eager,
    }
    words = arguments.book.read_text("utf-8").split()
    starts = np.linspace(0, len(words) - PAN_AVERAGE_WORDS, arguments.works + 2, dtype=int)[1:-1]
    texts = [" ".join(words[start : start + PAN_AVERAGE_WORDS]) for start in starts]
    for side in sides.values():
        side(Document("warm-up", (Chapter(texts[0][:2000]),)))
    seconds, scores = dict.fromkeys(sides, 0.0), {name: [] for name in sides}
    for text in texts:
        for name, side in sides.items():
            started = time.process_time()
            scores[name] += side(Document("work", (Chapter(text),)))
            seconds[name] += time.process_time() - started
    for name, taken in seconds.items():
        gap = np.abs(np.subtract(scores[name], scores["trigcore"])).max()
        print(
            f"{name}: {len(texts) * PAN_AVERAGE_WORDS / taken:,.0f} words a CPU second, "
            f"{taken / seconds['trigcore']:.2f} times trigcore's time, scores within {gap:.3f}"
        )


if __name__ == "__main__":
    main()
