"""Compares two machines' results for the same inputs. Exits with 1 if a reader could tell."""

import argparse
import json
import sys
from pathlib import Path

from trigcore import Result


def read(path: Path) -> list[Result]:
    return [Result.from_dict(json.loads(line)) for line in path.read_bytes().splitlines()]


def shown(result: Result) -> set[str]:
    """What a reader is told."""
    told = {f"status {result.status}, {result.words} words"}
    for kind, findings in (("warning", result.warnings), ("possible", result.possible)):
        for finding in findings:
            scenes = [(passage.start, passage.end) for passage in finding.passages]
            told.add(f"{kind} {finding.label}, level {finding.level}, at {scenes}")
    return told


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("files", nargs=2, type=Path, metavar="RESULTS.jsonl")
    paths = parser.parse_args().files
    first, second = map(read, paths)
    if not first or [result.id for result in first] != [result.id for result in second]:
        sys.exit("The files do not hold results for the same inputs.")
    differing, gap = 0, 0.0
    for a, b in zip(first, second, strict=True):
        differing += shown(a) != shown(b)
        for line in sorted(shown(a) ^ shown(b)):
            print(f"{a.id}: only in {paths[line in shown(b)].name}: {line}")
        for label in a.scores.keys() & b.scores.keys():
            gap = max(gap, abs(a.scores[label] - b.scores[label]))
    warnings = sum(len(result.warnings) for result in first)
    print(f"{differing} of {len(first)} results differ, with {warnings} warnings in all.")
    print(f"Scores differ by at most {gap:.4f}.")
    sys.exit(1 if differing else 0)


if __name__ == "__main__":
    main()
