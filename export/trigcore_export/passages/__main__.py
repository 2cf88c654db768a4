"""Rebuild the default model, and print the figures for its card."""

import argparse
import logging
from pathlib import Path

from trigcore_export.passages.assess import report
from trigcore_export.passages.corpus import Corpus
from trigcore_export.passages.recipe import Recipe

parser = argparse.ArgumentParser("python -m trigcore_export.passages", description=__doc__)
parser.add_argument("texts", type=Path, help="the folder that holds books/ and stories/")
parser.add_argument("--labels", type=Path, default=Path("export/data"))
parser.add_argument("--output", type=Path, default=Path("trigcore/models/default"))
parser.add_argument(
    "--work", type=Path, default=Path("build/passages"), help="checkpoints; empty it to start anew"
)
arguments = parser.parse_args()

logging.basicConfig(format="%(asctime)s %(message)s", level=logging.ERROR)
logging.getLogger("trigcore_export").setLevel(logging.INFO)
corpus = Corpus(arguments.texts, arguments.labels)
report(corpus, Recipe(corpus, arguments.work).build(arguments.output).folder)
