"""Her topics, levels and corrections, which live in the profile."""

from browser_harness import OPTIONS_URL, until
from made_pages import LIST_URL, WORK_URL, ao3_blurb, ao3_list, ao3_work
from made_stories import QUIET, STORY, assert_no_all_clear

from trigcore import Profile

SELECT = """words => {
    const [p] = [...document.querySelectorAll('p')].filter(p => p.textContent.includes(words));
    const start = p.firstChild.data.indexOf(words);
    getSelection().setBaseAndExtent(p.firstChild, start, p.firstChild, start + words.length);
}"""


def test_topics_are_picked_in_the_options_and_apply_to_open_pages(reader):
    tab = reader.open(WORK_URL, ao3_work(f"{STORY}<p>He was bleeding.</p>"))
    assert "1 other warning, not folded" in tab.answer()
    assert "blood" not in tab.text

    options = reader.open(OPTIONS_URL).page
    assert "always unknown" in options.locator("label:has([value=underage])").inner_text()
    options.uncheck("[value=death]")
    options.check("[value=blood]")
    options.get_by_text("Saved: 1 topic.").wait_for()
    options.close()

    tab.wait_for("blood found")
    tab.click("Read with scenes folded")
    assert "corpse" in tab.text
    assert "bleeding" not in tab.text


def test_a_second_topics_tab_erases_nothing(reader):
    reader.reader_profile.write_text('[avoid]\nrape = "minor"\n')
    first, second = (reader.open(OPTIONS_URL).page for _ in range(2))
    assert second.is_checked("[value=sexual-assault]")
    first.check("[value=blood]")
    first.get_by_text("Saved: 2 topics.").wait_for()
    second.check("[value=violence]")
    second.get_by_label("Lowest level of violence").select_option("graphic")
    expected = {"rape": "minor", "blood": "minor", "violence": "graphic"}
    until(second, lambda: Profile.load(reader.reader_profile).avoid == expected)
    until(
        first, lambda: first.is_checked("[value=violence]") and second.is_checked("[value=blood]")
    )


def test_her_lowest_level_decides_what_is_folded(reader):
    reader.reader_profile.write_text('[avoid]\ndeath = "graphic"\nviolence = "graphic"\n')
    story = f"<p>The funeral was long ago.</p>{QUIET * 3}<p>He was disembowelled.</p>{QUIET * 3}"
    tab = reader.open(WORK_URL, ao3_work(f"{story}<p>She stabbed.</p>"))
    text = tab.answer()
    assert "death not found minor · milder than you mind" in text
    assert "violence found graphic · 2 scenes folded" in text
    tab.click("Read with scenes folded")
    assert "funeral" in tab.text
    folds = [name for name in tab.buttons if name.startswith("Show")]
    assert folds == ["Show scene: violence (graphic)", "Show scene: violence (moderate)"]


def test_a_close_call_is_veiled_and_folded_and_sensitivity_can_raise_it(reader):
    tab = reader.open(WORK_URL, ao3_work(f"{QUIET}<p>The funeral was long ago.</p>"))
    assert "possibly 1 of your topics death possible" in tab.answer()
    assert_no_all_clear(tab.text)
    tab.click("Read with scenes folded")
    assert "Show scene: death (possible, minor)" in tab.buttons
    assert "funeral" not in tab.text
    options = reader.open(OPTIONS_URL).page
    options.check("[value=high]")
    options.get_by_text("Saved").wait_for()
    options.close()
    assert "kettle" not in tab.wait_for("death found")


def test_a_topic_of_her_own_is_searched_for_in_stories_and_lists(reader):
    options = reader.open(OPTIONS_URL).page
    for name in ("snakes", "spiders"):
        options.get_by_label("A topic of your own").fill(name)
        options.keyboard.press("Enter")
        options.get_by_role("group", name=name).wait_for()
    snakes = options.get_by_role("group", name="snakes")
    snakes.get_by_label("Also look for").fill("Nagini")
    options.keyboard.press("Enter")
    until(options, lambda: "nagini" in snakes.locator("details").text_content().lower())
    assert "cobra" in snakes.locator("details").text_content()
    assert Profile.load(reader.reader_profile).topics["snakes"].words == ("Nagini",)
    options.close()

    scene = "<p>A cobra slithered in at the door and hissed.</p>"
    tab = reader.open(WORK_URL, ao3_work(QUIET * 3 + scene + QUIET * 3))
    assert "snakes found 1 scene folded" in tab.answer()
    assert "spiders not found by a search for related words" in tab.text
    tab.click("Read with scenes folded")
    assert "cobra" not in tab.text

    works = ao3_list(ao3_blurb("Webs", "Tea.", ["Spiders"]), ao3_blurb("Calm", "Tea.", ["Fluff"]))
    tab = reader.open(LIST_URL, works)
    assert "Show work: spiders" in tab.wait_for("Folded 1 of 2 works")


def test_a_wrong_scene_is_dismissed_until_she_undoes_it(reader):
    tab = reader.open(WORK_URL, ao3_work(STORY))
    tab.click("Read with scenes folded")
    tab.click("Show scene: death (moderate)")
    tab.click("Dismiss: this is not death")
    assert "corpse" in tab.wait_for("death not found dismissed by you")
    tab.page.reload()
    assert "corpse" in tab.wait_for("Nothing that you mind")

    options = reader.open(OPTIONS_URL).page
    options.locator("li", has_text="Dismissed a scene of death in A Work").get_by_text(
        "Undo"
    ).click()
    options.get_by_text("Saved").wait_for()
    options.close()
    assert "corpse" not in tab.wait_for("death found")


def test_a_missed_scene_is_added_from_a_selection(reader):
    twin = "<p>Then {}, for old Rex did not wake that morning.</p>"
    story = f"<p>🌞 Dawn.</p>{twin.format('he laughed')}{QUIET}{twin.format('she wept')}{QUIET}"
    tab = reader.open(WORK_URL, ao3_work(story, notes="Do not pick this note."))
    tab.answer()
    tab.page.evaluate("getSelection().selectAllChildren(document.querySelector('blockquote'))")
    tab.click("Add as a missed scene")
    tab.click("Fold it")
    tab.wait_for("Not added. The selected text is not part of the story.")
    tab.click("Close")

    tab.page.evaluate(SELECT, "wept, for old Rex")
    tab.click("Add as a missed scene")
    tab.click("Fold it")
    text = tab.wait_for("Show scene: death")
    assert "he laughed" in text
    assert "she wept" not in text
    assert "that morning" not in text.partition("Show scene")[2]

    tab.page.reload()
    assert "death found 1 scene folded" in tab.answer()


def test_topics_of_the_first_version_move_into_the_profile(reader):
    stored = "async () => (await chrome.storage.local.get('topics')).topics ?? null"
    reader.reader_profile.write_text("[avoid")
    reader.worker.evaluate("chrome.storage.local.set({topics: ['death', 'violence', 'spiders']})")
    tab = reader.open(WORK_URL, ao3_work(STORY))
    assert "is broken" in tab.answer()
    assert reader.worker.evaluate(stored) == ["death", "violence", "spiders"]

    reader.reader_profile.write_text('[avoid]\nviolence = "graphic"\nblood = "minor"\n')
    tab.click("Check again")
    tab.wait_for("death found")
    expected = {"violence": "graphic", "blood": "minor", "death": "minor"}
    assert Profile.load(reader.reader_profile).avoid == expected
    assert list(Profile.load(reader.reader_profile).topics) == ["spiders"]  # another model's label
    assert reader.worker.evaluate(stored) is None


def test_a_broken_profile_is_named_everywhere_and_left_as_it_is(reader):
    reader.reader_profile.write_text("[avoid\ndeath")
    named = f"The profile {reader.reader_profile} is broken"
    for url, page in (
        (WORK_URL, ao3_work(QUIET)),
        (LIST_URL, ao3_list(ao3_blurb("Calm", "The kettle sings."))),
        (OPTIONS_URL, None),
    ):
        assert_no_all_clear(reader.open(url, page).wait_for(named))
    assert reader.reader_profile.read_text() == "[avoid\ndeath"


def test_a_misspelt_topic_is_an_error_that_she_can_untick(reader):
    reader.choose("death", "dragns")
    text = reader.open(WORK_URL, ao3_work(QUIET)).answer()
    assert "Not checked The profile's [avoid] table is wrong" in text
    assert_no_all_clear(text)
    options = reader.open(OPTIONS_URL).page
    options.locator("[value=dragns]").click()
    options.get_by_text("Saved: 1 topic.").wait_for()
