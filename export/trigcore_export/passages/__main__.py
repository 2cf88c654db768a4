"""Rebuild the default model, and print its figures.

python -m trigcore_export.passages TEXTS --start BUNDLE
"""

from pathlib import Path

from trigcore.runtime.bundle import open_bundle
from trigcore_export.passages.arguments import corpus_parser, open_corpus
from trigcore_export.passages.assess import report
from trigcore_export.passages.bundling import export
from trigcore_export.passages.default_recipe import Recipe
from trigcore_export.training.release import release

parser = corpus_parser(__doc__)
parser.add_argument(
    "--start", type=Path, required=True, help="the model whose encoder to go on from"
)
parser.add_argument("--output", type=Path, default=Path("trigcore/models/default"))
arguments = parser.parse_args()

corpus = open_corpus(arguments)
exported = export(Recipe(corpus, open_bundle(arguments.start), arguments.work))
bundle = release(exported, arguments.output, licence="Apache-2.0", name="default", card=False)
report(corpus, bundle, arguments.work)
