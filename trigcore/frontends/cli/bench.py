"""`trigcore bench`."""

import json
from dataclasses import asdict
from typing import TYPE_CHECKING, Annotated

import typer

from trigcore.errors import SetupError
from trigcore.frontends.cli.common import DeviceOption, Models, TableOrJson, Thorough, Threads
from trigcore.reports.terminal import counted, printable

if TYPE_CHECKING:
    from trigcore.frontends.benchmark import Figures


def bench(
    paths: Annotated[
        list[str] | None,
        typer.Argument(metavar="[PATH]...", help="Texts to time. Without any, built-in works."),
    ] = None,
    format: TableOrJson = "table",
    thorough: Thorough = False,
    models: Models = None,
    threads: Threads = None,
    device: DeviceOption = "auto",
) -> None:
    """Measure speed and memory on this machine."""
    from trigcore.frontends.benchmark import measure
    from trigcore.tagger import Tagger

    if paths and "-" in paths:
        raise SetupError("The texts are read twice, so standard input will not do. Give a file.")
    tagger = Tagger(models or "default", thorough=thorough, threads=threads, device=device)
    figures = measure(tagger, paths or [])
    if format == "json":
        print(json.dumps(asdict(figures), indent=1))
    else:
        for name, value in _rows(figures).items():
            print(printable(f"{name:15} {value}"))


def _rows(figures: "Figures") -> dict[str, str]:
    failures = f"; {figures.not_assessed:,} NOT assessed" if figures.not_assessed else ""
    shares = sorted(figures.stage_shares.items(), key=lambda pair: -pair[1])
    threads = counted(figures.threads, "thread")
    speed = f"{figures.words_per_second:,}"
    if figures.novel_words_per_second:
        speed += f" on typical works; {figures.novel_words_per_second:,} on a novel"
    return {
        "model": f"{figures.model} on {figures.device.upper()}, {threads}",
        "input": f"{counted(figures.words, 'word')} in {counted(figures.texts, 'text')}{failures}",
        "encoded": f"{figures.coverage:.0%} of the text",
        "words a second": speed,
        "cold start": f"{figures.cold_start_seconds:.2f} s for a short story, as a new process",
        "latency": f"{1000 * figures.latency_seconds:.0f} ms for a short story, once loaded",
        "peak memory": f"{figures.peak_megabytes} MB" if figures.peak_megabytes else "not measured",
        "time by stage": ", ".join(f"{stage} {share:.0%}" for stage, share in shares),
    }
