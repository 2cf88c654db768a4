"""Loads its own `trigcore serve` on 127.0.0.1: stories from most clients, novels from a few."""

import argparse
import http.client
import json
import subprocess
import sys
import time
from collections import Counter
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import closing, contextmanager
from dataclasses import dataclass
from itertools import cycle, islice
from pathlib import Path

import numpy as np
import psutil

SAMPLE = Path(__file__).parent.parent / "stories" / "the-lending-shed.txt"
PATIENCE_SECONDS = 300
CLIENTS_PER_NOVELIST = 8


@dataclass(frozen=True)
class Exchange:
    outcome: str
    seconds: float


@contextmanager
def own_server(model: str) -> Iterator[tuple[psutil.Process, int]]:
    command = [sys.executable, "-m", "trigcore", "serve", "--port", "0", "--model", model]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as server:
        assert server.stderr
        try:
            greeting = server.stderr.readline()
            if not greeting.startswith("Listening"):
                sys.exit(greeting)
            yield psutil.Process(server.pid), int(greeting.rpartition(":")[2])
        finally:
            server.terminate()
            sys.stderr.write(server.stderr.read())


def request_of(words: int, source: Path) -> bytes:
    text = " ".join(islice(cycle(source.read_text(encoding="utf-8").split()), words))
    return json.dumps({"text": text}).encode()


def keep_asking(port: int, body: bytes, until: float) -> list[Exchange]:
    exchanges: list[Exchange] = []
    with closing(http.client.HTTPConnection("127.0.0.1", port, PATIENCE_SECONDS)) as connection:
        while (started := time.monotonic()) < until:
            try:
                connection.request("POST", "/tag", body, {"Content-Type": "application/json"})
                reply = json.load(connection.getresponse())
            except (OSError, http.client.HTTPException):
                return [*exchanges, Exchange("dropped", time.monotonic() - started)]
            outcome = reply["error"]["code"] if "error" in reply else "ok"
            exchanges.append(Exchange(outcome, time.monotonic() - started))
            if outcome != "ok":
                time.sleep(1)
    return exchanges


def report(name: str, exchanges: list[Exchange]) -> None:
    print(f"{name}: {dict(Counter(exchange.outcome for exchange in exchanges))}")
    if seconds := [exchange.seconds for exchange in exchanges if exchange.outcome == "ok"]:
        median, p95, most = np.percentile(seconds, [50, 95, 100])
        print(f"  median {median:.3f} s, 95th percentile {p95:.3f} s, longest {most:.3f} s")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--model", default="default")
    parser.add_argument("--clients", type=int, default=32)
    parser.add_argument("--seconds", type=float, default=60)
    parser.add_argument("--text", type=Path, default=SAMPLE, help="repeated or cut to each length")
    parser.add_argument("--story-words", type=int, default=1_000)
    parser.add_argument("--novel-words", type=int, default=100_000)
    options = parser.parse_args()
    story = request_of(options.story_words, options.text)
    novel = request_of(options.novel_words, options.text)
    novelists = options.clients // CLIENTS_PER_NOVELIST
    bodies = [novel] * novelists + [story] * (options.clients - novelists)

    with own_server(options.model) as (server, port), ThreadPoolExecutor(len(bodies)) as pool:
        alone = keep_asking(port, story, time.monotonic() + 2)
        memory = [server.memory_info().rss]
        until = time.monotonic() + options.seconds
        clients = [pool.submit(keep_asking, port, body, until) for body in bodies]
        while wait(clients, timeout=0.25).not_done:
            memory.append(server.memory_info().rss)

    novels = [exchange for client in clients[:novelists] for exchange in client.result()]
    stories = [exchange for client in clients[novelists:] for exchange in client.result()]
    report("stories, one client alone", alone)
    report(f"stories, {len(bodies) - novelists} clients", stories)
    report(f"novels, {novelists} clients", novels)
    peaks = [part.max() >> 20 for part in np.array_split(memory, min(6, len(memory)))]
    print(f"resident MiB: {memory[0] >> 20} at first; peak in each sixth:", *peaks)
    sys.exit(any(exchange.outcome not in ("ok", "busy") for exchange in alone + stories + novels))


if __name__ == "__main__":
    main()
