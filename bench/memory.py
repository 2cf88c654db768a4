"""Peak memory of `trigcore tag` over 100,000 works against 1,000, afresh and resumed."""

import argparse
import json
import tempfile
from pathlib import Path

from timing import TAG, timed

STORY = Path(__file__).parent.parent / "stories" / "the-lending-shed.txt"
# What could grow with the count is kept for each work, whatever its length, so most are one line.
LINE = "We had tea on day {}."
WORKS_PER_STORY = 500
FEW = 1_000


def write_works(path: Path, numbers: range, kind: str) -> None:
    story = STORY.read_text(encoding="utf-8")
    works = ((n, LINE.format(n) + ("" if n % WORKS_PER_STORY else f"\n\n{story}")) for n in numbers)
    if kind == "folder":
        path.mkdir(exist_ok=True)
        for number, text in works:
            (path / f"work-{number:07}.txt").write_text(text, encoding="utf-8")
    else:
        with path.open("w", encoding="utf-8") as corpus:
            corpus.writelines(json.dumps({"id": n, "text": text}) + "\n" for n, text in works)


def report(kind: str, count: int, model: str) -> None:
    with tempfile.TemporaryDirectory() as folder:
        works = Path(folder, "works" if kind == "folder" else "works.jsonl")
        command = (*TAG, works, "--model", model, "--output", Path(folder, "results.jsonl"))
        write_works(works, range(1, count + 1), kind)
        afresh = timed(*command, runs=1)
        # A new first work is the dearest case: every result is indexed, and every line moves.
        write_works(works, range(1 if kind == "folder" else count + 1), kind)
        resumed = timed(*command, "--resume", runs=1)
    print(
        f"| {kind} | {count:,} | {afresh.megabytes:.0f} | {resumed.megabytes:.0f} "
        f"| {afresh.seconds:.1f} | {resumed.seconds:.1f} |",
        flush=True,
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("kind", choices=["folder", "corpus"])
    parser.add_argument("--model", default="default")
    parser.add_argument("--works", type=int, default=100_000)
    options = parser.parse_args()
    print("| input | works | peak MB | resumed, peak MB | seconds | resumed, seconds |")
    print("| --- | --- | --- | --- | --- | --- |")
    for count in FEW, options.works:
        report(options.kind, count, options.model)


if __name__ == "__main__":
    main()
