"""Real Chromium with the extension and the host, cut off from every network."""

import shutil
import subprocess
import sys
import time
from contextlib import contextmanager
from html import escape
from pathlib import Path

from trigcore.frontends.host import manifest

EXTENSION = Path(__file__).parents[2] / "integrations" / "browser"
OPTIONS_URL = f"chrome-extension://{manifest.CHROME_EXTENSION_ID}/options.html"
WORK_URL = "https://archiveofourown.org/works/1"
PATIENCE = 60
FLAGS = [
    *("--disable-gpu", "--disable-quic", "--no-first-run", "--disable-background-networking"),
    *("--disable-component-update", "--disable-sync", "--no-proxy-server"),
    "--host-resolver-rules=MAP * ~NOTFOUND",
    "--enable-unsafe-extension-debugging",  # lets a test press the toolbar button
    f"--load-extension={EXTENSION}",
]


def find_chromium():
    return shutil.which("chromium") or shutil.which("chromium-browser")


def ao3_work(*chapters, title="A Work", tags=(), notes="Thanks for reading.", one_of_several=False):
    """A work in the archive's markup. Chapters are HTML."""
    links = "".join(f'<li><a class="tag" href="#">{escape(tag)}</a></li>' for tag in tags)
    body = "".join(
        f'<div class="chapter" id="chapter-{n}"><div class="chapter preface group">'
        f'<h3 class="title">Chapter {n}</h3><blockquote class="userstuff">{notes}</blockquote>'
        '</div><div class="userstuff module" role="article">'
        f'<h3 class="landmark heading">Chapter Text</h3>{chapter}</div></div>'
        for n, chapter in enumerate(chapters, 1)
    )
    entire = '<ul><li class="chapter entire"><a href="#">Entire Work</a></li></ul>'
    return (
        f"<!doctype html><title>{escape(title)}</title>{entire * one_of_several}"
        '<dl class="work meta group"><dt>Additional Tags:</dt>'
        f'<dd class="freeform tags"><ul class="commas">{links}</ul></dd></dl><div id="workskin">'
        f'<div class="preface group"><h2 class="title heading">{escape(title)}</h2></div>'
        f'<div id="chapters" role="article">{body}</div></div>'
    )


class Browser:
    def __init__(self, context, profile):
        self.context = context
        self.profile = profile
        self.launcher = manifest.locate("chromium", profile).launcher
        self._served = {}
        context.set_default_timeout(PATIENCE * 1000)
        context.route(lambda url: url.startswith("http"), self._serve)
        self.worker = (context.service_workers or [context.wait_for_event("serviceworker")])[0]
        # A new install opens the topics page. Let it, so that it takes no later tab's focus.
        until(context.pages[0], lambda: any(page.url == OPTIONS_URL for page in context.pages))

    def _serve(self, route):
        if route.request.url in self._served:
            body, headers = self._served[route.request.url]
            route.fulfill(body=body, content_type="text/html; charset=utf-8", headers=headers)
        else:
            route.abort()

    def open(self, url, html=None, headers=None):
        """`html` is handed to the browser as the page at `url`; nothing is ever fetched."""
        if html is not None:
            self._served[url] = html, headers or {}
        page = self.context.new_page()
        page.goto(url)
        return Tab(page)

    def choose(self, *topics):
        self.worker.evaluate(
            "topics => chrome.storage.local.set({topics, sensitivity: 'normal'})", list(topics)
        )

    def stop_host(self):
        self.worker.evaluate("hangUp()")

    def press_toolbar_button(self, tab):
        session = self.context.browser.new_browser_cdp_session()
        tabs = session.send("Target.getTargets", {"filter": [{"type": "tab"}]})["targetInfos"]
        (target,) = (each["targetId"] for each in tabs if each["url"] == tab.page.url)
        action = {"id": manifest.CHROME_EXTENSION_ID, "targetId": target}
        session.send("Extensions.triggerAction", action)
        session.detach()


class Tab:
    """A page as a screen reader has it: closed shadow roots are in, and hidden text is out."""

    def __init__(self, page):
        self.page = page
        self._session = page.context.new_cdp_session(page)

    def _nodes(self, role):
        tree = self._session.send("Accessibility.getFullAXTree")["nodes"]
        by_id = {node["nodeId"]: node for node in tree}

        def in_order(node):
            if not node["ignored"] and node["role"]["value"] == role:
                yield node
            for child in node.get("childIds", ()):
                if child in by_id:
                    yield from in_order(by_id[child])

        return list(in_order(tree[0]))

    @property
    def text(self):
        names = (node["name"]["value"] for node in self._nodes("StaticText"))
        return " ".join(" ".join(names).split())

    @property
    def buttons(self):
        return [node["name"]["value"] for node in self._nodes("button")]

    def wait_for(self, words):
        until(self.page, lambda: words in self.text, lambda: f"no {words!r} in {self.text!r}")
        return self.text

    def answer(self):
        """The page's text, once the extension has its reply."""
        until(self.page, lambda: "Choose topics" in self.buttons and "Checking" not in self.text)
        return self.text

    def _button(self, name):
        named = [node for node in self._nodes("button") if node["name"]["value"] == name]
        assert named, f"no {name!r} among {self.buttons}"
        return {"backendNodeId": named[0]["backendDOMNodeId"]}

    def click(self, name):
        button = self._button(name)
        self._session.send("DOM.scrollIntoViewIfNeeded", button)
        x, y, *_ = self._session.send("DOM.getContentQuads", button)["quads"][0]
        self.page.mouse.click(x + 8, y + 8)


def until(page, holds, failure=lambda: "it never came to hold"):
    deadline = time.monotonic() + PATIENCE
    while not holds():
        assert time.monotonic() < deadline, failure()
        page.wait_for_timeout(100)


@contextmanager
def launch(profile, model, **options):
    from playwright.sync_api import sync_playwright

    install = ["host", "install", "chromium", "--profile", profile, "--model", model]
    subprocess.run([sys.executable, "-m", "trigcore", *install], check=True)
    with sync_playwright() as playwright:
        context = playwright.chromium.launch_persistent_context(
            profile,
            executable_path=find_chromium(),
            args=FLAGS,
            ignore_default_args=["--disable-extensions"],
            **options,
        )
        try:
            yield Browser(context, profile)
        finally:
            context.close()
