"""Any other site: story among asides, pages that keep changing, and automatic checks."""

import pytest
from browser_harness import OPTIONS_URL, until
from made_pages import BLOG_URL, blog
from made_stories import DEATH, QUIET, STORY, assert_no_all_clear
from tiny_model import CALM

from trigcore.frontends.host import manifest

CLEAR = "None of your topics found in this page"
REGISTERED = "async () => (await chrome.scripting.getRegisteredContentScripts()).length"
# It says what the browser would draw in its next frame.
CHANGE = """([code, html]) => new Promise(done => {
    const story = document.getElementById('story');
    eval(code);
    requestAnimationFrame(() => done(getComputedStyle(window.news).visibility));
})"""


def check(browser, html, **options):
    tab = browser.open(BLOG_URL, html, **options)
    browser.press_toolbar_button(tab)
    tab.answer()
    return tab


def test_a_page_is_checked_on_request_and_only_then(reader):
    policy = {"Content-Security-Policy": "default-src 'none'; require-trusted-types-for 'script'"}
    # The browser's own serializer would make ill-formed XML of these.
    odd = '<p @click="a" :b="c" x-on:d>A \x08 word<!-- -- --> and <o:p>more</o:p>.</p>'
    tab = reader.open(BLOG_URL, blog(odd + STORY), policy)
    assert "corpse" in tab.text
    assert not tab.buttons
    for _ in range(2):
        reader.press_toolbar_button(tab)
        until(tab.page, lambda: "Read with scenes folded" in tab.buttons)
        assert "kettle" not in tab.text
        tab.page.keyboard.press("Tab")
        tab.page.keyboard.press("Enter")
        assert "First light" in tab.text
        assert "corpse" not in tab.text
    tab.click("Close")
    assert tab.buttons == ["Show scene: death (moderate)"]


def test_a_press_that_comes_before_its_access_still_checks_the_page(reader):
    reader.worker.evaluate("""() => {
        const { insertCSS } = chrome.scripting;
        chrome.scripting.insertCSS = async () => {
            chrome.scripting.insertCSS = insertCSS;
            throw new Error("Cannot access contents of the page.");
        };
    }""")
    assert CLEAR in check(reader, blog(QUIET)).text


@pytest.mark.parametrize(
    "aside",
    [
        "<section id=comments><p>This reminds me of the day that I found a corpse.</p></section>",
        "<div class=related><h2>You may also like</h2><p>A corpse is found in the well.</p></div>",
        "<textarea readonly>This is the part in which they find a corpse.</textarea>",
    ],
    ids=["comment", "blurb", "text box"],
)
def test_what_stands_beside_the_story_is_possible_and_never_found(reader, aside):
    text = check(reader, blog(QUIET, aside)).text
    assert "death possible only in a note, tag, comment or menu" in text
    assert_no_all_clear(text)


def test_adverts_and_live_counters_leave_the_answer_alone(reader):
    adverts = (
        '<div class="ad-slot"><iframe src="http://127.0.0.2/a" width=300 height=250></iframe></div>'
        '<iframe title="Advertisement" src="http://127.0.0.2/b" width=300 height=250></iframe>'
        '<iframe src="http://127.0.0.2/c" style="width: 1px; height: 1px"></iframe>'
        '<iframe src="http://127.0.0.2/d" style="width: 336px; height: 280px; border: 0"></iframe>'
        '<iframe src="http://127.0.0.2/e" width=300 height=250></iframe>'
    )
    counter = """<p id=counter>1 reading now</p><script>
        ticks = veils = 0;
        setInterval(() => counter.textContent = `${++ticks} reading now`, 50);
        new MutationObserver(() => veils++).observe(counter, {attributes: true});
    </script>"""
    tab = check(reader, blog(QUIET + adverts + QUIET, counter))
    tab.page.evaluate("ticks = veils = 0")
    tab.page.wait_for_function("ticks > 5")
    assert CLEAR in tab.text
    assert "reading now" in tab.text
    assert tab.page.evaluate("veils") == 0


def test_a_frame_that_cannot_be_read_is_no_all_clear(reader):
    frame = '<iframe src="http://127.0.0.2/part-2" width=600 height=400></iframe>'
    text = check(reader, blog(QUIET + frame + QUIET)).text
    assert "in a frame that trigcore cannot read" in text
    assert "death unknown" in text


def test_a_frame_that_grows_ends_the_all_clear(reader):
    frame = '<iframe id=part src="http://127.0.0.2/part-2" width=600 height=0></iframe>'
    tab = check(reader, blog(QUIET + frame + QUIET))
    assert CLEAR in tab.text
    tab.page.evaluate("part.height = 900")
    assert "death unknown" in tab.wait_for("in a frame that trigcore cannot read")


@pytest.mark.parametrize(
    "story",
    [
        f'<iframe width=600 height=400 srcdoc="{STORY}"></iframe>',
        f"<story-part><template shadowrootmode=closed>{STORY}</template></story-part>",
        "<div style='white-space: pre-wrap'>"
        + STORY.replace("<p>", "").replace("</p>", "\n").replace("<em>", "").replace("</em>", "")
        + "</div>",
    ],
    ids=["frame", "shadow root", "one text node"],
)
def test_a_scene_is_folded_wherever_the_page_keeps_it(reader, story):
    tab = check(reader, blog(story))
    tab.click("Read with scenes folded")
    text = tab.page.frames[-1].inner_text("body") if "iframe" in story else tab.text
    assert "First light came." in text
    assert "Last of all she slept." in text
    assert "corpse" not in text


@pytest.mark.parametrize("sign", ["Loading chapter 2…", "<progress></progress>"])
def test_a_page_that_is_still_loading_gets_no_all_clear(reader, sign):
    tab = check(reader, blog(f"<p>{CALM * 3}</p><div id=text>{sign}</div>"))
    assert "still loading" in tab.text
    assert_no_all_clear(tab.text)
    tab.page.evaluate("html => text.innerHTML = html", QUIET.replace("cat", "dog"))
    assert "the dog slept" in tab.wait_for(CLEAR)


def test_an_empty_page_gets_no_all_clear(reader):
    assert_no_all_clear(check(reader, blog("")).text)


def test_the_all_clear_waits_for_the_load_event(reader):
    held = []
    reader.serve(BLOG_URL, blog(QUIET, '<script async src="/slow.js"></script>'))
    tab = reader.open("about:blank")
    tab.page.route("**/slow.js", lambda route: held.append(route))
    tab.page.goto(BLOG_URL, wait_until="domcontentloaded")
    reader.press_toolbar_button(tab)
    assert_no_all_clear(tab.wait_for("still loading"))
    held[0].fulfill(body="")
    assert "kettle" in tab.wait_for(CLEAR)


@pytest.mark.parametrize(
    "change",
    [
        "story.insertAdjacentHTML('beforeend', html); news = story.querySelector('em')",
        "story.innerHTML = html; history.pushState({}, '', '/2'); news = story.querySelector('em')",
        "news = story.querySelector('p'); news.firstChild.data += ' There lay the corpse.'",
        "document.body = news = document.createElement('body'); news.innerHTML = html",
    ],
    ids=["on scrolling", "next part", "edited", "new body"],
)
def test_text_that_arrives_later_is_veiled_and_checked(reader, change):
    tab = check(reader, blog(QUIET))
    assert CLEAR in tab.text
    tab.click("Close")
    assert tab.page.evaluate(CHANGE, [change, STORY]) == "hidden"
    assert "corpse" not in tab.wait_for("death found")
    tab.click("Read with scenes folded")
    assert "Show scene: death (moderate)" in tab.buttons
    assert "corpse" not in tab.text


def test_later_text_appears_by_itself_if_it_brings_nothing_new(reader):
    tab = check(reader, blog(STORY))
    tab.click("Read with scenes folded")
    append = "story.insertAdjacentHTML('beforeend', html); news = story.lastElementChild"
    assert tab.page.evaluate(CHANGE, [append, f"{DEATH}{QUIET}<p>Spring came.</p>"]) == "hidden"
    assert "corpse" not in tab.wait_for("Spring came.")
    assert tab.buttons.count("Show scene: death (moderate)") == 2

    redraw = "story.innerHTML = html; news = story.querySelector('em')"
    assert tab.page.evaluate(CHANGE, [redraw, STORY]) == "hidden"
    until(tab.page, lambda: tab.buttons.count("Show scene: death (moderate)") == 1)
    tab.page.evaluate("for (const p of story.children) p.removeAttribute('data-trigcore-fold')")
    assert "corpse" not in tab.text


def test_going_back_within_a_page_does_not_keep_the_later_all_clear(reader):
    tab = check(reader, blog(QUIET, f"<section id=comments>{DEATH}</section>"))
    tab.click("Show it anyway")
    first = tab.page.inner_html("main")
    go = """([path, html]) => {
        history.pushState({}, '', path);
        document.querySelector('main').innerHTML = html;
    }"""
    tab.page.evaluate(go, ["/2", QUIET.replace("cat", "dog")])
    tab.wait_for(CLEAR)
    tab.page.evaluate(go, ["/blog", first])
    assert "corpse" not in tab.wait_for("death possible")


def test_a_hidden_part_is_checked_as_story_once_it_is_shown(reader):
    tab = check(reader, blog(f"{QUIET * 2}<div id=news hidden>{DEATH}</div>"))
    assert "death possible" in tab.text
    tab.click("Show it anyway")
    assert tab.page.evaluate(CHANGE, ["news.hidden = false", ""]) == "hidden"
    assert "corpse" not in tab.wait_for("death found")


def test_the_box_outlives_a_redraw_and_a_modal_dialog(reader):
    tab = check(reader, blog(STORY, "<dialog id=cookies>Cookies?</dialog>"))
    tab.page.evaluate("document.querySelector('trigcore-panel').remove(); cookies.showModal()")
    tab.click("Read with scenes folded")
    tab.wait_for("Cookies?")


def consent(browser, origin):
    """No test can press the browser's own prompt, so this is done in its settings."""
    add = "([id, origin]) => chrome.developerPrivate.addHostPermission(id, origin)"
    browser.open("chrome://extensions").page.evaluate(add, [manifest.CHROME_EXTENSION_ID, origin])


def test_a_chosen_site_is_checked_as_it_loads_and_no_other(reader):
    granted = "async () => (await chrome.permissions.getAll()).origins"
    before = reader.worker.evaluate(granted)
    consent(reader, "*://127.0.0.1/*")

    tab = check(reader, blog(QUIET))
    assert reader.worker.evaluate(granted) == before
    with reader.context.expect_page() as opened:
        tab.click("Always check this site")
    options = opened.value
    options.get_by_text("Check this site automatically").click()
    options.get_by_text("will be checked as they load").wait_for()
    assert options.url.startswith(OPTIONS_URL)
    assert {*reader.worker.evaluate(granted)} - {*before} == {"*://127.0.0.1/*"}
    until(options, lambda: reader.worker.evaluate(REGISTERED))
    try:
        early = "<script>atLoad = getComputedStyle(story).visibility</script>"
        tab = reader.open(BLOG_URL, blog(STORY, early))
        assert tab.page.evaluate("atLoad") == "hidden"
        assert "death found" in tab.answer()
        assert "corpse" in reader.open("http://127.0.0.2/blog", blog(STORY)).text
    finally:
        options.get_by_text("Stop checking").click()
        until(options, lambda: not reader.worker.evaluate(REGISTERED))
    assert "corpse" in reader.open(BLOG_URL).text


def test_a_site_typed_without_www_is_checked_with_it(reader):
    consent(reader, "*://*.stories.example/*")
    options = reader.open(OPTIONS_URL).page
    options.locator("[name=site]").fill("stories.example")
    options.get_by_text("Check this site automatically").click()
    until(options, lambda: reader.worker.evaluate(REGISTERED))
    try:
        assert "death found" in reader.open("https://www.stories.example/", blog(STORY)).answer()
    finally:
        options.get_by_text("Stop checking").click()
        until(options, lambda: not reader.worker.evaluate(REGISTERED))


def test_a_page_that_may_not_be_read_says_so(reader):
    tab = reader.open("chrome://version/")
    reader.press_toolbar_button(tab)
    title = """async () => {
        const [{id}] = await chrome.tabs.query({active: true, lastFocusedWindow: true});
        return chrome.action.getTitle({tabId: id});
    }"""
    until(tab.page, lambda: reader.worker.evaluate(title).startswith("Not checked"))
