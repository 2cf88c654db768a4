"""Whole processes, timed on a set number of cores. Linux only."""

import json
import subprocess
import sys
import tempfile
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from trigcore_export.passages.corpus import Corpus
from trigcore_export.passages.cutting import typical_works

ROOT = Path(__file__).parents[1]
TRIGCORE = (sys.executable, "-m", "trigcore")
TAG = (*TRIGCORE, "tag", "--format=jsonl", "--device=cpu", "--no-profile")
# From gentle to grim, and none of them trained or tuned on.
SHELF = (
    "e-nesbit_the-railway-children",
    "parnassus-on-wheels_5311",
    "aldous-huxley_crome-yellow",
    "ford-madox-ford_the-good-soldier",
    "edgar-rice-burroughs_the-beasts-of-tarzan",
    "frankenstein_84",
    "erich-maria-remarque_all-quiet-on-the-western-front",
    "frank-norris_mcteague",
)


@dataclass(frozen=True)
class Timing:
    seconds: float
    cpu_seconds: float
    megabytes: float
    output: bytes

    @property
    def results(self) -> list[dict[str, Any]]:
        return list(map(json.loads, self.output.splitlines()))


def _run(command: Sequence[str | Path], cores: int) -> Timing:
    stopwatch = sys.executable, "-S", Path(__file__).with_name("stopwatch.py")
    with tempfile.NamedTemporaryFile() as figures:
        done = subprocess.run([*stopwatch, figures.name, str(cores), *command], capture_output=True)
        # Exit 1 is for a text that was only partly read, but Python gives it for a crash too.
        if done.returncode not in (0, 1) or b"Traceback" in done.stderr:
            sys.exit(done.stderr.decode())
        return Timing(*map(float, figures.read().split()), done.stdout)


def timed(*command: str | Path, cores: int = 2, runs: int = 3) -> Timing:
    """The median run."""
    timings = sorted((_run(command, cores) for _ in range(runs)), key=lambda run: run.seconds)
    return timings[(runs - 1) // 2]


def corpus_at(texts: Path) -> Corpus:
    return Corpus(texts, ROOT / "export" / "data")


def held_out_works(corpus: Corpus) -> list[str]:
    return [piece.text for work in corpus.modern("test") for piece in typical_works(work)]


def write_held_out(texts: Path, folder: Path) -> dict[str, Path]:
    """A folder of typical works and one of novels, from the default model's test part."""
    corpus = corpus_at(texts)
    kinds = {"works": held_out_works(corpus), "novels": [corpus.books[name] for name in SHELF]}
    for kind, own in kinds.items():
        (folder / kind).mkdir()
        for number, text in enumerate(own):
            (folder / kind / f"{number:03}.txt").write_text(text, encoding="utf-8")
    return {kind: folder / kind for kind in kinds}


def encoded(timing: Timing) -> str:
    results = timing.results
    words = sum(result["words"] for result in results)
    share = sum(result["words"] * result["coverage"] for result in results) / words
    return f"{words:,} words, {share:.0%} encoded"
