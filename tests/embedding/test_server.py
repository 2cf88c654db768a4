import gzip
import http.client
import json
import signal
import socket
import subprocess
import sys
import time
import urllib.error
import urllib.request
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, closing, contextmanager
from pathlib import Path
from threading import Event, Thread

import httpx
import pytest
from jsonschema import validate
from openapi_spec_validator import validate as validate_openapi
from published_schema import javascript_slice, valid, without_utf16
from tiny_model import CALM

from trigcore import Cancelled, Profile, Tagger
from trigcore.frontends import requests
from trigcore.frontends.requests import Engine
from trigcore.frontends.server import connections, routes, uploads
from trigcore.frontends.server.app import build_server, listen
from trigcore.readers import read_bytes

ROOT = Path(__file__).parents[2]
STORY = "😀 " + CALM * 5 + "They found a corpse. " + CALM * 5
NOVEL = STORY * 600
PAGE = "http://localhost:3000"


class PausingTagger(Tagger):
    """Stops a novel at its first window until `resume` is set, so that no test races it."""

    def __init__(self, model):
        super().__init__(model, threads=1)
        self.paused, self.resume, self.cancelled = Event(), Event(), Event()

    def tag_document(self, document, *, progress, cancel):
        def pause(done, total):
            self.paused.set()
            wait_until(lambda: self.resume.is_set() or cancel.is_set())

        progress = pause if document.text == NOVEL else None
        try:
            return super().tag_document(document, progress=progress, cancel=cancel)
        except Cancelled:
            self.cancelled.set()
            raise


def wait_until(condition):
    deadline = time.monotonic() + 60
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.01)


@contextmanager
def serving(tagger, queue=32, load_profile=None):
    service = routes.Service(Engine(tagger, load_profile), max_body_mib=1, queue=queue)
    server = build_server(service, [PAGE + "/"])
    with listen("127.0.0.1", 0) as listener:
        url = f"http://127.0.0.1:{listener.getsockname()[1]}"
        thread = Thread(target=server.run, args=([listener],))
        thread.start()
        try:
            with httpx.Client(base_url=url, timeout=60, trust_env=False) as client:
                yield client
        finally:
            server.should_exit = True
            thread.join()


@pytest.fixture(scope="module")
def client(tagger):
    with serving(tagger) as client:
        yield client


def connect(client):
    return closing(http.client.HTTPConnection("127.0.0.1", client.base_url.port, timeout=60))


def pending(client):
    return client.get("/health").json()["pending"]


def refusal(response):
    return response.status_code, valid(response.json())["error"]["code"]


def test_text_gets_the_commands_json_with_utf16_offsets(client, tagger):
    result = valid(client.post("/tag", json={"id": "a", "text": STORY, "avoid": ["death"]}).json())
    expected = tagger.with_options(avoid=["death"]).tag(STORY, id="a")
    assert without_utf16(result) == expected.to_dict()
    passage = result["warnings"][0]["passages"][0]
    assert javascript_slice(STORY, passage) == STORY[passage["start"] : passage["end"]]


@pytest.mark.parametrize("name", ["night-shift.md", "the-mill.epub"])
def test_a_files_bytes_get_the_commands_json(client, cli, tiny_model, name):
    query = f"name={name}&avoid=death,blood&avoid=racism&sensitivity=high&quotes=true"
    flags = ["--avoid", "death,blood,racism", "--sensitivity", "high", "--quotes"]
    response = client.post(f"/tag/file?{query}", content=(ROOT / "stories" / name).read_bytes())
    run = cli("tag", name, "--format", "jsonl", "--model", tiny_model, *flags, cwd=ROOT / "stories")
    assert response.status_code == 200
    recorded = {"sensitivity": "high", "avoid": "death,blood,racism", "quotes": True}
    assert [without_utf16(valid(response.json())) | {"options": recorded}] == run.lines


def test_a_name_is_never_opened(client, tmp_path):
    path = tmp_path / "story.txt"
    path.write_text(STORY, encoding="utf-8")
    assert refusal(client.post("/tag/file", params={"name": str(path)})) == (422, "no-text")
    assert refusal(client.post("/tag", json={"path": str(path)})) == (400, "bad-request")


@pytest.mark.parametrize(
    ("url", "body", "expected"),
    [
        ("/tag", "Once upon a time", (400, "bad-request")),
        ("/tag", '{"text": "A cat.", "avoid": ["deth"]}', (400, "bad-request")),
        ("/tag?avoid=death", '{"text": "A cat."}', (400, "bad-request")),
        ("/tag/file", "A cat.", (400, "bad-request")),
        ("/tag/file?name=a.txt&quotes=perhaps", "A cat.", (400, "bad-request")),
        ("/tag", '{"text": " "}', (422, "no-text")),
        ("/tags", "", (404, "not-found")),
        ("/health", "", (404, "not-found")),
    ],
)
def test_mistakes_get_an_error_result(client, url, body, expected):
    assert refusal(client.post(url, content=body)) == expected


def test_the_openapi_description_is_valid_and_true(client, tagger):
    description = client.get("/openapi.json").json()
    validate_openapi(description)
    served = {route.path for route in routes.Service(Engine(tagger), 1, 1).routes()}
    assert set(description["paths"]) == served - {"/openapi.json"}
    request = description["paths"]["/tag"]["post"]["requestBody"]["content"]["application/json"]
    asked = {"id": 1, "chapters": ["A.", {"text": "B."}], "topics": ["moths", {"name": "cars"}]}
    validate(asked, request["schema"] | {"components": description["components"]})
    for method, path in [("get", "/health"), ("get", "/labels"), ("post", "/tag")]:
        responses = description["paths"][path][method]["responses"]
        schema = responses["200"]["content"]["application/json"]["schema"]
        response = client.request(method, path, json={"text": STORY})
        assert response.status_code == 200
        validate(response.json(), schema | {"components": description["components"]})


@pytest.mark.parametrize(
    "headers",
    [
        {"Host": "stories.example"},
        {"Host": "localhost.stories.example:8744"},
        {"Host": "stories.example", "Origin": PAGE},
        {"Origin": "https://stories.example"},
        {"Origin": "http://localhost:3001"},
        {"Origin": "null"},
    ],
)
def test_other_web_pages_are_kept_out(client, headers):
    response = client.post("/tag", content=json.dumps({"text": STORY}), headers=headers)
    assert refusal(response) == (403, "forbidden")
    assert "access-control-allow-origin" not in response.headers


def test_an_allowed_page_gets_in(client):
    headers = {"Origin": PAGE, "Host": "localhost:8744"}
    asking = {
        "Access-Control-Request-Method": "POST",
        "Access-Control-Request-Headers": "content-type",
    }
    for response in [
        client.options("/tag", headers=headers | asking),
        client.post("/tag", json={"text": STORY}, headers=headers),
    ]:
        assert response.status_code == 200
        assert response.headers["access-control-allow-origin"] == PAGE


def test_the_body_limit_holds_without_a_declared_length(client):
    assert refusal(client.post("/tag", content=iter([b" " * 2**20, b" "]))) == (413, "too-large")


def test_a_large_body_is_refused_before_it_is_sent(client):
    with connect(client) as connection:
        connection.request("POST", "/tag", headers={"Content-Length": str(2**40)})
        assert json.load(connection.getresponse())["error"]["code"] == "too-large"


def test_a_client_that_reads_only_after_sending_still_sees_the_refusal(client):
    opener = urllib.request.build_opener(urllib.request.ProxyHandler({}))
    with pytest.raises(urllib.error.HTTPError, match="413"):
        opener.open(str(client.base_url.join("/tag")), bytes(30 * 2**20))


def test_a_stalled_upload_times_out(client, monkeypatch):
    monkeypatch.setattr(uploads, "UPLOAD_SECONDS", 0.05)
    with connect(client) as connection:
        connection.request("POST", "/tag", "{", {"Content-Length": "99"})
        assert connection.getresponse().status == 408
        assert pending(client) == 0


def test_a_full_queue_of_novels_refuses_a_novel_but_does_not_hold_up_a_story(tiny_model):
    tagger = PausingTagger(tiny_model)
    with serving(tagger, queue=3) as client, ThreadPoolExecutor(4) as pool:
        novels = []
        for count in (1, 2, 3):
            novels.append(pool.submit(client.post, "/tag", json={"text": NOVEL}))
            wait_until(lambda count=count: pending(client) == count)
        novels.append(pool.submit(client.post, "/tag", json={"text": NOVEL}))
        wait_until(lambda: any(novel.done() for novel in novels))
        assert client.post("/tag", json={"text": STORY}).status_code == 200
        (refused,) = [novel.result() for novel in novels if novel.done()]
        assert refusal(refused) == (503, "busy") and refused.headers["retry-after"]
        tagger.resume.set()
        assert sorted(novel.result().status_code for novel in novels) == [200, 200, 200, 503]


def test_large_files_being_read_do_not_hold_up_a_story(client, monkeypatch):
    resume = Event()

    def slow_read(content, name, cancel):
        resume.wait(60)
        return read_bytes(content, name)

    monkeypatch.setattr(requests, "read_bytes", slow_read)
    with ThreadPoolExecutor(5) as pool:
        books = [pool.submit(client.post, "/tag/file?name=a.txt", content=NOVEL) for _ in range(5)]
        wait_until(lambda: pending(client) == 5)
        assert client.post("/tag", json={"text": STORY}).status_code == 200
        assert pending(client) == 5
        resume.set()
        assert {book.result().status_code for book in books} == {200}


def test_a_packed_file_queues_by_its_real_size_and_its_reading_stops(tagger, monkeypatch):
    packed, stopped = gzip.compress(b"a\n\n" * 2_000_000), []

    def endless_read(content, name, cancel):
        if content == packed:
            stopped.append(cancel.wait(60))
        return read_bytes(content, name, cancel=cancel)

    monkeypatch.setattr(requests, "read_bytes", endless_read)
    with serving(tagger) as client:
        with ExitStack() as stack:
            for _ in range(2):
                stack.enter_context(connect(client)).request("POST", "/tag/file?name=a.gz", packed)
            wait_until(lambda: pending(client) == 2)
            assert len(packed) < 25_000
            assert client.post("/tag/file?name=a.txt", content=STORY).status_code == 200
            assert stopped == []
        wait_until(lambda: len(stopped) == 2)
        assert (stopped, pending(client)) == ([True, True], 0)


def stalled(client, sent):
    connection = socket.create_connection(("127.0.0.1", client.base_url.port), timeout=60)
    connection.sendall(sent)
    return connection


HALF_HEADERS = b"POST /tag HTTP/1.1\r\nHost: localhost\r\n"
HALF_BODY = HALF_HEADERS + b"Content-Length: 99\r\n\r\n{"


def test_stalled_uploads_do_not_fill_the_queue(tagger):
    with serving(tagger, queue=2) as client, ExitStack() as stack:
        for _ in range(10):
            stack.enter_context(stalled(client, HALF_BODY))
        assert client.post("/tag", json={"text": STORY}).status_code == 200


@pytest.mark.parametrize(
    ("sent", "crowd"), [(b"", 99), (HALF_HEADERS, 99), (HALF_HEADERS, 0), (HALF_BODY, 0)]
)
def test_a_connection_that_stalls_is_closed(client, monkeypatch, sent, crowd):
    monkeypatch.setattr(connections, "TICK_SECONDS", 0.02)
    monkeypatch.setattr(connections, "CROWDED", crowd)
    with stalled(client, sent) as connection:
        assert connection.recv(1) == b""


def test_a_client_that_waits_for_its_answer_is_not_taken_for_stalled(tiny_model, monkeypatch):
    monkeypatch.setattr(connections, "TICK_SECONDS", 0.2)
    monkeypatch.setattr(connections, "CROWDED", 0)
    tagger = PausingTagger(tiny_model)
    with serving(tagger) as client, connect(client) as waiting:
        waiting.request("POST", "/tag", json.dumps({"text": NOVEL}))
        assert tagger.paused.wait(60)
        with stalled(client, HALF_BODY) as later:
            assert later.recv(1) == b""
        tagger.resume.set()
        assert waiting.getresponse().status == 200


def test_progress_comes_in_lines_before_the_result(client):
    request = {"id": 3, "chapters": [STORY * 9, {"text": STORY, "title": "Two"}]}
    response = client.post("/tag", json=request | {"progress": True})
    *reports, result = map(json.loads, response.text.splitlines())
    steps = [report["progress"]["done"] / report["progress"]["total"] for report in reports]
    assert response.headers["content-type"] == "application/x-ndjson"
    assert len(steps) > 2 and steps == sorted({*steps, 1})
    assert valid(result) == client.post("/tag", json=request).json()
    assert result["chapters"] == 2


def test_the_server_uses_only_the_profile_that_it_is_given(client, tagger, profile_path):
    profile_path.parent.mkdir()
    profile_path.write_text('avoid = {death = "minor"}')
    assert "avoid" not in client.post("/tag", json={"text": STORY}).json()
    with serving(tagger, load_profile=lambda: Profile.load(profile_path)) as hers:
        assert list(hers.post("/tag/file?name=a.txt", content=STORY).json()["avoid"]) == ["death"]
        profile_path.write_text("[avoid")
        assert refusal(hers.post("/tag", json={"text": STORY})) == (409, "profile")
        assert hers.post("/tag", json={"text": STORY, "profile": False}).status_code == 200


def test_work_stops_when_its_client_goes_away(tiny_model):
    tagger = PausingTagger(tiny_model)
    with serving(tagger) as client:
        with connect(client) as connection:
            connection.request("POST", "/tag", json.dumps({"text": NOVEL}))
            assert tagger.paused.wait(60)
        assert tagger.cancelled.wait(60)
        assert pending(client) == 0


def test_a_fault_is_answered_and_logged_without_the_story(tiny_model, caplog):
    class FaultyTagger(Tagger):
        def tag_document(self, document, *, progress, cancel):
            raise KeyError(document.text)

    with serving(FaultyTagger(tiny_model)) as client:
        response = client.post("/tag", json={"id": 4, "text": STORY})
    assert refusal(response) == (500, "internal") and response.json()["id"] == 4
    assert "KeyError" in caplog.text
    assert "corpse" not in caplog.text + response.text


@pytest.mark.skipif(sys.platform == "win32", reason="sends SIGINT")
def test_the_command_serves_on_loopback_and_logs_nothing(tiny_model):
    command = [sys.executable, "-m", "trigcore", "serve", "--port", "0", "--model", tiny_model]
    with subprocess.Popen(
        command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True
    ) as server:
        try:
            url = server.stdout.readline().split()[-1]
            assert url.startswith("http://127.0.0.1:")
            with httpx.Client(base_url=url, timeout=60, trust_env=False) as client:
                assert client.post("/tag/file?name=diary.txt", content=STORY).status_code == 200
                assert client.post("/tag", content=STORY).status_code == 400
        finally:
            server.send_signal(signal.SIGINT)
        assert (server.stdout.read(), server.wait()) == ("", 0)


def test_wrong_calls(cli, client, tiny_model):
    for wrong, message in [
        (["--port", client.base_url.port], "Cannot listen"),
        (["--port", 0, "--allow-origin", "*"], "not one origin"),
        (["--port", 0, "--host", "0.0.0.0"], "--host"),
    ]:
        run = cli("serve", "--model", tiny_model, *wrong, timeout=60)
        assert run.returncode == 2 and message in run.stderr


def test_own_topics_and_their_words(client):
    asked = {"text": "A cobra slithered in at the door and hissed.", "topics": ["snakes", "rats"]}
    answers = valid(client.post("/tag", json=asked).json())["avoid"]
    assert [answer["status"] for answer in answers.values()] == ["found", "not found"]
    words = client.get("/words?name=snakes&words=Nagini&exclude=python&exclude=boa").json()
    [[part]] = words["alternatives"]
    assert {"nagini", "cobra", "python", "boa"} & set(part["words"]) == {"nagini", "cobra"}
    route = client.get("/openapi.json").json()["paths"]["/words"]["get"]
    validate(words, route["responses"]["200"]["content"]["application/json"]["schema"])
    assert refusal(client.get("/words")) == (400, "bad-request")
