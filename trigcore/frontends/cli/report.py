"""`trigcore report`."""

import sys
from collections import Counter
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from trigcore.frontends.cli.common import (
    INCOMPLETE,
    Avoid,
    NoProfile,
    ProfileFile,
    ReportFile,
    ReportFormat,
    load_profile,
    say,
    split_labels,
)
from trigcore.options import Options, Topic
from trigcore.reports import format_of_file, write_report
from trigcore.reports.terminal import counted

if TYPE_CHECKING:
    from trigcore.result import Result


def report(
    paths: Annotated[
        list[Path],
        typer.Argument(
            metavar="RESULTS.jsonl...", help="From `trigcore tag`; - is standard input."
        ),
    ],
    format: ReportFormat = None,
    output: ReportFile = None,
    overwrite: Annotated[
        bool, typer.Option("--overwrite", help="Replace what --output holds.")
    ] = False,
    avoid: Avoid = None,
    topics: Annotated[
        list[str] | None,
        typer.Option("--topic", metavar="NAME", help="An own topic that the run searched for."),
    ] = None,
    quotes: Annotated[
        bool, typer.Option("--quotes", help="Show the passages' text, if the results hold it.")
    ] = False,
    profile: ProfileFile = None,
    no_profile: NoProfile = False,
) -> None:
    """Make a report from stored results, for any topics, without the books."""
    from trigcore.reports.stored import StoredResults, without_quotes
    from trigcore.runs.guard import write_results
    from trigcore.runs.tally import Tally

    format = format or format_of_file(output) or "table"
    options = Options(
        avoid=tuple(split_labels(avoid or ())), topics=tuple(map(Topic, topics or ()))
    )
    reader = load_profile(profile, no_profile)
    results = StoredResults(paths).answered(options, reader)
    if not quotes and format != "jsonl":  # a copy of the results loses nothing
        results = map(without_quotes, results)
    tally, doubts = Tally(), _Doubts()

    def noted(results: Iterable["Result"]) -> Iterator["Result"]:
        for result in results:
            tally.add(result)
            doubts.add(result)
            if result.error and format == "pan":
                say(f"{result.id}: {result.error.message}")
            yield result

    if output:
        write_results(output, format, noted(results), inputs=paths, overwrite=overwrite)
    else:
        write_report(format, noted(results), sys.stdout)
    for message in (tally.summary(), *doubts.messages(quotes)):
        say(message)
    if not tally.is_complete:
        raise typer.Exit(INCOMPLETE)


class _Doubts:
    """What stored results cannot tell, and only tagging the books again can."""

    def __init__(self) -> None:
        self._quick = 0
        self._unassessed: Counter[str] = Counter()
        self._passages = self._quotes = False

    def add(self, result: "Result") -> None:
        self._quick += any(answer.quick for answer in result.avoid.values())
        if result.status != "error":
            known = {*result.scores, *result.not_assessed}
            self._unassessed.update(topic for topic in result.avoid if topic not in known)
        for finding in result.findings:
            self._passages |= bool(finding.passages)
            self._quotes |= any(passage.quote for passage in finding.passages)

    def messages(self, wants_quotes: bool) -> Iterator[str]:
        if self._quick:
            yield (
                f"For {counted(self._quick, 'text')}, answers come from the quick reading, which"
                " can miss a scene. For a close one, run `trigcore tag` with these topics in"
                " --avoid or your profile, or with --thorough."
            )
        for topic, count in self._unassessed.items():
            yield f"{topic} was not looked for in {counted(count, 'text')}. Tag them again."
        if wants_quotes and self._passages and not self._quotes:
            yield "The results hold no quotes. `trigcore tag --quotes` stores them."
