"""examples/reader in real Chromium, with epub.js and a real server."""

import os
import re
from contextlib import contextmanager
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from threading import Thread

import pytest
from browser_harness import find_chromium
from readers import books
from tiny_model import CALM

from trigcore.frontends.requests import Engine
from trigcore.frontends.server.app import build_server, listen
from trigcore.frontends.server.routes import Service
from trigcore.readers import read_bytes
from trigcore.readers.blocks import plain_letters

READER = Path(__file__).parents[2] / "examples" / "reader"
RESOLVE = """async locators => {
    const { loadSection, partsOf, rangeOf } = await import("./locators.js");
    const book = ePub();
    await book.open(await document.querySelector("[type=file]").files[0].arrayBuffer());
    const found = [];
    for (const locator of locators) {
        let text = "";
        for (const part of partsOf(locator)) {
            const content = rangeOf(await loadSection(book, part), part).cloneContents();
            for (const gloss of content.querySelectorAll("rt, rp")) gloss.remove();
            text += content.textContent;
        }
        found.push({ text, url: book.spine.get(locator.cfi).url });
    }
    return found;
}"""
PAGES = {
    "one.xhtml": f"<h1>Chapter 1</h1><p>{CALM * 3}</p>",
    "twö words.html": f'<h1>Chapter 2</h1><a id="x"/>{f"<p>{CALM * 3}</p>" * 5}'
    "<p><i>They</i><b> found</b> 😀<!-- a comment --> a <![CDATA[corpse]]>.</p>"
    f"{f'<p>{CALM * 3}</p>' * 5}<p>It closes here.</p>",
}
AWKWARD = books.zipped(
    {
        "META-INF/container.xml": '<container><rootfile full-path="OPS/a.opf"/></container>',
        "OPS/a.opf": '<package><metadata/><manifest><item id="a" href="one.xhtml"/>'
        '<item id="b" href="tw%C3%B6%20words.html"/></manifest>'
        '<spine><itemref idref="a"/><itemref idref="b"/></spine></package>',
        **{f"OPS/{name}": books.page(body) for name, body in PAGES.items()},
    }
)


class Files(SimpleHTTPRequestHandler):
    def log_message(self, *_):
        pass


@contextmanager
def running(serve, stop):
    thread = Thread(target=serve)
    thread.start()
    try:
        yield
    finally:
        stop()
        thread.join()


@pytest.fixture(scope="module")
def open_reader(one_chromium, tagger):
    if not (READER / "node_modules").is_dir():
        give_up = pytest.fail if os.environ.get("CI") else pytest.skip
        give_up("run `npm ci --ignore-scripts` in examples/reader")
    files = ThreadingHTTPServer(("127.0.0.1", 0), partial(Files, directory=READER))
    origin = f"http://127.0.0.1:{files.server_port}"
    engine = build_server(Service(Engine(tagger), 8, 4), [origin])
    # The extension's browser is cut off from loopback too, so this is a second one.
    browser = one_chromium.context.browser.browser_type.launch(
        executable_path=find_chromium(),
        args=["--no-proxy-server", "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"],
    )
    with (
        files,
        browser,
        listen("127.0.0.1", 0) as listener,
        running(files.serve_forever, files.shutdown),
        running(lambda: engine.run([listener]), lambda: setattr(engine, "should_exit", True)),
    ):
        page = browser.new_page()
        page.set_default_timeout(60_000)

        def choose(content):
            page.goto(f"{origin}/?port={listener.getsockname()[1]}")
            file = {"name": "a.epub", "mimeType": "application/epub+zip", "buffer": content}
            page.get_by_label("Book").set_input_files(file)
            return page

        yield choose


def read(page, avoid):
    page.get_by_label("Avoid").fill(avoid)
    page.get_by_role("button", name="Open").click()
    page.get_by_role("status").filter(has_not_text="Checking").wait_for()
    return page.get_by_role("status").inner_text()


def is_same_text(in_range, passage):
    """But for spacing, and for notes' marks inside the range, which the reading leaves out."""
    in_range, passage = ("".join(plain_letters(each).split()) for each in (in_range, passage))
    return in_range == passage or re.fullmatch(
        "[][0-9*↩\ufe0e]*".join(map(re.escape, passage)), in_range
    )


def test_a_scene_is_folded_until_she_opens_it(open_reader):
    page = open_reader(AWKWARD)
    assert read(page, "death, blood") == "death: found. blood: not found."
    page.get_by_role("button", name="Next").click()
    shown = page.frame_locator("iframe").locator("body")
    button = shown.get_by_role("button", name="Folded: death")
    button.wait_for()
    assert "corpse" not in shown.inner_text()
    assert "It closes here." in shown.inner_text()
    button.click()
    assert "They found 😀 a corpse." in shown.inner_text()


def test_a_book_that_was_not_checked_is_not_shown(open_reader):
    page = open_reader(AWKWARD)
    assert read(page, "daeth").startswith("The book is not shown.")
    assert page.locator("iframe").count() == 0


def test_every_cfi_in_the_shared_epubs_resolves_to_its_text(open_reader, shared_data, tagger):
    """A passage runs from one paragraph to another, so each paragraph is tried as one too."""
    paths = sorted((shared_data / "files").rglob("*.epub"))
    passages = 0
    for path in paths:
        document = read_bytes(path.read_bytes(), path.name)
        text, result = document.text, tagger.tag_document(document)
        found = [(p.start, p.end) for finding in result.findings for p in finding.passages]
        lines = [match.span() for match in re.finditer(r"\S.*", text)]
        # The poem has the marks of notes and lines between its paragraphs.
        runs = [(lines[n][0], lines[n + 9][1]) for n in range(0, len(lines) - 9, 10)]
        spans = [*found, *lines, *(runs if "wasteland" in path.name else ())]
        locators = document.source.locate(spans)
        page = open_reader(path.read_bytes())
        resolved = page.evaluate(RESOLVE, [locator.to_dict() for locator in locators])
        for (start, end), locator, each in zip(spans, locators, resolved, strict=True):
            assert is_same_text(each["text"], text[start:end]), (path.name, locator)
            # The comic's spine names pictures, for which one page of text stands in.
            assert each["url"] == f"/{locator.href}" or "haruko" in path.name
        passages += len(found)
    assert len(paths) > 10 and passages > 10


def test_a_locator_converts_to_one_that_readium_reads(open_reader, tagger):
    [passage] = tagger.tag_bytes(AWKWARD, "a.epub").warnings[0].passages
    converted = open_reader(AWKWARD).evaluate(
        """async ours => {
            const { toReadium } = await import("./locators.js");
            const { Locator } = await import("./node_modules/@readium/shared/dist/index.js");
            return Locator.deserialize(toReadium(ours)).serialize();
        }""",
        passage.locator.to_dict(),
    )
    partial_cfi = converted["locations"].pop("partialCfi")
    assert f"epubcfi(/6/4!{partial_cfi})" == passage.locator.cfi
    assert converted == {
        "href": "OPS/tw%C3%B6%20words.html",
        "type": "application/xhtml+xml",
        "locations": {"fragments": [], "progression": passage.locator.progression},
    }
