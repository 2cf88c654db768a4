"""The float graph that CUDA runs, checked on whatever this machine has."""

from pathlib import Path

import numpy as np
import pytest

from trigcore import SetupError, Tagger
from trigcore.readers import read_paths
from trigcore.runtime import session
from trigcore.runtime.bundle import open_bundle

STORIES = Path(__file__).parent.parent / "stories"
without_cuda = pytest.mark.skipif(session.has_cuda_provider(), reason="CUDA is installed")


@pytest.fixture(scope="module")
def bundle():
    return open_bundle("default")


def test_the_float_graph_scores_like_int8_under_a_name_of_its_own(bundle):
    floats, integers = Tagger(bundle.in_float(), device="cpu"), Tagger(bundle, device="cpu")
    for one, other in zip(floats.tag_files(STORIES), integers.tag_files(STORIES), strict=True):
        gaps = [abs(score - other.scores[label]) for label, score in one.scores.items()]
        # Quantizing moves a doubtful score most, where the sigmoid is steepest.
        assert max(gaps) < 0.2
        assert np.mean(gaps) < 0.01
        for first, second in ((one, other), (other, one)):
            for finding in first.warnings:
                # A close call may be `possible` in the other, and nothing clearer may.
                is_close = finding.score < 0.45
                findings = second.findings if is_close else second.warnings
                assert finding.label in {each.label for each in findings}
        assert one.model == f"{other.model}-float"


def test_padding_and_neighbours_do_not_reach_a_batched_window(bundle):
    words = next(iter(read_paths([STORIES]))).text.split()
    texts = [" ".join(words[n : n + length]) for n, length in enumerate([90, 3, 400, 1, 40] * 2)]
    encoder = Tagger(bundle.in_float(), device="cpu").pipeline.encoder
    alone = [encoder.run_batch([text])[0] for text in texts[-5:]]
    np.testing.assert_allclose(encoder.run_batch(texts)[-5:], alone, atol=1e-4)


@pytest.mark.skipif(not session.has_cuda_provider(), reason="needs CUDA")
def test_cuda_gives_the_float_scores_whatever_the_threads(bundle):
    on_cpu = list(Tagger(bundle.in_float(), device="cpu").tag_files(STORIES))
    one, four = (list(Tagger(device="cuda", threads=n).tag_files(STORIES)) for n in (1, 4))
    assert one == four
    for result, expected in zip(one, on_cpu, strict=True):
        assert result.scores == pytest.approx(expected.scores, abs=0.005)
    assert Tagger().device == "cuda"


@without_cuda
def test_cuda_without_its_provider_is_refused(cli):
    run = cli("tag", STORIES, "--device", "cuda")
    assert (run.returncode, run.stdout) == (2, "")
    assert "onnxruntime-gpu" in run.stderr


@without_cuda
def test_auto_says_which_device_it_took(cli):
    assert "Ran on CPU." in cli("tag", STORIES / "night-shift.md").stderr


@without_cuda
@pytest.mark.filterwarnings("ignore:Specified provider")
def test_a_provider_that_does_not_start_is_never_passed_off_as_cuda(monkeypatch):
    for module in ("trigcore.runtime.session", "trigcore.ensemble"):
        monkeypatch.setattr(f"{module}.has_cuda_provider", lambda: True)
    with pytest.raises(SetupError, match="CUDA did not start"):
        Tagger(device="cuda")
    fallen_back = Tagger(device="auto")
    assert (fallen_back.device, fallen_back.bundle.is_float) == ("cpu", False)


def test_a_model_without_float_graphs_is_refused_for_cuda(tiny_model):
    with pytest.raises(SetupError, match="only on the CPU"):
        Tagger(tiny_model, device="cuda")
