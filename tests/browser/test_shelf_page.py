import re
from dataclasses import replace

import pytest
from made_results import asked, book, finding, scene

from trigcore.document import AuthorTags
from trigcore.reports import write_report
from trigcore.result import Problem, Result

BOOKS = [
    Result("Locked", "error", error=Problem("drm", "The book has DRM.")),
    book(
        "Grim",
        finding("suicide", scene(75, "graphic", 900, "Part 2, chapter 4", quote="Her words.")),
        finding("death", scene(75, "moderate", 1500, "Part 2, chapter 4")),
        author="Zoë Abbot",
    ),
    book("Sad", finding("suicide", scene(20, "minor", 3000)), author="Ann Young", words=900),
    book("Doubtful", possible=[finding("suicide", scene(50, "minor"))]),
    book("Torn", status="partial", error=Problem("damaged", "A chapter is missing.")),
    book("Tagged", tags=AuthorTags(("Suicide",), ("suicide",), "tagged")),
    book("The Keeper’s Café", finding("blood", scene(5, "moderate"))),
    replace(book("Calm"), id="shelf/black-beauty_271.txt"),
]
SHELF = asked(BOOKS, suicide="minor")


@pytest.fixture
def show(chromium, tmp_path):
    """Opens a report, and fails the test if the page errs, breaks its policy or fetches."""
    faults = []

    def open_report(results):
        path = tmp_path / "shelf.html"
        with path.open("w", encoding="utf-8") as stream:
            try:
                write_report("html", results, stream)
            except InterruptedError:
                stream.flush()
        page = chromium.context.new_page()
        page.on("console", lambda message: faults.append(message.text))
        page.on("pageerror", faults.append)
        page.on("request", lambda sent: sent.url == path.as_uri() or faults.append(sent.url))
        page.goto(path.as_uri())
        return page

    yield open_report
    assert not faults


def shown(page):
    return page.locator("article:visible h2").all_text_contents()


def groups(page):
    return page.evaluate("""Object.fromEntries([...document.querySelectorAll("section")].map(
        (group) => [group.className, [...group.querySelectorAll("article h2")].map(
            (title) => title.textContent)]))""")


def tick(page, topic):
    page.evaluate("picker.open = true")
    page.locator("#topics label", has_text=re.compile(f"^{re.escape(topic)} ")).click()


def test_it_opens_on_her_topics_with_the_clear_books_first(show):
    assert list(groups(show(SHELF)).items()) == [
        ("clear", ["Calm", "The Keeper’s Café"]),
        ("possible", ["Doubtful"]),
        ("unknown", ["Locked", "Torn"]),
        ("found", ["Grim", "Sad", "Tagged"]),
    ]


def test_another_topic_is_never_clear_unless_it_was_read_closely(show):
    page = show([*SHELF, *asked([book("Thorough", options={"thorough": True})], suicide="minor")])
    tick(page, "blood")
    assert (groups(page)["clear"], groups(page)["quick"]) == (["Thorough"], ["Calm"])
    tick(page, "underage")
    assert list(groups(page)) == ["unknown", "found"]
    page.click("#restore")
    assert len(groups(page)["clear"]) == 3


def test_one_group_is_shown_alone_until_no_topic_is_ticked(show):
    page = show(SHELF)
    assert page.is_checked("[name=group][value='']")
    page.check("[name=group][value=possible]")
    assert shown(page) == ["Doubtful"]
    tick(page, "suicide")
    assert len(shown(page)) == len(SHELF)
    assert "death" in page.locator("article", has_text="Grim").locator("[open]").text_content()


def test_the_script_answers_as_the_command_does(show):
    page = show(BOOKS)
    assert list(groups(page)) == [""]
    tick(page, "suicide")
    names = {"not found": "quick"}
    for result in SHELF:
        status = result.avoid["suicide"].status
        assert (result.title or result.id) in groups(page)[names.get(status, status)]


def test_what_is_milder_than_she_minds_is_set_apart_from_the_clear(show):
    page = show(asked(BOOKS, suicide="graphic"))
    assert groups(page)["mild"] == ["Doubtful", "Sad"]
    assert page.locator("section.mild .skips").count() == 0
    assert "suicide from graphic" in page.inner_text("#chosen")


def test_a_card_tells_what_to_skip_and_folds_the_other_warnings(show):
    page = show(SHELF)
    grim = page.locator("article", has_text="Grim")
    grim.scroll_into_view_if_needed()
    grim.get_by_text("To skip: 1 scene, 0.9% of the text").click()
    grim.get_by_text("Part 2, chapter 4, at 75% about 160 words").wait_for()
    for words in ("Zoë Abbot", "graphic"):
        assert words in grim.inner_text()
    for spoiler in ("death", "Her words", "Butler"):
        assert spoiler not in grim.inner_text()
    whole, mark = (grim.locator(f".yours {name}").bounding_box() for name in ("svg", "path"))
    assert 0.74 < (mark["x"] + mark["width"] / 2 - whole["x"]) / whole["width"] < 0.77
    grim.get_by_text("Other warnings").click()
    assert "death" in grim.inner_text()
    tick(page, "death")
    assert "To skip: 1 scene, 1.5% of the text" in grim.text_content()


def test_it_sorts_within_each_group(show):
    page = show(SHELF)
    orders = {
        "level": ["Sad", "Grim", "Tagged"],
        "author": ["Grim", "Sad", "Tagged"],
        "shortest": ["Sad", "Grim", "Tagged"],
        "longest": ["Grim", "Tagged", "Sad"],
    }
    for order, expected in orders.items():
        page.select_option("[name=order]", order)
        assert groups(page)["found"] == expected


def test_search_ignores_case_accents_and_punctuation(show):
    page = show(SHELF)
    searches = {
        "keeper's": ["The Keeper’s Café"],
        "CAFE keepers": ["The Keeper’s Café"],
        "black beauty": ["Calm"],
        "zoe": ["Grim"],
        "nothing": [],
    }
    for words, expected in searches.items():
        page.fill("[name=words]", words)
        assert shown(page) == expected
    assert page.inner_text("#count") == "0 of 8 books"


def test_after_back_the_choice_is_both_shown_and_applied(show):
    page = show(SHELF)
    tick(page, "blood")
    page.check("[name=group][value=found]")
    page.fill("[name=words]", "keeper")
    address = page.url
    page.goto("about:blank")
    page.go_back()
    assert shown(page) == ["The Keeper’s Café"]
    assert page.is_checked("[value=blood]")
    assert page.input_value("[name=words]") == "keeper"
    assert page.url == address


def test_a_page_cut_short_says_so(show):
    def interrupted():
        yield from SHELF[:2]
        raise InterruptedError

    assert show(SHELF).locator("#incomplete").is_hidden()
    page = show(interrupted())
    assert page.locator("#incomplete").is_visible()
    assert shown(page) == ["Locked", "Grim"]


def test_it_works_by_keyboard(show):
    page = show(SHELF)
    for key in ["Tab", "Tab", *"grim", "Enter"]:
        page.keyboard.press(key)
    assert shown(page) == ["Grim"]
    for key in ["Tab", "Tab", "Enter", "Tab", "Space"]:
        page.keyboard.press(key)
    assert page.is_checked("[value=abduction]")
    for key in ["Shift+Tab", "Enter", "Tab", "Tab", "Enter"]:
        page.keyboard.press(key)
    assert page.get_by_text("Her words").is_visible()


@pytest.mark.parametrize("scheme", ["light", "dark"])
def test_text_has_contrast_in_both_schemes(show, scheme):
    page = show(SHELF)
    page.emulate_media(color_scheme=scheme)
    pairs = page.evaluate("""() => {
        const light = (colour) => colour.match(/[\\d.]+/g).slice(0, 3)
            .map((value) => ((value / 255 + 0.055) / 1.055) ** 2.4)
            .reduce((sum, value, n) => sum + value * [0.2126, 0.7152, 0.0722][n], 0);
        const behind = (node) => {
            const colour = getComputedStyle(node).backgroundColor;
            return colour.startsWith("rgba") ? behind(node.parentElement) : colour;
        };
        return [...document.querySelectorAll("h1, h2, p, b, i, span, label, small, summary")]
            .map((node) => [light(getComputedStyle(node).color), light(behind(node))]);
    }""")
    assert (pairs[0][0] > pairs[0][1]) == (scheme == "dark")
    assert min((max(pair) + 0.05) / (min(pair) + 0.05) for pair in pairs) >= 4.5


def test_on_a_phone_the_first_book_is_on_the_first_screen(show):
    page = show(asked([*BOOKS, replace(BOOKS[1], title="W" * 200)], suicide="minor", war="minor"))
    page.set_viewport_size({"width": 360, "height": 640})
    first = page.locator("article").first.bounding_box()
    assert first["y"] + first["height"] < 640
    page.click("#picker summary")
    assert page.evaluate("document.documentElement.scrollWidth") <= 360


def test_titles_authors_and_labels_stay_text(show):
    markup = "'\"></script><img src=x onerror=alert(1)>&amp;"
    found = finding(markup, scene(5, name=markup))
    page = show([book(markup, found, author=markup, scores={markup: 0.9})])
    tick(page, markup)
    page.click(".skips summary")
    assert groups(page) == {"found": [markup]}
    page.locator(".skips li", has_text=markup).wait_for()
    assert page.locator("img").count() == 0


def test_a_long_shelf_is_drawn_a_part_at_a_time(show):
    page = show(SHELF * 375)
    assert page.inner_text("#count") == "3,000 books · 750 not fully assessed"
    assert page.locator("article").count() == 250
    page.click("#more")
    assert page.locator("article").count() == 500
    page.fill("[name=words]", "grim")
    assert page.inner_text("#count") == "375 of 3,000 books"
