"""Works and lists of works on the archive."""

import pytest
from browser_harness import until
from made_pages import HIDDEN, LIST_URL, WORK_URL, ao3_blurb, ao3_list, ao3_work, tag_items
from made_stories import DEATH, FRENCH, QUIET, STORY, assert_no_all_clear
from tiny_model import CALM


def test_warnings_come_first_and_whole_scenes_fold(reader):
    reader.choose("death", "blood")
    tab = reader.open(WORK_URL, ao3_work(STORY))
    text = tab.answer()
    assert "Before you read: 1 of your topics" in text
    assert "death found moderate · 1 scene folded blood not found" in text
    assert "First light" not in text

    tab.click("Read with scenes folded")
    text = tab.text
    assert "First light came." in text
    assert "Last of all she slept." in text
    assert not [words for words in ("Dusk fell", "corpse", "Nobody spoke") if words in text]

    tab.click("Show scene: death (moderate)")
    assert "They found a corpse" in tab.text
    tab.page.keyboard.press("Enter")
    assert "corpse" not in tab.text


@pytest.mark.parametrize(
    "site",
    [
        "https://archiveofourown.gay",
        "https://archive.transformativeworks.org",
        "http://insecure.archiveofourown.org",
    ],
)
def test_each_host_name_is_veiled_from_the_first_paint(reader, site):
    skin = "<style>#workskin #chapters p { visibility: visible !important }</style>"
    early = "<script>atLoad = getComputedStyle(document.querySelector('p')).visibility</script>"
    tab = reader.open(f"{site}/works/1", ao3_work(STORY) + skin + early)
    assert tab.page.evaluate("atLoad") == "hidden"
    assert "death found" in tab.answer()


def test_a_clear_chapter_is_shown_as_one_of_several(reader):
    text = reader.open(WORK_URL, ao3_work(QUIET, of=12)).answer()
    assert "None of your topics found in this chapter" in text
    assert "other chapters were not read" in text
    assert "kettle" in text


def test_an_authors_classes_hide_no_story(reader):
    reader.choose("death", "blood")
    story = f'{QUIET}<div class="preface">{DEATH}</div>{QUIET}<p class="landmark">He was bleeding.'
    assert "Before you read: 2 of your topics" in reader.open(WORK_URL, ao3_work(story)).answer()


@pytest.mark.parametrize(
    ("topic", "work", "expected"),
    [
        ("underage", ao3_work(QUIET), "underage unknown the model cannot judge this"),
        ("blood", ao3_work(QUIET, tags=["Gore"]), "blood tagged by the author"),
        ("death", ao3_work(QUIET, notes="I saw a corpse today."), "death possible only in a note"),
        ("death", ao3_work(FRENCH * 9), "Not checked The text is not in English"),
        ("death", ao3_work(QUIET * 9 + FRENCH * 40, of=3), "Only partly checked"),
        (
            "death",
            ao3_work(QUIET, warnings=["Creator Chose Not To Use Archive Warnings"]),
            "The author chose not to warn",
        ),
    ],
    ids=["not assessed", "tagged", "possible", "error", "partial", "chose not to warn"],
)
def test_doubt_keeps_the_veil(reader, topic, work, expected):
    reader.choose(topic)
    tab = reader.open(WORK_URL, work)
    assert expected in tab.answer()
    assert_no_all_clear(tab.text)
    tab.click("Show it anyway")
    assert "Chapter 1" in tab.text


def test_hidden_tags_are_named_and_checked_once_shown(reader):
    tab = reader.open(WORK_URL, ao3_work(QUIET, warnings=HIDDEN))
    assert "hide the author’s tags" in tab.answer()
    assert "death unknown" in tab.text
    assert_no_all_clear(tab.text)
    shown = tag_items(["Major Character Death"], "warnings")
    tab.page.evaluate("html => document.querySelector('dd.warning ul').innerHTML = html", shown)
    assert "hide the author’s tags" not in tab.wait_for("death tagged")


def test_folds_land_on_their_scenes_and_lose_no_text(reader):
    reader.choose()
    emoji = f"<p>The sun {'🌞' * 900} rose on the day.</p>"
    calm_lines = f"{CALM * 3}<br><br>" * 3
    drop_cap = '<span style="float: left">H</span>e stabbed.<br><br>'
    bare = f"Morning.<br><br>{calm_lines}{drop_cap}{calm_lines}Fin."
    link = f'<a href="/elsewhere">{calm_lines}She was bleeding.<br><br>{calm_lines}</a>'
    keep = "<script>original = document.getElementById('chapters').textContent</script>"
    tab = reader.open(WORK_URL, ao3_work(emoji + STORY, bare, link) + keep)
    assert "Before you read: 3 warnings" in tab.answer()
    tab.click("Read with scenes folded")
    assert "Morning." in tab.text
    assert "Fin." in tab.text
    for topic, cue in {"death": "corpse", "violence": "stabbed", "blood": "bleeding"}.items():
        assert cue not in tab.text
        tab.click(f"Show scene: {topic} (moderate)")
        assert cue in tab.text
    assert tab.page.url == WORK_URL
    assert tab.page.evaluate("original === document.getElementById('chapters').textContent")


def test_page_text_stays_text_and_topics_stay_private(reader):
    reader.choose("death", "violence")
    tag = "Character Death <img src=x onerror=hacked=1>"
    story = f"{QUIET}<p>He stabbed at &lt;img src=x onerror=hacked=1&gt; twice.</p>"
    tab = reader.open(WORK_URL, ao3_work(story, tags=[tag]))
    assert "death tagged" in tab.answer()
    tab.click("Read with scenes folded")
    tab.click("Show scene: violence (moderate)")
    assert "He stabbed at <img src=x onerror=hacked=1> twice." in tab.text
    assert tab.page.evaluate("window.hacked") is None
    assert "violence" not in tab.page.content()
    assert tab.page.evaluate("[...document.querySelectorAll('*')].every(e => !e.shadowRoot)")


def test_a_list_folds_works_with_the_reason_and_fetches_nothing(reader):
    reader.choose("death", "blood", "suicide")
    works = ao3_list(
        ao3_blurb("Calm", "Tea is made.", ["No Character Death", "Death Eaters"], ["Death"]),
        ao3_blurb("Tagged", "A secret.", ["Gore"]),
        ao3_blurb("Summarised", "They find a corpse."),
        ao3_blurb("Noted", "A sad day.<br>TW: suicide"),
        ao3_blurb("Coy", "Rain.", HIDDEN, warning="Major Character Death", hides_warning=True),
        ao3_blurb("Shy", "Snow.", HIDDEN),
    )
    early = "<script>atLoad = getComputedStyle(document.querySelector('p')).visibility</script>"
    reader.requested.clear()
    tab = reader.open(LIST_URL, works + early)
    text = tab.wait_for("Folded 4 of 6 works")
    assert tab.page.evaluate("atLoad") == "hidden"
    assert [name for name in tab.buttons if name.startswith("Show work")] == [
        "Show work: blood (tagged “Gore”)",
        "Show work: death (in the summary)",
        "Show work: suicide (in the summary)",
        "Show work: death (tagged “Major Character Death”)",
    ]
    assert "hide some tags" in text
    assert "Tea is made." in text
    assert "corpse" not in text
    tab.click("Show work: death (in the summary)")
    assert "corpse" in tab.text

    shown = tag_items(["Blood Loss"], "freeforms")
    tab.page.locator("li.freeforms").last.evaluate("(li, html) => li.outerHTML = html", shown)
    assert "Snow." not in tab.wait_for("Folded 5 of 6 works")
    assert [url for url in reader.requested if "favicon" not in url] == [LIST_URL]


def test_a_list_is_left_alone_if_she_has_no_topics(reader):
    reader.choose()
    tab = reader.open(LIST_URL, ao3_list(ao3_blurb("Grim", "They find a corpse.", ["Gore"])))
    until(tab.page, lambda: "corpse" in tab.text and not tab.buttons)
