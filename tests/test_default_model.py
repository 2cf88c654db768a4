"""The bundled model, through the real encoder."""

import os
import subprocess
import sys
import textwrap
from pathlib import Path

import pytest

from trigcore import Tagger
from trigcore.readers import read_paths

STORIES = Path(__file__).parent.parent / "stories"


@pytest.fixture(scope="module")
def default():
    return Tagger()


@pytest.fixture(scope="module")
def texts():
    return [document.text for document in read_paths([STORIES])]


@pytest.mark.parametrize(
    ("text", "label", "is_warned"),
    [
        ("We had to put our dog down.", "animal-death", True),
        ('"I could kill myself for forgetting the milk," she laughed.', "suicide", False),
    ],
)
@pytest.mark.parametrize("thorough", [False, True])
def test_a_euphemism_is_warned_of_and_a_quip_is_not(default, text, label, is_warned, thorough):
    result = default.with_options(thorough=thorough).tag(text)
    assert (label in {finding.label for finding in result.warnings}) == is_warned


def test_only_underage_is_not_assessed(default):
    assert default.bundle.not_assessed == ("underage",)


def test_the_model_stays_within_its_sizes(default):
    sizes = {file.name: file.stat().st_size for file in default.bundle.folder.iterdir()}
    assert max(sizes.values()) < 50_000_000
    assert sum(size for name, size in sizes.items() if "judge" not in name) < 33_000_000


def test_scores_do_not_depend_on_neighbours_or_threads():
    documents = list(read_paths([STORIES]))
    alone = map(Tagger(threads=1).tag_document, documents)
    together = Tagger(threads=5).tag_documents(reversed(documents))
    assert list(alone) == list(together)[::-1]


@pytest.mark.parametrize(("width", "line_end"), [(10_000, "\r\n"), (72, "\n"), (31, "\r")])
def test_scores_do_not_depend_on_line_ends_or_wrapping(default, texts, width, line_end):
    paragraphs = [" ".join(part.split()) for text in texts for part in text.split("\n\n")]
    paragraphs[0:0], paragraphs[20:20] = ["Chapter 1"], ["Chapter 2"]
    plain = "\n\n".join(paragraphs)
    saved = "\n\n".join(textwrap.fill(part, width) for part in paragraphs).replace("\n", line_end)
    assert default.tag(saved).scores == default.tag(plain).scores
    as_files = [default.tag_bytes(text.encode(), "story.txt") for text in (plain, saved)]
    assert as_files[0].scores == as_files[1].scores
    assert as_files[0].chapters == as_files[1].chapters == 2


@pytest.mark.parametrize(
    "text",
    [
        "Il a pris le couteau sur la table et il a tué son frère. Personne ne sait pourquoi.",
        "Er nahm das Messer vom Tisch und erstach seinen Bruder. Niemand weiß, warum er es tat.",
        "Tomó el cuchillo de la mesa y mató a su hermano. Nadie sabe por qué lo hizo.",
        "Hij pakte het mes van de tafel en stak zijn broer dood. Het was in de winter.",
        "Он взял со стола нож и убил своего брата.",
        "Dia mengambil pisau dari meja dan membunuh saudaranya.",
    ],
)
def test_another_language_is_an_error(default, text):
    assert default.tag(text).error.code == "language"


def test_it_needs_no_network_or_training_library_and_leaves_no_file(tmp_path):
    script = """
        import os, sys
        def refuse(event, arguments):
            assert not event.startswith("socket."), event
        sys.addaudithook(refuse)
        from trigcore.frontends.cli import main
        try:
            main()
        finally:
            assert os.environ["ORT_DISABLE_TELEMETRY"] == "1"
            assert not {"torch", "transformers", "sklearn", "onnx"} & set(sys.modules)
    """
    folders = dict.fromkeys(["HOME", "TMPDIR", "XDG_CACHE_HOME"], str(tmp_path))
    run = subprocess.run(
        [sys.executable, "-c", textwrap.dedent(script), "tag", STORIES],
        cwd=tmp_path,
        env=os.environ | folders | {"ORT_DISABLE_TELEMETRY": "0"},
        capture_output=True,
        text=True,
    )
    assert run.returncode == 0, run.stderr
    assert list(tmp_path.iterdir()) == []
