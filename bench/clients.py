"""Starts a host, a server or a cluster on this machine, and talks to it as a program would."""

import http.client
import json
import struct
import subprocess
import sys
import time
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, contextmanager
from pathlib import Path
from subprocess import PIPE
from typing import Any

from timing import TRIGCORE

Ask = Callable[[str], dict[str, Any]]
"""From a text to its result."""

_LENGTH = struct.Struct("=I")
_PATIENCE_SECONDS = 300


@contextmanager
def host() -> Iterator[Ask]:
    with subprocess.Popen([*TRIGCORE, "host"], stdin=PIPE, stdout=PIPE) as process:

        def ask(text: str) -> dict[str, Any]:
            message = json.dumps({"text": text, "profile": False}).encode()
            process.stdin.write(_LENGTH.pack(len(message)) + message)
            process.stdin.flush()
            (length,) = _LENGTH.unpack(process.stdout.read(_LENGTH.size))
            return json.loads(process.stdout.read(length))

        yield ask


@contextmanager
def server() -> Iterator[Ask]:
    with subprocess.Popen([*TRIGCORE, "serve", "--port=0"], stderr=PIPE, text=True) as process:
        try:
            greeting = process.stderr.readline()
            if not greeting.startswith("Listening"):
                sys.exit(greeting)
            port = int(greeting.rpartition(":")[2])

            def ask(text: str) -> dict[str, Any]:
                connection = http.client.HTTPConnection("127.0.0.1", port, _PATIENCE_SECONDS)
                with closing(connection):
                    body, headers = json.dumps({"text": text}), {"Content-Type": "application/json"}
                    connection.request("POST", "/tag", body, headers)
                    return json.load(connection.getresponse())

            yield ask
        finally:
            process.terminate()


def waits_under_load(ask: Ask, texts: list[str], seconds: float) -> list[list[float]]:
    """A client for each text sends it again and again. Gives how long each waited, each time."""
    until = time.perf_counter() + seconds

    def keep_asking(text: str) -> list[float]:
        waits = []
        while (started := time.perf_counter()) < until:
            if (result := ask(text))["status"] == "error":
                sys.exit(f"A request failed under load: {result['error']}")
            waits.append(time.perf_counter() - started)
        return waits

    with ThreadPoolExecutor(len(texts)) as pool:
        return list(pool.map(keep_asking, texts))


@contextmanager
def cluster(workers: int, folder: Path) -> Iterator[str]:
    """The scheduler's address."""
    from distributed import LocalCluster

    with LocalCluster(
        n_workers=workers,
        threads_per_worker=1,
        host="127.0.0.1",
        dashboard_address="127.0.0.1:0",  # Dask serves HTTP even with no dashboard
        worker_dashboard_address="127.0.0.1:0",
        scheduler_kwargs={"dashboard": False},
        local_directory=folder,
    ) as local:
        yield local.scheduler_address
