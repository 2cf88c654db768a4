"""Results that an earlier run wrote as JSON lines, and new questions about them."""

import io
import json
from collections.abc import Iterator, Sequence
from contextlib import closing
from dataclasses import replace
from pathlib import Path

from trigcore.errors import SetupError
from trigcore.label_names import profile_labels
from trigcore.options import Options
from trigcore.profile import Profile
from trigcore.question import Question
from trigcore.readers.corpora.lines import Lines, LineTooLong
from trigcore.readers.folders import STANDARD_INPUT, open_input
from trigcore.reports.answers import closely_read
from trigcore.result import Finding, Problem, Result


class StoredResults:
    """Reads the files once to learn their labels, and again for each report."""

    def __init__(self, paths: Sequence[Path]) -> None:
        self._paths = paths
        self._piped: dict[Path, bytes] = {}
        labels: dict[str, object] = {}
        asked: dict[str, object] = {}
        for result in self:
            labels |= {**result.scores, **dict.fromkeys(result.not_assessed)}
            asked |= result.avoid
        # A label that is newer than the results is no typo. Its answer is "unknown".
        self._labels = profile_labels([*labels, *asked])
        self._asked = tuple(asked)

    def __iter__(self) -> Iterator[Result]:
        for path in self._paths:
            try:
                with self._open(path) as stream, closing(Lines(stream)) as lines:
                    yield from _results(lines, path)
            except OSError as error:
                raise SetupError(f"Cannot read {path}: {error.strerror or error}.") from error

    def answered(self, options: Options, profile: Profile | None) -> Iterator[Result]:
        """With answers for these topics and the profile's, or else for those of the stored run."""
        question = Question(options, self._labels, profile)
        if not question.options.asked:
            question = Question(Options(avoid=self._asked), self._labels, profile)
        return (_answered(result, question) for result in self)

    def _open(self, path: Path) -> io.BufferedReader:
        if path != STANDARD_INPUT and path.is_file():
            return path.open("rb")
        if path not in self._piped:  # a pipe can be read only once
            with open_input(path) as stream:
                self._piped[path] = stream.read()
        return io.BufferedReader(io.BytesIO(self._piped[path]))


def without_quotes(result: Result) -> Result:
    def bare(findings: tuple[Finding, ...]) -> tuple[Finding, ...]:
        return tuple(
            replace(each, passages=tuple(replace(p, quote=None) for p in each.passages))
            if any(passage.quote for passage in each.passages)
            else each
            for each in findings
        )

    return replace(
        result, warnings=bare(result.warnings), possible=bare(result.possible), post=None
    )


def _answered(stored: Result, question: Question) -> Result:
    result, close = question.answer(stored), closely_read(stored)
    avoid = {
        topic: replace(answer, quick=True) if topic in stored.scores.keys() - close else answer
        for topic, answer in result.avoid.items()
    }
    return replace(result, avoid=avoid)


def _results(lines: Lines, path: Path) -> Iterator[Result]:
    """A damaged line gives an error result, so that its book is not silently missing."""
    advice = "`trigcore tag BOOKS --output results.jsonl` writes them."
    count = 0
    while True:
        try:
            if (line := next(lines, None)) is None:
                break
            if not line.strip():
                continue
            result = Result.from_dict(json.loads(line))
        except (ValueError, RecursionError, LineTooLong) as error:
            cause = str(error) if isinstance(error, SetupError) else "It is not whole JSON."
            if not count:
                raise SetupError(
                    f"{path} does not start with a result. {cause} {advice}"
                ) from error
            problem = Problem("bad-row", f"Line {lines.number:,} is not a result. {cause}")
            result = Result(f"{path}:{lines.number}", "error", error=problem)
        count += 1
        yield result
    if not count:
        raise SetupError(f"{path} holds no results. {advice}")
