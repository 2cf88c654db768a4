"""What a work costs on a Dask cluster that this starts on 127.0.0.1, scaled to a million works."""

import argparse
import json
import os
import re
import sys
import tempfile
from pathlib import Path

import psutil
from distributed import Client, LocalCluster
from timing import TAG, timed

from trigcore.document import Document
from trigcore.readers import read_paths

MILLION = 1_000_000


def write_corpus(path: Path, books: list[str], count: int, words: int) -> None:
    """Stretches of the books, spread evenly over them all."""
    stretch = re.compile(rf"(?:\S+\s+){{{words}}}")
    texts = (book.text for book in read_paths(books) if isinstance(book, Document))
    stretches = []
    for text in texts:
        start = len(text) - len(text.lstrip())
        while found := stretch.match(text, start):
            stretches.append(found[0])
            start = found.end()
    if len(stretches) < count:
        sys.exit(f"The books hold only {len(stretches):,} works of {words:,} words.")
    with path.open("w", encoding="utf-8") as corpus:
        for n in range(count):
            print(
                json.dumps({"id": n, "text": stretches[n * len(stretches) // count]}), file=corpus
            )


def cpu_seconds(workers: list[psutil.Process]) -> dict[str, float]:
    own = os.times()
    return {
        "CPU time, workers": sum(sum(worker.cpu_times()[:2]) for worker in workers),
        "CPU time, scheduler": own.user + own.system,
        "CPU time, the command": own.children_user + own.children_system,
    }


def measure(
    corpus: Path, model: str, address: str, workers: list[psutil.Process]
) -> tuple[dict[str, float], int]:
    """Seconds of each kind, and the results' bytes."""
    command, cores = (*TAG, corpus, "--model", model), len(workers)
    alone = timed(*command, cores=cores, runs=1)
    before = cpu_seconds(workers)
    spread = timed(*command, "--scheduler", address, cores=cores, runs=1)
    if spread.results != alone.results:
        sys.exit("The cluster's results differ from those of one process.")
    seconds = {
        f"no cluster, {cores} cores": alone.seconds,
        f"{cores} workers of one thread": spread.seconds,
    } | {part: used - before[part] for part, used in cpu_seconds(workers).items()}
    return seconds, sum(len(json.dumps(result)) + 1 for result in spread.results)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("books", nargs="+")
    parser.add_argument("--model", default="default")
    parser.add_argument("--works", type=int, default=200)
    parser.add_argument("--words", type=int, default=3_000, help="in each work")
    parser.add_argument("--workers", type=int, default=2, help="of one thread each")
    options = parser.parse_args()
    with (
        tempfile.TemporaryDirectory() as folder,
        LocalCluster(
            n_workers=options.workers,
            threads_per_worker=1,
            host="127.0.0.1",
            dashboard_address="127.0.0.1:0",  # Dask serves HTTP even with no dashboard
            worker_dashboard_address="127.0.0.1:0",
            scheduler_kwargs={"dashboard": False},
            local_directory=folder,
        ) as cluster,
    ):
        with Client(cluster) as client:
            workers = list(map(psutil.Process, client.run(os.getpid).values()))
        corpus, line = Path(folder, "works.jsonl"), Path(folder, "line.txt")
        write_corpus(corpus, options.books, options.works, options.words)
        line.write_text("The kettle sang on the stove, and the cat slept by the door.")
        setting = options.model, cluster.scheduler_address, workers
        measure(line, *setting)  # sends the model
        start_up, _ = measure(line, *setting)
        seconds, written = measure(corpus, *setting)
        worker_megabytes = max(worker.memory_info().rss for worker in workers) / 1e6
        sent = corpus.stat().st_size

    scale = MILLION / options.works
    print(f"| | {options.works:,} works of {options.words:,} words | scaled to a million |")
    print("| --- | --- | --- |")
    for name, taken in seconds.items():
        print(f"| {name} | {taken:.1f} s | {(taken - start_up[name]) * scale / 3600:.1f} h |")
    for name, size in {"text sent": sent, "results": written}.items():
        print(f"| {name} | {size / 1e6:.1f} MB | {size * scale / 1e9:.1f} GB |")
    print(f"| memory of a worker | {worker_megabytes:.0f} MB | |")


if __name__ == "__main__":
    main()
