"""The host's commands for a live page. tests/browser runs them from the extension."""

import pytest
from tiny_model import CALM

from trigcore import Profile
from trigcore.errors import InputError
from trigcore.frontends.host.commands import run_command
from trigcore.frontends.requests import Engine

QUIET = f"<p>{CALM * 9}</p>"
PAGE = (
    '<html xmlns="http://www.w3.org/1999/xhtml"><head/><body>'
    f"{QUIET}<p>{CALM * 9}A <i>corpse</i> lay there. {CALM * 9}</p>{QUIET}<p>One.<br/>Two.</p>"
    "</body></html>"
)


@pytest.fixture
def ask(tagger, profile_path):
    def run(command, **fields):
        return run_command(Engine(tagger, Profile.load), {"command": command} | fields, None, None)

    return run


def test_a_scene_is_placed_from_its_first_text_node_to_its_last(ask):
    [death] = ask("page", html=PAGE)["topics"]
    assert [scene["nodes"] for scene in death["scenes"]] == [((4, 4, 1), (4, 4, 3))]


@pytest.mark.parametrize(("level", "folds"), [("graphic", 1), ("minor", 0)])
def test_an_added_line_is_folded_if_she_minds_its_level(ask, level, folds):
    ask("avoid", label="blood", level="graphic")
    scene = ask("selection", html=PAGE, first=[4, 8, 3], last=[4, 8, 3])["scene"]
    assert scene["end"] - scene["start"] == len("Two.")
    ask("add", label="blood", level=level, **scene)
    reply = ask("page", html=PAGE)
    [blood] = reply["topics"]
    assert (blood["status"], blood["level"]) == ("found", level)
    assert [each["nodes"] for each in blood["scenes"]] == [((4, 8, 3), (4, 8, 3))] * folds
    assert [other["name"] for other in reply["others"]] == ["death"]


def test_tags_count_where_there_is_no_summary(ask):
    reply = ask("blurb", text="", tags=["Fluff", "Gore"], avoid=["blood", "death"])
    assert reply["topics"] == [{"name": "blood", "tags": ["Gore"], "in_tags": "found"}]


@pytest.mark.parametrize(
    ("command", "fields"),
    [("page", {"text": CALM}), ("blurb", {"html": PAGE}), ("selection", {"html": PAGE})],
)
def test_a_command_without_its_fields_is_refused(ask, command, fields):
    with pytest.raises(InputError) as refusal:
        ask(command, **fields)
    assert refusal.value.code == "bad-request"
