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
        done = [json.loads(line)["status"] for line in whole[:cut].split(b"\n")[:-1]]
        assert len(tagged) == 8 - done.count("ok")
        assert run.returncode == 1
        assert run.stderr.startswith("8 texts assessed, 4 with warnings, 1 NOT assessed.")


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
    run = resume(shelf)
    assert tagged == ["0-new.txt", "1.txt", "3-broken.epub"]
    assert "Kept 5 earlier results. Dropped 1 result whose input is gone." in run.stderr
    assert out.read_text() == uninterrupted(shelf)
    assert (names_here(), out.stat().st_mode) == (["out.jsonl", "shelf"], mode)


WORKS = st.lists(st.tuples(st.sampled_from("abc"), st.integers(-1, 5)), min_size=1, max_size=8)


@settings(max_examples=40, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(before=WORKS, after=WORKS, share=st.floats(0, 1))
def test_any_corpus_becomes_any_other_or_is_refused(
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
    if resume("works.jsonl").returncode == 2:
        assert out.read_text() == earlier
        assert dict(before).keys() - dict(after).keys()
    else:
        assert out.read_text() == wanted
        assert names_here() == ["out.jsonl", "works.jsonl"]


def test_rows_may_be_added_removed_and_changed(resume, uninterrupted, out, tagged):
    corpus = Path("works.jsonl")
    corpus.write_text(rows(range(9)))
    resume(corpus)
    corpus.write_text(rows([0, 30, 1, 3, 4, 5, 6, 7]).replace("day 4", "day four"))
    tagged.clear()
    assert resume(corpus).returncode == 0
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
        (["other"], "leaves it out"),
        (["works.jsonl", "few.jsonl"], "leaves it out"),
        (["shelf", "few.jsonl"], "such as w"),
        (["shelf", "works.jsonl", "fwe.jsonl"], "nothing to tag at fwe.jsonl"),
        (["out.jsonl"], "one of the inputs"),
    ],
)
def test_a_mistyped_call_loses_nothing(resume, shelf, paths, message):
    Path("unmounted").mkdir()
    Path("other").mkdir()
    Path("other/a.txt").write_text(story(99))
    Path("works.jsonl").write_text(rows(range(10, 30)))
    Path("few.jsonl").write_text(rows(range(30, 32)))
    resume(shelf, "works.jsonl", "few.jsonl")
    before = contents(Path())
    assert_refused(resume(*paths), before, message)


def test_the_work_of_a_refused_call_serves_the_right_one(resume, uninterrupted, shelf, out, tagged):
    Path("z.txt").write_text(story(99))
    resume(shelf, "z.txt")
    (shelf / "0-new.txt").write_text(story(20))
    assert resume(shelf).returncode == 2
    tagged.clear()
    resume(shelf, "z.txt")
    assert tagged == []
    assert out.read_text() == uninterrupted(shelf, "z.txt")


@pytest.mark.parametrize("content", ["My notes.\n", '{"text": "A corpus."}\n', "\0\0\0 ftyp"])
def test_a_file_of_anything_else_is_refused(resume, shelf, out, content):
    out.write_text(content)
    before = contents(Path())
    assert_refused(resume(shelf), before, "does not hold JSONL results")


def test_a_foreign_line_among_results_is_refused(resume, shelf, out):
    resume(shelf)
    out.write_text(out.read_text() + '{"note": "mine"}\n')
    before = contents(Path())
    assert_refused(resume(shelf), before, "Line 10 of")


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
