import sys
from pathlib import Path
from subprocess import CompletedProcess

import pytest
from long_run_tools import story

from trigcore.frontends.cli import main


@pytest.fixture
def tag(tiny_model, tmp_path, monkeypatch, capsys):
    """The command, in this process to save its start-up, in a folder of its own."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("OPENBLAS_NUM_THREADS", "1")

    def run(*arguments, model=tiny_model):
        command = ["trigcore", "tag", *map(str, arguments), "--model", str(model)]
        monkeypatch.setattr(sys, "argv", command)
        with pytest.raises(SystemExit) as stop:
            main()
        return CompletedProcess(command, stop.value.code, *capsys.readouterr())

    return run


@pytest.fixture
def uninterrupted(tag):
    return lambda *arguments: tag(*arguments, "--format", "jsonl").stdout


@pytest.fixture
def shelf(tag):
    """Eight stories, and a book that cannot be read."""
    folder = Path("shelf")
    folder.mkdir()
    for number in range(8):
        (folder / f"{number}.txt").write_text(story(number))
    (folder / "3-broken.epub").write_bytes(b"PK\x03\x04 cut short")
    return folder


@pytest.fixture
def out(tmp_path):
    return tmp_path / "out.jsonl"


@pytest.fixture
def resume(tag, out):
    return lambda *arguments, **options: tag(*arguments, "--output", out, "--resume", **options)
