"""The bundle that the search runs on."""

from dataclasses import dataclass
from functools import cache

from trigcore.pipelines.language import LanguageCheck
from trigcore.related_words.expansion import Expander
from trigcore.related_words.lexicon import parse_idioms, parse_lexicon
from trigcore.related_words.vocabulary import Vocabulary, unpack_vectors
from trigcore.runtime.bundle import BUNDLED, Bundle, Thresholds, open_bundle

# One level below the models, so that `--model` does not offer it.
FOLDER = BUNDLED / "related-words" / "english"
WORDS, ARRAYS, LEXICON, IDIOMS = "words.txt", "words.npz", "lexicon.txt", "idioms.txt"
VECTORS, COMMON_WORDS = "vectors.bin", "common-words.txt"


@dataclass(frozen=True)
class Tables:
    vocabulary: Vocabulary
    expander: Expander
    idioms: tuple[str, ...]
    language: LanguageCheck
    thresholds: Thresholds
    """For each sensitivity, the least scores for "found" and "possible"."""


def load_tables(bundle: Bundle) -> Tables:
    def text(name: str) -> str:
        return bundle.read(name).decode()

    vectors = unpack_vectors(bundle.read(VECTORS), bundle.settings["dimensions"])
    vocabulary = Vocabulary(text(WORDS).split(), bundle.read_arrays(ARRAYS), vectors)
    return Tables(
        vocabulary,
        Expander(vocabulary, parse_lexicon(text(LEXICON))),
        parse_idioms(text(IDIOMS)),
        LanguageCheck(text(COMMON_WORDS), "English"),
        bundle.thresholds,
    )


@cache
def bundled_tables() -> Tables:
    return load_tables(open_bundle(FOLDER))
