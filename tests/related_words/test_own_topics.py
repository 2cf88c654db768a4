"""A reader's own topics, on the shipped word tables."""

import json
import shutil
import subprocess
import sys

import pytest
from tiny_model import CALM
from typer.testing import CliRunner

from trigcore import Chapter, SetupError, Tagger, Topic, words_for
from trigcore.document import AuthorTags, Document
from trigcore.frontends.cli import app
from trigcore.related_words.tables import FOLDER, VECTORS, load_tables
from trigcore.runtime.bundle import open_bundle

QUIET = f"{CALM * 4}\n\n" * 12
CRASH = (
    "The truck swerved out of the fog. She stamped on the brakes, the tires screeched, and they\n"
    "skidded into the guardrail. The airbag burst in her face and the windshield fell in."
)
WEB = "A tarantula scuttled out from under the cobwebs, all fangs and hairy legs."
FRENCH = "Le chat dormait au soleil pendant que la vieille femme préparait le repas du soir. "


@pytest.fixture(scope="module")
def answer(tagger):
    def ask(topic, text, **options):
        result = tagger.with_options(topics=[topic], **options).tag(f"{QUIET}{text}\n\n{QUIET}")
        [only] = result.avoid.values()
        return only.status

    return ask


def terms(topic):
    return {term for parts in words_for(topic).alternatives for p in parts for term in p.words}


@pytest.fixture
def command(tiny_model):
    def run(*arguments):
        words = [*map(str, arguments), "--model", str(tiny_model)]
        return CliRunner().invoke(app, words, catch_exceptions=False)

    return run


def test_a_scene_is_found_without_the_name_and_given_as_its_paragraph(tagger):
    chapters = [QUIET, f"{QUIET}{CRASH}\n\n{QUIET}They found a corpse."]
    result = tagger.with_options(topics=["Car Crash", "snakes"]).tag_chapters(chapters)
    assert {name: (a.status, a.chapters) for name, a in result.avoid.items()} == {
        "Car Crash": ("found", (2,)),
        "snakes": ("not found", ()),
    }
    assert result.scores["Car Crash"] > result.scores["snakes"]
    crash, death = sorted(result.warnings, key=lambda finding: finding.label)
    [passage] = crash.passages
    found = "".join(chapters)[passage.start : passage.end].strip()
    assert CRASH in found and len(found) < len(CRASH) + 2 * len(CALM * 4) + 5
    assert found.startswith((CALM, CRASH)) and found.endswith((CALM.strip(), CRASH))
    assert death == tagger.tag_chapters(chapters).warnings[0]


def test_every_scene_gets_a_passage_and_none_overlap(tagger):
    text = f"{WEB}\n\n{QUIET}{WEB} {CALM * 12}{WEB}\n\n{QUIET}{WEB}"
    [finding] = tagger.with_options(topics=["spiders"]).tag(text).warnings
    spans = sorted((passage.start, passage.end) for passage in finding.passages)
    assert [text[start:end].count(WEB) for start, end in spans] == [1, 2, 1]


@pytest.mark.parametrize(
    ("topic", "text"),
    [
        ("arachnophobia", WEB),
        ("graphic scenes involving a spider", WEB),
        ("clowns and/or spiders", WEB),
        ("fatal car crashes", CRASH),
        ("knitting", "She took up her yarn and her crochet hook, and dropped a stitch."),
        ("leukemia", "The oncologist said that the tumour needed chemotherapy."),
        ("broken bones", "He fell and broke his leg."),
        ("spiders", "It was the spider's."),
        ("Shelob", "They came to Shelob's lair."),
    ],
)
def test_related_words_raise_a_topic(answer, topic, text):
    assert answer(topic, text) in ("found", "possible")
    assert answer(topic, CALM) in ("not found", "unknown")


def test_length_can_lower_a_warning_but_never_hides_it(answer):
    assert answer("snakes", "A cobra hissed.") == "found"
    assert answer("snakes", "A cobra hissed. " + QUIET * 80) == "possible"


def test_an_idiom_is_passed_over_unless_it_is_the_topic(answer):
    assert answer("drowning", "The boy drowned.") == "possible"
    assert answer("drowning", "The band drowned him out.") == "not found"
    assert answer("guns", "They opened fire. They opened fire again.") != "not found"


def test_the_parts_of_a_name_count_for_more_close_together(tagger):
    horse, accident = "The mare galloped off. ", "It was an accident, a dreadful mishap. "
    asked = tagger.with_options(topics=["horse accident"])
    together, apart = (asked.tag(horse + gap + accident).scores for gap in ("", QUIET))
    assert together["horse accident"] > 1.2 * apart["horse accident"]


@pytest.mark.parametrize("name", ["spidrs", "car crsh", "the", "🕷", "паук", "!!", "\ud83d"])
def test_a_name_that_is_not_understood_is_never_cleared(answer, name):
    assert answer(name, CALM) == "unknown"
    assert answer(Topic(name, words=["the"]), CALM) == "unknown"
    assert answer(Topic(name, words=["tarantula"]), CALM) == "not found"


def test_a_topic_with_every_word_excluded_is_never_cleared(answer):
    assert answer(Topic("balloons", exclude=tuple(terms("balloons"))), CALM) == "unknown"
    assert answer(Topic("xyzzy", words=["tomb", "xyzzy"], exclude=["tomb"]), CALM) == "not found"


@pytest.mark.parametrize("sensitivity", ["low", "normal", "high"])
def test_one_use_of_her_own_word_is_enough(answer, sensitivity):
    topic = Topic("spiders", words=["Aragog", "drown", "go upstairs"])
    for text in "It was ARAGOG.", "They drowned it out.", "We went upstairs.":
        assert answer("spiders", text, sensitivity=sensitivity) == "not found"
        assert answer(topic, text, sensitivity=sensitivity) in ("found", "possible")


def test_an_excluded_word_or_phrase_does_not_count(answer):
    assert "python" not in terms(Topic("snakes", exclude=["Pythons"]))
    assert answer("snakes", "She wrote it in Python.") == "possible"
    assert answer(Topic("snakes", exclude=["Pythons"]), "She wrote it in Python.") == "not found"
    narrow = Topic("snakes", exclude=["Monty Python"])
    assert answer(narrow, "They quoted Monty Python.") == "not found"
    assert answer(narrow, "They quoted Monty Python. She fed the python.") == "possible"


def test_a_note_or_an_authors_tag_makes_a_topic_possible(tagger):
    asked, story = tagger.with_options(topics=["spiders", "fire"]), (Chapter(QUIET),)
    noted = asked.tag_document(Document("noted", story, asides=(WEB,)))
    tagged = asked.tag_document(Document("tagged", story, tags=AuthorTags(raw=("Fluff", "Fire"))))
    assert [a.status for a in noted.avoid.values()] == ["possible", "not found"]
    assert [a.status for a in tagged.avoid.values()] == ["not found", "possible"]


def test_a_text_in_another_language_is_never_cleared(tagger, pytestconfig):
    refused = tagger.with_options(topics=["spiders"]).tag(FRENCH * 20)
    assert (refused.status, refused.avoid["spiders"].status) == ("error", "unknown")
    indonesian = Tagger(pytestconfig.rootpath / "models" / "dangerous-speech", topics=["spiders"])
    post = indonesian.tag("Saya tidak suka kalau ada laba-laba di dalam rumah kami yang baru itu.")
    assert (post.status, post.avoid["spiders"].status) == ("ok", "unknown")
    assert post.verdict is not None


def test_the_command_searches_and_names_its_doubts(command, tmp_path):
    (tmp_path / "story.txt").write_text(QUIET + CRASH)
    topics = ["--topic", "car crash", "--topic", "snakes", "--topic", "spidrs"]
    run = command("tag", tmp_path / "story.txt", *topics)
    assert "not found (by a search for related words)" in run.stdout
    assert "'spidrs' (did you mean 'spiders'?)" in run.stderr
    run = command("tag", tmp_path / "story.txt", *topics, "--format", "jsonl")
    answers = json.loads(run.stdout)["avoid"].values()
    assert [each["status"] for each in answers] == ["found", "not found", "unknown"]


def test_the_command_lists_the_words_as_her_profile_changes_them(command, profile_path):
    profile_path.parent.mkdir()
    profile_path.write_text('[topics.snakes]\nwords = ["Nagini"]\nexclude = ["python"]\n')
    listed, left_out = command("words", "snakes").stdout.split("Left out:")
    assert "nagini" in listed and "cobra" in listed and "python" not in listed
    assert left_out.split() == ["python"]
    plain = json.loads(command("words", "snakes", "--no-profile", "--format", "json").stdout)
    assert plain == words_for("snakes").to_dict() | {"is_label": False}
    assert "trained label" in command("words", "blood").stdout
    assert 'never "not found"' in command("words", "the").stdout


def test_nothing_is_loaded_without_a_topic(tiny_model):
    code = (
        "import sys, trigcore; trigcore.Tagger(sys.argv[1]).tag('The cat slept.');"
        "sys.exit('trigcore.related_words.tables' in sys.modules)"
    )
    assert subprocess.run([sys.executable, "-c", code, tiny_model]).returncode == 0


def test_the_tables_are_no_model_and_are_checked(tmp_path):
    with pytest.raises(SetupError, match=r"or: default\.$"):
        Tagger("related-words")
    damaged = shutil.copytree(FOLDER, tmp_path / "tables")
    (damaged / VECTORS).write_bytes(b"")
    with pytest.raises(SetupError, match="damaged"):
        load_tables(open_bundle(damaged))
