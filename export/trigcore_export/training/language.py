"""The word list with which a model checks that a text is in its training language."""

from collections import Counter
from collections.abc import Iterable
from importlib.resources import files
from itertools import chain, islice

from trigcore.pipelines.language import LEAST_COMMON_SHARE
from trigcore.text import clean

SAMPLE_WORDS = 5_000_000
ENGLISH_WORDS = 7000
# An inflected language needs more forms to cover as much text.
OTHER_WORDS = 50_000


def familiar_words(texts: Iterable[str]) -> str:
    """The works' commonest words. English works, however few, also get everyday English."""
    words = chain.from_iterable(clean(text).text().split() for text in texts)
    uses = Counter(word for word in islice(words, SAMPLE_WORDS) if word[0].isalnum())
    everyday = set(files(__package__).joinpath("english.txt").read_text("utf-8").split())
    if sum(uses[word] for word in everyday) < LEAST_COMMON_SHARE * uses.total():
        familiar = {word for word, _ in uses.most_common(OTHER_WORDS)}
    else:
        # Other words of one or two letters are fragments, and common in other languages.
        commonest = (word for word, _ in uses.most_common(ENGLISH_WORDS))
        familiar = everyday | {word for word in commonest if len(word) > 2 or word.isdigit()}
    return "\n".join(sorted(familiar)) + "\n"
