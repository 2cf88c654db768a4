from importlib.util import find_spec

import pytest
from browser_harness import find_chromium, give_up, launch


@pytest.fixture(scope="session")
def one_chromium(tmp_path_factory, tiny_model):
    if not (find_chromium() and find_spec("playwright")):
        give_up("the browser tests need `chromium` on PATH and the playwright package")
    with launch(tmp_path_factory.mktemp("profile"), tiny_model) as browser:
        yield browser


@pytest.fixture
def chromium(one_chromium):
    before = set(one_chromium.context.pages)
    yield one_chromium
    for page in set(one_chromium.context.pages) - before:
        page.close()


@pytest.fixture
def reader(chromium):
    """The browser of a reader who avoids death."""
    chromium.choose("death")
    return chromium


@pytest.fixture
def launcher(chromium):
    """The script through which the browser starts the host, for a test to change."""
    script = chromium.launcher.read_text()
    chromium.kill_host()
    yield chromium.launcher
    chromium.launcher.write_text(script)
    chromium.launcher.chmod(0o755)
    chromium.kill_host()
