"""Several models, asides, and running out of memory."""

import shutil
from concurrent.futures import wait
from threading import Event

import pytest
from tiny_model import CALM

from trigcore import Chapter, Tagger
from trigcore.document import Document
from trigcore.runtime.pool import MOST_OVERTAKEN, Pool

GRIM = "They found a corpse in the hall. "
FRENCH = "Le chat dormait au soleil pendant que la vieille femme préparait le repas du soir. "


def story(text, *asides):
    return Document("story", (Chapter(text),), asides=asides)


def labels(findings):
    return [finding.label for finding in findings]


@pytest.fixture(scope="module")
def other_model(tiny_model, tmp_path_factory):
    """The tiny model, with `blood` renamed to `wounds`."""
    folder = shutil.copytree(tiny_model, tmp_path_factory.mktemp("other") / "model")
    manifest = folder / "manifest.json"
    manifest.write_text(manifest.read_text().replace('"blood"', '"wounds"'))
    return folder


def test_several_models_give_one_result(tiny_model, other_model, tagger):
    text, steps = CALM * 9 + "The corpse was bleeding. " + CALM * 9, []
    both = Tagger([tiny_model, other_model], avoid=["wounds", "blood", "violence"])
    result = both.tag(text, progress=lambda done, _: steps.append(done))
    assert sorted(labels(result.warnings)) == ["blood", "death", "wounds"]
    assert result.warnings[0] == tagger.with_options(avoid="death").tag(text).warnings[0]
    assert [answer.status for answer in result.avoid.values()] == ["found", "found", "not found"]
    assert result.model == f"{tagger.model_id}+{Tagger(other_model).model_id}"
    assert not set(result.not_assessed) & set(result.scores)
    assert steps == sorted(set(steps))


def test_the_command_runs_every_model_that_it_is_given(cli, tiny_model, other_model):
    models = ["--model", tiny_model, "--model", other_model]
    [line] = cli("tag", "-", "--format", "jsonl", *models, input="He was bleeding.").lines
    assert sorted(warning["label"] for warning in line["warnings"]) == ["blood", "wounds"]


def test_a_model_that_cannot_judge_the_text_makes_the_result_partial(tiny_model, pytestconfig):
    indonesian = pytestconfig.rootpath / "models/dangerous-speech"
    result = Tagger([indonesian, tiny_model], avoid="blood").tag(CALM * 3 + GRIM)
    assert (result.status, result.error.code) == ("partial", "language")
    assert (labels(result.warnings), result.avoid["blood"].status) == (["death"], "unknown")


def test_what_is_only_in_an_aside_is_possible(tagger):
    reader = tagger.with_options(avoid=["death", "blood", "violence"])
    text = CALM * 3 + "He was bleeding."
    result = reader.tag_document(story(text, FRENCH * 30, GRIM + "She was bleeding."))
    [death] = result.possible
    assert (result.status, death.label, death.passages) == ("ok", "death", ())
    assert [answer.status for answer in result.avoid.values()] == ["possible", "found", "not found"]
    assert set(result.in_asides) == {"death", "blood"}
    assert (result.warnings, result.scores) == (reader.tag(text).warnings, reader.tag(text).scores)


@pytest.mark.parametrize("aside", ["", " * ", "Menu", FRENCH * 60, "猫が寝ている。" * 300])
def test_an_odd_aside_changes_nothing(tagger, aside):
    assert tagger.tag_document(story(CALM, aside)) == tagger.tag_document(story(CALM))


class Huge(Document):
    """Runs out of memory as soon as its chapters are cut."""

    def located_chapters(self):
        return bytearray(2**62)

    @property
    def text(self):
        return bytearray(2**62)


@pytest.mark.parametrize("in_batches", [False, True])
def test_running_out_of_memory_costs_one_document(tiny_model, pytestconfig, in_batches):
    model = pytestconfig.rootpath / "models/dangerous-speech" if in_batches else tiny_model
    fine = story("Saya suka makan nasi di rumah" if in_batches else CALM)
    results = list(Tagger(model).tag_documents([fine, Huge("huge", fine.chapters), fine]))
    assert [result.status for result in results] == ["ok", "error", "ok"]
    assert results[1].error.code == "too-large"


def test_a_storys_work_overtakes_a_novels_but_not_for_ever():
    pool, started, go, order = Pool(1), Event(), Event(), []
    pool.for_text(0).submit(lambda: started.set() or go.wait(60))
    assert started.wait(60)
    tasks = [pool.for_text(1_000_000).submit(order.append, "novel")]
    tasks += [pool.for_text(1000).submit(order.append, "story") for _ in range(300)]
    go.set()
    wait(tasks)
    assert order.index("novel") == MOST_OVERTAKEN - 1
