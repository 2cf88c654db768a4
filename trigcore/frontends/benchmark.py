"""How fast a model runs on this machine."""

import statistics
import subprocess
import sys
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise
from pathlib import Path
from time import perf_counter

from trigcore.document import Document, Unreadable
from trigcore.errors import SetupError
from trigcore.frontends.program import own_command
from trigcore.readers import read_bytes, read_paths
from trigcore.tagger import Tagger
from trigcore.text import count_words

SAMPLE = Path(__file__).with_name("sample-story.txt")
# Copies of the sample in a typical fan fiction, and in a novel.
WORK_COPIES, NOVEL_COPIES = 4, 160
# A library is measured on its first texts, so that the answer comes in seconds.
MOST_WORDS = 1_000_000
STAGED_WORDS = 100_000

Documents = Iterable[Document | Unreadable]


@dataclass(frozen=True)
class Figures:
    model: str
    device: str
    threads: int
    texts: int
    not_assessed: int
    words: int
    coverage: float
    words_per_second: float
    novel_words_per_second: float | None
    """Of the built-in novel, when no texts are given."""
    cold_start_seconds: float
    latency_seconds: float
    peak_megabytes: float | None
    stage_shares: dict[str, float]


def measure(tagger: Tagger, paths: Sequence[str]) -> Figures:
    def documents(most_words: int) -> Documents:
        return _first(read_paths(paths) if paths else _samples(WORK_COPIES), most_words)

    story = SAMPLE.read_text(encoding="utf-8")
    latency = _median_seconds(lambda: tagger.tag(story), 9)
    started = perf_counter()
    words = texts = failures = 0
    encoded_words = 0.0
    for result in tagger.tag_documents(documents(MOST_WORDS)):
        texts, words = texts + 1, words + result.words
        failures += result.status == "error"
        encoded_words += result.words * result.coverage
    seconds = perf_counter() - started
    if not words:
        raise SetupError("None of the texts could be assessed. `trigcore tag` gives the causes.")
    return Figures(
        model=tagger.model_id,
        device=tagger.device,
        threads=tagger.threads,
        texts=texts - failures,
        not_assessed=failures,
        words=words,
        coverage=round(encoded_words / words, 4),
        words_per_second=round(words / seconds),
        novel_words_per_second=None if paths else _novel_speed(tagger),
        cold_start_seconds=round(_cold_start(tagger), 3),
        latency_seconds=round(latency, 4),
        peak_megabytes=_peak_megabytes(),
        stage_shares=_stage_shares(tagger, documents(STAGED_WORDS)),
    )


def _samples(copies: int) -> Iterator[Document | Unreadable]:
    """As many texts of that length as make up a novel."""
    for _ in range(NOVEL_COPIES // copies):
        yield read_bytes(b"\n".join([SAMPLE.read_bytes()] * copies), SAMPLE.name)


def _novel_speed(tagger: Tagger) -> float:
    started = perf_counter()
    (result,) = tagger.tag_documents(_samples(NOVEL_COPIES))
    return round(result.words / (perf_counter() - started))


def _first(documents: Documents, most_words: int) -> Iterator[Document | Unreadable]:
    for document in documents:
        yield document
        if isinstance(document, Document):
            most_words -= sum(count_words(chapter.text) for chapter in document.chapters)
        if most_words <= 0:
            return


def _median_seconds(action: Callable[[], object], runs: int) -> float:
    times = []
    for _ in range(runs):
        started = perf_counter()
        action()
        times.append(perf_counter() - started)
    return statistics.median(times)


def _cold_start(tagger: Tagger) -> float:
    command = [*own_command(), "tag", str(SAMPLE), "--no-profile"]
    command += [f"--model={bundle.folder.resolve()}" for bundle in tagger.bundles]
    command += [f"--device={tagger.device}", f"--threads={tagger.threads}"]

    def start() -> None:
        done = subprocess.run(command, capture_output=True)
        if not done.stdout:  # a process that fails would pass for a quick one
            raise SetupError(f"trigcore did not start: {done.stderr.decode(errors='replace')}")

    return _median_seconds(start, 3)


def _stage_shares(tagger: Tagger, documents: Documents) -> dict[str, float]:
    """One text at a time, so that no two stages overlap."""
    marks = [("read", perf_counter())]

    def begin(stage: str) -> None:
        marks.append((stage, perf_counter()))

    for document in documents:
        begin("other")
        tagger.tag_document(document, begin=begin)
        begin("read")
    seconds: dict[str, float] = defaultdict(float)
    for (stage, start), (_, end) in pairwise(marks):
        seconds[stage] += end - start
    return {stage: round(spent / sum(seconds.values()), 3) for stage, spent in seconds.items()}


def _peak_megabytes() -> float | None:
    if sys.platform == "win32":
        return None
    import resource

    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
    return round(peak * (1 if sys.platform == "darwin" else 1024) / 1e6)
