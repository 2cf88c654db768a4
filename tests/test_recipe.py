"""The default model's recipe from end to end, with a tiny BERT and made-up books."""

import gzip
import json
import random
import shutil
from pathlib import Path

import numpy as np
import pytest

torch = pytest.importorskip("torch")
transformers = pytest.importorskip("transformers")

from tiny_model import CALM

from trigcore import Tagger
from trigcore_export.passages import encoder, mine, sheets
from trigcore_export.passages.corpus import DEPICTED, TOPICS, Corpus
from trigcore_export.passages.recipe import Recipe
from trigcore_export.passages.training_set import training_windows

LABELS = Path(__file__).parent.parent / "export" / "data"
GRIM = "They found a corpse in the hall. "
SPLITS = '[tune]\ncollections = []\ngentle = ["calm"]\ndark = ["grim"]\n[test]\ngentle = []\n'


def piece(chance, grim):
    sentences = [CALM] * chance.randint(1, 3) + [GRIM] * grim
    chance.shuffle(sentences)
    return "".join(sentences)


def label(folder, name, extracts):
    sheets.write_sheets(extracts, folder / "sheets" / name)
    [sheet] = (folder / "sheets" / name).glob("*.txt")
    answers = [f"{n} death\n" for n, (*_, text) in enumerate(extracts, 1) if GRIM in text]
    sheet.with_suffix(".answers").write_text("".join(answers) + "end\n")
    (folder / name).mkdir()
    (folder / name / "all.tsv").write_text("".join(sheets.labelled_rows(sheet)))


@pytest.fixture(scope="module")
def corpus(tmp_path_factory):
    folder, chance = tmp_path_factory.mktemp("corpus"), random.Random(0)
    for name in ("books", "stories", "scenes"):
        (folder / name).mkdir()
    extracts = {}
    for book, share in {"train": 0.4, "calm": 0, "grim": 0.4}.items():
        pieces = [piece(chance, chance.random() < share) for _ in range(60)]
        starts = np.cumsum([0, *map(len, pieces)]).tolist()
        extracts[book] = [(book, *pair) for pair in zip(starts, pieces, strict=False)]
        (folder / f"books/{book}.txt.gz").write_bytes(gzip.compress("".join(pieces).encode()))
    label(folder, "passages", extracts["train"][:40])
    label(folder, "sections", extracts["calm"] + extracts["grim"])
    rows = [
        {"work_id": str(n), "text": piece(chance, n % 2), "labels": ["death"] * (n % 2)}
        | {"unsure": [], "evidence": {}}
        for n in range(40)
    ]
    lines = "".join(json.dumps(row) + "\n" for row in rows)
    (folder / "stories/train.jsonl.gz").write_bytes(gzip.compress(lines.encode()))
    for part in ("train", "tune"):
        (folder / f"scenes/{part}-a.txt").write_text(f"plain|death|{GRIM}\nneutral||{CALM}\n" * 4)
    (folder / "splits.toml").write_text(SPLITS)
    shutil.copy(LABELS / "keywords.toml", folder)
    return Corpus(folder, folder)


@pytest.fixture(scope="module")
def pretrained(tmp_path_factory):
    folder = tmp_path_factory.mktemp("bert")
    words = sorted(set((CALM + GRIM).lower().replace(".", " .").split()))
    (folder / "vocab.txt").write_text("\n".join(["[PAD]", "[UNK]", "[CLS]", "[SEP]", *words]))
    transformers.BertTokenizerFast(str(folder / "vocab.txt")).save_pretrained(folder)
    torch.manual_seed(0)
    config = transformers.BertConfig(len(words) + 5, 16, 2, 2, 32, initializer_range=0.2)
    transformers.BertModel(config).save_pretrained(folder)
    return str(folder)


def test_the_recipe_makes_a_bundle_that_has_learned(corpus, pretrained, tmp_path):
    Recipe(corpus, tmp_path / "work", pretrained, epochs=20).build(tmp_path / "model")
    tagger = Tagger(tmp_path / "model", thorough=True)
    assert [finding.label for finding in tagger.tag(CALM + GRIM).warnings] == ["death"]
    assert tagger.tag(CALM * 2).warnings == ()
    assert tagger.bundle.assessed == ("death",)


def test_stopped_training_resumes_to_the_same_weights(corpus, pretrained, tmp_path, monkeypatch):
    windows = training_windows(corpus)
    whole, resumed = encoder.WindowModel(pretrained), encoder.WindowModel(pretrained)
    encoder.fine_tune(whole, windows, 3, tmp_path / "whole.pt")

    def stop_at_the_second_checkpoint(_message, step, *_):
        if step == 4:
            raise KeyboardInterrupt

    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(encoder, "CHECKPOINT_STEPS", 2)
        patch.setattr(encoder.log, "info", stop_at_the_second_checkpoint)
        encoder.fine_tune(encoder.WindowModel(pretrained), windows, 3, tmp_path / "part.pt")
    assert (tmp_path / "part.pt").exists()
    encoder.fine_tune(resumed, windows, 3, tmp_path / "part.pt")
    torch.testing.assert_close(resumed.state_dict(), whole.state_dict(), rtol=0, atol=0)


def test_another_edition_of_a_book_is_refused(corpus, tmp_path):
    folder = shutil.copytree(corpus.texts, tmp_path / "copy")
    (folder / "books/train.txt.gz").write_bytes(
        gzip.compress(b" " + corpus.books["train"].encode())
    )
    with pytest.raises(ValueError, match="train is missing or another edition"):
        Corpus(folder, folder).passages("train")


def test_mining_picks_the_windows_with_keywords():
    texts = ["the cat slept"] * 2000 + ["he killed himself"]
    scores = mine.keyword_scores(texts, mine.Keywords(LABELS))
    assert scores[:, TOPICS.index("suicide")].nonzero()[0].tolist() == [2000]
    assert 2000 in mine.choose(scores)


def test_the_written_scenes_parse_and_their_parts_are_apart():
    written = Corpus(LABELS, LABELS)
    train, tune, test = (written.scenes(part) for part in ("train", "tune", "test"))
    assert not {scene.text for scene in train + tune} & {scene.text for scene in test}
    for scene in train + tune + test:
        if scene.target:
            is_depicted = scene.levels[TOPICS.index(scene.target)] == DEPICTED
            assert is_depicted == (scene.kind != "near"), scene.text
