import itertools
import threading

import pytest
from tiny_model import CALM

from trigcore import Cancelled, Chapter, SetupError, Tagger
from trigcore.document import AuthorTags, Document, Unreadable
from trigcore.errors import InputError

GRIM = "They found a corpse in the hall. "
FRENCH = "Le chat dormait au soleil pendant que la vieille femme préparait le repas du soir. "


def story(*chapters, **fields):
    return Document("story", tuple(map(Chapter, chapters)), **fields)


def labels(result):
    return [finding.label for finding in result.warnings]


def test_a_calm_story_is_clear_and_costs_no_encoding(tagger):
    result = tagger.tag(CALM * 20)
    assert (result.status, result.warnings, result.coverage) == ("ok", (), 0)
    assert result.words == 320
    assert set(result.scores) == {"death", "blood", "violence"}
    assert "underage" in result.not_assessed


def test_the_last_line_of_a_novel_counts_like_the_first(tagger):
    first, last = tagger.tag(GRIM + CALM * 9000), tagger.tag(CALM * 9000 + GRIM)
    assert labels(first) == labels(last) == ["death"]
    assert first.scores == last.scores
    assert last.warnings[0].passages[0].end == len(CALM * 9000 + GRIM.strip())


def test_the_screen_has_no_quota(tagger):
    assert tagger.tag(GRIM * 2000).coverage == 1


def test_thorough_reads_what_the_screen_passes_over(tagger, tiny_model):
    text = CALM * 5 + "And there he perished. " + CALM * 5
    assert labels(tagger.tag(text)) == []
    thorough = Tagger(tiny_model, thorough=True).tag(text)
    assert (labels(thorough), thorough.coverage) == (["death"], 1)


def test_a_window_of_very_many_tokens_is_read_to_its_end(tiny_model):
    text = "the ,;: " * 20 + "日本語漢字" * 3 + " the" * 15 + " corpse"
    assert labels(Tagger(tiny_model, thorough=True).tag(text)) == ["death"]


def test_passages_are_all_given_best_first_in_their_chapters(tiny_model):
    document = story("😀 " + CALM * 9 + "It was a funeral. ", CALM * 9, GRIM + CALM * 9)
    [death] = Tagger(tiny_model, sensitivity="high", quotes=True).tag_document(document).warnings
    assert [passage.chapter for passage in death.passages] == [3, 1]
    for passage, cue in zip(death.passages, ["corpse", "funeral"], strict=True):
        assert passage.quote == document.text[passage.start : passage.end]
        assert cue in passage.quote


def test_a_long_scene_is_one_passage_that_covers_it(tagger):
    text = GRIM * 300
    [passage] = tagger.tag(text).warnings[0].passages
    assert (passage.start, passage.end, passage.quote) == (0, len(text.rstrip()), None)


@pytest.mark.parametrize(
    ("sensitivity", "expected"),
    [("low", []), ("normal", ["violence"]), ("high", ["violence", "death"])],
)
def test_sensitivity(tiny_model, sensitivity, expected):
    result = Tagger(tiny_model, sensitivity=sensitivity).tag("He was stabbed at the funeral.")
    assert labels(result) == expected


@pytest.mark.parametrize(
    ("text", "code"),
    [
        ("", "no-text"),
        (" * * *\n", "no-text"),
        (FRENCH * 9, "language"),
        ("猫が寝ている。", "language"),
    ],
)
def test_what_cannot_be_judged_is_an_error(tagger, text, code):
    line = tagger.tag(text).to_dict()
    assert (line["status"], line["error"]["code"]) == ("error", code)
    assert "warnings" not in line


def test_foreign_dialogue_is_fine_and_a_foreign_chapter_is_not(tagger):
    assert tagger.tag(CALM * 9 + FRENCH * 4 + CALM * 9).status == "ok"
    result = tagger.tag(CALM * 200 + GRIM + FRENCH * 40)
    assert (result.status, result.error.code, labels(result)) == ("partial", "language", ["death"])


def test_avoid_never_says_not_found_of_what_was_not_read(tiny_model):
    tagger = Tagger(tiny_model, avoid=["death", "blood", "violence", "underage"])
    tags = AuthorTags(("Gore",), ("blood",), "tagged")
    gap = InputError("missing-chapter", "A chapter is missing.")

    def answers(document):
        return [answer.status for answer in tagger.tag_document(document).avoid.values()]

    chapters = (CALM, "And there he perished.", CALM, GRIM)
    assert answers(story(*chapters, tags=tags)) == ["found", "found", "not found", "unknown"]
    assert answers(story(GRIM, unread=gap)) == ["found", "unknown", "unknown", "unknown"]
    assert answers(story(FRENCH, tags=tags)) == ["unknown", "found", "unknown", "unknown"]
    assert answers(Unreadable("story", gap)) == ["unknown"] * 4
    assert tagger.tag_document(story(*chapters)).skip_chapters == (2, 4)


def test_a_misspelt_topic_is_refused(tiny_model):
    with pytest.raises(SetupError, match="Did you mean 'suicide'"):
        Tagger(tiny_model, avoid=["sucide"])


def test_results_keep_input_order(tiny_model):
    documents = [Document(str(n), (Chapter(GRIM * (900 if n % 5 == 0 else 1)),)) for n in range(30)]
    results = Tagger(tiny_model, threads=4).tag_documents(documents)
    assert [result.id for result in results] == [document.id for document in documents]


def test_an_endless_input_is_read_only_a_little_ahead(tiny_model):
    taken = itertools.count()
    results = Tagger(tiny_model, threads=2).tag_documents(story(GRIM) for _ in taken)
    assert len(list(itertools.islice(results, 10))) == 10
    assert next(taken) <= 13


def test_progress_is_reported_and_work_can_be_cancelled(tagger):
    steps, cancel = [], threading.Event()
    tagger.tag(GRIM * 100, progress=lambda *step: steps.append(step))
    assert len(steps) > 10
    assert steps == sorted({(done, 1000) for done, _ in steps} | {(1000, 1000)})
    with pytest.raises(Cancelled):
        tagger.tag(GRIM * 100, progress=lambda *_: cancel.set(), cancel=cancel)
