import base64
import io
import json
import struct
import subprocess
import sys
from pathlib import Path
from threading import Event

import pytest
from hypothesis import given
from hypothesis import strategies as st
from published_schema import javascript_slice, valid, without_utf16
from tiny_model import CALM

from trigcore import Chapter, Profile
from trigcore.errors import SetupError
from trigcore.frontends import messages
from trigcore.frontends.host import manifest
from trigcore.frontends.host.fitting import fitted
from trigcore.frontends.host.protocol import LARGEST_MESSAGE, Host
from trigcore.frontends.requests import Engine

STORY = "😀 " + CALM * 5 + "They found a 𝔠old corpse. " + CALM * 5
FRENCH = "Le vieux moulin tournait lentement pendant que nous mangions du fromage. "
linux_only = pytest.mark.skipif(sys.platform != "linux", reason="installs into Linux's folders")


def frame(message):
    content = message if isinstance(message, bytes) else json.dumps(message).encode()
    return struct.pack("=I", len(content)) + content


def converse(command, sent):
    run = subprocess.run(command, input=sent, capture_output=True)
    assert (run.returncode, run.stderr) == (0, b"")
    return unframe(run.stdout)


def unframe(rest):
    replies = []
    while rest:
        (length,) = struct.unpack_from("=I", rest)
        assert length <= 1_000_000
        replies.append(json.loads(rest[4 : 4 + length]))
        rest = rest[4 + length :]
    return replies


@pytest.fixture(scope="module")
def command(tiny_model):
    return [sys.executable, "-m", "trigcore", "host", "--model", str(tiny_model)]


@pytest.fixture(scope="module")
def ask(tagger):
    """A conversation with a host in this process."""

    def talk(*sent):
        outgoing = io.BytesIO()
        Host(Engine(tagger, Profile.load), outgoing).serve(io.BytesIO(b"".join(map(frame, sent))))
        return unframe(outgoing.getvalue())

    return talk


@pytest.fixture
def home(tmp_path, monkeypatch):
    monkeypatch.setenv("HOME", str(tmp_path))
    monkeypatch.setenv("USERPROFILE", str(tmp_path))
    monkeypatch.setenv("LOCALAPPDATA", str(tmp_path / "Local"))
    monkeypatch.delenv("XDG_CONFIG_HOME", raising=False)
    return tmp_path


def test_a_conversation(ask, tagger):
    funeral = CALM + "The funeral was on Monday."
    story, keen, plain, labels = ask(
        {"id": "a", "text": STORY},
        {"id": 0, "text": funeral, "sensitivity": "high", "avoid": ["death", "blood", "racism"]},
        {"id": 1, "text": funeral},
        {"id": 2, "command": "labels"},
    )
    assert without_utf16(valid(story)) == tagger.tag(STORY, id="a").to_dict()
    assert valid(keen)["id"] == 0
    assert [a["status"] for a in keen["avoid"].values()] == ["found", "not found", "unknown"]
    assert plain["warnings"] == [] and "avoid" not in plain
    assert labels["id"] == 2 and labels["labels"] == list(labels["descriptions"])
    assert set(labels["labels"]) - set(labels["not_assessed"]) == set(story["scores"])


def test_it_answers_before_its_input_ends(command):
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as host:
        host.stdin.write(frame({"id": 1, "text": STORY}))
        host.stdin.flush()
        (length,) = struct.unpack("=I", host.stdout.read(4))
        assert json.loads(host.stdout.read(length))["status"] == "ok"


@given(st.lists(st.sampled_from(["😀", "é", "\r\n", "\ud83d ", "𝔠at ", " corpse. ", CALM])))
def test_utf16_offsets_cut_the_same_passage(tagger, pieces):
    text = "".join(pieces) + CALM * 9 + "A 😀 corpse."
    job = Engine(tagger).job(None, {"text": text})
    (warning,) = job.tag(job.read())["warnings"]
    for passage in warning["passages"]:
        assert javascript_slice(text, passage) == text[passage["start"] : passage["end"]]


def test_bad_messages_get_errors_and_the_host_goes_on(ask):
    nameless = [b"", b"{", b'"\xff"', b"[" * 100_000, [], {"id": [1]}, {"id": "x" * 2_000_000}]
    named = [
        {},
        {"text": 3},
        {"command": "exit"},
        {"command": []},
        {"command": "avoid", "label": "deth"},
        {"command": "avoid", "label": "death", "levle": "minor"},
        {"command": "dismiss", "book": "mill.epub", "label": "death"},
        {"text": STORY, "html": STORY},
        {"chapters": STORY},
        {"chapters": [{"txt": STORY}]},
        {"file": "QQ=="},
        {"file": "Once upon a time.", "name": "a.txt"},
        {"text": STORY, "avoid": "death"},
        {"text": STORY, "avoid": [None]},
        {"text": STORY, "avoid": ["x" * 2_000_000]},
        {"text": STORY, "sensitivity": "extreme"},
        {"text": STORY, "sensitivty": "high"},
        {"text": STORY, "avoid": ["deth"]},
    ]
    *refused, last = ask(*nameless, *({"id": 7} | fields for fields in named), {"text": STORY})
    assert {valid(reply)["error"]["code"] for reply in refused} == {"bad-request"}
    assert [reply["id"] for reply in refused] == [None] * len(nameless) + [7] * len(named)
    assert "Did you mean 'death'" in refused[-1]["error"]["message"]
    assert last["status"] == "ok"


def test_chapters_a_file_and_a_page_get_the_librarys_results(ask, tagger, pytestconfig):
    book = (pytestconfig.rootpath / "stories/the-mill.epub").read_bytes()
    page = f'<meta charset="windows-1252"><script>stabbed()</script><p>Café. {STORY}</p>'
    chapters, file, html = ask(
        {"chapters": [CALM, {"text": STORY, "title": "Two"}]},
        {"file": base64.encodebytes(book).decode(), "name": "mill.epub"},
        {"html": page, "quotes": True, "tags": ["Gore"]},
    )
    expected = tagger.tag_chapters([CALM, Chapter(STORY, "Two")])
    assert without_utf16(valid(chapters)) == expected.to_dict()
    assert without_utf16(valid(file)) == tagger.tag_bytes(book, "mill.epub").to_dict()
    [death] = valid(html)["warnings"]
    assert "𝔠old corpse" in death["passages"][0]["quote"]
    assert html["declared"] == ["blood"]


def test_a_cancel_reaches_running_and_waiting_work(tagger):
    running, cancels_read = Event(), Event()

    class Browser(io.BytesIO):
        """Sends its cancels once there is progress, and reads no more until they are in."""

        def read(self, size):
            if self.tell() == len(first):
                assert running.wait(60)
            if not (content := super().read(size)):
                cancels_read.set()
            return content

    class Replies(io.BytesIO):
        def flush(self):
            running.set()
            assert cancels_read.wait(60)

    first = b"".join(frame({"id": id, "text": STORY * 50, "progress": id == 1}) for id in (1, 2, 3))
    cancels = b"".join(frame({"id": id, "command": "cancel"}) for id in (1, 3))
    Host(Engine(tagger), outgoing := Replies()).serve(Browser(first + cancels))
    report, *replies = unframe(outgoing.getvalue())
    assert report["id"] == 1 and report["progress"]["done"] < report["progress"]["total"]
    outcomes = [(each["id"], each.get("error", {}).get("code")) for each in replies]
    assert outcomes == [(1, "cancelled"), (2, None), (3, "cancelled"), (1, None), (3, None)]


def test_the_extension_reads_and_changes_the_profile(ask, tagger, profile_path):
    scene = {"book": tagger.tag(STORY).fingerprint, "label": "gore", "start": 2, "end": 50}
    empty, *_, changed, tagged, plain, _, undone = ask(
        {"command": "profile"},
        {"command": "avoid", "label": "Character death", "level": "graphic"},
        {"command": "topic", "name": "moths", "words": ["larva"]},
        {"command": "remove", "name": "moths"},
        {"command": "add", **scene},
        {"text": STORY},
        {"text": STORY, "profile": False},
        {"command": "undo", "book": scene["book"], "label": "blood", "start": 2},
        {"command": "profile"},
    )
    assert empty["profile"] == {"avoid": {}, "topics": {}, "corrections": []}
    assert changed["profile"]["corrections"][0]["label"] == "blood"
    assert valid(tagged)["avoid"]["death"]["minds"] == "graphic"
    assert javascript_slice(STORY, tagged["warnings"][0]["passages"][0]) == STORY[2:50]
    assert without_utf16(plain) == tagger.tag(STORY).to_dict()
    assert undone["profile"] == empty["profile"] | {"avoid": {"death": "graphic"}}
    profile_path.write_text("[avoid")
    refused = ask({"text": STORY}, {"command": "avoid", "label": "death"})
    assert [reply["error"]["code"] for reply in refused] == ["profile"] * 2
    assert profile_path.read_text() == "[avoid"


def test_possible_passages_get_utf16_offsets_and_are_shortened_too(tagger):
    reply = tagger.tag(STORY).to_dict()
    [death] = reply["warnings"]
    reply |= {"warnings": [], "possible": [death | {"passages": death["passages"][:1] * 20_000}]}
    messages.add_utf16_offsets(reply, Engine(tagger).job(None, {"text": STORY}).read())
    content = fitted(reply)
    assert len(content) <= 1_000_000
    [short] = valid(json.loads(content))["possible"]
    assert len(short["passages"]) + short["passages_omitted"] == 20_000
    assert "corpse" in javascript_slice(STORY, short["passages"][0])


def test_oversized_and_cut_off_messages(command):
    story = frame({"text": STORY})
    large, good, cut = converse(command, frame(bytes(LARGEST_MESSAGE + 1)) + story + story[:-9])
    assert valid(large)["error"]["code"] == "too-large"
    assert (good["status"], cut["status"]) == ("ok", "error")


def test_a_missing_model_is_explained_in_the_reply(command, tmp_path):
    (reply,) = converse([*command[:-1], str(tmp_path)], frame({"id": 1, "text": STORY}))
    assert (valid(reply)["id"], reply["error"]["code"]) == (1, "setup")


def test_a_scene_too_long_to_quote_keeps_its_place(ask):
    text = (CALM + "A corpse lay bleeding. ") * 6000
    (reply,) = ask({"id": 1, "text": text, "quotes": True})
    assert (valid(reply)["status"], reply["error"]["code"]) == ("partial", "reply-too-large")
    passages = [passage for finding in reply["warnings"] for passage in finding["passages"]]
    assert [(p["end"], "quote" in p) for p in passages] == [(len(text) - 1, False)] * 2


@pytest.mark.parametrize(("ending", "code"), [("", "reply-too-large"), (FRENCH * 40, "language")])
def test_a_shortened_reply_keeps_every_warning_and_says_so(ask, tagger, ending, code):
    scene = f"{CALM * 3}A corpse lay bleeding. {CALM * 3}\n\n"
    text = scene * 1500 + "He was stabbed. " + ending
    options = {"quotes": True, "avoid": ["violence"]}
    (reply,) = ask({"id": 1, "text": text} | options)
    whole = tagger.with_options(**options).tag(text).to_dict()
    assert (valid(reply)["status"], reply["error"]["code"]) == ("partial", code)
    assert "too many passages" in reply["error"]["message"]
    assert (reply["scores"], reply["avoid"]) == (whole["scores"], whole["avoid"])
    assert len(messages.encode(reply)) > 990_000
    for short, full in zip(without_utf16(reply)["warnings"], whole["warnings"], strict=True):
        kept = len(short["passages"])
        assert kept and short["passages"] == full["passages"][:kept]
        assert kept + short.get("passages_omitted", 0) == len(full["passages"])


@pytest.mark.parametrize(
    "added",
    [
        [f"chrome-extension://{manifest.CHROME_EXTENSION_ID}/", "--parent-window=0"],
        [f"/manifests/{manifest.NAME}.json", manifest.FIREFOX_EXTENSION_ID],
    ],
)
def test_a_browsers_arguments_are_ignored(command, added):
    assert converse([*command, *added], frame({"text": STORY}))[0]["status"] == "ok"


@linux_only
@pytest.mark.parametrize(
    ("browser", "field", "allowed"),
    [
        ("chrome", "allowed_origins", f"chrome-extension://{manifest.CHROME_EXTENSION_ID}/"),
        ("firefox", "allowed_extensions", manifest.FIREFOX_EXTENSION_ID),
    ],
)
def test_install_then_uninstall(cli, tiny_model, home, browser, field, allowed):
    model = Path("it's a $model é")
    (home / model).symlink_to(tiny_model)
    assert cli("host", "install", browser, "--model", model, cwd=home).returncode == 0
    location = manifest.locate(browser, None)
    written = json.loads(location.manifest.read_bytes())
    assert (written["name"], written["type"]) == ("org.trigcore.host", "stdio")
    assert written[field] == [allowed]
    assert converse([written["path"], allowed], frame({"text": STORY}))[0]["warnings"]
    assert [cli("host", "uninstall", browser).returncode for _ in range(2)] == [0, 0]
    assert list(location.manifest.parent.iterdir()) == []


@linux_only
def test_install_into_a_profile_for_another_extension(cli, tiny_model, home):
    options = ["--profile", "work", "--extension-id", "a" * 32, "--model", tiny_model]
    cli("host", "install", "chromium", *options, cwd=home)
    written = json.loads((home / "work/NativeMessagingHosts/org.trigcore.host.json").read_bytes())
    assert written["allowed_origins"] == [f"chrome-extension://{'a' * 32}/"]
    assert Path(written["path"]).is_absolute()
    assert not (home / ".config").exists()


@pytest.mark.parametrize(
    "arguments",
    [
        ["install", "chrome", "--extension-id", "*"],
        ["install", "firefox", "--extension-id", "a" * 32],
        ["--threads", "2", "install", "chrome"],
        ["instal", "chrome"],
    ],
)
def test_a_wrong_install_writes_nothing(cli, tiny_model, home, arguments):
    assert cli("host", *arguments, "--model", tiny_model).returncode == 2
    assert list(home.iterdir()) == []


@pytest.mark.parametrize(
    ("platform", "browser", "folder"),
    [
        ("linux", "chrome", ".config/google-chrome/NativeMessagingHosts"),
        ("linux", "chromium", ".config/chromium/NativeMessagingHosts"),
        ("linux", "edge", ".config/microsoft-edge/NativeMessagingHosts"),
        ("linux", "brave", ".config/BraveSoftware/Brave-Browser/NativeMessagingHosts"),
        ("darwin", "edge", "Library/Application Support/Microsoft Edge/NativeMessagingHosts"),
        ("darwin", "brave", "Library/Application Support/Google/Chrome/NativeMessagingHosts"),
        ("linux", "firefox", ".mozilla/native-messaging-hosts"),
        ("darwin", "chrome", "Library/Application Support/Google/Chrome/NativeMessagingHosts"),
        ("darwin", "chromium", "Library/Application Support/Chromium/NativeMessagingHosts"),
        ("darwin", "firefox", "Library/Application Support/Mozilla/NativeMessagingHosts"),
        ("win32", "chrome", "Local/trigcore/chrome"),
        ("win32", "firefox", "Local/trigcore/firefox"),
    ],
)
def test_where_manifests_go(home, platform, browser, folder):
    location = manifest.locate(browser, None, platform)
    assert location.manifest == home / folder / "org.trigcore.host.json"


@pytest.mark.parametrize(
    ("browser", "vendor"),
    [
        ("chrome", r"Google\Chrome"),
        ("chromium", "Chromium"),
        ("edge", r"Microsoft\Edge"),
        ("brave", r"Google\Chrome"),
        ("firefox", "Mozilla"),
    ],
)
def test_windows_registry_keys(browser, vendor):
    key = manifest.locate(browser, None, "win32").registry_key
    assert key == rf"Software\{vendor}\NativeMessagingHosts\org.trigcore.host"


def test_the_windows_launcher_quotes_its_paths():
    script = manifest.launcher_script([r"C:\R & D\python.exe", "100%"], "win32")
    assert script.startswith("@echo off\r\n")
    assert script.endswith('"C:\\R & D\\python.exe" "100%%"\r\n')


@pytest.mark.parametrize(("browser", "platform"), [("firefox", "linux"), ("chrome", "win32")])
def test_a_profile_that_the_browser_would_not_read_is_refused(browser, platform):
    with pytest.raises(SetupError):
        manifest.locate(browser, Path("work"), platform)


def test_a_pages_comment_makes_a_topic_only_possible(ask):
    story = "".join(f"<p>On day {day} it rained. {CALM * 4}</p>" for day in range(12))
    comment = "<p>This is like the one where they found a corpse in the hall.</p>"
    page = (
        f"<html><body><nav><a href='/'>Home</a></nav><article>{story}<p>He was stabbed.</p>"
        f"</article><section id='comments'><div class='comment'>{comment}</div></section>"
    )
    [reply] = ask({"html": page, "avoid": ["death", "violence", "blood"]})
    answers = [answer["status"] for answer in valid(reply)["avoid"].values()]
    assert answers == ["possible", "found", "not found"]


def test_own_topics_and_their_words(ask, profile_path):
    _, tagged, words, plain, wrong = ask(
        {"command": "topic", "name": "snakes", "words": ["Nagini"]},
        {"text": CALM + "Nagini lay by the door.", "topics": ["spiders"]},
        {"id": 1, "command": "words", "name": "snakes"},
        {"command": "words", "name": "snakes", "profile": False},
        {"command": "words"},
    )
    assert valid(tagged)["avoid"]["spiders"]["status"] == "not found"
    assert tagged["avoid"]["snakes"]["status"] in ("found", "possible")
    assert (words["id"], words["status"], words["can_clear"]) == (1, "ok", True)
    assert {"nagini", "cobra"} < set(words["alternatives"][0][0]["words"])
    assert "nagini" not in plain["alternatives"][0][0]["words"]
    assert wrong["error"]["code"] == "bad-request"
