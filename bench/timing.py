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

TAG = (sys.executable, "-m", "trigcore", "tag", "--format=jsonl", "--device=cpu")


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
        if status:
            sys.exit(process.stderr.read().decode())
    return Timing(seconds, usage.ru_maxrss * 1024 / 1e6, list(map(json.loads, lines)))


def timed(*command: str | Path, cores: int = 2, runs: int = 3) -> Timing:
    """The median run of a command that prints JSON Lines."""
    timings = [_run(command, cores) for _ in range(runs)]
    median = statistics.median_low(timing.seconds for timing in timings)
    return next(timing for timing in timings if timing.seconds == median)


def encoded(timing: Timing) -> str:
    words = sum(result["words"] for result in timing.results)
    share = sum(result["words"] * result["coverage"] for result in timing.results) / words
    return f"{words:,} words, {share:.0%} encoded"
