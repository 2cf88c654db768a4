"""Real signals and real write failures, in processes of their own."""

import signal
from pathlib import Path

import pytest
from long_run_tools import count_lines, feed, names_here, rows, start, wait_until

resource = pytest.importorskip("resource")
CORPUS = Path("works.jsonl")


@pytest.fixture
def piped(tiny_model, out):
    """A run on standard input, which cannot end before the test lets it."""
    options = ["--output", out, "--model", tiny_model, "--threads", 1]

    def restore_ctrl_c():  # a shell's background job ignores it
        signal.signal(signal.SIGINT, signal.SIG_DFL)

    return lambda *flags: start("-", *options, *flags, preexec_fn=restore_ctrl_c)


@pytest.fixture
def results_of(uninterrupted):
    def results(numbers):
        CORPUS.write_text(rows(numbers))
        return uninterrupted(CORPUS)

    return results


def assert_finished(out, wanted):
    assert out.read_text() == wanted
    assert names_here() == [out.name, CORPUS.name]


@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGKILL])
def test_a_stopped_run_goes_on(piped, results_of, out, stop):
    with piped() as first:
        feed(first, rows(range(20)))
        wait_until(lambda: count_lines(out) >= 10)
        first.send_signal(stop)
        complaint = first.stderr.read()
    if stop == signal.SIGINT:
        assert first.returncode == 130
        assert complaint.endswith("Add --resume to the same command to go on.\n")
    done = count_lines(out)
    assert f"Kept {done} earlier" in piped("--resume").communicate(rows(range(40)))[1]
    assert_finished(out, results_of(range(40)))


def test_kills_during_a_resume_lose_neither_old_nor_new_work(piped, resume, results_of, out):
    out.write_text(earlier := results_of(range(50, 60)))
    journal = out.with_name(f".{out.name}.new")
    for reached in 10, 30:
        with piped("--resume") as run:
            feed(run, rows(range(reached + 5)))
            wait_until(lambda: count_lines(journal) >= reached)  # noqa: B023
            run.kill()
        assert out.read_text() == earlier
        journal.write_bytes(journal.read_bytes()[:-7])
    done, wanted = count_lines(journal), results_of(range(60))
    assert f"Kept {done + 10} earlier" in resume(CORPUS).stderr
    assert_finished(out, wanted)


def test_standard_input_that_ends_early_loses_nothing(piped, results_of, out):
    out.write_text(earlier := results_of(range(20)))
    run = piped("--resume")
    run.communicate(rows(range(18)))
    assert run.returncode == 0
    assert_finished(out, earlier)


@pytest.mark.parametrize("flags", [[], ["--overwrite"]])
def test_a_kill_during_a_second_run_loses_neither_runs_work(piped, resume, results_of, out, flags):
    out.write_text(earlier := results_of(range(50, 60)))
    journal = out.with_name(f".{out.name}.new")
    with piped(*flags) as run:
        feed(run, rows(range(15)))
        wait_until(lambda: count_lines(journal) >= 10)
        run.kill()
    assert out.read_text() == earlier
    done, wanted = count_lines(journal), results_of(range(60))
    assert f"Kept {done + 10} earlier" in resume(CORPUS).stderr
    assert_finished(out, wanted)


def test_a_pipe_that_covers_too_little_is_refused_at_its_end(piped, results_of, out):
    out.write_text(earlier := results_of(range(20)))
    run = piped()
    assert "2 results that this run would drop" in run.communicate(rows(range(18)))[1]
    assert run.returncode == 2
    assert_finished(out, earlier)


@pytest.mark.parametrize(
    ("earlier", "room"),
    [(range(0), 10.5), (range(35, 40), 10.5), (range(1, 40), 10.5)],
    ids=["appending", "in the journal", "in the replacement"],
)
def test_a_full_disk(tiny_model, resume, results_of, out, earlier, room):
    out.write_text(before := results_of(earlier) if earlier else "")
    wanted = results_of(range(40))
    limit = int(len(wanted) / 40 * room)
    run = start(
        *(CORPUS, "--output", out, "--resume", "--model", tiny_model),
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (limit, limit)),
    )
    complaint = run.communicate()[1]
    assert run.returncode == 1
    assert complaint.startswith(f"Error: Cannot write {out}: ")
    assert out.read_text() == (before or wanted[:limit])
    assert resume(CORPUS).returncode == 0
    assert_finished(out, wanted)
