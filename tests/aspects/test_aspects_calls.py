import json
import re
from importlib.resources import files
from pathlib import Path

import pytest
from jsonschema import validate
from made_up_posts import post, write_posts

from trigcore import Result, Tagger
from trigcore.pipelines.aspects.words import bare, find_pauses
from trigcore_export.aspects.calls import CallFinder
from trigcore_export.aspects.posts import Post, read_posts
from trigcore_export.aspects.recipe import export, train
from trigcore_export.aspects.tweets import LABELS
from trigcore_export.aspects.written import KINDS, Written
from trigcore_export.training.release import release

SHIPPED = Path(__file__).parents[2] / "models" / "dangerous-speech"
CALL = "Besok kita bakar rumah ibadah mereka, bawa bensin dan parang"
CALM = "Cuaca hari ini cerah dan kami makan siang bersama di taman. "


def valid(line):
    validate(line, json.loads(files("trigcore").joinpath("result.schema.json").read_text("utf-8")))
    return line


@pytest.fixture(scope="module")
def moderator():
    return Tagger(SHIPPED, quotes=True)


@pytest.mark.parametrize("text", [CALL, "Bunuh mereka semua", "Kubunuh kau", CALM * 20 + CALL])
def test_a_call_outranks_any_sum_of_aspects(moderator, text):
    result = moderator.tag(text)
    [call] = [found for found in result.warnings if found.label == "call-to-violence"]
    assert (result.verdict.label, result.post) == ("dangerous", text)
    assert result.verdict.score == pytest.approx(1 + call.score)
    assert {"bakar", "parang", "bunuh", "kubunuh"} & {p.quote.lower() for p in call.passages}
    assert Result.from_dict(valid(result.to_dict())) == result


@pytest.mark.parametrize(
    "text",
    [
        "Besok kita bakar ikan, bawa arang dan kecap",
        "Jangan bunuh mereka",
        *(f"Saya orang {who} dan bangga jadi orang Indonesia" for who in ("Cina", "Jawa", "Papua")),
    ],
)
def test_look_alikes_and_identities_are_neither(moderator, text):
    assert moderator.tag(text).verdict.label == "neither"


def test_the_post_is_kept_only_with_quotes_and_even_if_it_was_not_assessed(moderator):
    assert moderator.with_options(quotes=False).tag(CALL).post is None
    foreign = valid(moderator.tag("what we would never have seen").to_dict())
    assert (foreign["status"], foreign["post"]) == ("error", "what we would never have seen")


@pytest.mark.parametrize(
    ("typed", "plain"),
    [("ayo bakarr rumahnyaa", "ayo bakar rumahnya"), ("ayo #TikamOrangnya", "ayo tikam orangnya")],
)
def test_doubled_letters_and_joined_hashtags_do_not_hide_a_call(moderator, typed, plain):
    assert moderator.tag(typed).verdict.score > 1
    assert moderator.tag(plain).verdict.score > 1


@pytest.mark.parametrize("text", ["kill them all", "ayo srang kmpung mrk, bntai smua"])
def test_a_plain_call_is_found_in_a_post_that_fails_the_language_check(moderator, text):
    result = moderator.tag(text)
    assert (result.status, result.error.code) == ("partial", "language")
    assert [found.label for found in result.warnings] == ["call-to-violence"]
    assert valid(result.to_dict())["verdict"]["score"] > 1


def test_a_doubtful_call_in_such_a_post_leaves_it_unassessed(moderator):
    assert moderator.tag("d bakar aj smpahny").status == "error"


def test_english_is_not_respelt_into_indonesian(moderator):
    assert moderator.tag("keep all books, will look").error.code == "language"


def test_a_calls_score_does_not_depend_on_its_neighbours(moderator):
    posts = [post(each.text) for [each] in Written(LABELS / "written", "tune").posts(1).values()]
    assert list(moderator.tag_documents(posts)) == list(map(moderator.tag_document, posts))


def test_pauses_and_bare_words():
    assert find_pauses("jangan, @ani bunuh dia.") == [True, False, False]
    assert list(map(bare, ["kubunuh", "lehermu", "kuda", "kamu"])) == [
        "bunuh",
        "leher",
        "kuda",
        "kamu",
    ]


def test_no_held_out_line_is_a_near_copy_of_a_training_line():
    def wordings(part):
        lines = (pattern.line for pattern in Written(LABELS / "written", part).patterns)
        anyone = (
            re.sub(r"{(group|ethnic|faith|self|worship|people|targeted)}", "X", x) for x in lines
        )
        return [frozenset(re.findall(r"\w+", line.lower())) for line in anyone]

    taught, held = wordings("train"), wordings("tune") + wordings("test") + wordings("retest")
    assert [a for a in held for b in taught if len(a & b) >= 0.6 * len(a | b)] == []


def test_the_finder_trains_and_its_graphs_agree_with_it(tmp_path):
    (tmp_path / "train").mkdir()
    for name in ("slots.toml", "kinds.toml"):
        (tmp_path / name).write_bytes((LABELS / "written" / name).read_bytes())
    lines = ["ayo {harm} {people}", "ayo {help} {people}", "saya {self}", "usir {group}"]
    for kind, line in zip(KINDS, lines, strict=True):
        (tmp_path / "train" / f"{kind}.txt").write_text(f"{line}\n{line} ya\n{line} sekarang\n")
    written, real = Written(tmp_path, "train"), [Post(CALM, False, None, False)]
    posts = read_posts(write_posts(tmp_path / "posts.jsonl"))
    trained = train(posts, "characters", {}, "linear-svm", written.for_the_gate())
    tuning = [each for copies in written.posts(6).values() for each in copies]
    exported = CallFinder(trained.vocabulary, written, real, 1).add_to(export(trained), tuning)
    bundle = release(exported, tmp_path / "model", licence="MIT")  # it compares the graphs
    assert bundle.thresholds["normal"] == pytest.approx(
        {label: exported.fixed_thresholds["normal"][label] for label in bundle.assessed}
    )
    assert "call-to-violence" in bundle.assessed
    assert Tagger(bundle.folder).tag(tuning[0].text).verdict.score > 1
