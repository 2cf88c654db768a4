import json
import shlex

import pytest
from browser_harness import EXTENSION, OPTIONS_URL, WORK_URL, ao3_work, until
from tiny_model import CALM

from trigcore.frontends.host import manifest

BLOG_URL = "http://127.0.0.1/blog"
QUIET = f"<p>{CALM * 3}</p>\n" * 3
DEATH = "<p>They found a <em>corpse</em> by the mill.</p>"
STORY = f"<p>First light came.</p>{QUIET}{DEATH}{QUIET}<p>Last of all she slept.</p>"
FRENCH = "<p>Le vieux marin regardait longtemps les bateaux quitter lentement notre port.</p>"
ALL_CLEAR = ("None of your topics", "No warnings", "death not found", "underage not found")


@pytest.fixture(autouse=True)
def avoiding_death(request):
    if "chromium" in request.fixturenames:
        request.getfixturevalue("chromium").choose("death")


@pytest.fixture
def launcher(chromium):
    """The script through which the browser starts the host, for a test to break."""
    script = chromium.launcher.read_text()
    chromium.stop_host()
    yield chromium.launcher
    chromium.launcher.write_text(script)
    chromium.launcher.chmod(0o755)
    chromium.stop_host()


def assert_no_all_clear(text):
    assert not [words for words in ALL_CLEAR if words in text]
    assert "kettle" not in text


def test_the_manifest_asks_for_little_and_matches_the_host():
    declared = json.loads((EXTENSION / "manifest.json").read_text())
    assert declared["permissions"] == ["activeTab", "nativeMessaging", "scripting", "storage"]
    assert not {"host_permissions", "web_accessible_resources"} & set(declared)
    assert declared["browser_specific_settings"]["gecko"]["id"] == manifest.FIREFOX_EXTENSION_ID


def test_warnings_come_first_and_passages_fold(chromium):
    chromium.choose("death", "blood")
    tab = chromium.open(WORK_URL, ao3_work(STORY))
    text = tab.answer()
    assert "Before you read: 1 of your topics death found 1 passage blood not found" in text
    assert "First light" not in text

    tab.click("Read with passages folded")
    assert "First light came." in tab.text
    assert "Last of all she slept." in tab.text
    assert "corpse" not in tab.text
    assert "corpse" not in tab.page.inner_text("body")

    tab.click("Show passage: death")
    assert "They found a corpse by the mill." in tab.text
    tab.page.keyboard.press("Enter")
    assert "corpse" not in tab.text


def test_a_clear_story_is_shown_and_notes_are_not_scored(chromium):
    work = ao3_work(QUIET, notes="No corpse this week.", one_of_several=True)
    text = chromium.open(WORK_URL, work).answer()
    assert "None of your topics found in this chapter" in text
    assert "but no other chapters" in text
    assert "kettle" in text


def test_the_story_is_veiled_until_the_answer_comes(chromium, launcher, tmp_path):
    go = tmp_path / "go"
    wait = f"until [ -e {shlex.quote(str(go))} ]; do sleep 0.1; done\nexec "
    launcher.write_text(launcher.read_text().replace("exec ", wait))
    skin = "<style>#workskin #chapters p { visibility: visible !important }</style>"
    early = "<script>atLoad = getComputedStyle(document.querySelector('p')).visibility</script>"
    try:
        tab = chromium.open(WORK_URL, ao3_work(QUIET) + skin + early)
        assert_no_all_clear(tab.wait_for("Checking this story"))
        assert tab.page.evaluate("atLoad") == "hidden"
    finally:
        go.touch()
    assert "kettle" in tab.answer()


def test_folds_land_on_their_passages_and_lose_no_text(chromium):
    chromium.choose()
    emoji = f"<p>The sun {'🌞' * 900} rose on the day.</p>"
    drop_cap = '<p><span style="float: left">S</span>tabbed, he fell.<br>It was over.</p>'
    link = f'<a href="/elsewhere">{CALM * 8}She was bleeding. {CALM * 8}</a>'
    work = ao3_work(emoji + STORY, QUIET + drop_cap + QUIET, link)
    keep = "<script>original = document.getElementById('chapters').textContent</script>"
    tab = chromium.open(WORK_URL, work + keep)
    assert "Before you read: 3 warnings" in tab.answer()
    tab.click("Read with passages folded")
    cues = {"death": "corpse", "violence": "tabbed", "blood": "bleeding"}
    for topic, cue in cues.items():
        assert cue not in tab.text
        tab.click(f"Show passage: {topic}")
        assert cue in tab.text
    assert tab.page.url == WORK_URL
    assert tab.page.evaluate("original === document.getElementById('chapters').textContent")


def test_topics_are_picked_in_the_options_and_apply_to_open_pages(chromium):
    tab = chromium.open(WORK_URL, ao3_work(f"{STORY}<p>He was bleeding.</p>"))
    assert "1 other warning, not folded" in tab.answer()
    assert "blood" not in tab.text

    options = chromium.open(OPTIONS_URL).page
    assert "always unknown" in options.locator("label:has([value=underage])").inner_text()
    options.uncheck("[value=death]")
    options.check("[value=blood]")
    options.get_by_text("Saved: 1 topic.").wait_for()
    options.close()

    tab.wait_for("blood found")
    tab.click("Read with passages folded")
    assert "corpse" in tab.text
    assert "bleeding" not in tab.text


def test_sensitivity_reaches_the_model(chromium):
    tab = chromium.open(WORK_URL, ao3_work(f"{QUIET}<p>The funeral was long ago.</p>"))
    assert "death not found" in tab.answer()
    options = chromium.open(OPTIONS_URL).page
    options.check("[value=high]")
    options.get_by_text("Saved").wait_for()
    options.close()
    assert "kettle" not in tab.wait_for("death found")


@pytest.mark.parametrize(
    ("topic", "work", "expected"),
    [
        ("underage", ao3_work(QUIET), "underage unknown the model cannot judge this"),
        ("blood", ao3_work(QUIET, tags=["Gore"]), "blood tagged by the author"),
        ("death", ao3_work(FRENCH * 9), "Not checked The text is not in English"),
        ("death", ao3_work(QUIET * 9 + FRENCH * 40), "Only partly checked"),
        ("death", ao3_work(QUIET + '<iframe srcdoc="A corpse."></iframe>'), "death unknown"),
        ("dragons", ao3_work(QUIET), "Not checked The model has no label 'dragons'"),
    ],
    ids=["not assessed", "tagged", "error", "partial", "frame", "stale topic"],
)
def test_doubt_is_never_an_all_clear(chromium, topic, work, expected):
    chromium.choose(topic)
    tab = chromium.open(WORK_URL, work)
    assert expected in tab.answer()
    assert_no_all_clear(tab.text)
    tab.click("Show it anyway")
    assert "Chapter 1" in tab.text


@pytest.mark.parametrize("fault", ["missing", "crashes", "no model"])
def test_a_broken_engine_is_named_and_can_be_retried(chromium, launcher, tiny_model, fault):
    script = launcher.read_text()
    if fault == "missing":
        launcher.unlink()
    else:
        no_model = script.replace(str(tiny_model), str(tiny_model / "gone"))
        launcher.write_text("#!/bin/sh\nexit 1\n" if fault == "crashes" else no_model)
    cause = "gone" if fault == "no model" else "could not be reached"
    assert cause in chromium.open(OPTIONS_URL).wait_for("Reload this page")
    tab = chromium.open(WORK_URL, ao3_work(QUIET))
    assert "Not checked" in tab.answer()
    assert cause in tab.text
    assert_no_all_clear(tab.text)

    launcher.write_text(script)
    launcher.chmod(0o755)
    tab.click("Check again")
    assert "None of your topics" in tab.answer()


def test_any_page_is_checked_on_request_and_only_then(chromium):
    policy = {"Content-Security-Policy": "default-src 'none'; require-trusted-types-for 'script'"}
    tab = chromium.open(BLOG_URL, f"<!doctype html><div id=chapters>{STORY}</div>", policy)
    assert "corpse" in tab.text
    assert not tab.buttons
    for _ in range(2):
        chromium.press_toolbar_button(tab)
        until(tab.page, lambda: "Read with passages folded" in tab.buttons)
        assert "kettle" not in tab.text
        tab.page.keyboard.press("Tab")
        tab.page.keyboard.press("Enter")
        assert "First light" in tab.text
        assert "corpse" not in tab.text
        assert tab.buttons.count("Show passage: death") == 1
    tab.click("Close")
    assert tab.buttons == ["Show passage: death"]


@pytest.mark.parametrize(
    "change",
    [
        "document.body.append(news)",
        "document.querySelector('p').firstChild.data = news",
        "document.body = Object.assign(document.createElement('body'), {textContent: news})",
    ],
    ids=["added", "edited", "replaced"],
)
def test_text_that_arrives_later_withdraws_the_all_clear(chromium, change):
    tab = chromium.open(BLOG_URL, f"<!doctype html>{QUIET}")
    chromium.press_toolbar_button(tab)
    assert "None of your topics found in this page" in tab.answer()
    tab.page.evaluate(f"news => {{ {change} }}", "There lay the corpse.")
    assert "None of your topics" not in tab.wait_for("The page has changed")
    tab.click("Check again")
    assert "death found" in tab.answer()


def test_a_page_that_may_not_be_read_says_so(chromium):
    tab = chromium.open("chrome://version/")
    chromium.press_toolbar_button(tab)
    title = """async () => {
        const [{id}] = await chrome.tabs.query({active: true, lastFocusedWindow: true});
        return chrome.action.getTitle({tabId: id});
    }"""
    until(tab.page, lambda: chromium.worker.evaluate(title).startswith("Not checked"))


def test_page_text_stays_text_and_topics_stay_private(chromium):
    chromium.choose("death", "violence")
    tag = "Character Death <img src=x onerror=hacked=1>"
    story = f"{QUIET}<p>He stabbed at &lt;img src=x onerror=hacked=1&gt; twice.</p>"
    tab = chromium.open(WORK_URL, ao3_work(story, tags=[tag]))
    assert "death tagged" in tab.answer()
    tab.click("Read with passages folded")
    tab.click("Show passage: violence")
    assert "He stabbed at <img src=x onerror=hacked=1> twice." in tab.text
    assert tab.page.evaluate("window.hacked") is None
    assert "violence" not in tab.page.content()
    assert tab.page.evaluate("[...document.querySelectorAll('*')].every(e => !e.shadowRoot)")
