"""The whole `trigcore tag` process on novels, beside its peers, on one core and on two."""

import argparse
import re
import sys
import tempfile
from itertools import islice
from pathlib import Path

from huggingface_hub import hf_hub_download
from matplotlib.figure import Figure
from timing import TAG, Timing, encoded, timed

from trigcore.document import Document
from trigcore.frontends.benchmark import SAMPLE
from trigcore.readers import read_paths

PEER = "Xenova/all-MiniLM-L6-v2"
NOVEL_WORDS = 100_000
SMALL_FILES, SMALL_FILE_CHARACTERS = 300, 6000


def row(name: str, timing: Timing, note: str = "") -> None:
    print(f"| {name} | {timing.seconds:.2f} | {timing.megabytes:.0f} | {note} |", flush=True)


def one_at_a_time(texts: dict[str, str], folder: Path) -> None:
    row("a short story", timed(*TAG, SAMPLE, runs=9))
    for name, text in texts.items():
        if last := next(islice(re.finditer(r"\S+", text), NOVEL_WORDS - 1, None), None):
            (folder / "novel.txt").write_text(text[: last.end()], encoding="utf-8")
            timing = timed(*TAG, folder / "novel.txt")
            row(name, timing, encoded(timing))


def by_cores(text: str, folder: Path) -> None:
    (folder / "book.txt").write_text(text, encoding="utf-8")
    (folder / "small").mkdir()
    for number in range(SMALL_FILES):
        piece = text[number * len(text) // SMALL_FILES :][:SMALL_FILE_CHARACTERS]
        (folder / f"small/{number}.txt").write_text(piece, encoding="utf-8")
    for name, path in (("one big book", "book.txt"), (f"{SMALL_FILES} small files", "small")):
        one, two = (timed(*TAG, folder / path, cores=cores) for cores in (1, 2))
        row(name, two, f"{encoded(two)}; {one.seconds / two.seconds:.2f} times one core")


def against_peers(texts: dict[str, str], folder: Path, chart: Path) -> None:
    books = [folder / f"{number}.txt" for number in range(len(texts))]
    for book, text in zip(books, texts.values(), strict=True):
        book.write_text(text, encoding="utf-8")
    model = [hf_hub_download(PEER, name) for name in ("onnx/model.onnx", "tokenizer.json")]
    script = Path(__file__).with_name("float_minilm.py")
    peer = timed(sys.executable, script, *model, *books, runs=1)
    thorough, screened = timed(*TAG, *books, "--thorough", runs=1), timed(*TAG, *books)
    timings = {"float MiniLM, every word": peer, "trigcore --thorough": thorough}
    timings["trigcore"] = screened
    for name, timing in timings.items():
        ratio = f"{peer.seconds / timing.seconds:.1f} times"
        row(name, timing, "" if timing is peer else f"{encoded(timing)}; {ratio}")
    words = sum(result["words"] for result in screened.results)
    draw(timings, f"Seconds for {len(books)} novels ({words:,} words) on two cores", chart)


def draw(timings: dict[str, Timing], title: str, chart: Path) -> None:
    figure = Figure(figsize=(7, 1.9), dpi=130, layout="constrained")
    axes = figure.subplots()
    seconds = [timing.seconds for timing in timings.values()]
    bars = axes.barh(list(timings), seconds, color=["#b0b4ba", "#8fb0d8", "#2563b0"])
    axes.bar_label(bars, fmt="%.1f", padding=4)
    axes.set(xticks=[], xlim=(0, 1.1 * max(seconds)))
    axes.set_title(title, loc="left", fontsize=11)
    axes.tick_params(left=False)
    axes.spines[:].set_visible(False)
    figure.savefig(chart)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("books", nargs="+")
    parser.add_argument("--chart", type=Path, default=Path("docs/images/speed.png"))
    arguments = parser.parse_args()
    texts = {}
    for book in read_paths(arguments.books):
        if not isinstance(book, Document):
            sys.exit(f"{book.id} is unreadable.")
        texts[Path(book.id).name] = book.text
    print("| work | seconds | peak MB | |\n| --- | --- | --- | --- |")
    with tempfile.TemporaryDirectory() as folder:
        one_at_a_time(texts, Path(folder))
        by_cores("\n\n".join(texts.values()), Path(folder))
        against_peers(texts, Path(folder), arguments.chart)


if __name__ == "__main__":
    main()
