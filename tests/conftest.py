import json
import os
import subprocess
import sys
from pathlib import Path

import pytest
from hypothesis import settings
from tiny_model import write_tiny_model

from trigcore import Tagger
from trigcore.profile import PATH_VARIABLE

settings.register_profile(
    "seeded", derandomize=True, database=None, deadline=None, max_examples=200
)
settings.load_profile("seeded")

ROOT = Path(__file__).parent.parent


@pytest.fixture(scope="session", autouse=True)
def no_real_profile(tmp_path_factory):
    """No test, and no process that one starts, may read or change the user's own profile."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv(PATH_VARIABLE, str(tmp_path_factory.mktemp("profile") / "absent.toml"))
        yield


@pytest.fixture
def profile_path(tmp_path, monkeypatch):
    """The usual profile, for this test alone. It does not exist yet."""
    path = tmp_path / "config" / "profile.toml"
    monkeypatch.setenv(PATH_VARIABLE, str(path))
    return path


@pytest.fixture(scope="session")
def tiny_model(tmp_path_factory):
    """A real bundle that knows only the words in `tiny_model.CUES`."""
    return write_tiny_model(tmp_path_factory.mktemp("tiny-model"))


@pytest.fixture(scope="session")
def tagger(tiny_model):
    return Tagger(tiny_model)


@pytest.fixture(scope="session")
def shared_data():
    folder = ROOT.parent / "shared" / "data"
    if not folder.is_dir():
        (pytest.fail if os.environ.get("CI") else pytest.skip)(f"{folder} is absent")
    return folder


class Run(subprocess.CompletedProcess):
    @property
    def lines(self):
        return [json.loads(line) for line in self.stdout.splitlines()]


@pytest.fixture(scope="session")
def cli():
    """Runs the real command in a process of its own."""

    def run(*arguments, **options):
        command = [sys.executable, "-m", "trigcore", *map(str, arguments)]
        done = subprocess.run(command, capture_output=True, encoding="utf-8", **options)
        return Run(done.args, done.returncode, done.stdout, done.stderr)

    return run
