from dataclasses import replace

import pytest
from tiny_model import CALM

from trigcore.document import AuthorTags, Chapter, Document, Unreadable
from trigcore.errors import InputError
from trigcore.reports import write_report

QUIET = CALM * 20


@pytest.fixture(scope="module")
def shelf(tagger):
    def book(title, *chapters, **fields):
        return Document(f"{title}.epub", tuple(map(Chapter, chapters)), title, **fields)

    documents = [
        Unreadable("Locked", InputError("drm", "The book has DRM.")),
        book("Calm", QUIET),
        book("Grim", QUIET, QUIET, QUIET, f"A corpse lay in the road. {QUIET}"),
        book("Bloody", f"{QUIET} He was bleeding."),
        book("Torn", QUIET, unread=InputError("damaged", "A chapter is missing.")),
        book("Tagged", QUIET, tags=AuthorTags(("MCD",), ("death",), "tagged")),
    ]
    return list(tagger.with_options(quotes=True).tag_documents(documents))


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


def unknown(page):
    return page.locator("article:visible", has_text="Unknown:").locator("h2").all_text_contents()


def test_a_filter_keeps_and_marks_the_books_that_it_cannot_judge(show, shelf):
    page = show(shelf)
    assert page.inner_text("#count") == "6 books · 2 not fully assessed"
    page.check("[value=death]")
    assert shown(page) == ["Locked", "Grim", "Torn", "Tagged"]
    assert unknown(page) == ["Locked", "Torn"]
    page.check("[value=without]")
    assert shown(page) == ["Locked", "Calm", "Bloody", "Torn"]
    assert unknown(page) == ["Locked", "Torn"]
    assert page.inner_text("#count") == "4 of 6 books · 2 with none of them found · 2 unknown"
    page.check("[value=blood]")
    assert shown(page) == ["Locked", "Calm", "Torn"]
    page.click("[type=reset]")
    page.get_by_text("6 books · 2 not fully assessed").wait_for()
    assert not unknown(page)


def test_a_topic_that_is_not_assessed_is_never_absent(show, shelf):
    page = show(shelf)
    page.check("[value=underage]")
    page.check("[value=without]")
    assert len(unknown(page)) == len(shelf)
    assert "0 with none of them found" in page.inner_text("#count")


def test_a_page_cut_short_says_so(show, shelf):
    def interrupted():
        yield from shelf[:2]
        raise InterruptedError

    assert show(shelf).locator("#incomplete").is_hidden()
    page = show(interrupted())
    assert page.locator("#incomplete").is_visible()
    assert shown(page) == ["Locked", "Calm"]


def test_the_strip_marks_where_the_warning_falls(show, shelf):
    strip = show(shelf).locator("[data-topic=death] svg")
    whole, mark = strip.bounding_box(), strip.locator("path").bounding_box()
    middle = (mark["x"] + mark["width"] / 2 - whole["x"]) / whole["width"]
    assert 0.75 < middle < 0.8


def test_it_works_by_keyboard(show, shelf):
    page = show(shelf)
    quote = page.get_by_text("A corpse lay")
    for key in ["Tab", "Tab", *"grim", "Enter"]:
        page.keyboard.press(key)
    assert shown(page) == ["Grim"]
    for key in ["Tab", "ArrowRight", "Tab", "Space"]:
        page.keyboard.press(key)
    assert page.is_checked("[value=without]")
    assert unknown(page) == ["Grim"]
    assert quote.is_hidden()
    for key in ["Shift+Tab"] * 3 + ["Enter", "Tab", "Enter"]:
        page.keyboard.press(key)
    assert quote.is_visible()


@pytest.mark.parametrize("scheme", ["light", "dark"])
def test_text_has_contrast_in_both_schemes(show, shelf, scheme):
    page = show(shelf)
    page.emulate_media(color_scheme=scheme)
    page.check("[value=death]")
    pairs = page.evaluate("""() => {
        const light = (colour) => colour.match(/[\\d.]+/g).slice(0, 3)
            .map((value) => ((value / 255 + 0.055) / 1.055) ** 2.4)
            .reduce((sum, value, n) => sum + value * [0.2126, 0.7152, 0.0722][n], 0);
        const behind = (node) => {
            const colour = getComputedStyle(node).backgroundColor;
            return colour.startsWith("rgba") ? behind(node.parentElement) : colour;
        };
        return [...document.querySelectorAll("body :is(h1, h2, p, span, label, small, summary)")]
            .map((node) => [light(getComputedStyle(node).color), light(behind(node))]);
    }""")
    assert {ink > ground for ink, ground in pairs} == {scheme == "dark"}
    assert min((max(pair) + 0.05) / (min(pair) + 0.05) for pair in pairs) >= 4.5


def test_it_fits_a_phone(show, shelf):
    page = show([*shelf, replace(shelf[2], title="W" * 200)])
    page.set_viewport_size({"width": 360, "height": 2400})
    assert page.evaluate("document.documentElement.scrollWidth") <= 360


def test_titles_and_labels_stay_text(show, shelf):
    markup = '"></script><img src=x onerror=alert(1)>&amp;'
    page = show([replace(shelf[1], id=markup, title=markup, scores={markup: 0.0})])
    assert shown(page) == [markup]
    page.get_by_role("checkbox", name=markup).check()
    assert shown(page) == []
    assert page.locator("img").count() == 0


def test_a_long_shelf_lays_out_only_what_is_on_screen(show, shelf):
    page = show(shelf * 500)
    page.check("[value=blood]")
    assert page.inner_text("#count").startswith("1,500 of 3,000 books")
    laid_out = page.evaluate("""[...document.querySelectorAll("h2")]
        .filter((title) => title.checkVisibility({contentVisibilityAuto: true})).length""")
    assert 0 < laid_out < 100
