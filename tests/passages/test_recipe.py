"""The default model's recipe from end to end, with a tiny MPNet and made-up books."""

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

from tiny_model import CALM, COMMON_WORDS

from trigcore import Tagger
from trigcore.pipelines.passages.encoder import ENCODER, JUDGE, Encoder, load_tokenizer
from trigcore.runtime.bundle import open_bundle
from trigcore.text import clean
from trigcore_export.passages import bundling, measures, mine, sheets, teacher
from trigcore_export.passages.bundled import load_encoder, load_model
from trigcore_export.passages.compression import round_coarsely
from trigcore_export.passages.corpus import DEPICTED, LABELS, UNKNOWN, Corpus, Span, with_spans
from trigcore_export.passages.cutting import span_windows, typical_works
from trigcore_export.passages.default_recipe import Plan, Recipe
from trigcore_export.passages.fitting import Stage, draw, predict
from trigcore_export.passages.graph import float_errors, model_files, round_plainly
from trigcore_export.passages.logit_store import LogitStore
from trigcore_export.passages.network import tokenise
from trigcore_export.passages.pretrained import from_hub
from trigcore_export.passages.training_set import OUTPUTS, training_set
from trigcore_export.training.release import release

DATA = Path(__file__).parents[2] / "export" / "data"
GRIM = "They found a corpse in the hall. "
SPLITS = '[tune]\ncollections = []\ngentle = ["calm"]\ndark = ["grim"]\n[test]\ngentle = []\n'
WORDS = sorted(set((CALM + GRIM).lower().replace(".", " .").split()))
TEXTS = [" ".join(clean(CALM + GRIM).text().split()[:length]) for length in range(1, 12)]


def piece(chance, grim):
    """As long whether it is grim or not, so that batches of like lengths hold both kinds."""
    calm = (" ".join(chance.sample(CALM[:-2].split(), 7)) + ". " for _ in range(5 - grim))
    sentences = [*calm, *[GRIM] * grim]
    chance.shuffle(sentences)
    return "".join(sentences)


def write_labels(path, chosen):
    folder = path.parents[1] / "sheets" / path.parent.name
    sheets.write_sheets([(book, [extract]) for book, *extract in chosen], folder)
    answers = [f"{n} death\n" for n, (*_, text) in enumerate(chosen, 1) if GRIM in text]
    (folder / "000.answers").write_text("".join(answers) + "end\n")
    path.parent.mkdir()
    path.write_text("".join(sheets.labelled_rows(folder / "000.txt")))


def write_rows(path, rows):
    path.write_bytes(gzip.compress("".join(json.dumps(row) + "\n" for row in rows).encode()))


@pytest.fixture(scope="module")
def corpus(tmp_path_factory):
    folder, chance = tmp_path_factory.mktemp("corpus"), random.Random(0)
    for name in ("books", "stories", "scenes", "modern"):
        (folder / name).mkdir()
    by_book = {}
    for book, share in {"train": 0.3, "calm": 0, "grim": 0.4}.items():
        pieces = [piece(chance, chance.random() < share) for _ in range(90)]
        starts = np.cumsum([0, *map(len, pieces)]).tolist()
        by_book[book] = [(book, *pair) for pair in zip(starts, pieces, strict=False)]
        (folder / f"books/{book}.txt.gz").write_bytes(gzip.compress("".join(pieces).encode()))
    write_labels(folder / "passages/all.tsv", by_book["train"][:40])
    write_labels(folder / "stretches/round1-a.tsv", by_book["train"][40:60])
    write_labels(folder / "sections/all.tsv", by_book["calm"] + by_book["grim"])
    rows = [
        {"work_id": str(n), "text": piece(chance, n % 2), "labels": ["death"] * (n % 2)}
        | {"unsure": [], "evidence": {}}
        for n in range(60)
    ]
    write_rows(folder / "stories/train.jsonl.gz", rows)
    for part in ("train", "tune"):
        (folder / f"scenes/{part}-a.txt").write_text(f"plain|death|{GRIM}\nneutral||{CALM}\n" * 4)
        span = {"label": "death", "start": 0, "end": len(GRIM)}
        works = [
            {"work_id": "w", "text": GRIM + CALM * 9, "spans": [span | {"level": 1 + n % 3}]}
            for n in range(6)
        ]
        write_rows(folder / f"modern/{part}.jsonl.gz", works)
    (folder / "splits.toml").write_text(SPLITS)
    shutil.copy(DATA / "keywords.toml", folder)
    return Corpus(folder, folder)


@pytest.fixture(scope="module")
def pretrained(tmp_path_factory):
    """Folders as a model hub would give them, by kind."""
    torch.manual_seed(0)
    folders, sizes = {}, (len(WORDS) + 6, 32, 3, 2, 64)
    for kind, marks in {
        "Bert": "[PAD] [CLS] [SEP] [MASK]",
        "MPNet": "<s> <pad> </s> <mask>",
    }.items():
        folder = folders[kind] = tmp_path_factory.mktemp(kind)
        (folder / "vocab.txt").write_text("\n".join([*marks.split(), "[UNK]", *WORDS]))
        tokenizer = getattr(transformers, f"{kind}TokenizerFast")(str(folder / "vocab.txt"))
        tokenizer.save_pretrained(folder)
        config = getattr(transformers, f"{kind}Config")(*sizes, initializer_range=0.06)
        getattr(transformers, f"{kind}Model")(config).save_pretrained(folder)
    return {kind: str(folder) for kind, folder in folders.items()}


@pytest.fixture(scope="module")
def tokenizer(pretrained):
    return load_tokenizer(Path(pretrained["Bert"], "tokenizer.json").read_bytes())


def merging_model(name, tokenizer):
    model = from_hub(name, tokenizer, OUTPUTS, 320, (1, 2))
    for salience in model.salience.values():
        torch.nn.init.normal_(salience)
    return model


@pytest.fixture(scope="module")
def start(pretrained, tokenizer, tmp_path_factory):
    model = merging_model(pretrained["Bert"], tokenizer)
    files = model_files(ENCODER, model, round_plainly(model))
    files["tokenizer.json"] = tokenizer.to_str().encode()
    files["common-words.txt"] = COMMON_WORDS.read_bytes()
    head = bundling.unfitted_head(len(LABELS))
    return bundling.draft(tmp_path_factory.mktemp("start"), files, bundling.SETTINGS, head), model


@pytest.fixture(scope="module")
def recipe(corpus, pretrained, start, tmp_path_factory):
    stage = Stage({"book": 400, "story": 800}, 2e-3, 400)
    plan = Plan(
        pretrained["MPNet"],
        (2,),
        1,
        (stage,),
        20,
        (stage,),
        pretrained["Bert"],
        stage,
    )
    return Recipe(corpus, start[0], tmp_path_factory.mktemp("work"), plan)


def test_the_recipe_makes_a_bundle_that_has_learned(recipe, tmp_path):
    bundle = release(bundling.export(recipe), tmp_path, licence="MIT")
    assert bundle.assessed == ("death",)
    chance, truth = random.Random(1), [True, False] * 20
    unseen = [clean(piece(chance, grim)).text() for grim in truth]
    quick, death = Tagger(bundle, device="cpu"), LABELS.index("death")
    readers = [
        lambda text: bool(quick.tag(text).warnings),
        lambda text: bool(quick.with_options(thorough=True).tag(text).warnings),
        lambda text: quick.pipeline.encoder.run_alone(text)[death] > 0,
        lambda text: quick.pipeline.judge.run_alone(text)[death] > 0,
    ]
    accuracies = [np.equal(list(map(warns, unseen)), truth).mean() for warns in readers]
    assert min(accuracies) >= 0.85, accuracies


def test_a_kept_step_is_used_again_only_for_the_same_data(recipe, tmp_path):
    brief = replace(recipe.plan, encoder=(Stage({"story": 20}, 1e-3, 500),))
    first, same, changed = (replace(recipe, work=tmp_path, plan=brief) for _ in range(3))
    changed.texts(9).targets[:, 0] = 1
    assert first.encoder_files() == same.encoder_files() != changed.encoder_files()
    assert len(list(tmp_path.glob("encoder-*/"))) == 2


@pytest.mark.parametrize("kind", ["Bert", "MPNet"])
def test_a_hub_model_is_read_as_its_own_library_reads_it(pretrained, tokenizer, kind):
    ours = from_hub(pretrained[kind], tokenizer, OUTPUTS, 64, ())
    ids = transformers.AutoTokenizer.from_pretrained(pretrained[kind])(GRIM, return_tensors="pt")
    expected = transformers.AutoModel.from_pretrained(pretrained[kind])(**ids)[0]
    padded = ours.read(torch.from_numpy(tokenise(tokenizer, [GRIM], 32)))[0]
    torch.testing.assert_close(padded[:, : expected.shape[1]], expected, atol=1e-4, rtol=0)


@pytest.mark.parametrize(("name", "kind"), [(ENCODER, "Bert"), (JUDGE, "MPNet")])
def test_the_graphs_merge_tokens_as_the_model_does_at_every_length(
    pretrained, tokenizer, name, kind
):
    model = merging_model(pretrained[kind], tokenizer)
    files = model_files(name, model, rounded := round_plainly(model))
    assert np.abs(float_errors(name, model, rounded, files, tokenizer, TEXTS)).max() < 1e-4
    int8, floats = (Encoder(name, tokenizer, files, files.get, kind) for kind in (False, True))
    gaps = np.array([int8.run_alone(text) for text in TEXTS]) - floats.run_batch(TEXTS)
    assert np.abs(gaps).mean() < 0.1 * floats.run_batch(TEXTS).std()


def test_a_bundled_encoder_comes_back_as_it_was_exported(start):
    bundle, model = start
    expected = model.state_dict()
    expected |= {n: torch.tensor(np.multiply(*parts)) for n, parts in round_plainly(model).items()}
    torch.testing.assert_close(load_encoder(open_bundle(bundle.folder)).state_dict(), expected)


def test_a_judge_comes_back_as_it_was_exported(pretrained, tokenizer):
    model = merging_model(pretrained["MPNet"], tokenizer)
    for parameter in model.parameters():  # the biases start alike, which would hide a mix-up
        parameter.data += 0.01 * torch.randn_like(parameter)
    files = model_files(JUDGE, model, rounded := round_plainly(model))
    expected = model.state_dict() | {n: torch.tensor(np.multiply(*r)) for n, r in rounded.items()}
    torch.testing.assert_close(load_model(JUDGE, files, files.get).state_dict(), expected)


def test_a_stage_can_go_on_from_the_rounded_weights_of_the_one_before(recipe):
    idle = Stage({"story": 20}, 0.0, 500, from_rounded=True)
    longer = replace(recipe, plan=replace(recipe.plan, encoder=(*recipe.plan.encoder, idle)))
    before, after = (each.encoder_files() for each in (recipe, longer))
    assert after["encoder.weights"] == before["encoder.weights"]
    assert after["encoder.onnx"] != before["encoder.onnx"]  # the outputs learn at their own rate


def test_compensated_rounding_errs_less_than_plain_rounding(pretrained, tokenizer):
    model, tokens = merging_model(pretrained["MPNet"], tokenizer), tokenise(tokenizer, TEXTS, 16)
    exact, rounded = predict(model, tokens), round_coarsely(model, tokens)
    original = {name: model.get_parameter(name).detach().numpy().copy() for name in rounded}

    def error(matrix_of):
        weights = {
            name: torch.tensor(matrix_of(name, *rounded[name])) for name in list(rounded)[1:]
        }
        model.load_state_dict(weights, strict=False)
        return np.abs(predict(model, tokens) - exact).mean()

    plain = error(lambda name, _, scales: np.round(original[name] / scales) * scales)
    assert error(lambda _, integers, scales: integers * scales) < plain / 2


def test_new_texts_void_no_kept_logits(tmp_path):
    store = LogitStore(tmp_path / "logits.npz")
    store.add(["He died."], ["death"], np.float32([[3.1]]))
    store.add(["A war."], ["death", "war"], np.float32([[-2, 4]]))
    kept = store.read(["a  WAR", "he died", "other"], ["war", "death"])
    np.testing.assert_array_equal(kept, [[4, -2], [np.nan, 3], [np.nan, np.nan]])


def test_the_teacher_scores_only_what_is_new(corpus, pretrained, tmp_path):
    folder = shutil.copytree(corpus.texts, tmp_path / "copy")
    copy, stage = Corpus(folder, folder), Stage({"labelled": 20}, 1e-3, 500)
    assert teacher.score_new_windows(copy, tmp_path, pretrained["Bert"], stage) > 50
    assert not np.isnan(training_set(copy).teacher_logits).any()
    (folder / "scenes/train-b.txt").write_text("plain|death|The cat found a corpse\n")
    before = training_set(copy).teacher_logits
    assert teacher.score_new_windows(copy, tmp_path, pretrained["Bert"], stage) > 0
    changed = training_set(copy).teacher_logits != before
    assert changed.any(axis=1).sum() == 1


def test_texts_that_show_a_label_are_drawn_more_often(corpus):
    texts = training_set(corpus)
    texts = replace(texts, sources=np.full(len(texts.texts), "any"))
    drawn = draw(texts, Stage({"any": 1000, "no such source": 5}, 0, 0))
    death = texts.targets[:, LABELS.index("death")]
    times = np.bincount(drawn, minlength=len(death))
    assert len(drawn) == 1000
    assert times[death == 1].min() > times[death == 0].max() > 0


def test_a_window_that_only_touches_a_span_is_no_example_of_it():
    work = with_spans(CALM * 9, "", [Span("death", 3, 0, 3 * len(CALM) + 10)])
    levels = [each.levels[LABELS.index("death")] for each in span_windows(work, 48)]
    assert levels == [3, UNKNOWN, 0]


def test_typical_works_keep_every_word_and_span():
    text = f"{CALM * 10}\n\n" * 45
    works = list(typical_works(with_spans(text, "", [Span("war", 2, 100, len(text) // 2)])))
    assert "".join(work.text for work in works) == text
    assert [len(work.spans) for work in works] == [1, 1, 0]
    assert sum(s.end - s.start for work in works for s in work.spans) == len(text) // 2 - 100


def test_the_scene_measures(tagger):
    parts = [f"{CALM * 4}{cue} {CALM * 4}\n\n" for cue in ("Corpse.", "Nothing.", "Corpse.")]
    text = "".join(parts)
    spans = [Span("death", 2, 0, len(parts[0]) + 300), Span("blood", 2, 0, 9)]
    tagged = [(with_spans(text, "", spans), tagger.tag(text))]
    assert measures.scenes_found(tagged, with_possible=False) == "50% of 2"
    assert measures.precision(tagged, with_possible=False) == "50%"
    assert measures.cover(tagged) == f"{len(parts[0].rstrip()) / spans[0].end:.0%}"


def test_another_edition_of_a_book_is_refused(corpus, tmp_path):
    folder = shutil.copytree(corpus.texts, tmp_path / "copy")
    (folder / "books/train.txt.gz").write_bytes(
        gzip.compress(b" " + corpus.books["train"].encode())
    )
    with pytest.raises(ValueError, match="train is missing or another edition"):
        Corpus(folder, folder).passages("train")


def test_mining_gives_the_best_extract_with_its_neighbours(corpus, monkeypatch):
    book, text = next(iter(corpus.training_books.items()))
    wanted = mine.cut(text, mine.EXTRACT_WORDS)[-4:-1]

    def scorer(texts):
        return np.float32([[(text == wanted[1][1]) - 9] * len(LABELS) for text in texts])

    monkeypatch.setattr(mine, "WANTED", {"death": 1})
    assert list(mine.mine(corpus, scorer, scorer)) == [(book, wanted)]


def test_the_written_scenes_parse_and_their_parts_are_apart():
    written = Corpus(DATA, DATA)
    train, tune, test = (written.scenes(part) for part in ("train", "tune", "test"))
    assert not {scene.text for scene in train + tune} & {scene.text for scene in test}
    for scene in train + tune + test:
        level = scene.levels[LABELS.index(scene.target)] if scene.target else None
        assert level is None or (level >= DEPICTED) == (scene.kind != "near"), scene.text
