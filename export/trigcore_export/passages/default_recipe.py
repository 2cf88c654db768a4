"""From labelled text to the default model. Slow steps keep their results, so a stopped run goes on.

A step's file is named by a digest of what it was made from, so that changed data is never
answered with an old model.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cache, cached_property, partial
from pathlib import Path
from typing import NamedTuple

import numpy as np
import torch
from numpy.typing import NDArray
from tokenizers import Tokenizer

from trigcore.pipelines.passages.encoder import (
    ENCODER,
    JUDGE,
    LONGEST_PIECE,
    TOKENIZER_FILE,
    load_tokenizer,
)
from trigcore.pipelines.passages.settings import COMMON_WORDS_FILE
from trigcore.runtime.bundle import Bundle
from trigcore.text import clean
from trigcore_export.passages.adapters import add_adapters, merge_adapters
from trigcore_export.passages.bundled import load_encoder, load_model, set_outputs
from trigcore_export.passages.compression import round_coarsely
from trigcore_export.passages.corpus import Corpus
from trigcore_export.passages.fitting import Stage, draw, fit
from trigcore_export.passages.graph import Rounded, float_errors, model_files, round_plainly
from trigcore_export.passages.keywords import Keywords
from trigcore_export.passages.network import WindowModel, tokenise
from trigcore_export.passages.pretrained import from_hub
from trigcore_export.passages.screen import ScreenModel, build_vocabulary, fit_screen, screen_files
from trigcore_export.passages.training_set import OUTPUTS, Floats, TrainingSet, training_set
from trigcore_export.training.saving import fingerprint, made_once

# A kept step holds its float graph's errors in a file with this ending.
_ERRORS = ".errors"


def _draws(*counts: int) -> dict[str, int]:
    sources = "book", "story", "scene", "modern", "stretch", "untaught scene"
    return dict(zip((*sources, "phrase", "look-alike"), counts, strict=False))


@dataclass(frozen=True)
class Plan:
    judge_start: str = "sentence-transformers/all-mpnet-base-v2"
    judge_merges_after: tuple[int, ...] = (4,)
    judge_frozen_layers: int = 4
    judge: tuple[Stage, ...] = (
        Stage(_draws(1800, 3000, 3200, 1000, 1200, 900), 2.5e-4, 640, last_rate=0.8, rounds=1),
        Stage(_draws(1500, 3800, 3600, 2000, 2300, 1700), 2.2e-4, 640, seed=1, rounds=2),
        Stage(_draws(30, 130, 100, 40, 40, 100, 380, 340), 1e-4, 640, seed=2, rounds=3),
        Stage(
            _draws(2000, 6000, 4000, 4000, 6000, 2000, 600, 600),
            1.6e-4,
            1000,
            seed=3,
            rounds=4,
            from_rounded=True,
        ),
    )
    rounding_samples: int = 100
    encoder: tuple[Stage, ...] = (
        Stage(_draws(1200, 2000, 3000, 2200, 2800, 2400), 6e-5, 1500, rounds=2),
        Stage(_draws(150, 350, 400, 130, 120, 300, 800, 900), 4e-5, 1000, seed=1, rounds=3),
    )
    word_meanings: str = "sentence-transformers/all-MiniLM-L6-v2"
    screen: Stage = Stage(
        _draws(110_000, 60_000, 170_000, 16_000, 22_000, 10_000), 3e-3, 6000, rounds=2
    )


class Step(NamedTuple):
    stage: Stage
    texts: TrainingSet
    state: Path


@dataclass
class Recipe:
    corpus: Corpus
    start: Bundle
    """The model whose encoder is trained further."""
    work: Path
    plan: Plan = Plan()

    @cached_property
    def texts(self) -> Callable[[int], TrainingSet]:
        """Those of so many rounds."""
        return cache(partial(training_set, self.corpus))

    @cached_property
    def tokenizer(self) -> Tokenizer:
        return load_tokenizer(self.start.read(TOKENIZER_FILE))

    def tokens(self, name: str, texts: Sequence[str]) -> NDArray[np.int32]:
        return tokenise(self.tokenizer, texts, LONGEST_PIECE[name] + 2)

    def files(self) -> dict[str, bytes]:
        """All of the bundle's files but the head."""
        trained = self.encoder_files() | self.screen_files() | self.judge_files()
        return {
            **{name: content for name, content in trained.items() if not name.endswith(_ERRORS)},
            TOKENIZER_FILE: self.start.read(TOKENIZER_FILE),
            COMMON_WORDS_FILE: self.start.read(COMMON_WORDS_FILE),
        }

    def float_errors(self) -> Floats:
        trained = self.encoder_files() | self.judge_files()
        return np.frombuffer(trained[ENCODER + _ERRORS] + trained[JUDGE + _ERRORS], np.float32)

    def _checked_files(self, name: str, model: WindowModel, rounded: Rounded) -> dict[str, bytes]:
        files = model_files(name, model, rounded)
        samples = [clean(scene.text).text() for scene in self.corpus.scenes("tune")[:8]]
        errors = float_errors(name, model, rounded, files, self.tokenizer, samples)
        return files | {name + _ERRORS: errors.tobytes()}

    def _kept(self, name: str, make: Callable[[], dict[str, bytes]]) -> dict[str, bytes]:
        def write(folder: Path) -> None:
            folder.mkdir()
            for file, content in make().items():
                (folder / file).write_bytes(content)

        folder = made_once(self.work / name, write)
        return {path.name: path.read_bytes() for path in sorted(folder.iterdir())}

    def _trained(
        self,
        name: str,
        steps: Sequence[Step],
        untrained: Callable[[], WindowModel],
        train: Callable[[WindowModel, Sequence[Step]], Rounded],
    ) -> dict[str, bytes]:
        first = max((at for at, step in enumerate(steps) if step.stage.from_rounded), default=0)

        def make() -> dict[str, bytes]:
            if first:
                earlier = self._trained(name, steps[:first], untrained, train)
                model = load_model(name, earlier, earlier.__getitem__)
            else:
                model = untrained()
            return self._checked_files(name, model, train(model, steps[first:]))

        return self._kept(steps[-1].state.stem, make)

    def encoder_files(self) -> dict[str, bytes]:
        tokens = partial(self.tokens, ENCODER)

        def untrained() -> WindowModel:
            model = load_encoder(self.start)
            set_outputs(model, self.start, OUTPUTS, tokens(OUTPUTS))
            return model

        def train(model: WindowModel, steps: Sequence[Step]) -> Rounded:
            model.words.requires_grad_(False)
            for stage, texts, state in steps:
                fit(model, stage, texts, tokens, state)
            return round_plainly(model)

        steps = self._steps(ENCODER, self.start.id, self.plan.encoder)
        return self._trained(ENCODER, steps, untrained, train)

    def screen_files(self) -> dict[str, bytes]:
        [(stage, texts, state)] = self._steps("screen", self.plan.word_meanings, [self.plan.screen])

        def make() -> dict[str, bytes]:
            keywords = Keywords(self.corpus.labels)
            whole = [
                each for each in self.tokenizer.get_vocab() if each.isascii() and each.isalpha()
            ]
            words = build_vocabulary(texts.texts, keywords.stems() + whole)
            keys = np.array([clean(word).keys[0] for word in words])
            source = from_hub(self.plan.word_meanings, self.tokenizer, OUTPUTS, 16, ())
            meanings = source.embed(tokenise(self.tokenizer, words, 16))
            meanings = (meanings - meanings.mean(dim=0)) / meanings.std()
            listed = 4 * torch.from_numpy(keywords.match(words)).float()
            model = ScreenModel(torch.hstack([meanings, listed]), len(OUTPUTS))
            fit_screen(model, keys, stage, texts, state)
            return screen_files(model, keys)

        return self._kept(state.stem, make)

    def judge_files(self) -> dict[str, bytes]:
        plan, tokens = self.plan, partial(self.tokens, JUDGE)
        longest, merges = LONGEST_PIECE[JUDGE] + 2, plan.judge_merges_after
        untrained = partial(from_hub, plan.judge_start, self.tokenizer, OUTPUTS, longest, merges)

        def train(model: WindowModel, steps: Sequence[Step]) -> Rounded:
            model.requires_grad_(False)
            top = model.layers[plan.judge_frozen_layers :]
            for part in (top, model.salience, model.vote, model.focus):
                part.requires_grad_(True)
            add_adapters(model)
            for stage, texts, state in steps:
                fit(model, stage, texts, tokens, state)
            merge_adapters(model)
            stage, texts, _ = max(steps, key=lambda step: sum(step.stage.draws.values()))
            rows = np.random.default_rng(0).choice(draw(texts, stage), plan.rounding_samples)
            return round_coarsely(model, tokens([texts.texts[row] for row in rows]))

        steps = self._steps(JUDGE, (plan.judge_start, merges, plan.judge_frozen_layers), plan.judge)
        return self._trained(JUDGE, steps, untrained, train)

    def _steps(self, name: str, start: object, stages: Sequence[Stage]) -> list[Step]:
        steps = []
        for stage in stages:
            texts = self.texts(stage.rounds)
            start = fingerprint(start, vars(stage), vars(texts))
            steps.append(Step(stage, texts, self.work / f"{name}-{start}.pt"))
        return steps
