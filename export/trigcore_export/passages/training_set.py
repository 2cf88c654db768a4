"""The labelled texts that the teacher learns from, as they were written."""

import random
from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from trigcore.text import clean
from trigcore_export.passages.corpus import (
    ABSENT,
    DEPICTED,
    MENTIONED,
    PASSAGE,
    TOPICS,
    Corpus,
    Example,
)
from trigcore_export.passages.keywords import Keywords

# A passing mention scores between absent and depicted, where `high` sensitivity picks it up.
TARGETS = np.array([0.0, 0.3, 1.0], dtype=np.float32)
WEIGHTS = np.array([1.0, 1.0, 2.0], dtype=np.float32)
# A story up to this long fits the teacher whole.
WHOLE_STORY_WORDS = 380


def split(text: str, size: int, overlap: int) -> list[tuple[int, int, str]]:
    """The windows that the runtime would cut: start, end and cleaned text."""
    words = clean(text)
    windows = words.windows(size, overlap)
    return [
        (start, end, words.text(*window))
        for (start, end), window in zip(words.source_spans(windows), windows, strict=True)
    ]


def extracts(text: str, size: int, overlap: int) -> list[str]:
    """Windows on one line, with their capitals and the punctuation that touches them."""
    line = f" {' '.join(text.split())} "
    words = clean(line)
    return [
        line[line.rfind(" ", 0, start) + 1 : line.find(" ", end)]
        for start, end in words.source_spans(words.windows(size, overlap))
    ]


def labelled_texts(corpus: Corpus) -> list[Example]:
    stories = {story.source: story for story in corpus.stories("train")}
    examples = [
        replace(passage, levels=_reconciled(passage, stories.get(passage.source)))
        for passage in corpus.passages("train")
    ]
    for story in stories.values():
        if len(story.text.split()) <= WHOLE_STORY_WORDS:
            examples.append(story)
        if not story.levels.any():
            windows = extracts(story.text, *PASSAGE)
            examples += [replace(story, text=window) for window in windows]
    scenes = corpus.scenes("train")
    examples += scenes + _made_explicit(scenes, Keywords(corpus.labels).explicit)
    return [replace(example, text=" ".join(example.text.split())) for example in examples]


def _reconciled(passage: Example, story: Example | None) -> NDArray[np.int8]:
    """A story's windows were labelled twice, alone and as a whole. Use both readings."""
    if story is None:
        return passage.levels
    levels = np.where(story.levels == ABSENT, np.minimum(passage.levels, MENTIONED), passage.levels)
    for label, (start, end) in story.evidence.items():
        if label in TOPICS and 0 <= (start + end) / 2 - passage.start < len(passage.text):
            levels[TOPICS.index(label)] = DEPICTED
    return levels


def _made_explicit(scenes: list[Example], vocabulary: list[str]) -> list[Example]:
    """Copies of the consensual adult love scenes, with words that they do not use scattered in."""
    chance = random.Random(0)
    topic = TOPICS.index("pornographic-content")
    copies = []
    for scene in scenes:
        if scene.levels[topic] == DEPICTED and np.count_nonzero(scene.levels) == 1:
            words = scene.text.split()
            for word in chance.sample(vocabulary, chance.randint(2, 6)):
                words.insert(chance.randrange(len(words)), word)
            copies.append(replace(scene, text=" ".join(words)))
    return copies


def unlabelled_windows(corpus: Corpus) -> list[tuple[str, int, int, str]]:
    """The training books' other windows: book, start, end and cleaned text."""
    labelled = {(passage.source, passage.start) for passage in corpus.passages("train")}
    return [
        (book, start, end, window)
        for book, text in corpus.training_books.items()
        for start, end, window in split(text, *PASSAGE)
        if (book, start) not in labelled
    ]
