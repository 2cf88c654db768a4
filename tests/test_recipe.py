"""The default model's recipe from end to end, with a tiny BERT and made-up books."""

import gzip
import json
import random
import shutil
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

torch = pytest.importorskip("torch")
transformers = pytest.importorskip("transformers")

from tiny_model import CALM

from trigcore import Tagger
from trigcore.pipelines.passages.encoder import Encoder
from trigcore.text import clean
from trigcore_export.passages import fitting, lessons, mine, recipe, sheets, teacher
from trigcore_export.passages.corpus import DEPICTED, TOPICS, Corpus, Example, parse_levels
from trigcore_export.passages.encoder_files import export
from trigcore_export.passages.fitting import Plan
from trigcore_export.passages.network import Funnel
from trigcore_export.passages.scoring import encode_windows
from trigcore_export.passages.training_set import extracts, split

LABELS = Path(__file__).parent.parent / "export" / "data"
GRIM = "They found a corpse in the hall. "
SPLITS = '[tune]\ncollections = []\ngentle = ["calm"]\ndark = ["grim"]\n[test]\ngentle = []\n'


def piece(chance, grim):
    sentences = [CALM] * chance.randint(1, 3) + [GRIM] * grim
    chance.shuffle(sentences)
    return "".join(sentences)


def label(folder, name, chosen):
    sheets.write_sheets(chosen, folder / "sheets" / name)
    [sheet] = (folder / "sheets" / name).glob("*.txt")
    answers = [f"{n} death\n" for n, (*_, text) in enumerate(chosen, 1) if GRIM in text]
    sheet.with_suffix(".answers").write_text("".join(answers) + "end\n")
    (folder / name).mkdir()
    (folder / name / "all.tsv").write_text("".join(sheets.labelled_rows(sheet)))


@pytest.fixture(scope="module")
def corpus(tmp_path_factory):
    folder, chance = tmp_path_factory.mktemp("corpus"), random.Random(0)
    for name in ("books", "stories", "scenes"):
        (folder / name).mkdir()
    by_book = {}
    for book, share in {"train": 0.4, "calm": 0, "grim": 0.4}.items():
        pieces = [piece(chance, chance.random() < share) for _ in range(60)]
        starts = np.cumsum([0, *map(len, pieces)]).tolist()
        by_book[book] = [(book, *pair) for pair in zip(starts, pieces, strict=False)]
        (folder / f"books/{book}.txt.gz").write_bytes(gzip.compress("".join(pieces).encode()))
    label(folder, "passages", by_book["train"][:40])
    label(folder, "sections", by_book["calm"] + by_book["grim"])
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
    config = transformers.BertConfig(len(words) + 5, 16, 5, 2, 32, initializer_range=0.2)
    transformers.BertModel(config).save_pretrained(folder)
    return str(folder)


@pytest.fixture(scope="module")
def built(corpus, pretrained, tmp_path_factory):
    folder = tmp_path_factory.mktemp("built")
    plan = Plan(epochs=25, batch_tokens=2000, learning_rate=2e-3, layer_decay=0.9)
    quick = recipe.Recipe(corpus, folder / "work", pretrained, pretrained, plan, plan)
    return quick, quick.build(folder / "model")


def test_the_recipe_makes_a_bundle_that_has_learned(built):
    tagger = Tagger(built[1], thorough=True, device="cpu")
    assert [finding.label for finding in tagger.tag(CALM + GRIM).warnings] == ["death"]
    assert tagger.tag(CALM * 2).warnings == ()
    assert tagger.bundle.assessed == ("death",)


def test_a_rebuild_needs_no_teacher_until_a_label_changes(built, tmp_path):
    finished, bundle = built
    again = replace(finished, work=tmp_path / "work", teacher="not needed again")
    assert again.build(tmp_path / "model").id == bundle.id
    first, *others = again.labelled
    relabelled = [replace(first, levels=parse_levels("racism")), *others]
    source = teacher.source_of(relabelled, again.lessons)
    assert teacher.read_opinions(again.corpus.labels / "opinions.npz", source) is None


def test_stopped_training_resumes_to_the_same_weights(pretrained, tmp_path, monkeypatch):
    def trained(checkpoint):
        model, targets = Funnel(pretrained, [2]), np.eye(12, len(TOPICS), dtype=np.float32)
        texts = [CALM[: 6 * length] for length in range(1, 13)]
        plan = Plan(epochs=2, batch_tokens=64, learning_rate=1e-3, layer_decay=0.9)
        fitting.fit(model, plan, texts, targets, 1 + targets, tmp_path / checkpoint)
        return model.state_dict()

    def note_and_stop_once(_message, step, *_):
        reached.append(step)
        if reached == [2, 4]:
            raise KeyboardInterrupt

    whole, reached = trained("whole.pt"), []
    monkeypatch.setattr(fitting, "CHECKPOINT_STEPS", 2)
    monkeypatch.setattr(fitting.log, "info", note_and_stop_once)
    with pytest.raises(KeyboardInterrupt):
        trained("part.pt")
    torch.testing.assert_close(trained("part.pt"), whole, rtol=0, atol=0)
    assert reached[:3] == [2, 4, 4]


def test_each_epoch_draws_its_share_anew_and_favours_texts_with_topics():
    tokens = np.ones((400, 16), dtype=np.int32)
    targets = np.repeat(np.float32([[0.9], [0.1]]), 200, axis=0)
    plan = Plan(epochs=2, batch_tokens=tokens.size, learning_rate=0, layer_decay=1, share=0.25)
    first, second = (set(rows) for rows, _ in fitting.draw_batches(tokens, targets, plan))
    assert len(first) == len(second) == 100
    assert first != second
    assert 75 < sum(row < 200 for row in first) < 100


def test_padding_does_not_change_what_the_funnel_reads(pretrained):
    model = Funnel(pretrained, recipe.MERGE_AFTER)
    tokens = torch.from_numpy(model.tokenise([GRIM, CALM * 4]))
    torch.testing.assert_close(model(tokens[:1, :16]), model(tokens)[:1])


def test_the_graphs_merge_tokens_as_the_model_does_at_every_length(pretrained):
    torch.manual_seed(0)
    model = Funnel(pretrained, recipe.MERGE_AFTER)
    for salience in model.salience.values():
        torch.nn.init.normal_(salience)
    texts = [" ".join(CALM.lower().split()[:length]) for length in range(1, 10)]
    files = export(model, texts)  # which compares the float graph with the model
    int8, floats = (Encoder(files.__getitem__, is_float) for is_float in (False, True))
    np.testing.assert_allclose(
        encode_windows(int8, texts), encode_windows(floats, texts), atol=0.15
    )


def test_the_teacher_is_shown_the_windows_that_the_runtime_cuts():
    text = f'"Run!" she said.\n\n{CALM * 3}(It was over.)'
    shown = extracts(text, 20, 4)
    assert shown[0].startswith('"Run!" she said. The') and shown[-1].endswith("over.)")
    keys = [clean(window).keys.tolist() for *_, window in split(text, 20, 4)]
    assert [clean(window).keys.tolist() for window in shown] == keys


def test_a_sexual_scene_is_never_spliced_with_other_text(corpus):
    marked = {"Alpha.": "sexual-assault?", "Beta.": "death", "Gamma.": ""}
    labelled = [Example(text, parse_levels(marks), "") for text, marks in marked.items()] * 20
    texts = lessons.lesson_texts(corpus, labelled)
    assert [text for text in texts if "Alpha" in text] == ["Alpha."]
    assert "Beta. Gamma." in texts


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
