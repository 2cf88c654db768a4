"""The plain way: float all-MiniLM-L6-v2 on ONNX Runtime, over every word in 80-word windows."""

import json
import os
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from tokenizers import Tokenizer

from trigcore.runtime.session import Session

WINDOW_WORDS = 80


def main(graph: Path, vocabulary: Path, *books: Path) -> None:
    session, tokenizer = Session(graph.read_bytes()), Tokenizer.from_file(str(vocabulary))
    tokenizer.no_padding()
    tokenizer.enable_truncation(512)

    def embed(window: str) -> NDArray[np.float32]:
        ids = np.array([tokenizer.encode(window).ids])
        inputs = {"input_ids": ids, "attention_mask": 0 * ids + 1, "token_type_ids": 0 * ids}
        return session.run(inputs)[0][0].mean(axis=0)

    # One unpadded window for each core: no time goes on padding or on waiting for a batch.
    with ThreadPoolExecutor(len(os.sched_getaffinity(0))) as pool:
        for book in books:
            words = book.read_text(encoding="utf-8").split()
            starts = range(0, len(words), WINDOW_WORDS)
            windows = [" ".join(words[start : start + WINDOW_WORDS]) for start in starts]
            print(json.dumps({"windows": len(list(pool.map(embed, windows)))}))


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:]))
