"""The plugin in real Calibre's main window, calling the real command."""

import io
import json
import os
import shutil
import subprocess
import sys
import zipfile
from dataclasses import replace
from pathlib import Path

import pytest
from made_results import asked, finding, scene
from made_results import book as made_book
from tiny_model import CALM

from trigcore.result import Answer

PLUGIN = Path(__file__).parents[2] / "integrations" / "calibre" / "trigcore_plugin"
TRIGCORE = str(Path(sys.executable).with_name("trigcore"))
COLUMN = "#warnings"
NOTHING = "trigcore: nothing found"
CLEAR = "trigcore: clear of your topics"
NOT_ASSESSED = "trigcore: not assessed"


def story(word="kettle"):
    return f"{CALM * 6}There was a {word} by the door. {CALM * 6}".encode()


def epub(*chapters, subjects=()):
    """A chapter that is None is in the spine and missing from the zip."""
    numbers = range(len(chapters))
    package = (
        '<package xmlns="http://www.idpf.org/2007/opf"'
        ' xmlns:dc="http://purl.org/dc/elements/1.1/"><metadata>'
        + "".join(f"<dc:subject>{subject}</dc:subject>" for subject in subjects)
        + "</metadata><manifest>"
        + "".join(
            f'<item id="c{n}" href="{n}.html" media-type="application/xhtml+xml"/>' for n in numbers
        )
        + "</manifest><spine>"
        + "".join(f'<itemref idref="c{n}"/>' for n in numbers)
        + "</spine></package>"
    )
    content = io.BytesIO()
    with zipfile.ZipFile(content, "w") as book:
        book.writestr(
            "META-INF/container.xml", '<container><rootfile full-path="book.opf"/></container>'
        )
        book.writestr("book.opf", package)
        for number, chapter in enumerate(chapters):
            if chapter:
                book.writestr(f"{number}.html", b"<html><body><p>%s</p></body></html>" % chapter)
    return content.getvalue()


class Window:
    """Our end of calibre_driver.py."""

    def __init__(self, process, log, model):
        self.process, self.log = process, log
        self.usual = {
            "destination": COLUMN,
            "notes": None,
            "only_my_topics": True,
            "command": TRIGCORE,
            "model": str(model),
            "sensitivity": "normal",
            "thorough": False,
        }

    def ask(self, *request):
        print(json.dumps(request, default=bytes.hex), file=self.process.stdin, flush=True)
        reply = self.process.stdout.readline()
        assert reply, self.log.read_text()
        return json.loads(reply)

    def configure(self, **choices):
        return self.ask("configure", self.usual | choices)

    def add(self, title="A Story", **files):
        return self.ask("add_book", title, files)

    def values(self, book, field=COLUMN):
        return set(self.ask("library", "field_for", field, book))

    def file(self, book, format="EPUB"):
        return Path(self.ask("library", "format_abspath", book, format)).read_bytes()

    def delete(self, book, value, field=COLUMN):
        self.ask("set_values", field, book, list(self.values(book, field) - {value}))

    def tag(self, *books, item=None):
        assert self.ask("press", books, False, item) == 1
        return self.ask("read_dialog")


@pytest.fixture(scope="module")
def running_calibre(tmp_path_factory, tiny_model):
    if not shutil.which("calibre-debug"):
        (pytest.fail if "CI" in os.environ else pytest.skip)("Calibre is not installed")
    home = tmp_path_factory.mktemp("calibre")
    environment = {
        "PATH": os.environ["PATH"],
        "LANG": "C.UTF-8",
        "HOME": str(home),
        "USER": f"test-{os.getpid()}",  # Calibre names its socket after the user
        "TMPDIR": str(home),
        "CALIBRE_CONFIG_DIRECTORY": str(home / "config"),
        "TRIGCORE_PROFILE": str(home / "profile.toml"),
        "QT_QPA_PLATFORM": "offscreen",
    }
    archive, log = home / "plugin.zip", home / "log"
    zipfile.main(["-c", str(archive), *map(str, PLUGIN.iterdir())])
    subprocess.run(["calibre-customize", "-a", archive], env=environment, check=True)
    driver = Path(__file__).with_name("calibre_driver.py")
    with (
        log.open("w") as messages,
        subprocess.Popen(
            ["calibre-debug", driver, "--", home / "library"],
            env=environment,
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=messages,
            text=True,
        ) as process,
    ):
        yield Window(process, log, tiny_model)


@pytest.fixture
def window(running_calibre):
    running_calibre.configure()
    return running_calibre


@pytest.fixture
def script(tmp_path):
    """Makes a command out of shell lines."""

    def write(lines):
        path = tmp_path / "my trigcore"
        path.write_text(f"#!/bin/sh\n{lines}\n")
        path.chmod(0o755)
        return str(path)

    return write


@pytest.fixture
def profile(window):
    path = window.log.with_name("profile.toml")
    yield path
    path.unlink(missing_ok=True)


@pytest.fixture
def answering(script, tmp_path):
    """Makes a command that gives this result, which the tiny model could not, for one book."""

    def write(result):
        path = tmp_path / "result.json"
        path.write_text(json.dumps(result.to_dict() | {"id": "BOOK"}) + "\n")
        return script(f'for last; do :; done; sed "s|BOOK|$last|" {path}')

    return write


@pytest.fixture
def other_library(window, tmp_path):
    """A folder for the test to open. The usual library is opened again afterwards."""
    yield tmp_path / "other library"
    window.ask("open_library", str(window.log.with_name("library")))


def test_each_selected_book_says_what_is_known_of_it(window):
    lost = window.add("Lost", TXT=story())
    Path(window.ask("library", "format_abspath", lost, "TXT")).unlink()
    expected = {
        window.add("-Émile, “a” tale", EPUB=epub(story("corpse"), story("bleeding"))): {
            "death",
            "blood",
        },
        window.add(TXT=story()): {NOTHING},
        window.add(EPUB=epub(story("corpse"), subjects=["Major Character Death", "Racism"])): {
            "death",
            "death (declared)",
            "racism (declared)",
        },
        window.add(EPUB=epub(story(), subjects=["Rape/Non-Con"])): {"sexual-assault (declared)"},
        window.add(EPUB=epub(story(), subjects=["Choose Not To Use Archive Warnings"])): {
            "author chose not to warn",
            NOTHING,
        },
        window.add("Torn", EPUB=epub(story(), None)): {"trigcore: only partly assessed"},
        window.add("<b>Broken</b>", EPUB=b"not a book"): {NOT_ASSESSED},
        window.add("Comic", CBZ=b"pictures"): {NOT_ASSESSED},
        window.add("Wished For"): {NOT_ASSESSED},
        lost: {NOT_ASSESSED},
    }
    unselected = window.add(TXT=story("corpse"))

    dialog = window.tag(*expected)

    assert {book: window.values(book) for book in expected} == expected
    assert window.values(unselected) == set()
    assert not any(window.values(book, "tags") for book in expected)
    assert window.ask("shown", COLUMN, lost) == NOT_ASSESSED
    assert dialog["title"].startswith("WARNING")
    for line in ("Assessed: 5", "partly assessed: 1", "With warnings: 3", "NOT assessed: 4"):
        assert line in dialog["text"]
    assert "does not look for" in dialog["text"]
    for line in (
        "Torn: EPUB: Missing",
        "<b>Broken</b>: EPUB: ",
        "Comic: Convert it to EPUB",
        "Wished For: It has no file",
        "Lost: TXT: The file is missing",
    ):
        assert line in dialog["details"]


def test_the_best_format_that_can_be_read_is_used(window):
    both = window.add(TXT=story("stabbed"), EPUB=epub(story("corpse")))
    broken_epub = window.add(TXT=story("stabbed"), EPUB=b"not a book", CBZ=b"pictures")

    dialog = window.tag(both, broken_epub)

    assert (window.values(both), window.values(broken_epub)) == ({"death"}, {"violence"})
    assert (dialog["title"], dialog["details"]) == ("Trigger warnings", "")


@pytest.mark.parametrize(("field", "prefix"), [(COLUMN, ""), ("tags", "trigcore: ")])
def test_a_rerun_replaces_only_its_own_values(window, field, prefix):
    window.configure(destination=field)
    book = window.add(TXT=story("stabbed bleeding corpse"))
    # The user got there first, with a value that the plugin will also find.
    users = {"Favourite", f"{prefix}Violence"}
    window.ask("set_values", field, book, list(users))

    window.tag(book)
    assert window.values(book, field) == users | {f"{prefix}blood", f"{prefix}death"}

    users.add(f"{prefix}spiders")
    window.ask("set_values", field, book, list(users | window.values(book, field)))
    window.ask("add_files", book, {"TXT": story()})
    window.tag(book)
    assert window.values(book, field) == users | {NOTHING}


def test_her_profile_decides_what_is_written(window, profile):
    profile.write_text('[avoid]\ngore = "minor"\n')
    bloody, other = window.add(TXT=story("bleeding corpse")), window.add(TXT=story("corpse"))
    calm, torn = window.add(TXT=story()), window.add(EPUB=epub(story(), None))

    assert "Clear of your topics: 2" in window.tag(bloody, other, calm, torn)["text"]
    assert {value.split()[0] for value in window.values(bloody)} == {"blood"}
    assert (window.values(other), window.values(calm)) == ({CLEAR}, {CLEAR, NOTHING})
    assert window.values(torn) == {"trigcore: only partly assessed"}

    profile.write_text('[avoid]\ngore = "minor"\nunderage = "minor"\n')
    window.configure(only_my_topics=False)
    window.tag(other)
    assert window.values(other) == {"death", "underage (unknown)"}

    profile.write_text("[avoid")
    assert "profile" in window.tag(calm)["text"]


def test_levels_places_and_doubt_are_shown(window, answering):
    (result,) = asked(
        [
            made_book(
                "A",
                finding("suicide", scene(41, "graphic", 1200, "Part 2, chapter 4")),
                finding("death", scene(5, "minor")),
                possible=[finding("abuse", scene(75, "minor"))],
            )
        ],
        suicide="minor",
        abuse="minor",
        racism="minor",
    )
    window.configure(command=answering(result), notes="#scenes")
    book, annotated = window.add("<i>Grim</i>", TXT=story()), window.add(TXT=story())
    window.ask("set_values", "#scenes", annotated, "<p>My own notes.</p>")

    window.tag(book)
    window.tag(annotated)

    assert window.values(book) == {"suicide", "suicide (graphic)", "abuse (possible)"}
    assert window.ask("read_notes", [book]).splitlines() == [
        "<i>Grim</i>",
        "suicide: graphic. 1 scene, 1.2% of the text: Part 2, chapter 4 at 41%.",
        "abuse: possible, minor. 1 scene, 0.6% of the text: at 75%.",
        "Not found: racism",
    ]
    assert "Part 2, chapter 4" in window.ask("library", "field_for", "#scenes", book)
    assert window.ask("library", "field_for", "#scenes", annotated) == "<p>My own notes.</p>"

    window.configure(command=answering(made_book("A", possible=[finding("abuse")])))
    window.tag(book)
    assert window.values(book) == {"abuse (possible)"}
    assert not window.ask("library", "field_for", "#scenes", book)


def test_a_value_that_she_deletes_stays_deleted(window, answering):
    topic = "Crashes, of cars"
    result = made_book("A", finding(topic, scene(5, "minor")), finding("death"))
    result = replace(result, avoid=dict.fromkeys([topic, "death"], Answer("found")))
    window.configure(command=answering(result))
    book = window.add(TXT=story())
    window.tag(book)
    window.delete(book, "Crashes; of cars")

    assert "which stay deleted: 1" in window.tag(book)["text"]
    assert window.values(book) == {"death"}

    window.delete(book, "death")
    window.configure(command=answering(result), destination="tags")
    window.tag(book)
    assert window.values(book) == window.values(book, "tags") == set()

    window.tag(book, item="with deleted values")
    assert window.values(book, "tags") == {
        "trigcore: death",
        "trigcore: Crashes; of cars",
        "trigcore: Crashes; of cars (minor)",
    }


def test_a_marked_copy_is_a_new_book_and_replaces_no_file_of_hers(window, profile):
    def mark(*books):
        dialog = window.tag(*books, item="marked copies")
        return dialog, window.ask("search", 'title:"=Quarry (marked)"')

    def words(book):
        with zipfile.ZipFile(io.BytesIO(window.file(book))) as copy:
            return b"".join(map(copy.read, copy.namelist())).lower()

    profile.write_text('[avoid]\ndeath = "minor"\n')
    own = epub(story("corpse"))
    book = window.add("Quarry", EPUB=own)
    fallback = window.add("Fallback", EPUB=b"not a book", TXT=story())
    torn, comic = window.add("Torn", EPUB=epub(story(), None)), window.add("Comic", CBZ=b"pictures")

    dialog, (copy,) = mark(book, fallback, torn, comic)
    for line in ("Marked copies: 2", "only partly assessed: 1", "NOT marked: 1"):
        assert line in dialog["text"]
    assert "Torn: EPUB: " in dialog["details"]
    assert "marked.epub" not in dialog["details"]
    assert window.ask("shown", "title", copy) == "Quarry (marked)"
    assert window.ask("shown", "authors", copy) == "A. Writer"
    assert b"corpse" in words(copy)
    assert b"death" in words(copy)
    assert b"blood" not in words(copy)

    profile.write_text('[avoid]\nblood = "minor"\n')
    assert mark(book, copy)[1] == [copy]
    assert b"blood" in words(copy)

    window.ask("add_files", copy, {"EPUB": b"with her bookmarks"})
    assert len(mark(book)[1]) == 2
    assert (window.file(book), window.file(copy)) == (own, b"with her bookmarks")


def test_a_book_that_turns_unreadable_keeps_its_warnings_and_loses_its_all_clear(window):
    warned, clear = window.add(TXT=story("corpse")), window.add(TXT=story())
    copied_in = window.add()
    window.ask("set_values", COLUMN, copied_in, [NOTHING])
    window.tag(warned, clear)
    for book in (warned, clear):
        window.ask("add_files", book, {"TXT": b""})

    window.tag(warned, clear, copied_in)
    assert window.values(warned) == {"death", NOT_ASSESSED}
    assert window.values(clear) == window.values(copied_in) == {NOT_ASSESSED}

    window.ask("add_files", warned, {"TXT": story("bleeding")})
    window.tag(warned)
    assert window.values(warned) == {"blood"}


def test_changing_the_settings_moves_and_updates_the_values(window):
    hidden = window.add(TXT=story("perished"))
    window.tag(hidden)
    assert window.values(hidden) == {NOTHING}

    window.configure(destination="tags", thorough=True)
    window.tag(hidden)
    assert (window.values(hidden), window.values(hidden, "tags")) == (set(), {"trigcore: death"})

    passing = window.add(TXT=story("funeral"))
    window.configure(sensitivity="high")
    window.tag(passing)
    assert window.values(passing) == {"death"}


def test_many_books_go_in_short_commands_with_a_clean_environment(window, script, tmp_path):
    calls, variables = tmp_path / "calls", tmp_path / "variables"
    window.configure(command=script(f'echo "$@" >>{calls}; env >{variables}; exec {TRIGCORE} "$@"'))
    books = [window.add("A very long title " * 9, TXT=story("corpse")) for _ in range(55)]

    window.tag(*books)

    assert all(window.values(book) == {"death"} for book in books)
    assert [call.count(".txt") for call in calls.read_text().splitlines()] == [25, 25, 5]
    names = {line.partition("=")[0] for line in variables.read_text().splitlines()}
    assert "HOME" in names
    assert not {name for name in names if name.startswith(("PYTHON", "LD_", "CALIBRE", "QT"))}
    assert not list(window.log.parent.rglob("*-trigcore"))


@pytest.mark.parametrize(
    ("choices", "cause"),
    [
        ({"command": "<no>trigcore"}, "The command <no>trigcore was not found"),
        ({"command": "echo"}, "does not answer as trigcore does"),
        ({"model": "no-such-model"}, "no-such-model"),
    ],
)
def test_a_wrong_set_up_is_an_error_and_writes_nothing(window, choices, cause):
    window.configure(**choices)
    book = window.add(TXT=story())

    dialog = window.tag(book)

    assert dialog["title"].startswith("ERROR")
    assert cause in dialog["text"]
    assert "NOT reached, and left as they were: 1" in dialog["text"]
    assert window.values(book) == set()


def test_a_book_that_crashes_the_engine_spoils_no_other(window, script):
    fatal, sound = window.add(MD=story()), window.add(TXT=story("corpse"))
    window.configure(
        command=script(f'case "$*" in *.md*) printf {{; kill -9 $$;; esac; exec {TRIGCORE} "$@"')
    )

    dialog = window.tag(fatal, sound)

    assert (window.values(fatal), window.values(sound)) == ({NOT_ASSESSED}, {"death"})
    assert "gave no answer" in dialog["details"]


def test_stopping_the_job_ends_the_process_and_keeps_finished_books(window, script, tmp_path):
    first, second = window.add(TXT=story("corpse")), window.add(TXT=story("corpse"))
    pid = tmp_path / "pid"
    window.configure(
        command=script(f'echo $$ >{pid}; {TRIGCORE} "$@" | grep /{first}.txt; exec sleep 600')
    )

    window.ask("press", [first, second])
    window.ask("stop_job_after", COLUMN, first)
    dialog = window.ask("read_dialog")

    assert (window.values(first), window.values(second)) == ({"death"}, set())
    assert "NOT reached, and left as they were: 1" in dialog["text"]
    with pytest.raises(ProcessLookupError):
        os.kill(int(pid.read_text()), 0)


def test_only_fields_that_hold_several_values_are_offered(window):
    assert window.configure() == [COLUMN, "tags"]


def test_no_selection_starts_no_job(window):
    assert window.ask("press", []) == 0
    assert "Select the books" in window.ask("read_dialog")["text"]


def test_a_new_library_asks_where_to_write_and_the_manuals_searches_work(window, other_library):
    window.ask("open_library", str(other_library))
    book = window.add(TXT=story("corpse"))
    declared = window.add(EPUB=epub(story(), subjects=["Major Character Death"]))
    clear, unselected = window.add(TXT=story()), window.add(TXT=story())
    selected = [book, declared, clear]
    assert window.ask("press", selected, None) == 0

    assert window.ask("press", selected, window.usual | {"destination": "tags"}) == 1
    window.ask("read_dialog")
    assert window.ask("search", 'tags:"trigcore: death"') == [book, declared]
    assert window.ask("search", f'not tags:"={NOTHING}"') == [book, declared, unselected]


def test_a_real_library(window, other_library, shared_data):
    shutil.copytree(shared_data / "files" / "calibre-library", other_library)
    for path in [other_library, *other_library.rglob("*")]:
        path.chmod(0o700)
    books = window.ask("open_library", str(other_library))
    before = {book: window.values(book, "tags") for book in books}
    (alice,) = window.ask("search", "title:Wonderland")
    window.configure(destination="tags")

    window.tag(*books)

    for book in books:
        mark = NOTHING if book == alice else NOT_ASSESSED
        assert window.values(book, "tags") == before[book] | {mark}
