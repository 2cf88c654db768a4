"""A model that reads no window twice, since calibrating and assessing meet the same ones often."""

import sqlite3
from pathlib import Path
from threading import Lock

import numpy as np

from trigcore.pipelines.passages import PassagesPipeline
from trigcore.pipelines.passages.encoder import ENCODER, JUDGE, Encoder, Logits, graph_file
from trigcore.runtime.bundle import Bundle
from trigcore.tagger import Tagger
from trigcore_export.training.saving import fingerprint


def remembering_tagger(bundle: Bundle, work: Path) -> tuple[Tagger, PassagesPipeline]:
    """An int8 window's logits depend on nothing else, so they are kept in `work` by its text."""
    tagger = Tagger(bundle, device="cpu")
    if not isinstance(pipeline := tagger.pipeline, PassagesPipeline):
        raise SystemExit(f"{bundle.folder} is not a `passages` model.")
    work.mkdir(parents=True, exist_ok=True)
    for name in (ENCODER, JUDGE):
        if graph_file(name, False) in bundle.hashes:
            own = sorted(pair for pair in bundle.hashes.items() if pair[0].startswith(name))
            model = pipeline.judge if name == JUDGE else pipeline.encoder
            _remember(model, work / f"{name}-{fingerprint(own)}.sqlite")
    return tagger, pipeline


def _remember(model: Encoder, path: Path) -> None:
    store = sqlite3.connect(path, timeout=60, isolation_level=None, check_same_thread=False)
    store.executescript(
        "PRAGMA journal_mode = WAL; PRAGMA synchronous = OFF;"
        "CREATE TABLE IF NOT EXISTS logits (text PRIMARY KEY, logits)"
    )
    run, lock = model.run_alone, Lock()

    def run_once(text: str) -> Logits:
        with lock:
            kept = store.execute("SELECT logits FROM logits WHERE text = ?", [text]).fetchone()
        if kept:
            return np.frombuffer(kept[0], np.float32)
        logits = run(text)
        with lock:
            store.execute("REPLACE INTO logits VALUES (?, ?)", [text, logits.tobytes()])
        return logits

    model.run_alone = run_once  # type: ignore[method-assign]
