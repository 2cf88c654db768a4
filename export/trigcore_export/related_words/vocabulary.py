"""Which words the search knows, with their lemmas and frequencies."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence

import simplemma

from trigcore.related_words.vocabulary import ARTICLE, PRONOUN

FEWEST_USES = 3
# A common "-ing" word gets a vector of its own, since it often names a topic: "stalking".
FEWEST_GERUND_USES = 10
_SELVES = "himself herself myself yourself themselves ourselves itself"
_LEMMAS = (
    dict.fromkeys(["a", "an", "the", "own"], ARTICLE)
    | dict.fromkeys("him her me you them us his my your their our its".split(), PRONOUN)  # noqa: SIM905
    | dict.fromkeys(_SELVES.split(), "himself")
    # Where the dictionary takes a rare reading, or none.
    | {word: word for word in ("ai", "aids", "bare", "cornea", "dice", "lighter", "stigmata")}
    | {"broke": "break", "gone": "go", "shook": "shake", "shot": "shoot"}
)


def count_words(texts: Iterable[str]) -> Counter[str]:
    """Only in lower case, which leaves names out."""
    return Counter(word for text in texts for word in re.findall(r"\b[a-z]+\b", text))


def lemma_of(word: str) -> str:
    if word in _LEMMAS:
        return _LEMMAS[word]
    lemma = simplemma.lemmatize(word.removesuffix("'s"), "en").lower()
    return lemma if "'" not in word.removesuffix("'s") and re.fullmatch("[a-z]+", lemma) else word


def choose_words(
    older: Counter[str], modern: Counter[str], tokens: Iterable[str], listed: set[str]
) -> tuple[list[str], list[str]]:
    """The words that get vectors, and the other inflections of those.

    `tokens` are the encoder's, and `listed` the lexicon's words.
    """
    uses = older + modern
    met = {*modern, *tokens, *(word for word in uses if uses[word] >= FEWEST_USES)}
    words = {*filter(_is_english, met), *listed, *_LEMMAS}
    gerunds = {word for word in words if word.endswith("ing") and uses[word] >= FEWEST_GERUND_USES}
    main = {*map(lemma_of, words), *gerunds, *listed}
    while new := set(map(lemma_of, main)) - main:  # a lemma may have one: shots, shot, shoot
        main |= new
    inflected = {form for word in main for form in _inflections(word)}
    return sorted(main), sorted((words | inflected) - main)


def rates_of(words: Sequence[str], *corpora: Counter[str]) -> list[float]:
    """Each corpus counts alike, whatever its size. A lemma's rate includes its inflections."""
    rates = dict.fromkeys(words, 0.0)
    for uses in corpora:
        total = uses.total() * len(corpora)
        for word in words:
            for counted in {word, lemma_of(word)}:
                rates[counted] += uses[word] / total
    return list(rates.values())


def _is_english(word: str) -> bool:
    return (
        re.fullmatch("[a-z]+", word) is not None
        and simplemma.is_known(word, "en")
        and simplemma.lemmatize(word, "en").islower()
    )


def _inflections(word: str) -> Iterator[str]:
    """The regular ones that the dictionary confirms."""
    stems = word, word + word[-1], word.removesuffix("e"), word.removesuffix("y") + "i"
    forms = {stem + ending for stem in stems for ending in ("s", "es", "ed", "ing")}
    return (form for form in forms if simplemma.is_known(form, "en") and lemma_of(form) == word)
