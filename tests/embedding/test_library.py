import re
import shutil
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path
from threading import Event

import pytest
from tiny_model import CALM

import trigcore
from trigcore import Cancelled, Chapter, SetupError, Tagger
from trigcore.runtime.bundle import BUNDLED

ROOT = Path(__file__).parents[2]
STORY = CALM * 5 + "They found a corpse. " + CALM * 5


def test_importing_prints_nothing_and_starts_nothing():
    code = "import sys, trigcore; sys.exit(bool({'numpy', 'onnxruntime'} & set(sys.modules)))"
    run = subprocess.run([sys.executable, "-c", code], capture_output=True)
    assert (run.returncode, run.stdout, run.stderr) == (0, b"", b"")


def test_every_public_name_can_be_imported():
    assert [getattr(trigcore, name).__name__ for name in trigcore.__all__] == trigcore.__all__


def test_text_bytes_paths_and_chapters_agree(tagger, tmp_path):
    path = tmp_path / "story.txt"
    path.write_text(STORY)
    expected = tagger.tag(STORY)
    results = [
        tagger.tag_bytes(STORY.encode(), "absent/story.txt"),
        tagger.tag_chapters([STORY]),
        tagger.tag_chapters(STORY),
        *tagger.tag_files([path]),
        *tagger.tag_files(path),
        *tagger.tag_files(str(path)),
    ]
    assert expected.warnings
    assert [(r.warnings, r.scores) for r in results] == [(expected.warnings, expected.scores)] * 6


def test_chapters_keep_their_numbers_titles_and_offsets(tagger):
    result = tagger.tag_chapters(iter([CALM, "", Chapter("They found a corpse.", "Flood")]))
    (passage,) = result.warnings[0].passages
    assert (passage.chapter, passage.chapter_title, passage.start) == (3, "Flood", len(CALM))


def test_no_chapters_is_not_an_all_clear(tagger):
    assert tagger.tag_chapters([]).status == "error"


def test_options_change_without_loading_the_model_again(tiny_model, tmp_path):
    folder = shutil.copytree(tiny_model, tmp_path / "model")
    tagger = Tagger(folder)
    shutil.rmtree(folder)
    story = CALM + "The funeral was on Monday."
    assert tagger.with_options(sensitivity="high").tag(story).warnings
    assert not tagger.tag(story).warnings


def test_options_that_are_not_given_carry_over(tagger):
    story = CALM * 9 + "They all perished."
    reader = tagger.with_options(avoid="death").with_options(quotes=True)
    assert reader.tag(story).avoid["death"].status == "found"
    assert reader.with_options(avoid=[]).tag(story) == tagger.tag(story)


@pytest.mark.parametrize("options", [{"avoid": ["deth"]}, {"sensitivity": "extreme"}])
def test_wrong_options_are_refused(tagger, options):
    with pytest.raises(SetupError):
        tagger.with_options(**options)


def test_readers_on_threads_get_their_own_answers(tagger):
    def ask(topic):
        return tagger.with_options(avoid=[topic]).tag(STORY)

    topics = ["death", "blood", "racism"] * 8
    with ThreadPoolExecutor(6) as pool:
        assert list(pool.map(ask, topics)) == list(map(ask, topics))


def test_a_book_in_memory_reports_progress_and_can_be_cancelled(tagger):
    cancel, steps = Event(), []

    def progress(done, total):
        steps.append(done)
        if len(steps) == 3:
            cancel.set()

    with pytest.raises(Cancelled):
        tagger.tag_bytes(STORY.encode() * 50, "book.txt", progress=progress, cancel=cancel)
    assert len(steps) == 3


def test_the_docs_examples_run(tiny_model, monkeypatch):
    if not (BUNDLED / "default/manifest.json").exists():
        monkeypatch.setattr(trigcore, "Tagger", partial(Tagger, tiny_model))
    monkeypatch.chdir(ROOT)
    page = Path("docs/library.md").read_text(encoding="utf-8")
    names = {}
    for example in re.findall(r"```python\n(.*?)```", page, re.DOTALL):
        exec(example, names)
        assert names["result"].status == "ok", example
    assert all(f"`{name}`" in page for name in trigcore.__all__)
