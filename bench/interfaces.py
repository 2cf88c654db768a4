"""Every feature through each interface, on a short story, a novel and a shelf. Linux only.

python bench/interfaces.py TEXTS [--stand-ins FOLDER] [--only PART...]
"""

import argparse
import compileall
import os
import statistics
import sys
import tempfile
import time
from collections.abc import Callable, Sequence
from itertools import cycle, islice
from pathlib import Path
from typing import Any

import clients
from timing import ROOT, TAG, TRIGCORE, Timing, timed
from workloads import (
    BOOK_FORMATS,
    CORPUS_FORMATS,
    Workload,
    held_out_posts,
    repeated_to,
    workloads,
    write_corpus,
)

import trigcore

sys.path.insert(0, str(ROOT / "tests"))
from tiny_model import write_tiny_model

CORES = 2
AVOID = "--avoid=suicide,sexual-assault,animal-death,child-abuse"
OWN_TOPICS = ("--topic=car crash", "--topic=drowning", "--topic=fire", "--topic=spiders")
# What the slow rows get of the novel and of the shelf.
FEWER_WORDS = 8_000
STORY_CLIENTS, NOVEL_CLIENTS, LOAD_SECONDS = 4, 2, 5
WORKS_PER_NOVEL = 100
MOST_GROWTH = 1.1

Results = Sequence[dict[str, Any]]


class Table:
    """Each public method prints the rows of one part."""

    def __init__(self, arguments: argparse.Namespace, folder: Path) -> None:
        self._arguments, self._folder = arguments, folder
        self._whole = self._story, self._novel, self._shelf = workloads(arguments.texts, folder)
        self._short = [self._story, *(each.shortened(FEWER_WORDS) for each in self._whole[1:])]
        self._plain: dict[Path, Timing] = {}

    def plain(self) -> None:
        story, novel, shelf = (f"{each.words:,} words" for each in self._whole)
        files = len(self._shelf.books)
        print(f"| | story, {story} | novel, {novel} | shelf of {files}, {shelf} | peak MB |")
        print("| --- | ---: | ---: | ---: | ---: |")
        self._row("**the plain command**", self._reference)

    def options(self) -> None:
        self._row("on one core", lambda each: self._tag(each, cores=1))
        self._row("`--topic`, four", lambda each: self._tag(each, *OWN_TOPICS))
        self._row("`--avoid`, four", lambda each: self._tag(each, AVOID))
        self._row("`--thorough`", lambda each: self._tag(each, "--thorough"), is_short=True)

    def formats(self) -> None:
        for format in (*BOOK_FORMATS, *CORPUS_FORMATS):
            if format != "txt":
                self._row(f"from {format}", lambda each, f=format: self._tag(each, format=f))

    def reports(self) -> None:
        def stored(workload: Workload) -> Path:
            path = workload.folder / "results.jsonl"
            path.write_bytes(self._reference(workload).output)
            return path

        def report(workload: Workload, format: str) -> Timing:
            command = *TRIGCORE, "report", "--no-profile", f"--format={format}"
            return timed(*command, stored(workload), runs=1)

        def resume(workload: Workload) -> Timing:
            resuming = "--resume", "--output", stored(workload)
            return timed(*TAG, workload.saved_as("txt"), *resuming, runs=1)

        for format in ("table", "html", "csv", "jsonl", "pan"):
            self._row(f"`report` as {format}", lambda each, f=format: report(each, f))
        self._row("`--resume`, all done", resume)

    def marking(self) -> None:
        def mark(workload: Workload, format: str, *flags: str) -> Timing:
            copies = Path(tempfile.mkdtemp(dir=workload.folder))
            command = *TRIGCORE, "mark", "--no-profile", "--device=cpu", "--output", copies
            timing = timed(*command, workload.saved_as(format), *flags, runs=1)
            if len(list(copies.iterdir())) != len(workload.books):
                sys.exit(f"A book of {workload.folder} was not marked.")
            return timing

        self._row("`mark` epub", lambda each: mark(each, "epub"))
        self._row("`mark --cut` txt", lambda each: mark(each, "txt", "--cut"))

    def programs(self) -> None:
        tagger = trigcore.Tagger(device="cpu")
        self._loaded_row(
            "library, loaded",
            lambda each: [result.to_dict() for result in tagger.tag_files(each.saved_as("txt"))],
        )
        with clients.host() as ask:
            self._loaded_row("host, loaded", lambda each: list(map(ask, each.texts)))
        with clients.server() as ask:
            self._loaded_row("server, loaded", lambda each: list(map(ask, each.texts)))
            texts = self._story.texts * STORY_CLIENTS + self._novel.texts * NOVEL_CLIENTS
            waits = clients.waits_under_load(ask, texts, LOAD_SECONDS)
        kinds = (self._story, waits[:STORY_CLIENTS]), (self._novel, waits[STORY_CLIENTS:])
        cells = [
            self._cell(each, statistics.median(wait for client in own for wait in client))
            for each, own in kinds
        ]
        _print(f"server, {len(texts)} clients at once", *cells, "", "")

    def cluster(self) -> None:
        def tag(workload: Workload) -> Timing:
            timing = self._tag(workload, f"--scheduler={address}")
            if timing.results != self._reference(workload).results:
                sys.exit("The cluster's results differ from those of one process.")
            return timing

        with clients.cluster(CORES, self._folder) as address:
            tag(self._shelf)  # so that each worker has loaded the model
            self._row(f"`--scheduler`, {CORES} local workers", tag)

    def pipelines(self) -> None:
        def aspects(workload: Workload) -> Timing:
            own = repeated_to(workload.words, posts)
            corpus = write_corpus(workload.folder / "posts.csv", own)
            model = ROOT / "models" / "dangerous-speech"
            timing = timed(*TAG, corpus, "--model", model, runs=1)
            if len(timing.results) != len(own):
                sys.exit("Some posts got no result.")
            return timing

        posts = held_out_posts(self._arguments.texts)
        self._row("`aspects`, as many words of posts", aspects)
        for name in ("topics", "hierarchical") if self._arguments.stand_ins else ():
            flag = f"--model={self._arguments.stand_ins / name}"
            is_short = name == "hierarchical"
            self._row(f"`{name}`, a stand-in", lambda each, f=flag: self._tag(each, f), is_short)

    def memory(self) -> None:
        """With the tests' tiny model, which gets through a large shelf quickly."""
        model = f"--model={write_tiny_model(self._folder / 'tiny')}"
        texts = self._novel.texts + self._story.texts * (WORKS_PER_NOVEL - 1)
        peaks = []
        for count in (3 * WORKS_PER_NOVEL, self._arguments.large):
            shelf = Path(tempfile.mkdtemp(dir=self._folder))
            for number, text in enumerate(islice(cycle(texts), count)):
                (shelf / f"{number}.txt").write_text(text, encoding="utf-8")
            timing = timed(*TAG, shelf, model, runs=1)
            if sum(result["status"] != "error" for result in timing.results) != count:
                sys.exit("Some of the large shelf was not assessed.")
            _print(f"the tests' tiny model, on {count:,} files", "", "", "", _peak([timing]))
            peaks.append(timing.megabytes)
        if peaks[1] > MOST_GROWTH * peaks[0]:
            sys.exit("Memory grows with the shelf.")

    def _reference(self, workload: Workload) -> Timing:
        if workload.folder not in self._plain:
            runs = 3 if workload in self._whole else 1
            self._plain[workload.folder] = timed(*TAG, workload.saved_as("txt"), runs=runs)
        return self._plain[workload.folder]

    def _tag(
        self, workload: Workload, *flags: str, format: str = "txt", cores: int = CORES
    ) -> Timing:
        timing = timed(*TAG, workload.saved_as(format), *flags, cores=cores, runs=1)
        self._check(workload, timing.results)
        return timing

    def _check(self, workload: Workload, results: Results) -> None:
        """A run that left text out would pass for a quick one."""
        read, expected = (
            sum(result.get("words", 0) for result in each)
            for each in (results, self._reference(workload).results)
        )
        if len(results) != len(workload.books) or read < 0.98 * expected:
            sys.exit(f"Only {read:,} of {expected:,} words were assessed: {results[:1]}")

    def _row(self, name: str, run: Callable[[Workload], Timing], is_short: bool = False) -> None:
        own = self._short if is_short else self._whole
        timings = list(map(run, own))
        cells = [self._cell(each, t.seconds) for each, t in zip(own, timings, strict=True)]
        _print(name, *cells, _peak(timings))

    def _loaded_row(self, name: str, run: Callable[[Workload], Results]) -> None:
        run(self._story)
        cells = []
        for workload in self._whole:
            started = time.perf_counter()
            results = run(workload)
            cells.append(self._cell(workload, time.perf_counter() - started))
            self._check(workload, results)
        _print(name, *cells, "")

    def _cell(self, workload: Workload, seconds: float) -> str:
        less = "" if workload in self._whole else f", first {workload.words:,} words"
        return f"{seconds:.2f} s ({seconds / self._reference(workload).seconds:.2f}×){less}"


PARTS = [name for name in vars(Table) if not name.startswith("_") and name != "plain"]


def _peak(timings: list[Timing]) -> str:
    return f"{max(timing.megabytes for timing in timings):.0f}"


def _print(*cells: str) -> None:
    print(f"| {' | '.join(cells)} |", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("texts", type=Path)
    parser.add_argument("--stand-ins", type=Path, help="the folder that stand_ins.py wrote")
    parser.add_argument("--only", nargs="+", choices=PARTS, default=PARTS)
    parser.add_argument("--large", type=int, default=1500, help="files on the shelf for `memory`")
    arguments = parser.parse_args()
    os.sched_setaffinity(0, sorted(os.sched_getaffinity(0))[:CORES])
    compileall.compile_dir(Path(trigcore.__file__).parent, quiet=1)  # as an install does
    with tempfile.TemporaryDirectory() as folder:
        table = Table(arguments, Path(folder))
        for part in ("plain", *arguments.only):
            getattr(table, part)()


if __name__ == "__main__":
    main()
