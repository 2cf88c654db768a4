"""The screen, the encoder and the judge together, on the tiny model."""

import json
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from tiny_model import CALM, write_tiny_model

from trigcore import SetupError, Tagger
from trigcore.text import clean, unmask, without_denials

HERE = Path(__file__).parent


def labels(findings):
    return [finding.label for finding in findings]


def paragraphs(*cues):
    """Each cue in the middle of a paragraph of its own, far from the next."""
    return "\n\n".join(f"{CALM * 5}{cue} {CALM * 5}".strip() for cue in cues)


def test_a_close_call_is_possible_and_never_not_found(tagger):
    result = tagger.with_options(avoid=["death", "blood"]).tag(paragraphs("A funeral passed."))
    assert (labels(result.warnings), labels(result.possible)) == ([], ["death"])
    assert [answer.status for answer in result.avoid.values()] == ["possible", "not found"]


@pytest.mark.parametrize(
    ("options", "succumbed", "deadline"),
    [
        ({}, [], ["death"]),
        ({"avoid": ["blood"]}, [], ["death"]),
        ({"avoid": ["death"]}, ["death"], []),
        ({"thorough": True}, ["death"], []),
    ],
)
def test_the_judge_settles_doubt_for_the_labels_that_are_read_closely(
    tagger, options, succumbed, deadline
):
    reader = tagger.with_options(**options)
    assert labels(reader.tag(paragraphs("He succumbed.")).warnings) == succumbed
    assert labels(reader.tag(paragraphs("The deadline came.")).warnings) == deadline


def test_the_judge_is_loaded_only_for_a_doubt(tmp_path):
    (write_tiny_model(tmp_path) / "judge.onnx").unlink()
    tagger = Tagger(tmp_path, thorough=True)
    assert labels(tagger.tag(paragraphs("A corpse lay there.")).warnings) == ["death"]
    with pytest.raises(SetupError, match=r"judge\.onnx"):
        tagger.tag(paragraphs("He succumbed."))


def test_length_turns_a_warning_into_possible_and_never_into_silence(tiny_model):
    tagger = Tagger(tiny_model)
    steep = np.outer(np.ones(3), [1.0, 0, 0, 0, -9])
    tagger.pipeline.head = replace(tagger.pipeline.head, weights=steep)
    assert labels(tagger.tag("He stabbed the man.").warnings) == ["violence"]
    long = tagger.tag(f"{CALM * 2000}He stabbed the man.")
    assert (labels(long.warnings), labels(long.possible)) == ([], ["violence"])
    assert long.scores["violence"] < 0.001


def test_a_chapter_is_judged_as_in_its_book_once_the_book_s_length_is_given(tiny_model):
    tagger = Tagger(tiny_model)
    tagger.pipeline.head = replace(tagger.pipeline.head, weights=np.tile([1, 0, 0, 0, -1], (3, 1)))
    chapters = [paragraphs("He stabbed him."), paragraphs("A corpse."), *[paragraphs("")] * 90]
    book = tagger.tag_chapters(chapters)
    assert (labels(book.warnings), labels(book.possible)) == (["death"], ["violence"])
    assert labels(tagger.tag(chapters[0]).warnings) == ["violence"]
    first, second = map(tagger.with_options(book_words=book.words).tag, chapters[:2])
    assert (labels(first.warnings), labels(first.possible)) == ([], ["violence"])
    assert labels(second.warnings) == ["death"]
    assert second.scores["death"] == pytest.approx(book.scores["death"], abs=0.01)


def test_a_hit_is_read_with_its_neighbours(tmp_path):
    sizes = {"segment_overlap": 0, "encoder_reach": 1, "quick": {"floor": 0.0, "windows": 1}}
    tagger = Tagger(write_tiny_model(tmp_path, **sizes))
    text = paragraphs("", "A corpse.", "")
    result = tagger.tag(text)
    assert labels(result.warnings) == ["death"]
    assert round(result.coverage * len(clean(text).windows(40, 0))) == 3


def test_a_label_gets_only_so_many_windows_and_the_screen_marks_the_rest(tmp_path):
    tagger = Tagger(write_tiny_model(tmp_path, quick={"floor": 0.0, "windows": 2}))
    text = paragraphs(*["A corpse lay there.", ""] * 10, "He was bleeding.")
    result, layout = tagger.tag(text), clean(text).windows(40, 10)
    assert round(result.coverage * len(layout)) in (3, 4)
    found = {finding.label: len(finding.passages) for finding in result.warnings}
    assert found == {"death": 10, "blood": 1}


@pytest.mark.parametrize("between", ["\n\n", "\r\n\r\n", "\n"])
def test_a_passage_is_whole_paragraphs_with_a_level(tagger, between):
    text = paragraphs("", "He stabbed him.", "", "He disembowelled him.", "")
    parts, text = text.split("\n\n"), text.replace("\n\n", between)
    [finding] = tagger.tag(text).warnings
    scenes = [(text[p.start : p.end], p.level) for p in finding.passages]
    assert scenes == [(parts[3], "graphic"), (parts[1], "moderate")]
    assert finding.level == "graphic"
    assert finding.share == pytest.approx(len(parts[1] + parts[3]) / len(text), abs=1e-6)


def test_a_scene_goes_on_through_a_lull_but_not_into_the_next_chapter(tmp_path):
    tagger = Tagger(write_tiny_model(tmp_path, edges={"floor": -1.0, "gap": 20, "margin": 1}))
    scene = paragraphs("He stabbed him.", "", "He stabbed him again.")
    [finding] = tagger.tag_chapters([scene, scene]).warnings
    assert [(p.start, p.end) for p in finding.passages] == [
        (0, len(scene)),
        (len(scene), 2 * len(scene)),
    ]


@given(st.lists(st.sampled_from([CALM, "\n\n", "A corpse. ", "He perished. "]), max_size=60))
def test_thorough_passages_hold_every_cue_and_never_overlap(tagger, pieces):
    text = CALM + "".join(pieces)
    result = tagger.with_options(thorough=True).tag(text)
    marked = np.zeros(len(text), dtype=int)
    for passage in (passage for finding in result.warnings for passage in finding.passages):
        marked[passage.start : passage.end] += 1
    left = "".join(symbol for symbol, times in zip(text, marked, strict=True) if not times)
    assert result.coverage == 1
    assert marked.max() <= 1
    assert "corpse" not in left and "perished" not in left


@pytest.mark.parametrize(
    ("written", "plain"),
    [
        ("su*cide, k*ll, bl**d, r*pe", "suicide, kill, blood, rape"),
        ("SU1C1DE d3ath abu$ed r@ped d!ed $u*cidal", "suicide death abused raped died suicidal"),
        ("s.u.i.c.i.d.e r/ape self-h*rm mur*der", "suicide rape self-harm murder"),
        ("ʜᴇ ᴋɪʟʟᴇᴅ ʜɪᴍ, 🅳🅴🅰🅳", "he killed him, dead"),
        ("he \u043aill\u0435d with bl\u03bf\u03bfd", "he killed with blood"),
        *[(same, same) for same in ["*rap* a d20 and/or end.Then 3rd", "Он убил своего брата"]],
    ],
)
def test_disguised_words_are_read_as_plain_ones(written, plain):
    assert clean(unmask(written)).text() == clean(plain).text()


@pytest.mark.parametrize(
    ("text", "is_denied"),
    [
        ("Nobody died that night.", True),
        ("No one had been\nkilled, and all was well.", True),
        ("There was no blood and no mess.", True),
        ("Nobody died but Tom.", False),
        ("No one was killed that day, except the driver.", False),
        ("Nobody died. Until Tuesday.", False),
        ("Nobody died as slowly as he did.", False),
        ("There was no blood left in the body.", False),
        ("It was Bruno blood.", False),
        ("Is it true that nobody died?", False),
    ],
)
def test_only_a_plain_denial_loses_its_telling_word(text, is_denied):
    read = without_denials(text)
    assert len(read) == len(text)
    assert any(word in read for word in ("died", "killed", "blood")) != is_denied


@given(st.text("kilsued*.1$ ᴋ\u0435"))
def test_unmasking_moves_no_offset(text):
    assert len(unmask(text)) == len(text)


@pytest.mark.parametrize("kept", json.loads((HERE / "format-1.json").read_bytes()))
def test_a_bundle_of_format_1_gives_what_it_gave_in_version_0_1(kept):
    before, after = (CALM * count for count in kept["calm"])
    result = Tagger(HERE / "format-1", thorough=kept["thorough"]).tag(
        before + kept["words"] + after
    )
    assert (result.model, result.scores) == (kept["model"], kept["scores"])
    assert labels(result.warnings) == kept["warnings"]
