"""The real model, and an engine that is missing, slow, hung or killed."""

from html import escape
from pathlib import Path

import pytest
from browser_harness import OPTIONS_URL, until
from made_pages import BLOG_URL, WORK_URL, ao3_work, blog
from made_stories import QUIET, assert_no_all_clear

from trigcore.readers import read_bytes

BOOK = Path(__file__).parents[2] / "stories" / "the-mill.epub"
SCENE = "The dog had drowned."


def test_the_default_model_folds_a_scene_that_arrives_later(reader, launcher, tiny_model):
    launcher.write_text(launcher.read_text().replace(str(tiny_model), "default"))
    reader.choose("animal-death")
    first, *rest = (
        "".join(f"<p>{escape(line)}</p>" for line in chapter.text.splitlines() if line)
        for chapter in read_bytes(BOOK.read_bytes(), BOOK.name).chapters
    )
    tab = reader.open(BLOG_URL, blog(first))
    reader.press_toolbar_button(tab)
    assert "None of your topics found" in tab.answer()
    tab.page.evaluate("html => story.insertAdjacentHTML('beforeend', html)", "".join(rest))
    assert SCENE not in tab.wait_for("animal-death found")
    tab.click("Read with scenes folded")
    assert SCENE not in tab.text
    tab.click(next(name for name in tab.buttons if name.startswith("Show scene")))
    assert SCENE in tab.text


def freeze_host(reader):
    options = reader.open(OPTIONS_URL)
    options.wait_for("Connected")
    options.page.close()
    host = reader.host
    host.suspend()
    return host


def test_the_story_is_veiled_until_the_answer_comes(reader):
    host = freeze_host(reader)
    try:
        tab = reader.open(WORK_URL, ao3_work(QUIET))
        assert_no_all_clear(tab.wait_for("Checking this story"))
    finally:
        host.resume()
    assert "kettle" in tab.answer()


def test_a_hung_engine_is_stopped_and_a_new_one_answers(reader):
    host = freeze_host(reader)
    hurry = """real = setTimeout;
        setTimeout = (act, ms, ...rest) => real(act, ms === 60000 ? 500 : ms, ...rest); 0"""
    reader.worker.evaluate(hurry)
    try:
        tab = reader.open(WORK_URL, ao3_work(QUIET))
        assert_no_all_clear(tab.wait_for("did not answer"))
    finally:
        reader.worker.evaluate("setTimeout = real; 0")
    tab.click("Check again")
    tab.wait_for("None of your topics")
    until(tab.page, lambda: not host.is_running())


def test_a_killed_engine_needs_no_new_install(reader):
    freeze_host(reader)
    tab = reader.open(WORK_URL, ao3_work(QUIET))
    tab.wait_for("Checking this story")
    tab.page.wait_for_timeout(500)  # for the request to reach the host
    reader.kill_host()
    text = tab.wait_for("The engine stopped")
    assert "install" not in text
    assert_no_all_clear(text)
    tab.click("Check again")
    tab.wait_for("None of your topics")


@pytest.mark.parametrize("fault", ["not installed", "no model"])
def test_a_broken_setup_is_named_and_can_be_retried(reader, launcher, tiny_model, fault):
    script = launcher.read_text()
    if fault == "not installed":
        launcher.unlink()
    else:
        launcher.write_text(script.replace(str(tiny_model), str(tiny_model / "gone")))
    tab = reader.open(WORK_URL, ao3_work(QUIET))
    assert "Not checked" in tab.answer()
    assert ("gone" if fault == "no model" else "trigcore host install") in tab.text
    assert_no_all_clear(tab.text)

    launcher.write_text(script)
    launcher.chmod(0o755)
    tab.click("Check again")
    tab.wait_for("None of your topics")
