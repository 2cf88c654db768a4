"""An engine that is missing, slow, hung or killed."""

import pytest
from browser_harness import OPTIONS_URL, until
from made_pages import WORK_URL, ao3_work
from made_stories import QUIET, assert_no_all_clear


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
