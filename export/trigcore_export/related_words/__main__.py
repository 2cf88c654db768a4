"""Rebuild or measure the search for own topics: python -m trigcore_export.related_words"""

import argparse
from dataclasses import replace
from pathlib import Path

from trigcore.labels import EXTRA_LABELS, PAN_LABELS
from trigcore.related_words.expansion import Expander
from trigcore.related_words.tables import FOLDER, load_tables
from trigcore.runtime.bundle import open_bundle
from trigcore_export.related_words.measures import Trial, labelled_pieces, stand_ins
from trigcore_export.related_words.recipe import build


def measure(bundle: Path, works: list[Path]) -> None:
    pieces = labelled_pieces(works)
    others = [name for name in stand_ins(pieces, 1) if name not in PAN_LABELS | EXTRA_LABELS]
    groups = {"stand-ins": stand_ins(pieces), "no model's label": others}
    labels = sorted({label for group in groups.values() for label in group})
    full = load_tables(open_bundle(bundle))
    bare = replace(full, expander=Expander(full.vocabulary, []), idioms=())
    print(f"{len(pieces)} pieces")
    for title, tables in ("with the lexicon", full), ("vectors alone", bare):
        trial = Trial(tables, pieces, labels)
        print(f"\n{title}")
        rows = {f"{name} ({len(group)})": group for name, group in groups.items() if group}
        for name, group in (rows | {label: [label] for label in labels}).items():
            figures = (f"{key} {round(value, 3):<5}" for key, value in trial.figures(group).items())
            print(f"{name:22}", *figures)


def main() -> None:
    parser = argparse.ArgumentParser(description="The search for a reader's own topics.")
    parser.add_argument("--bundle", type=Path, default=FOLDER, help="the bundle's folder")
    commands = parser.add_subparsers(dest="command", required=True)
    building = commands.add_parser("build", help="write the bundle")
    building.add_argument("data", type=Path, help="the folder with books/, stories/ and modern/")
    building.add_argument("cache", type=Path, help="a folder for the encoder's vectors")
    building.add_argument("--lexicon", type=Path, default=Path("export/data/lexicon"))
    measuring = commands.add_parser("measure", help="score the bundle")
    measuring.add_argument("works", type=Path, nargs="+", help="works with spans")
    arguments = parser.parse_args()
    if arguments.command == "build":
        print(build(arguments.data, arguments.lexicon, arguments.cache, arguments.bundle).id)
    else:
        measure(arguments.bundle, arguments.works)


if __name__ == "__main__":
    main()
