"""From the works to their features. This is the slow part, and every variant can share it."""

import json
import shutil
import tomllib
from functools import partial
from pathlib import Path

import numpy as np

from trigcore.errors import SetupError
from trigcore.pipelines.topics import COMMON_WORDS, TOPICS, VECTORS
from trigcore.pipelines.topics.features import Features
from trigcore.pipelines.topics.lemmas import Lemmatiser
from trigcore.runtime.bundle import pack_arrays
from trigcore_export.topics.bigrams import find_vocabulary
from trigcore_export.topics.corpus import STOP_WORDS, Corpus, write_lemmas
from trigcore_export.topics.groups import Groups
from trigcore_export.topics.lda import train_topics
from trigcore_export.topics.seeds import rank_seeds, read_seeds, seeds_file
from trigcore_export.topics.table import Table
from trigcore_export.topics.vectors import export_vectors, train_fasttext
from trigcore_export.training.checkpoint import Checkpoint, open_checkpoint
from trigcore_export.training.language import familiar_words
from trigcore_export.training.progress import note
from trigcore_export.training.works import Works

TABLE, SEEDS = "table.npz", "seeds.toml"
_ORIGIN = "features.json"
_DEPENDS_ON = ("groups", "seeds", "vector_epochs", "iterations", "seed")


def featurise(checkpoint: Checkpoint, works: Works, groups: Groups) -> Table:
    origin = {"works": works.digest} | {name: checkpoint.settings[name] for name in _DEPENDS_ON}
    if not (checkpoint.folder / _ORIGIN).exists():
        if other := checkpoint.settings["reuse"]:
            _copy(open_checkpoint(Path(other)), checkpoint, origin)
        else:
            _compute(checkpoint, works, groups)
        checkpoint.step(_ORIGIN, lambda path: path.write_text(json.dumps(origin)))
    return Table.load(checkpoint.finished(TABLE))


def _copy(other: Checkpoint, checkpoint: Checkpoint, origin: dict[str, object]) -> None:
    if other.pipeline != checkpoint.pipeline:
        raise SetupError(f"--reuse: {other.folder} is not a checkpoint of `topics`.")
    theirs = json.loads(other.finished(_ORIGIN).read_bytes())
    if differing := [name for name in origin if origin[name] != theirs[name]]:
        raise SetupError(f"--reuse: {other.folder} differs in its {', '.join(differing)}.")
    for name in (COMMON_WORDS, SEEDS, VECTORS, TOPICS, TABLE):
        checkpoint.step(name, partial(shutil.copyfile, other.finished(name)))


def _compute(checkpoint: Checkpoint, works: Works, groups: Groups) -> None:
    settings, step = checkpoint.settings, checkpoint.step
    lemmatiser = Lemmatiser(STOP_WORDS.split())
    given = read_seeds(settings["seeds"], groups, lemmatiser)
    step(COMMON_WORDS, lambda path: path.write_bytes(familiar_words(works.texts()).encode()))
    corpus = Corpus(step("lemmas.txt", lambda path: write_lemmas(path, works, lemmatiser)))
    common = np.load(
        step("bigrams.npy", lambda path: np.save(path, find_vocabulary(corpus, path.parent)))
    )

    def write_seeds(path: Path) -> None:
        path.write_bytes(seeds_file(rank_seeds(corpus, common, works, groups), given).encode())

    seeds = tomllib.loads(step(SEEDS, write_seeds).read_text("utf-8"))
    note(f"The seeds are in {checkpoint.folder / SEEDS}.")
    if unseeded := [group for group in groups if not seeds[group]]:
        note(f"No bigram stands out for {', '.join(unseeded)}. --seeds can name some.")

    def write_topics(path: Path) -> None:
        sweeps, seed = settings["iterations"], settings["seed"]
        path.write_bytes(
            pack_arrays(**train_topics(checkpoint, corpus, common, seeds, sweeps, seed))
        )

    def write_vectors(path: Path) -> None:
        options = settings["vector_epochs"], settings["threads"], settings["seed"]
        path.write_bytes(pack_arrays(**export_vectors(train_fasttext(corpus, *options))))

    with (
        np.load(step(TOPICS, write_topics)) as topics,
        np.load(step(VECTORS, write_vectors)) as vectors,
    ):
        step(TABLE, lambda path: Table.of(corpus, Features(vectors, topics), works).save(path))
