"""Reading sheets for labellers, and their answers turned into label files without the text.

    python -m trigcore_export.passages.sheets LABELS.tsv SHEET.txt...

A sheet's answers are in SHEET.answers: a line such as `12 death blood?` or `12-14 violence!` for
extracts that have a label, `12 drop` for one that must not be used, and `end` as the last line.
"""

import sys
from collections.abc import Iterable, Sequence
from pathlib import Path

from trigcore_export.passages.corpus import fingerprint, parse_levels

SHEET_CHARACTERS = 85_000

Stretch = tuple[str, Sequence[tuple[int, str]]]
"""A book's name, and neighbouring extracts of it: each one's start and text."""


def write_sheets(stretches: Iterable[Stretch], folder: Path) -> None:
    sheets: list[list[Stretch]] = []
    room = 0
    for stretch in stretches:
        characters = sum(len(text) for _, text in stretch[1])
        if characters > room:
            sheets.append([])
            room = SHEET_CHARACTERS
        sheets[-1].append(stretch)
        room -= characters
    folder.mkdir(parents=True)
    for number, sheet in enumerate(sheets):
        shown, places = [], []
        for book, extracts in sheet:
            shown.append(f"== {book}\n")
            for start, text in extracts:
                places.append(f"{book}\t{start}\t{start + len(text)}\t{fingerprint(text)}\n")
                shown.append(f"[{len(places)}] {' '.join(text.split())}\n")
        (folder / f"{number:03}.txt").write_text("".join(shown), encoding="utf-8")
        (folder / f"{number:03}.places").write_text("".join(places), encoding="utf-8")


def labelled_rows(sheet: Path) -> list[str]:
    places = sheet.with_suffix(".places").read_text(encoding="utf-8").splitlines()
    *lines, last = sheet.with_suffix(".answers").read_text(encoding="utf-8").strip().splitlines()
    if last != "end":
        raise ValueError(f"{sheet}: the answers are unfinished")
    marks: list[list[str]] = [[] for _ in places]
    for line in lines:
        numbers, _, answer = line.partition(" ")
        if answer != "drop":
            parse_levels(answer)  # refuses a misspelt label
        first, _, final = numbers.partition("-")
        for number in range(int(first), int(final or first) + 1):
            marks[number - 1] += answer.split()
    rows = zip(places, marks, strict=True)
    return [f"{place}\t{' '.join(own)}\n" for place, own in rows if "drop" not in own]


if __name__ == "__main__":
    output, *answered = map(Path, sys.argv[1:])
    output.write_text("".join(row for s in answered for row in labelled_rows(s)), encoding="utf-8")
