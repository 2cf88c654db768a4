"""Real Chromium with the extension and the host, cut off from every network."""

import os
import shlex
import shutil
import subprocess
import sys
import time
from contextlib import contextmanager
from pathlib import Path

import psutil
import pytest

from trigcore.frontends.host import manifest
from trigcore.profile import PATH_VARIABLE

EXTENSION = Path(__file__).parents[2] / "integrations" / "browser"
OPTIONS_URL = f"chrome-extension://{manifest.CHROME_EXTENSION_ID}/options/options.html"
PATIENCE = 60
FLAGS = [
    *("--disable-gpu", "--disable-quic", "--no-first-run", "--disable-background-networking"),
    *("--disable-component-update", "--disable-sync", "--no-proxy-server"),
    "--host-resolver-rules=MAP * ~NOTFOUND",
    "--enable-unsafe-extension-debugging",  # lets a test press the toolbar button
    f"--load-extension={EXTENSION}",
]


def give_up(reason):
    (pytest.fail if os.environ.get("CI") else pytest.skip)(reason)


def find_chromium():
    return shutil.which("chromium") or shutil.which("chromium-browser")


class Browser:
    def __init__(self, context, profile):
        self.context = context
        self.reader_profile = profile / "profile.toml"
        self.launcher = manifest.locate("chromium", profile).launcher
        self.requested = []
        self._served = {}
        self._pid_file = profile / "host.pid"
        context.set_default_timeout(PATIENCE * 1000)
        context.route(lambda url: url.startswith("http"), self._serve)
        self.worker = (context.service_workers or [context.wait_for_event("serviceworker")])[0]
        # A new install opens the topics page. Let it, so that it takes no later tab's focus.
        until(context.pages[0], lambda: any(page.url == OPTIONS_URL for page in context.pages))
        options = next(page for page in context.pages if page.url == OPTIONS_URL)
        options.get_by_text("Connected to the model").wait_for()
        options.goto("about:blank")  # it would start the host whenever it got the focus

    def _serve(self, route):
        self.requested.append(route.request.url)
        if route.request.url in self._served:
            body, headers = self._served[route.request.url]
            route.fulfill(body=body, content_type="text/html; charset=utf-8", headers=headers)
        else:
            route.abort()

    def serve(self, url, html, headers=None):
        self._served[url] = html, headers or {}

    def open(self, url, html=None, headers=None):
        """`html` is handed to the browser as the page at `url`; nothing is ever fetched."""
        if html is not None:
            self.serve(url, html, headers)
        page = self.context.new_page()
        page.goto(url)
        return Tab(page)

    def choose(self, *topics):
        lines = (f'"{topic}" = "minor"\n' for topic in topics)
        self.reader_profile.write_text("[avoid]\n" + "".join(lines))
        self.worker.evaluate("chrome.storage.local.clear()")

    @property
    def host(self):
        """The host's process, if this browser has one running."""
        ours = psutil.Process().children(recursive=True)
        return next((p for p in ours if p.pid == int(self._pid_file.read_text())), None)

    def kill_host(self):
        if host := self.host:
            host.kill()
            until(self.context.pages[0], lambda: not host.is_running())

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
        until(
            self.page,
            lambda: {"Choose topics", "Details"} & {*self.buttons} and "Checking" not in self.text,
            lambda: f"no answer in {self.text!r}",
        )
        return self.text

    def _button(self, name):
        named = [node for node in self._nodes("button") if node["name"]["value"] == name]
        return {"backendNodeId": named[0]["backendDOMNodeId"]}

    def click(self, name):
        until(self.page, lambda: name in self.buttons, lambda: f"no {name!r} in {self.buttons}")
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
    launcher = manifest.locate("chromium", profile).launcher
    note_pid = f"echo $$ >{shlex.quote(str(profile / 'host.pid'))}\nexec "
    launcher.write_text(launcher.read_text().replace("exec ", note_pid))
    with sync_playwright() as playwright:
        context = playwright.chromium.launch_persistent_context(
            profile,
            executable_path=find_chromium(),
            args=FLAGS,
            env=os.environ | {PATH_VARIABLE: str(profile / "profile.toml")},
            ignore_default_args=["--disable-extensions"],
            **options,
        )
        try:
            yield Browser(context, profile)
        finally:
            context.close()
