"""What `--resume` keeps, redoes and refuses."""

import json
import os
import shutil
from pathlib import Path

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from long_run_tools import contents, names_here, rows, story

from trigcore import Tagger
from trigcore.document import Document
from trigcore.runs import resume as resuming

EPUB = Path(__file__).parents[2] / "stories" / "the-mill.epub"


@pytest.fixture
def tagged(monkeypatch):
    """The ids of the stories that reach the model."""
    ids = []
    tag_documents = Tagger.tag_documents

    def noted(documents):
        for document in documents:
            if isinstance(document, Document):
                ids.append(Path(document.id).name)
            yield document

    monkeypatch.setattr(Tagger, "tag_documents", lambda self, d: tag_documents(self, noted(d)))
    return ids


def assessed(text):
    results = map(json.loads, text.split("\n")[:-1])
    return [result for result in results if result["status"] != "error"]


def assert_refused(run, before, message):
    assert (run.returncode, contents(Path())) == (2, before)
    assert message in run.stderr


def test_a_run_made_without_resume_goes_on_from_any_byte(tag, resume, shelf, out, tagged):
    tag(shelf, "--output", out)
    whole, files = out.read_bytes(), contents(Path())
    first = whole.index(b"\n")
    for cut in [0, 1, 25, 60, first, first + 1, *range(first + 9, len(whole), 401), len(whole)]:
        out.write_bytes(whole[:cut])
        tagged.clear()
        run = resume(shelf)
        assert contents(Path()) == files
        lines = whole[: cut + (cut == first)].split(b"\n")[:-1]  # whole, but for its line break
        done = [json.loads(line)["status"] for line in lines]
        assert len(tagged) == 8 - done.count("ok")
        assert run.returncode == 1
        assert run.stderr.startswith(
            "8 texts assessed, 5 with warnings, 2 more with possible ones, 1 NOT assessed."
        )


def test_only_what_is_new_changed_or_mended_is_tagged(resume, uninterrupted, shelf, out, tagged):
    resume(shelf)
    out.chmod(0o600)
    mode, times = out.stat().st_mode, (shelf / "1.txt").stat()
    (shelf / "1.txt").write_text(story(1).replace("funeral", "stabbed"))  # of the same size
    os.utime(shelf / "1.txt", ns=(times.st_atime_ns, times.st_mtime_ns))
    (shelf / "0-new.txt").write_text(story(20))
    (shelf / "2.txt").unlink()
    (shelf / "3-broken.epub").write_bytes(EPUB.read_bytes())
    (shelf / "4.txt").rename(shelf / "9.txt")
    (shelf / "5.txt").write_bytes(b"")
    (shelf / "6.txt").touch()
    tagged.clear()
    run = resume(shelf, "--overwrite")
    assert tagged == ["0-new.txt", "1.txt", "3-broken.epub"]
    assert "Kept 5 earlier results. Dropped 2 earlier results." in run.stderr
    assert out.read_text() == uninterrupted(shelf)
    assert (names_here(), out.stat().st_mode) == (["out.jsonl", "shelf"], mode)


WORKS = st.lists(st.tuples(st.sampled_from("abc"), st.integers(-1, 5)), min_size=1, max_size=8)


@settings(max_examples=25, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(before=WORKS, after=WORKS, share=st.floats(0, 1))
def test_any_corpus_becomes_any_other_and_no_result_is_lost(
    resume, uninterrupted, out, monkeypatch, before, after, share
):
    """Ids and texts repeat, and some rows fail."""
    monkeypatch.setattr(resuming, "MOST_WAITING", 2)

    def results_of(works):
        lines = [json.dumps({"id": id, "text": story(n) if n >= 0 else 0}) for id, n in works]
        Path("works.jsonl").write_text("\n".join(lines))
        return uninterrupted("works.jsonl")

    earlier = results_of(before)
    out.write_text(earlier := earlier[: round(len(earlier) * share)])
    wanted = results_of(after)
    resume("works.jsonl")
    finished = out.read_text()
    assert finished.startswith(wanted)
    had, has = assessed(earlier), assessed(finished)
    assert len(had) <= len(has) <= len(had) + len(assessed(wanted))
    for old in had:
        assert any(old["id"] == new["id"] or old["digest"] == new["digest"] for new in has)
    resume("works.jsonl")
    assert len(assessed(out.read_text())) == len(has)
    resume("works.jsonl", "--overwrite")
    assert out.read_text() == wanted
    assert names_here() == ["out.jsonl", "works.jsonl"]


def test_rows_may_be_added_removed_and_changed(resume, uninterrupted, out, tagged):
    corpus = Path("works.jsonl")
    corpus.write_text(rows(range(9)))
    resume(corpus)
    corpus.write_text(rows([0, 30, 1, 3, 4, 5, 6, 7]).replace("day 4", "day four"))
    tagged.clear()
    assert resume(corpus).returncode == 0
    assert [result["id"] for result in assessed(out.read_text())][-3:] == ["w7", "w2", "w8"]
    assert "Dropped 2 earlier" in resume(corpus, "--overwrite").stderr
    assert tagged == ["w30", "w4"]
    assert out.read_text() == uninterrupted(corpus)


def test_a_moved_folder_needs_no_tagging(resume, uninterrupted, shelf, out, tagged):
    resume(shelf)
    tagged.clear()
    resume(shelf.absolute())
    resume(shelf.rename("moved"))
    assert tagged == []
    assert out.read_text() == uninterrupted("moved")


def test_a_line_damaged_in_the_middle_is_redone(resume, shelf, out, tagged):
    resume(shelf)
    whole = out.read_bytes()
    second = whole.index(b"\n") + 1
    out.write_bytes(whole[:second] + bytes(100) + whole[second + 100 :] + bytes(100))
    tagged.clear()
    resume(shelf)
    assert (out.read_bytes(), tagged) == (whole, ["1.txt"])


def test_results_saved_by_an_editor_are_kept(resume, shelf, out, tagged):
    resume(shelf)
    whole = out.read_bytes()
    out.write_bytes(b"\xef\xbb\xbf" + whole.replace(b"\n", b"\r\n"))
    tagged.clear()
    resume(shelf)
    assert (out.read_bytes(), tagged) == (whole, [])


@pytest.mark.parametrize(
    "option",
    [
        ["--thorough"],
        ["--quotes"],
        ["--sensitivity", "high"],
        ["--avoid", "death"],
        ["--text-column", "text"],
        ["--id-column", "work_id"],
    ],
    ids=lambda option: option[0],
)
def test_other_options_are_refused(resume, shelf, out, option):
    for first, second in [[], option], [option, []]:
        out.unlink(missing_ok=True)
        resume(shelf, *first)
        before = contents(Path())
        assert_refused(resume(shelf, *second), before, " ".join(option))
        assert "Kept 8" in resume(shelf, *first, "--threads", 1).stderr


def test_kept_results_follow_the_profile(resume, uninterrupted, shelf, out, tagged, profile_path):
    profile_path.parent.mkdir()
    for level in "minor", "graphic":
        profile_path.write_text(f'[avoid]\ndeath = "{level}"\n')
        tagged.clear()
        resume(shelf)
    assert tagged == []
    assert out.read_text() == uninterrupted(shelf)


def test_kept_results_keep_the_users_own_fields(resume, shelf, out):
    resume(shelf / "1.txt")
    out.write_text(out.read_text().replace('"status"', '"stars": 5, "status"'))
    resume(shelf)
    assert [result.get("stars") for result in assessed(out.read_text())[:2]] == [None, 5]


def test_a_removed_output_starts_afresh(resume, uninterrupted, shelf, out):
    out.with_name(f".{out.name}.new").write_text(uninterrupted(shelf))
    resume(shelf / "0.txt")
    assert (out.read_text(), names_here()) == (uninterrupted(shelf / "0.txt"), [out.name, "shelf"])


def test_another_model_is_refused(resume, shelf, tiny_model):
    manifest = shutil.copytree(tiny_model, Path("other")) / "manifest.json"
    manifest.write_text(manifest.read_text().replace("0.5", "0.6"))
    resume(shelf)
    before = contents(Path())
    assert_refused(resume(shelf, model="other"), before, "was made by the model tiny-")


@pytest.mark.parametrize(
    ("paths", "message"),
    [
        (["shlef"], "nothing to tag at shlef"),
        (["unmounted"], "nothing to tag at unmounted"),
        (["out.jsonl"], "one of the inputs"),
    ],
)
def test_a_call_with_nothing_to_tag_is_refused(resume, shelf, paths, message):
    Path("unmounted").mkdir()
    resume(shelf)
    before = contents(Path())
    for flags in [], ["--overwrite"]:
        assert_refused(resume(*paths, *flags), before, message)


@pytest.mark.parametrize("slip", ["left out", "mistyped", "unmounted", "elsewhere", "unreadable"])
def test_no_slip_drops_a_result(resume, shelf, out, tagged, monkeypatch, tmp_path, slip):
    (disk := shelf / "disk").mkdir()
    (disk / "a.txt").write_text(story(20))
    Path("few.jsonl").write_text(rows(range(30, 32)))
    resume(*(call := [shelf, "few.jsonl"]))
    whole = out.read_text()
    tagged.clear()
    if slip == "unmounted":
        (disk / "a.txt").unlink()
    elif slip == "unreadable":
        (disk / "a.txt").write_bytes(b"")
    elif slip == "elsewhere":
        monkeypatch.chdir(disk)
    wrong = {"left out": [shelf], "mistyped": [shelf, "fwe.jsonl"], "elsewhere": [shelf, "a.txt"]}
    assert "this run did not read" in resume(*wrong.get(slip, call)).stderr
    digests = [sorted(r["digest"] for r in assessed(text)) for text in (whole, out.read_text())]
    assert digests[0] == digests[1]
    monkeypatch.chdir(tmp_path)
    (disk / "a.txt").write_text(story(20))
    resume(*call)
    assert (out.read_text(), tagged) == (whole, [])


def test_a_copy_does_not_take_the_originals_result(resume, shelf, out):
    resume(shelf / "0.txt")
    out.write_text(out.read_text().rstrip())  # as some editors save it
    resume(shutil.copy(shelf / "0.txt", "copy.txt"))
    assert [result["id"] for result in assessed(out.read_text())] == [
        "copy.txt",
        str(shelf / "0.txt"),
    ]


@pytest.mark.parametrize("earlier", ["My notes.", "My notes.\n", ["--thorough"]])
def test_overwrite_lets_it_drop_anything(resume, uninterrupted, shelf, out, earlier):
    out.write_text(earlier if isinstance(earlier, str) else uninterrupted(shelf, *earlier))
    resume(shelf, "--overwrite")
    assert out.read_text() == uninterrupted(shelf)


@pytest.mark.parametrize("content", ["My notes.\n", '{"text": "A corpus."}\n', "\0\0\0 ftyp"])
def test_a_file_of_anything_else_is_refused(resume, shelf, out, content):
    out.write_text(content)
    before = contents(Path())
    assert_refused(resume(shelf), before, "does not hold JSONL results")


@pytest.mark.parametrize("line", ['{"note": "mine"}\n', "Read these first.\n", "And these"])
def test_a_foreign_line_among_results_is_refused(resume, shelf, out, line):
    resume(shelf)
    out.write_text(out.read_text() + line)
    before = contents(Path())
    assert_refused(resume(shelf), before, "line 10 of")


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ([], "needs --output"),
        (["--output", "out.csv"], "needs --format jsonl"),
        *((["--output", "out", "--format", each], "jsonl") for each in ("table", "pan", "html")),
    ],
)
def test_resume_needs_a_jsonl_file(tag, shelf, options, message):
    before = contents(Path())
    assert_refused(tag(shelf, "--resume", *options), before, message)
