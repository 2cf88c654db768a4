"""The windows that the models learn from, with their labels and the teacher's logits."""

import random
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import pairwise
from typing import Self

import numpy as np
from numpy.typing import NDArray

from trigcore.text import clean
from trigcore_export.passages.corpus import (
    ABSENT,
    DEPICTED,
    GRAPHIC,
    LABELS,
    MENTIONED,
    UNKNOWN,
    Corpus,
    Example,
    Levels,
)
from trigcore_export.passages.cutting import EXTRACT_WORDS, cut, span_windows
from trigcore_export.passages.keywords import Keywords
from trigcore_export.passages.logit_store import LogitStore

Floats = NDArray[np.float32]

# The last output says whether a window shows any of its labels graphically.
OUTPUTS = (*LABELS, "graphic")
TEACHER_LOGITS = "teacher-logits.npz"
# By level, with `UNKNOWN` last. A passing mention is a close call, which is what `possible` holds.
_TARGETS = np.array([0.0, 0.3, 1.0, 1.0, np.nan], dtype=np.float32)
# Each is a size in words, and an overlap.
BOOK_CUTS = ((EXTRACT_WORDS, 0), (144, 0))
STORY_CUTS = ((32, 0), (64, 16), (96, 24), (144, 48))
MODERN_CUTS = ((120, 0), (190, 0))
LONGEST_WORDS = 200
# Never joined to other text, which could put anyone into the scene.
_SEXUAL = [LABELS.index(label) for label in ("pornographic-content", "sexual-assault", "incest")]


@dataclass(frozen=True)
class TrainingSet:
    """Each array has a row for each text. NaN stands for a target that is not known."""

    texts: list[str]
    """Cleaned, as the runtime gives them to its models."""
    targets: Floats
    teacher_logits: Floats
    sources: NDArray[np.str_]
    """The kind of text, by which a plan draws it."""

    def where(self, chosen: NDArray[np.bool_]) -> Self:
        texts = [self.texts[row] for row in np.flatnonzero(chosen)]
        return type(self)(
            texts, self.targets[chosen], self.teacher_logits[chosen], self.sources[chosen]
        )

    def probabilities(self) -> Floats:
        """The best guess at each target."""
        taught = np.nan_to_num(0.5 + 0.5 * np.tanh(0.5 * self.teacher_logits))
        return np.where(np.isnan(self.targets), taught, self.targets)


def targets_of(examples: Sequence[Example]) -> Floats:
    levels = np.array([example.levels for example in examples])
    worst, is_graded = levels.max(axis=1), np.array([each.is_graded for each in examples])
    is_known = (is_graded | (worst < DEPICTED)) & (worst > ABSENT)
    return np.column_stack([_TARGETS[levels], np.where(is_known, worst == GRAPHIC, np.nan)]).astype(
        np.float32
    )


def training_set(corpus: Corpus, rounds: int = 9) -> TrainingSet:
    """With the first `rounds` of mining. Sorted, so that new texts reorder no others."""
    by_text: dict[str, tuple[str, Example]] = {}
    for source, examples in sources(corpus, rounds):
        by_text |= {clean(example.text).text(): (source, example) for example in examples}
    texts = sorted(by_text)
    targets = targets_of([by_text[text][1] for text in texts])
    logits = LogitStore(corpus.labels / TEACHER_LOGITS).read(texts, OUTPUTS)
    kinds = np.array([by_text[text][0] for text in texts])
    kinds = np.where((kinds == "scene") & np.isnan(logits[:, 0]), "untaught scene", kinds)
    whole = TrainingSet(texts, targets, logits, kinds)
    return whole.where(np.isfinite(np.hstack([targets, logits])).sum(axis=1) > 0)


def sources(corpus: Corpus, rounds: int = 9) -> Iterator[tuple[str, list[Example]]]:
    """Where two sources hold the same text, the later one's labels stand."""
    stories, scenes = corpus.stories("train"), corpus.scenes("train")
    first = [scene for scene in scenes if _round_of(scene) == 1]
    scenes = [scene for scene in scenes if _round_of(scene) <= rounds]
    phrases = [scene for scene in scenes if scene.source.endswith("phrases")]
    scenes = [scene for scene in scenes if not scene.source.endswith("phrases")]
    scenes += _made_explicit(first, Keywords(corpus.labels).explicit)
    yield "book", _unlabelled(list(corpus.training_books.values()), BOOK_CUTS)
    yield "scene", _unlabelled([scene.text for scene in scenes], STORY_CUTS)
    yield "story", _unlabelled([story.text for story in stories], STORY_CUTS)
    yield "story", [story for story in stories if len(story.text.split()) <= LONGEST_WORDS]
    yield "scene", [scene for scene in scenes if len(scene.text.split()) <= LONGEST_WORDS]
    by_name = {story.source: story for story in stories}
    for passage in corpus.passages("train"):
        if story := by_name.get(passage.source):
            yield "story", [replace(passage, levels=_reconciled(passage, story))]
        else:
            yield "book", [passage]
    yield "stretch", list(_with_neighbours(corpus, rounds))
    for work in corpus.modern("train"):
        yield "modern", [each for size in MODERN_CUTS for each in span_windows(work, *size)]
    for phrase in _in_calm_prose(phrases, stories):
        yield "phrase" if phrase.levels.any() else "look-alike", [phrase]


def _in_calm_prose(phrases: Sequence[Example], stories: Sequence[Example]) -> Iterator[Example]:
    """Each phrase alone, and between pieces of stories that have no label."""
    chance = random.Random(0)
    calm = [text for story in stories if not story.levels.any() for _, text in cut(story.text, 40)]
    for phrase in phrases:
        yield phrase
        if not phrase.levels[_SEXUAL].any():
            for before, after in ((1, 0), (0, 1), (2, 0)):
                parts = [*chance.sample(calm, before), phrase.text, *chance.sample(calm, after)]
                yield replace(phrase, text=" ".join(f"{part.rstrip('.')}." for part in parts))


def _round_of(scene: Example) -> int:
    """Scenes that answer a round's misses have its number in their file's name."""
    named = re.search(r"round(\d)", scene.source)
    return int(named[1]) if named else 1


def _unlabelled(texts: Sequence[str], cuts: Sequence[tuple[int, int]]) -> list[Example]:
    unknown = np.full(len(LABELS), UNKNOWN, dtype=np.int8)
    pieces = (piece for text in texts for size in cuts for _, piece in cut(text, *size))
    return [Example(piece, unknown, "") for piece in pieces]


def _with_neighbours(corpus: Corpus, rounds: int) -> Iterator[Example]:
    """Each extract of a stretch alone, and joined to the next."""
    extracts = corpus.stretches(rounds)
    yield from extracts
    for first, second in pairwise(extracts):
        text = corpus.books[first.source][first.start : second.start + len(second.text)]
        if first.source == second.source and len(text) < len(first.text + second.text) + 20:
            yield replace(first, text=text, levels=np.maximum(first.levels, second.levels))


def _reconciled(passage: Example, story: Example) -> Levels:
    """A story's windows were labelled twice, alone and as a whole. Use both readings."""
    levels = np.where(story.levels == ABSENT, np.minimum(passage.levels, MENTIONED), passage.levels)
    for label, (start, end) in story.evidence.items():
        if label in LABELS and 0 <= (start + end) / 2 - passage.start < len(passage.text):
            levels[LABELS.index(label)] = DEPICTED
    return levels


def _made_explicit(scenes: list[Example], vocabulary: list[str]) -> list[Example]:
    """Copies of the consensual adult love scenes, with words that they do not use scattered in."""
    chance = random.Random(0)
    column = LABELS.index("pornographic-content")
    copies = []
    for scene in scenes:
        if not scene.is_graded and scene.levels[column] == scene.levels.sum() == DEPICTED:
            words = scene.text.split()
            for word in chance.sample(vocabulary, chance.randint(2, 6)):
                words.insert(chance.randrange(len(words)), word)
            copies.append(replace(scene, text=" ".join(words)))
    return copies
