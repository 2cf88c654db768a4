import csv
import json
import shutil
import subprocess
from concurrent.futures import wait
from functools import partial
from pathlib import Path

import pytest
from made_up_posts import post

from trigcore import Tagger, batches
from trigcore.document import Unreadable
from trigcore.errors import InputError
from trigcore.frontends.program import own_command
from trigcore.readers import Unparsed
from trigcore.runs import processes
from trigcore.runs.engine import Local
from trigcore_export.aspects.tweets import LABELS
from trigcore_export.aspects.written import Written

SHIPPED = Path(__file__).parents[2] / "models" / "dangerous-speech"
WORKER = [*own_command(), "worker"]
TEXTS = [each.text for [each] in Written(LABELS / "written", "tune").posts(1).values()]
INPUTS = [
    *map(post, ["", "what we would never have seen"]),
    Unreadable("row", InputError("bad-row", "Broken.")),
    Unparsed("post.txt", b"Bunuh mereka semua"),
    *map(post, TEXTS[::4]),
] * 2
make = partial(Tagger, SHIPPED, quotes=True, avoid=["call-to-violence"], threads=2)


@pytest.fixture(scope="module")
def moderator():
    return make()


@pytest.fixture
def workers(monkeypatch):
    """Those that were started. Each has loaded its model by the first batch."""
    started = []

    class Ready(processes._Worker):
        def __init__(self, *arguments):
            super().__init__(*arguments)
            wait([self._loaded])
            started.append(self)

    monkeypatch.setattr(processes, "_Worker", Ready)
    monkeypatch.setattr(processes, "INPUTS_BEFORE_WORKERS", 1)
    monkeypatch.setattr(processes, "_collect_less_garbage", lambda: None)
    monkeypatch.setattr(batches, "MOST_DOCUMENTS", 4)
    return started


def lines(results):
    return [json.dumps(result.to_dict()) for result in results]


def test_a_worker_gives_the_same_results_in_the_same_order(moderator, workers):
    shared = lines(processes.Processes(moderator, make, WORKER).tag(INPUTS))
    assert shared == lines(Local(moderator).tag(INPUTS))
    [worker] = workers
    assert worker._latest[-1].result()
    assert worker._process.returncode is not None


def test_no_post_is_lost_with_a_worker(moderator, workers):
    def inputs():
        yield from INPUTS[:10]
        workers[0]._process.kill()
        yield from INPUTS[10:]

    shared = lines(processes.Processes(moderator, make, WORKER).tag(inputs()))
    assert shared == lines(Local(moderator).tag(INPUTS))


def test_a_worker_that_finds_another_model_is_given_nothing(moderator, workers, tmp_path):
    manifest = shutil.copytree(SHIPPED, tmp_path / "model") / "manifest.json"
    manifest.write_text(manifest.read_text().replace('"dangerous-speech"', '"other"'))
    engine = processes.Processes(moderator, partial(Tagger, manifest.parent), WORKER)
    assert lines(engine.tag(INPUTS)) == lines(Local(moderator).tag(INPUTS))
    assert workers[0]._loaded.result().startswith("other")


def test_a_short_run_starts_no_worker(moderator, workers):
    assert len(list(processes.Processes(moderator, make, WORKER).tag(INPUTS[:1]))) == 1
    assert workers == []


def test_a_worker_ends_with_its_input():
    done = subprocess.run(WORKER, input=b"", capture_output=True)
    assert (done.returncode, done.stdout, done.stderr) == (0, b"", b"")


def test_the_commands_results_do_not_depend_on_its_threads(cli, tmp_path):
    with (tmp_path / "posts.csv").open("w", encoding="utf-8", newline="") as file:
        csv.writer(file).writerows([["text"], *([text] for text in TEXTS * 25)])
    call = ("tag", file.name, "--model", SHIPPED, "--quotes", "--format=jsonl", "--threads")
    alone, shared = (cli(*call, threads).stdout.splitlines() for threads in (1, 2))
    assert len(alone) == len(TEXTS) * 25
    assert shared == alone
