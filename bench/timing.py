"""Whole processes, timed on a set number of cores. Linux only."""

import json
import os
import statistics
import subprocess
import sys
import time
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from trigcore_export.passages.corpus import Corpus
from trigcore_export.passages.cutting import typical_works

TAG = (sys.executable, "-m", "trigcore", "tag", "--format=jsonl", "--device=cpu", "--no-profile")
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
    megabytes: float
    results: list[dict[str, Any]]


def _run(command: Sequence[str | Path], cores: int) -> Timing:
    allowed = sorted(os.sched_getaffinity(0))[:cores]
    started = time.perf_counter()
    with subprocess.Popen(
        ["taskset", "--cpu-list", ",".join(map(str, allowed)), *command],
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
    ) as process:
        assert process.stdout and process.stderr
        lines = process.stdout.readlines()
        _, status, usage = os.wait4(process.pid, 0)
        seconds = time.perf_counter() - started
        if os.waitstatus_to_exitcode(status) not in (0, 1):  # 1: some text was only partly read
            sys.exit(process.stderr.read().decode())
    return Timing(seconds, usage.ru_maxrss * 1024 / 1e6, list(map(json.loads, lines)))


def timed(*command: str | Path, cores: int = 2, runs: int = 3) -> Timing:
    """The median run of a command that prints JSON Lines."""
    timings = [_run(command, cores) for _ in range(runs)]
    median = statistics.median_low(timing.seconds for timing in timings)
    return next(timing for timing in timings if timing.seconds == median)


def write_held_out(texts: Path, folder: Path) -> dict[str, Path]:
    """A folder of typical works and one of novels, from the default model's test part."""
    corpus = Corpus(texts, Path(__file__).parents[1] / "export" / "data")
    kinds = {
        "works": [piece.text for work in corpus.modern("test") for piece in typical_works(work)],
        "novels": [corpus.books[name] for name in SHELF],
    }
    for kind, own in kinds.items():
        (folder / kind).mkdir()
        for number, text in enumerate(own):
            (folder / kind / f"{number:03}.txt").write_text(text, encoding="utf-8")
    return {kind: folder / kind for kind in kinds}


def encoded(timing: Timing) -> str:
    words = sum(result["words"] for result in timing.results)
    share = sum(result["words"] * result["coverage"] for result in timing.results) / words
    return f"{words:,} words, {share:.0%} encoded"
