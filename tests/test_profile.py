import json
import re
import sys
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from functools import partial

import pytest
from tiny_model import CALM
from typer.testing import CliRunner

from trigcore import Finding, Options, Passage, Profile, Result, SetupError, Tagger, __version__
from trigcore.avoid import scenes_to_skip
from trigcore.document import AuthorTags
from trigcore.frontends.cli import app
from trigcore.labels import PAN_LABELS
from trigcore.profile import Correction, ProfileError, parse_profile
from trigcore.profile.editing import Editor
from trigcore.question import Question

BOOK = "b" * 32
QUIET = f"{CALM * 4}\n\n" * 8
STORY = (
    f"{QUIET}They found a corpse in the hall.\n\n{QUIET}A second corpse lay in the yard.\n\n"
    f"{QUIET}He didn’t wake up.\n\nThey sat with him all night.\n\n{QUIET}"
)


def result_with(*scenes, doubtful=False, **fields):
    """`scenes` of death, each a start, an end and a level."""
    passages = [Passage(n, None, s, e, 0.9, level=at) for n, (s, e, at) in enumerate(scenes, 1)]
    found = (Finding.from_passages("death", 0.9, passages, 90_000),) if scenes else ()
    fields |= {"possible" if doubtful else "warnings": found}
    result = Result("a", "ok", characters=90_000, scores={"death": 0.9}, fingerprint=BOOK)
    return replace(result, **fields)


def answered(result, *corrections, minds="minor", avoid=()):
    profile = Profile({"death": minds}, corrections=corrections)
    return Question(Options(avoid=avoid), PAN_LABELS, profile).answer(result)


def outcome(result):
    return result.avoid["death"].status, result.avoid["death"].reason


def correction(action, start=None, end=None, **fields):
    return Correction(action, **{"book": BOOK, "label": "death"} | fields, start=start, end=end)


@pytest.fixture
def run(profile_path, tiny_model):
    """The command, in this process. Returns what it printed."""

    def invoke(*arguments):
        takes_model = {"tag", "dismiss"} & set(arguments)
        words = [*map(str, arguments), *(["--model", str(tiny_model)] if takes_model else [])]
        done = CliRunner().invoke(app, words, catch_exceptions=False)
        assert done.exit_code == 0, done.output
        return done.stdout

    return invoke


@pytest.fixture
def book(tmp_path):
    (tmp_path / "book.txt").write_text(STORY, encoding="utf-8")
    return tmp_path / "book.txt"


def tagged(run, book, *options):
    return Result.from_dict(json.loads(run("tag", book, "--format", "jsonl", "--quotes", *options)))


@pytest.mark.parametrize(
    ("name", "label"),
    [
        ("rape", "sexual-assault"),
        ("Dog Death", "animal-death"),
        ("self harm", "self-harm"),
        ("SUICIDE", "suicide"),
        ("miscarriage", "miscarriages"),
        ("fatphobia", "fat-phobia"),
    ],
)
def test_avoid_takes_everyday_names(tagger, name, label):
    assert list(tagger.with_options(avoid=[name]).tag(CALM).avoid) == [label]


@pytest.mark.parametrize("name", ["spiders", "sucide", "grape", "dog", "-"])
def test_any_other_name_is_refused_and_points_to_topic(tagger, name):
    with pytest.raises(SetupError, match="--topic"):
        tagger.with_options(avoid=[name])


@pytest.mark.parametrize(
    ("level", "minds", "expected"),
    [
        ("minor", "minor", ("found", None)),
        ("graphic", "moderate", ("found", None)),
        (None, "graphic", ("found", None)),
        ("minor", "moderate", ("possible", "milder")),
        ("moderate", "graphic", ("possible", "milder")),
        ("minor", "graphic", ("not found", "milder")),
    ],
)
def test_a_scene_below_her_level(level, minds, expected):
    result = answered(result_with((0, 900, level)), minds=minds)
    assert outcome(result) == expected
    assert result.warnings[0].passages
    assert bool(scenes_to_skip(result, "death")) == (expected[0] != "not found")


@pytest.mark.parametrize(
    ("fields", "status"),
    [
        ({"status": "partial"}, "unknown"),
        ({"in_asides": ("death",)}, "possible"),
        ({"tags": AuthorTags(("MCD",), ("death",), "tagged")}, "found"),
    ],
)
def test_neither_her_level_nor_a_dismissed_scene_hides_other_evidence(fields, status):
    result = result_with((0, 900, "minor"), **fields)
    assert outcome(answered(result, minds="graphic"))[0] == status
    assert outcome(answered(result, correction("dismiss", 0, 900)))[0] == status


def test_only_the_chapters_that_she_minds_are_skipped_unless_a_flag_asks_for_all():
    result = result_with((0, 900, "minor"), (5000, 5900, "moderate"), (9000, 9900, "graphic"))
    assert answered(result, minds="graphic").skip_chapters == (2, 3)
    assert answered(result, minds="graphic", avoid=["death"]).skip_chapters == (1, 2, 3)


@pytest.mark.parametrize(
    ("scene", "is_dismissed"),
    [
        ((5000, 6000), True),
        ((5200, 5500), True),
        ((4600, 6500), True),
        ((5900, 6700), False),
        ((2000, 9000), False),
        ((6000, 6300), False),
    ],
)
def test_a_dismissal_fits_another_models_edges_but_not_another_scene(scene, is_dismissed):
    result = answered(result_with((*scene, None)), correction("dismiss", 5000, 6000))
    assert outcome(result) == (("not found", "dismissed") if is_dismissed else ("found", None))


def test_a_whole_label_is_dismissed_for_one_book_only():
    result = result_with((0, 900, None), tags=AuthorTags(("MCD",), ("death",), "tagged"))
    assert outcome(answered(result, correction("dismiss"))) == ("not found", "dismissed")
    assert outcome(answered(result, correction("dismiss", book="c" * 32))) == ("found", None)
    old = replace(result, fingerprint="", digest=BOOK)
    assert answered(old, correction("dismiss")).warnings == ()


def test_corrections_to_a_stored_result_can_be_changed_later():
    original = result_with((0, 900, "minor"), (5000, 5900, "graphic"), doubtful=True)
    changes = correction("dismiss", 5000, 5900), correction("add", 70, 80, level="moderate")
    stored = Result.from_dict(json.loads(json.dumps(answered(original, *changes).to_dict())))
    [death] = stored.warnings
    assert ([p.start for p in death.passages], death.level) == ([70, 0], "moderate")
    assert stored.possible == ()
    assert answered(stored, *changes) == stored
    assert answered(stored) == answered(original)


def test_an_added_scene_is_still_possible_in_a_revised_book():
    addition = correction("add", 70, 80, book="c" * 32, title="The Mill")
    assert outcome(answered(result_with(title="The Mill"), addition))[0] == "possible"
    assert outcome(answered(result_with(title="The Weir"), addition))[0] == "not found"


def test_the_command_uses_her_list_and_the_library_does_not(run, book, tagger, profile_path):
    run("profile", "avoid", "Character Death", "gore", "war")
    run("profile", "avoid", "blood", "--level", "graphic")
    assert Profile.load().avoid == {"death": "minor", "blood": "graphic", "war": "minor"}
    assert "blood, from graphic up" in run("profile", "show")
    answers = tagged(run, book).avoid
    assert [answer.status for answer in answers.values()] == ["found", "not found", "unknown"]
    assert tagged(run, book, "--no-profile").avoid == tagger.tag(STORY).avoid == {}
    assert tagger.with_profile(Profile.load(profile_path)).tag(STORY).avoid == answers
    run("profile", "remove", "gore")
    assert list(json.loads(run("profile", "show", "--format", "json"))["avoid"]) == ["death", "war"]


def test_corrections_survive_a_new_name_and_can_be_undone(run, book):
    run("profile", "dismiss", book, "death", "--quote", "second corpse")
    run("profile", "add", book, "death", "--quote", "he didn't wake", "--until", "sat with him")
    book = book.rename(book.with_name("renamed.txt"))
    added, kept = tagged(run, book).warnings[0].passages
    assert added.quote == "He didn’t wake up.\n\nThey sat with him all night."
    assert "corpse in the hall" in kept.quote
    run("profile", "dismiss", tagged(run, book).fingerprint, "death")
    assert tagged(run, book).warnings == ()
    run("profile", "undo", book)
    assert tagged(run, book) == tagged(run, book, "--no-profile")


@pytest.mark.parametrize(
    "wrong",
    [
        ["deth"],
        ["death", "--quote", "corpse"],
        ["death", "--quote", "not in the book"],
        ["death", "--quote", ""],
        ["death", "--quote", "all night"],
        ["death", "--span", "9-3"],
        ["death", "--span", ""],
        ["death", "--chapter", "2"],
    ],
)
def test_a_wrong_correction_writes_nothing(run, book, profile_path, wrong):
    with pytest.raises(SetupError):
        run("profile", "dismiss", book, *wrong)
    assert not profile_path.exists()


@pytest.mark.parametrize(
    "content",
    [
        b"[avoid\n",
        b'[avoid]\ndeath = "some"\n',
        b'[avoids]\ndeath = "minor"\n',
        b'[[corrections]]\naction = "add"\n',
        b"# caf\xe9\n",
    ],
)
def test_a_broken_profile_is_named_and_never_rewritten(run, book, profile_path, content):
    profile_path.parent.mkdir()
    profile_path.write_bytes(content)
    for command in [("tag", book), ("profile", "show"), ("profile", "avoid", "blood")]:
        with pytest.raises(ProfileError, match=r"profile\.toml"):
            run(*command)
    assert profile_path.read_bytes() == content
    assert tagged(run, book, "--no-profile").status == "ok"


def test_a_misspelt_label_or_path_is_never_an_empty_list(run, book, tagger):
    with pytest.raises(ProfileError, match="suicide"):
        tagger.with_profile(Profile({"sucide": "minor"}))
    with pytest.raises(ProfileError, match="absent"):
        run("tag", book, "--profile", book.with_name("absent.toml"))


def test_a_change_keeps_her_comments_and_her_link(run, profile_path, tmp_path):
    synced = tmp_path / "synced.toml"
    synced.write_text('# Mine\n[avoid]\n"dog death" = "minor"  # since Rex\n')
    profile_path.parent.mkdir()
    profile_path.symlink_to(synced)
    run("profile", "topic", 'cars" = 1', "--words", "van,lorry")
    run("profile", "topic", 'cars" = 1', "--exclude", "cart")
    run("profile", "avoid", "blood")
    assert synced.read_text().startswith('# Mine\n[avoid]\n"dog death" = "minor"  # since Rex\n')
    assert str(*Profile.load(synced).own_topics()) == 'cars" = 1 (+van, +lorry, -cart)'


@pytest.mark.parametrize("content", ["", "corrections = []\n", 'avoid.death = "minor"\n'])
def test_corrections_can_come_and_go_however_the_file_is_laid_out(tmp_path, content):
    (tmp_path / "profile.toml").write_text(content)
    editor = Editor(tmp_path / "profile.toml", ())
    scene = correction("add", 1, 5, title='A "title"\n\x1b')
    for _ in range(2):
        editor.correct(correction("dismiss"))
        editor.correct(scene)
        editor.correct(scene)
        assert editor.read().corrections == (correction("dismiss"), scene)
        assert editor.undo(BOOK) == 2


def test_writers_at_the_same_time_lose_nothing(profile_path):
    with ThreadPoolExecutor(8) as pool:
        list(pool.map(lambda name: Editor(profile_path, ()).avoid([name], "minor"), PAN_LABELS))
    assert set(Profile.load().avoid) == set(PAN_LABELS)


@pytest.mark.skipif(sys.platform == "win32", reason="uses sed as the editor")
def test_edit_starts_a_profile_and_opens_it(run, monkeypatch):
    monkeypatch.setenv("VISUAL", "sed -i.old 's/^# suicide/suicide/'")
    run("profile", "edit")
    assert Profile.load().avoid == {"suicide": "minor"}


def test_the_docs_examples_work(profile_path, pytestconfig, tiny_model, monkeypatch):
    page = (pytestconfig.rootpath / "docs/profile.md").read_text(encoding="utf-8")
    [toml], [code] = (re.findall(f"```{kind}\n(.*?)```", page, re.S) for kind in ("toml", "python"))
    assert parse_profile(toml, profile_path).corrections[0].span == (18210, 18644)
    monkeypatch.setattr("trigcore.Tagger", partial(Tagger, tiny_model))
    exec(code, names := {})
    assert names["result"].avoid["death"].status == "not found"


def test_version(run):
    assert run("--version") == f"trigcore {__version__}\n"


def test_without_a_home_folder_there_is_no_profile(monkeypatch):
    def homeless(*_, **__):
        raise RuntimeError("Could not determine home directory.")

    monkeypatch.delenv("TRIGCORE_PROFILE")
    monkeypatch.setattr("platformdirs.user_config_path", homeless)
    assert Profile.load() == Profile()
