"""The zip for Firefox's store, in real Firefox. Its only network is a proxy with two pages."""

import json
import shutil
import subprocess
import sys
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from threading import Thread
from zipfile import ZipFile

import pytest
from browser_harness import EXTENSION, PATIENCE, give_up
from made_pages import ao3_work, blog
from made_stories import DEATH, QUIET, STORY

from trigcore.frontends.host import manifest
from trigcore.profile import PATH_VARIABLE

WORK_URL = "http://insecure.archiveofourown.org/works/1"
BLOG_URL = "http://stories.example/blog"
PAGES = {WORK_URL: ao3_work(STORY), BLOG_URL: blog(QUIET)}


class Pages(BaseHTTPRequestHandler):
    def do_GET(self):
        self.send_response(200 if self.path in PAGES else 404)
        self.send_header("Content-Type", "text/html; charset=utf-8")
        self.send_header("Content-Security-Policy", "default-src 'none'")
        self.end_headers()
        self.wfile.write(PAGES.get(self.path, "").encode())

    def log_message(self, *_):
        pass


@pytest.fixture(scope="module")
def packed(tmp_path_factory):
    folder = tmp_path_factory.mktemp("packed")
    subprocess.run([sys.executable, EXTENSION / "pack.py", "--output", folder], check=True)
    return folder


@pytest.fixture
def proxy():
    with ThreadingHTTPServer(("127.0.0.1", 0), Pages) as server:
        Thread(target=server.serve_forever, daemon=True).start()
        yield server.server_port
        server.shutdown()


@pytest.fixture
def firefox(packed, proxy, tiny_model, tmp_path, monkeypatch):
    if not (program := shutil.which("firefox-esr") or shutil.which("firefox")):
        give_up("this test needs Firefox on PATH")
    if sys.platform != "linux":
        pytest.skip("elsewhere the host cannot be installed for one test alone")
    from marionette_driver.addons import Addons
    from marionette_driver.marionette import Marionette

    monkeypatch.setenv("HOME", str(tmp_path))
    monkeypatch.setenv(PATH_VARIABLE, str(tmp_path / "profile.toml"))
    monkeypatch.delenv("XDG_CONFIG_HOME", raising=False)
    manifest.install("firefox", manifest.locate("firefox", None), (), ["--model", str(tiny_model)])
    preferences = {
        "network.proxy.type": 1,
        "network.proxy.failover_direct": False,
        "network.proxy.allow_bypass": False,
        "network.dns.disabled": True,
        **{f"network.proxy.{scheme}": "127.0.0.1" for scheme in ("http", "ssl")},
        **{f"network.proxy.{scheme}_port": proxy for scheme in ("http", "ssl")},
        "network.stricttransportsecurity.preloadlist": False,
        "dom.security.https_first": False,
        "extensions.webextOptionalPermissionPrompts": False,  # she says yes
        "marionette.port": 0,  # any free one
    }
    (folder := tmp_path / "firefox").mkdir()
    lines = (f"user_pref({json.dumps(k)}, {json.dumps(v)});\n" for k, v in preferences.items())
    (folder / "user.js").write_text("".join(lines))
    command = [program, "--headless", "--marionette", "--remote-allow-system-access"]
    with subprocess.Popen([*command, "--profile", folder]) as process:
        try:
            port = folder / "MarionetteActivePort"
            driver = Marionette(
                "127.0.0.1", wait_for(lambda: port.exists() and int(port.read_text() or 0))
            )
            driver.start_session()
            Addons(driver).install(str(packed / "trigcore-firefox.zip"), temp=True)
            yield driver
        finally:
            process.terminate()


def wait_for(find):
    from marionette_driver import Wait, errors

    gone = (errors.NoSuchElementException, errors.StaleElementException)
    return Wait(None, PATIENCE, 0.2, ignored_exceptions=gone).until(lambda _: find())


def test_each_store_gets_its_own_manifest_and_every_file(packed):
    source = json.loads((EXTENSION / "manifest.json").read_text())
    assert source["permissions"] == ["activeTab", "nativeMessaging", "scripting", "storage"]
    assert not {"host_permissions", "web_accessible_resources"} & set(source)
    assert source["browser_specific_settings"]["gecko"]["id"] == manifest.FIREFOX_EXTENSION_ID
    for store, background in (("chrome", "service_worker"), ("firefox", "scripts")):
        with ZipFile(packed / f"trigcore-{store}.zip") as archive:
            declared, names = json.loads(archive.read("manifest.json")), set(archive.namelist())
        assert "key" not in declared
        assert set(declared["background"]) == {background, "type"}
        [scripts] = declared["content_scripts"]
        assert {*scripts["js"], *scripts["css"], *declared["icons"].values()} <= names
        assert "pack.py" not in names


def test_the_main_path_in_firefox(firefox):
    def find(selector):
        return wait_for(lambda: firefox.find_element("css selector", selector))

    def within(holder, selector):
        return firefox.find_element("css selector", holder).shadow_root.find_element(
            "css selector", selector
        )

    def says(words):
        wait_for(lambda: words in within("trigcore-panel", "section").text)

    def readable():
        return firefox.execute_script("return document.body.innerText")

    def is_options(handle):
        firefox.switch_to_window(handle)
        return firefox.get_url().endswith("options.html")

    wait_for(lambda: any(map(is_options, firefox.window_handles)))
    find("[value=death]").click()
    wait_for(lambda: find("#status").text == "Saved: 1 topic.")
    find("[name=site]").send_keys(BLOG_URL)
    find("#new-site button").click()
    wait_for(lambda: find("#sites").text.split() == ["stories.example", "Stop", "checking"])

    firefox.navigate(WORK_URL)
    says("Before you read: 1 of your topics")
    assert "First light" not in readable()
    within("trigcore-panel", "button").click()
    assert "First light" in readable()
    assert "corpse" not in readable()
    within("trigcore-fold", "button").click()
    assert "corpse" in readable()

    firefox.navigate(BLOG_URL)
    says("None of your topics found in this page")
    assert "kettle" in readable()
    append = "document.getElementById('story').insertAdjacentHTML('beforeend', arguments[0])"
    firefox.execute_script(append, [DEATH])
    assert "corpse" not in readable()
    says("Before you read: 1 of your topics")
