"""The whole `trigcore tag` process on the first 100,000 words of each book, against --thorough."""

import argparse
import json
import os
import re
import statistics
import subprocess
import sys
import tempfile
import time
from itertools import islice
from pathlib import Path

from trigcore.document import Document
from trigcore.readers import read_paths

WORDS = 100_000
COMMAND = [sys.executable, "-m", "trigcore", "tag", "--format", "jsonl", "--threads", "2"]


def run(*arguments: str) -> tuple[float, float, float]:
    """Seconds, peak megabytes, and the share of windows encoded."""
    started = time.perf_counter()
    with subprocess.Popen(
        [*COMMAND, *arguments], stdout=subprocess.PIPE, stderr=subprocess.DEVNULL
    ) as process:
        assert process.stdout
        result = json.loads(process.stdout.read())
        _, _, usage = os.wait4(process.pid, 0)
    peak_bytes = usage.ru_maxrss * (1 if sys.platform == "darwin" else 1024)
    return time.perf_counter() - started, peak_bytes / 1e6, result["coverage"]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("books", nargs="+", help=f"each of {WORDS:,} words or more")
    parser.add_argument("--runs", type=int, default=3, help="the median is reported")
    arguments = parser.parse_args()
    print("| book | seconds | peak MB | encoded | `--thorough` seconds | ratio |")
    print("| --- | --- | --- | --- | --- | --- |")
    with tempfile.TemporaryDirectory() as folder:
        novel = Path(folder, "novel.txt")
        for book in read_paths(arguments.books):
            text = book.text if isinstance(book, Document) else ""
            last = next(islice(re.finditer(r"\S+", text), WORDS - 1, None), None)
            if last is None:
                sys.exit(f"{book.id} is unreadable or too short.")
            novel.write_text(text[: last.end()], encoding="utf-8")
            runs = [run(str(novel)) for _ in range(arguments.runs)]
            seconds, peak, coverage = map(statistics.median, zip(*runs, strict=True))
            thorough, _, _ = run(str(novel), "--thorough")
            print(
                f"| {Path(book.id).name} | {seconds:.1f} | {peak:.0f} | {coverage:.0%} "
                f"| {thorough:.1f} | {thorough / seconds:.1f} |"
            )


if __name__ == "__main__":
    main()
