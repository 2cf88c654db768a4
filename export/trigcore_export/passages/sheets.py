"""Reading sheets for labellers, and their answers turned into label files without the text.

    python -m trigcore_export.passages.sheets LABELS.tsv SHEET.txt...

A sheet's answers are in SHEET.answers: a line such as `12 death blood?` for each extract that
has a label, `12 drop` for one that must not be used, and `end` as the last line.
"""

import sys
from collections.abc import Iterable
from pathlib import Path

from trigcore_export.passages.corpus import fingerprint, parse_levels

SHEET_CHARACTERS = 85_000


def write_sheets(extracts: Iterable[tuple[str, int, str]], folder: Path) -> None:
    """Each extract is its source, its start there and its text."""
    sheets: list[list[tuple[str, int, str]]] = []
    room = 0
    for extract in extracts:
        if len(extract[2]) > room:
            sheets.append([])
            room = SHEET_CHARACTERS
        sheets[-1].append(extract)
        room -= len(extract[2])
    folder.mkdir(parents=True)
    for number, sheet in enumerate(sheets):
        shown, places, previous = [], [], None
        for index, (source, start, text) in enumerate(sheet, 1):
            heading = f"== {source}\n" if source != previous else ""
            shown.append(f"{heading}[{index}] {' '.join(text.split())}\n")
            places.append(f"{source}\t{start}\t{start + len(text)}\t{fingerprint(text)}\n")
            previous = source
        (folder / f"{number:03}.txt").write_text("".join(shown), encoding="utf-8")
        (folder / f"{number:03}.places").write_text("".join(places), encoding="utf-8")


def labelled_rows(sheet: Path) -> list[str]:
    places = sheet.with_suffix(".places").read_text(encoding="utf-8").splitlines()
    *lines, last = sheet.with_suffix(".answers").read_text(encoding="utf-8").strip().splitlines()
    if last != "end":
        raise ValueError(f"{sheet}: the answers are unfinished")
    marks = [""] * len(places)
    for line in lines:
        index, _, answer = line.partition(" ")
        if answer != "drop":
            parse_levels(answer)  # refuses a misspelt label
        marks[int(index) - 1] = answer
    return [f"{place}\t{m}\n" for place, m in zip(places, marks, strict=True) if m != "drop"]


if __name__ == "__main__":
    output, *answered = map(Path, sys.argv[1:])
    output.write_text("".join(row for s in answered for row in labelled_rows(s)), encoding="utf-8")
