"""`--scheduler`, on real schedulers and workers, each a process of its own on loopback."""

import json
import os
import shutil
import signal
import socket
import subprocess
import sys
from pathlib import Path

import pytest
from long_run_tools import count_lines, feed, rows, start, story, wait_until

from trigcore.document import Chapter, Document

distributed = pytest.importorskip("distributed")
LOOPBACK = "127.0.0.1"
IMPATIENT = os.environ | {"DASK_DISTRIBUTED__COMM__TIMEOUTS__CONNECT": "2s"}
SCHEDULER = f"""
import asyncio, distributed
async def serve():
    options = dict(host="{LOOPBACK}", port=0, dashboard=False, dashboard_address="{LOOPBACK}:0")
    async with distributed.Scheduler(allowed_failures=1, **options) as scheduler:
        print(scheduler.address, flush=True)
        await scheduler.finished()
asyncio.run(serve())
"""
# Each load of a model is noted. One story is fatal, as if it took all the memory.
WORKER = f"""
import asyncio, distributed, os, sys, trigcore.ensemble as ensemble
from trigcore import Tagger
load, tag = ensemble.load_pipeline, Tagger.tag_document
def noted(*arguments):
    print("loaded", flush=True)
    return load(*arguments)
def mortal(self, document, **options):
    return os._exit(1) if document.id == "w666" else tag(self, document, **options)
ensemble.load_pipeline, Tagger.tag_document = noted, mortal
async def serve():
    options = dict(host="{LOOPBACK}", dashboard=False, dashboard_address="{LOOPBACK}:0")
    options |= dict(nthreads=2, local_directory=".")
    async with distributed.Worker(sys.argv[1], **options) as worker:
        print("ready", flush=True)
        await worker.finished()
asyncio.run(serve())
"""


class Cluster:
    """Its processes run in another folder, where the client's relative paths mean nothing."""

    def __init__(self, folder):
        self.folder, self.processes = folder, []
        self.scheduler = self._start(SCHEDULER)
        self.address = self.scheduler.stdout.readline().strip()

    def add_workers(self, count):
        workers = [self._start(WORKER, self.address) for _ in range(count)]
        assert [worker.stdout.readline() for worker in workers] == ["ready\n"] * count
        return workers

    def _start(self, code, *arguments):
        process = subprocess.Popen(
            [sys.executable, "-c", code, *arguments],
            cwd=self.folder,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
            text=True,
        )
        self.processes.append(process)
        return process


@pytest.fixture
def cluster(tmp_path_factory):
    started = Cluster(tmp_path_factory.mktemp("cluster"))
    yield started
    for process in started.processes:
        process.kill()
        process.communicate()


@pytest.fixture
def piped(cluster, tiny_model, out):
    options = ["--output", out, "--resume", "--model", tiny_model, "--scheduler", cluster.address]
    return lambda **more: start("-", *options, **more)


def feed_until_results(run, out):
    """The run is then midway: it has written some results, and has more to wait for."""
    fed = []

    def has_results():
        fed.append(1000 + len(fed))
        feed(run, rows(fed[-1:]))
        return count_lines(out)

    wait_until(has_results)
    return fed


def test_results_are_identical_and_each_worker_loads_once(
    cluster, tag, uninterrupted, shelf, out, tiny_model
):
    workers = cluster.add_workers(2)
    Path("works.jsonl").write_text(rows(range(1000, 1600)) + '{"text": "Half \\ud83d a corpse."}')
    Path("model").symlink_to(tiny_model)
    for options in [], ["--avoid", "blood", "--quotes", "--sensitivity", "high"]:
        call = [shelf, "works.jsonl", *options]
        run = tag(*call, "--output", out, "--scheduler", cluster.address, model="model")
        assert (run.returncode, out.read_text()) == (1, uninterrupted(*call))
    for worker in workers:
        worker.kill()
        assert worker.stdout.read() == "loaded\n"


def test_several_models_and_the_profile(cluster, tag, shelf, tiny_model, profile_path):
    cluster.add_workers(1)
    manifest = shutil.copytree(tiny_model, Path("other")) / "manifest.json"
    manifest.write_text(manifest.read_text().replace("0.5", "0.6"))
    profile_path.parent.mkdir()
    profile_path.write_text('[avoid]\ndeath = "graphic"\n[topics.tea]\nwords = ["kettle"]\n')
    call = [shelf, "--format", "jsonl", "--model", "other"]
    wanted = tag(*call).stdout
    assert '"minds": "graphic"' in wanted and '"label": "tea"' in wanted
    assert tag(*call, "--scheduler", cluster.address).stdout == wanted


def test_the_client_neither_parses_nor_loads_a_model(
    cluster, resume, uninterrupted, shelf, out, monkeypatch
):
    cluster.add_workers(1)
    wanted = uninterrupted(shelf)
    monkeypatch.delattr("trigcore.readers.read_bytes")
    monkeypatch.delattr("trigcore.ensemble.load_pipeline")
    resume(shelf / "4.txt", "--scheduler", cluster.address)
    monkeypatch.delattr("trigcore.runs.cluster.worker._files_of")  # nor sends one twice
    assert "Kept 1 earlier" in resume(shelf, "--scheduler", cluster.address).stderr
    assert out.read_text() == wanted


@pytest.mark.skipif(os.name == "nt", reason="needs SIGSTOP")
def test_a_worker_may_die_while_the_model_is_being_sent(cluster, piped, out):
    doomed, _ = cluster.add_workers(2)
    doomed.send_signal(signal.SIGSTOP)
    run = piped()

    def is_sending(dask_scheduler):
        return any(name.startswith("trigcore") for name in dask_scheduler.worker_plugins)

    with distributed.Client(cluster.address, set_as_default=False) as client:
        wait_until(lambda: client.run_on_scheduler(is_sending))
    doomed.kill()
    assert run.communicate(rows(range(3)), timeout=120)[1].startswith("3 texts assessed")
    assert count_lines(out) == 3


@pytest.mark.skipif(os.name == "nt", reason="needs SIGSTOP")
def test_a_killed_workers_share_goes_to_one_that_joins_later(cluster, piped, uninterrupted, out):
    [doomed] = cluster.add_workers(1)
    run = piped()
    fed = feed_until_results(run, out)
    doomed.send_signal(signal.SIGSTOP)  # so that it surely dies with work in hand
    with distributed.Client(cluster.address, set_as_default=False) as client:
        feed(run, rows(more := range(50)))
        run.stdin.close()
        wait_until(lambda: any([*client.processing().values(), *client.has_what().values()]))
    doomed.kill()
    cluster.add_workers(1)
    assert run.wait() == 0
    Path("works.jsonl").write_text(rows([*fed, *more]))
    assert out.read_text() == uninterrupted("works.jsonl")


def test_reading_stays_only_a_little_ahead_of_the_results(cluster, tagger):
    from trigcore.runs.cluster import BATCHES_PER_THREAD, connect

    cluster.add_workers(1)
    chapters, ahead = (Chapter(story(0) * 600),), []  # long enough to be a batch
    unread = [Document(str(number), chapters) for number in range(40)]
    documents = (unread.pop(0) for _ in range(40))
    with connect(cluster.address, tagger.bundles, tagger.question, "cpu") as connected:
        for done, result in enumerate(connected.tag(documents), 1):
            assert result.id == str(done - 1)
            ahead.append(40 - len(unread) - done)
    assert len(ahead) == 40
    assert 1 < max(ahead) <= 2 * BATCHES_PER_THREAD


def test_a_story_that_kills_workers_fails_and_resume_redoes_it(cluster, resume, uninterrupted, out):
    cluster.add_workers(3)
    Path("works.jsonl").write_text(rows([666]))
    assert resume("works.jsonl", "--scheduler", cluster.address).returncode == 1
    assert json.loads(out.read_text())["error"]["code"] == "worker-died"
    assert resume("works.jsonl").returncode == 0
    Path("works.jsonl").write_text(rows([1, 666, 2]))
    assert "Kept 1 earlier" in resume("works.jsonl", "--scheduler", cluster.address).stderr
    assert out.read_text() == uninterrupted("works.jsonl")


@pytest.mark.parametrize("fate", ["SIGKILL", "SIGSTOP"])
@pytest.mark.skipif(os.name == "nt", reason="needs signals")
def test_a_lost_scheduler_ends_the_run(cluster, piped, resume, uninterrupted, out, fate):
    cluster.add_workers(1)
    run = piped(env=IMPATIENT)
    fed = feed_until_results(run, out)
    cluster.scheduler.send_signal(getattr(signal, fate))
    assert run.communicate(rows(range(50)), timeout=60)[1] == (
        f"Error: Lost the scheduler at {cluster.address}. "
        "Add --resume to the same command to go on.\n"
    )
    assert run.returncode == 1
    Path("works.jsonl").write_text(rows([*fed, *range(50)]))
    assert "Kept" in resume("works.jsonl").stderr
    assert out.read_text() == uninterrupted("works.jsonl")


def test_a_cluster_with_no_workers_ends_the_run(piped):
    run = piped(env=IMPATIENT)
    assert "no running worker for 2 s" in run.communicate(rows([1]), timeout=60)[1]
    assert run.returncode == 1


def test_a_worker_with_another_trigcore_is_refused(cluster, tag, shelf, out):
    (installed := cluster.folder / "trigcore-0.0.1.dist-info").mkdir()
    (installed / "METADATA").write_text("Name: trigcore\nVersion: 0.0.1\n")
    cluster.add_workers(1)
    out.write_text("Hours of work.")
    run = tag(shelf, "--output", out, "--overwrite", "--scheduler", cluster.address)
    assert (run.returncode, out.read_text()) == (2, "Hours of work.")
    assert "cannot be used. It has trigcore 0.0.1" in run.stderr


@pytest.mark.parametrize("is_silent", [False, True])
def test_an_unreachable_scheduler_is_a_wrong_call(cli, tiny_model, shelf, out, is_silent):
    with socket.socket() as ours:
        ours.bind((LOOPBACK, 0))
        if is_silent:
            ours.listen()
        address = f"tcp://{LOOPBACK}:{ours.getsockname()[1]}"
        call = ["tag", shelf, "--output", out, "--model", tiny_model, "--scheduler", address]
        run = cli(*call, env=IMPATIENT, timeout=60)
    assert (run.returncode, out.exists()) == (2, False)
    assert run.stderr.startswith(f"Error: Cannot reach a Dask scheduler at {address}")
    assert "Traceback" not in run.stderr
