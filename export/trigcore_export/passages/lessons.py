"""The texts on which the teacher's opinions are taken, for the encoder and the screen to imitate.

They need no labels, so there can be ten times as many, cut and joined in new ways.
"""

import random
from collections.abc import Iterator, Sequence

from trigcore_export.passages.corpus import TOPICS, Corpus, Example
from trigcore_export.passages.training_set import extracts

BOOK_CUTS = ((96, 0), (144, 0))
STORY_CUTS = ((32, 0), (64, 16), (96, 24), (144, 48))
PIECE_WORDS = 44
SPLICES_PER_TEXT = 3.5
WORD_DROPOUT = 0.12
# Never joined to other text, which could put anyone into the scene.
SEXUAL = [TOPICS.index(topic) for topic in ("pornographic-content", "sexual-assault", "incest")]


def lesson_texts(corpus: Corpus, labelled: Sequence[Example]) -> list[str]:
    modern = corpus.stories("train") + [example for example in labelled if example.kind]
    texts = [
        *(example.text for example in labelled if len(example.text.split()) <= 200),
        *_cut(list(corpus.training_books.values()), BOOK_CUTS),
        *_cut([example.text for example in modern], STORY_CUTS),
        *_splices([example for example in labelled if not example.levels[SEXUAL].any()]),
    ]
    return list(dict.fromkeys(texts))


def _cut(texts: Sequence[str], cuts: Sequence[tuple[int, int]]) -> Iterator[str]:
    return (window for text in texts for cut in cuts for window in extracts(text, *cut))


def _splices(examples: Sequence[Example]) -> Iterator[str]:
    """Pieces of unrelated texts, so that a telling sentence is met in many styles of company.

    Some lose words, which shows which of them the teacher relies on.
    """
    chance = random.Random(0)
    pieces = [extracts(example.text, PIECE_WORDS, 0) for example in examples]
    for _ in range(round(SPLICES_PER_TEXT * len(examples))):
        chosen = [chance.choice(own) for own in chance.choices(pieces, k=chance.randint(2, 3))]
        dropout = chance.choice([0, 0, WORD_DROPOUT])
        yield " ".join(word for word in " ".join(chosen).split() if chance.random() >= dropout)
