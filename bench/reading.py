"""Time and memory to read each format, as the book grows. Needs Linux.

python bench/reading.py [--words 1000000 10000000] [--formats txt epub]
"""

import argparse
import csv
import io
import json
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parent.parent / "tests" / "readers"))
import books

Chapters = dict[str, list[str]]
PARAGRAPHS = [paragraph for body in books.CHAPTERS.values() for paragraph in body] * 30


def prose(words: int) -> Chapters:
    count = max(1, round(words / len(" ".join(PARAGRAPHS).split())))
    return {f"Chapter {number}": PARAGRAPHS for number in range(1, count + 1)}


def unspaced(words: int) -> Chapters:
    """One line with no spaces, as long as that many words."""
    return {"Chapter 1": ["river’" * words]}


def as_jsonl(chapters: Chapters) -> bytes:
    return json.dumps({"text": books.txt(chapters).decode()}).encode()


def as_csv(chapters: Chapters) -> bytes:
    table = io.StringIO()
    csv.writer(table).writerows([["text"], [books.txt(chapters).decode()]])
    return table.getvalue().encode()


def as_pdf(chapters: Chapters) -> bytes:
    def pieces(paragraph: str) -> list[str]:  # wrapping one endless word is slow
        return [paragraph[start : start + 4000] for start in range(0, len(paragraph), 4000)]

    return books.pdf({t: [p for whole in b for p in pieces(whole)] for t, b in chapters.items()})


WRITERS: dict[str, Callable[[Chapters], bytes]] = {
    **books.FORMATS,
    "pdf": as_pdf,
    "jsonl": as_jsonl,
    "csv": as_csv,
}


def peak_megabytes() -> float:
    status = Path("/proc/self/status").read_text()
    return int(status.partition("VmHWM:")[2].split()[0]) / 1000


def measure(path: Path) -> None:
    """Runs in a process of its own, so that the peak is this file's alone."""
    from trigcore.document import Unreadable
    from trigcore.readers import read_paths

    start = time.process_time()
    [document] = read_paths([path])
    seconds, peak = time.process_time() - start, peak_megabytes()
    if isinstance(document, Unreadable):
        sys.exit(f"{path.name}: {document.error}")
    print(f"{len(document.text):,} | {seconds:.2f} | {peak:,.0f}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--words", type=int, nargs="+", default=[1_000_000, 10_000_000])
    parser.add_argument("--formats", nargs="+", choices=WRITERS, default=list(WRITERS))
    parser.add_argument("--measure", type=Path, help=argparse.SUPPRESS)
    options = parser.parse_args()
    if options.measure:
        measure(options.measure)
        return
    print("| Format | Text | Words | Characters read | CPU seconds | Peak MB |")
    print("| --- | --- | ---: | ---: | ---: | ---: |")
    with tempfile.TemporaryDirectory() as folder:
        for suffix in options.formats:
            for make in (prose, unspaced):
                for words in options.words:
                    path = Path(folder, f"book.{suffix}")
                    path.write_bytes(WRITERS[suffix](make(words)))
                    command = [sys.executable, __file__, "--measure", str(path)]
                    figures = subprocess.check_output(command, text=True).strip()
                    print(f"| {suffix} | {make.__name__} | {words:,} | {figures} |", flush=True)
                    path.unlink()


if __name__ == "__main__":
    main()
