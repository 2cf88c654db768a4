"""Runs dist/trigcore with no Python on the path, and compares it with the installed trigcore.

A reader that lacks a module can fail quietly, so results must be equal and not just present.
"""

import base64
import io
import json
import os
import platform
import re
import struct
import subprocess
import sys
import urllib.request
import zipfile
from pathlib import Path

import pytest
from PIL import Image

ROOT = Path(__file__).resolve().parent.parent
sys.path.append(str(ROOT / "tests" / "readers"))
import books  # noqa: E402

FOLDER = ROOT / "dist" / "trigcore"
PROGRAM = FOLDER / ("trigcore.exe" if os.name == "nt" else "trigcore")
BOOK = ROOT / "stories" / "the-mill.epub"
posix_only = pytest.mark.skipif(os.name == "nt", reason="needs a shell script")
measured_system_only = pytest.mark.skipif(
    (sys.platform, platform.machine()) != ("linux", "x86_64"), reason="others hold other libraries"
)


@pytest.fixture
def bare(tmp_path):
    """The arguments for a process with an empty home, and nothing on its path."""
    home = tmp_path / "home"
    home.mkdir()
    environment = dict.fromkeys(("PATH", "HOME", "USERPROFILE", "TEMP"), str(home))
    environment["TRIGCORE_PROFILE"] = str(home / "profile.toml")
    if os.name == "nt":
        environment["SYSTEMROOT"] = os.environ["SYSTEMROOT"]
    return {"env": environment, "cwd": tmp_path}


@pytest.fixture
def frozen(bare):
    def run(*arguments, code=0, **options):
        done = subprocess.run([PROGRAM, *arguments], capture_output=True, **bare, **options)
        assert done.returncode == code, done.stderr.decode()
        assert b"Traceback" not in done.stderr
        return done.stderr if code == 2 else done.stdout

    return run


@pytest.fixture
def installed(bare):
    def run(*arguments):
        command = [sys.executable, "-m", "trigcore", *arguments, "--no-profile"]
        return subprocess.run(command, capture_output=True, cwd=bare["cwd"]).stdout

    return run


def lines(output):
    return [json.loads(line) for line in output.splitlines()]


def labels(result):
    return {finding["label"] for finding in result["warnings"]}


def ask_host(command, bare, request):
    body = json.dumps(request).encode()
    reply = subprocess.check_output(command, input=struct.pack("=I", len(body)) + body, **bare)
    return json.loads(reply[4:])


def test_every_format_gets_the_installed_results(frozen, installed, tmp_path):
    (shelf := tmp_path / "shelf").mkdir()
    for suffix, write in books.FORMATS.items():
        book = write()
        (shelf / f"café.{suffix}").write_bytes(book.encode() if isinstance(book, str) else book)
    (shelf / "rows.csv").write_text(f'text\n"{" ".join(books.WORDS)}"\n', encoding="utf-16")
    call = ["tag", "shelf", ROOT / "stories", ROOT / "tests" / "readers" / "cases"]
    call += ["--format", "jsonl", "--quotes"]
    results = lines(frozen(*call, code=1))  # some of the cases are unreadable on purpose
    assert results == lines(installed(*call))
    statuses = [result["status"] for result in results if result["id"].startswith("shelf")]
    assert statuses == ["ok"] * (len(books.FORMATS) + 1)


def test_the_judge_and_own_topics(frozen, installed):
    call = ["tag", BOOK, "--thorough", "--avoid", "dog death", "--topic", "dogs", "--format=jsonl"]
    [result] = lines(frozen(*call))
    assert [result] == lines(installed(*call))
    assert "animal-death" in labels(result)
    assert result["avoid"]["dogs"]["status"] in ("found", "possible")


def test_reports_and_covers(frozen, tmp_path):
    formats = ("JPEG", "PNG", "GIF", "WEBP")
    item = '<item id="cover" href="cover" media-type="image/png" properties="cover-image"/>'
    for format in formats:
        Image.new("RGB", (200, 300), "teal").save(picture := io.BytesIO(), format)
        page = books.page(f"<p>{' '.join(books.WORDS)}</p>")
        book = books.epub_of(
            {"a.xhtml": page}, extra={"OPS/cover": picture.getvalue()}, manifest=item
        )
        (tmp_path / f"{format}.epub").write_bytes(book)
    frozen("tag", *(f"{format}.epub" for format in formats), "--output", "results.jsonl")
    assert frozen("report", "results.jsonl", "--format=html").count(b"data:image/webp") == 4
    for format in ("table", "csv"):
        assert b"JPEG.epub" in frozen("report", "results.jsonl", "--format", format)


def test_mark(frozen, tmp_path):
    frozen("mark", BOOK, "--avoid", "animal-death", "--cut", "--output", "cut.epub")
    assert zipfile.ZipFile(tmp_path / "cut.epub").testzip() is None
    [result] = lines(frozen("tag", BOOK, "--format=jsonl", "--quotes"))
    [finding] = (each for each in result["warnings"] if each["label"] == "animal-death")
    scene = finding["passages"][0]["quote"].splitlines()[-1].encode()
    assert scene in frozen("text", BOOK)
    assert scene not in frozen("text", "cut.epub")


def test_serve(bare):
    with subprocess.Popen([PROGRAM, "serve", "--port=0"], stderr=subprocess.PIPE, **bare) as server:
        try:
            address = server.stderr.readline().decode().removeprefix("Listening on ").strip()
            fetch = urllib.request.build_opener(urllib.request.ProxyHandler({})).open
            result = json.load(fetch(f"{address}/tag/file?name=a.epub", BOOK.read_bytes(), 120))
            assert "animal-death" in labels(result)
            assert "/tag" in json.load(fetch(f"{address}/openapi.json"))["paths"]
        finally:
            server.terminate()


def test_host(bare):
    request = {"id": 1, "name": "a.epub", "file": base64.b64encode(BOOK.read_bytes()).decode()}
    assert "animal-death" in labels(ask_host([PROGRAM, "host"], bare, request))


@posix_only  # on Windows it would replace the user's own entry in the registry
def test_host_install_names_the_program(frozen, bare, tmp_path):
    frozen("host", "install", "chromium", "--profile", "browser")
    [manifest] = (tmp_path / "browser").rglob("*.json")
    launcher = json.loads(manifest.read_bytes())["path"]
    assert str(PROGRAM) in Path(launcher).read_text("utf-8")
    assert "suicide" in ask_host([launcher], bare, {"id": 1, "command": "labels"})["labels"]


def test_the_profile(frozen):
    frozen("profile", "avoid", "animal-death")
    [result] = lines(frozen("tag", BOOK, "--format=jsonl"))
    assert result["avoid"]["animal-death"]["status"] == "found"


@posix_only
def test_an_editor_gets_the_systems_libraries(frozen, bare):
    bare["env"]["EDITOR"] = "/bin/sh -c 'echo ${LD_LIBRARY_PATH-unset}'"
    assert frozen("profile", "edit").startswith(b"unset")


def test_bench(frozen):
    assert json.loads(frozen("bench", BOOK, "--format=json"))["cold_start_seconds"] > 0


def test_help(frozen):
    assert b"--thorough" in frozen("tag", "--help")
    assert b"Copy a book" in frozen("--help")  # from the docstring of `mark`
    frozen("tag", "--no-such-option", code=2)


@pytest.mark.parametrize(
    "call", [("export", "checkpoint", "--output", "model"), ("tag", BOOK, "--device", "cuda")]
)
def test_what_is_left_out_is_named_with_no_advice_to_run_pip(frozen, call):
    message = frozen(*call, code=2)
    assert b"self-contained" in message
    assert b"pip" not in message


@measured_system_only
def test_it_is_under_220_megabytes():
    assert sum(path.lstat().st_size for path in FOLDER.rglob("*")) < 220e6


@measured_system_only
def test_every_system_library_has_its_licence():
    with zipfile.ZipFile(FOLDER / "_internal" / "licences.zip") as licences:
        names, index = licences.namelist(), licences.read("README.txt").decode()
    assert set(re.findall(r"[\w./-]+\.txt", index)) <= set(names)
    listed = set(re.findall(r"\w+", index))
    assert {"numpy", "onnxruntime", "pyinstaller"} <= {name.partition("/")[0] for name in names}
    libraries = [path for path in FOLDER.glob("_internal/lib*.so*") if not path.is_symlink()]
    assert {re.match(r"lib(python|\w+)", path.name)[0] for path in libraries} <= listed
