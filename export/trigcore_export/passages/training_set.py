"""Cleaned windows and their targets, as both the screen and the encoder learn them."""

import random
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from trigcore.text import clean
from trigcore_export.passages.corpus import (
    ABSENT,
    DEPICTED,
    MENTIONED,
    TOPICS,
    WINDOW_OVERLAP,
    WINDOW_WORDS,
    Corpus,
    Example,
)
from trigcore_export.passages.keywords import Keywords

# A passing mention scores between absent and depicted, where `high` sensitivity picks it up.
TARGETS = np.array([0.0, 0.3, 1.0], dtype=np.float32)


@dataclass(frozen=True)
class Window:
    text: str
    levels: NDArray[np.int8]
    written: bool = False


def split(text: str) -> list[tuple[int, int, str]]:
    """The windows that the runtime would cut: start, end and cleaned text."""
    words = clean(text)
    windows = words.windows(WINDOW_WORDS, WINDOW_OVERLAP)
    return [
        (start, end, words.text(*window))
        for (start, end), window in zip(words.source_spans(windows), windows, strict=True)
    ]


def training_windows(corpus: Corpus) -> list[Window]:
    stories = {story.source: story for story in corpus.stories("train")}
    windows = [
        Window(clean(passage.text).text(), _reconciled(passage, stories.get(passage.source)))
        for passage in corpus.passages("train")
    ]
    windows += [
        Window(text, story.levels)
        for story in stories.values()
        if not story.levels.any()
        for _, _, text in split(story.text)
    ]
    scenes = [Window(clean(s.text).text(), s.levels, written=True) for s in corpus.scenes("train")]
    return windows + scenes + _made_explicit(scenes, Keywords(corpus.labels).explicit)


def _reconciled(passage: Example, story: Example | None) -> NDArray[np.int8]:
    """A story's windows were labelled twice, alone and as a whole. Use both readings."""
    if story is None:
        return passage.levels
    levels = np.where(story.levels == ABSENT, np.minimum(passage.levels, MENTIONED), passage.levels)
    for label, (start, end) in story.evidence.items():
        if label in TOPICS and 0 <= (start + end) / 2 - passage.start < len(passage.text):
            levels[TOPICS.index(label)] = DEPICTED
    return levels


def _made_explicit(scenes: list[Window], vocabulary: list[str]) -> list[Window]:
    """Copies of the consensual adult love scenes, with words that they do not use scattered in."""
    chance = random.Random(0)
    topic = TOPICS.index("pornographic-content")
    copies = []
    for scene in scenes:
        if scene.levels[topic] == DEPICTED and np.count_nonzero(scene.levels) == 1:
            words = scene.text.split()
            for word in chance.sample(vocabulary, chance.randint(2, 6)):
                words.insert(chance.randrange(len(words)), word)
            copies.append(Window(" ".join(words), scene.levels, written=True))
    return copies


def unlabelled_windows(corpus: Corpus) -> list[tuple[str, int, int, str]]:
    """The training books' other windows: book, start, end and cleaned text."""
    labelled = {(passage.source, passage.start) for passage in corpus.passages("train")}
    return [
        (book, start, end, window)
        for book, text in corpus.books.items()
        if corpus.part_of(book) == "train"
        for start, end, window in split(text)
        if (book, start) not in labelled
    ]
