"""The whole `trigcore tag` process beside float MiniLM, on typical works and on novels.

python bench/headline.py TEXTS [--before CHECKOUT]
"""

import argparse
import sys
import tempfile
from pathlib import Path

from huggingface_hub import hf_hub_download
from matplotlib.figure import Figure
from timing import TAG, Timing, encoded, timed, write_held_out

from trigcore.frontends.benchmark import SAMPLE

BASELINE = "Xenova/all-MiniLM-L6-v2"
AVOID = "--avoid=suicide,sexual-assault,animal-death,child-abuse"


def row(name: str, timing: Timing, note: str = "") -> None:
    print(f"| {name} | {timing.seconds:.2f} | {timing.megabytes:.0f} | {note} |", flush=True)


def start_up(before: Path | None) -> None:
    now = timed(*TAG, SAMPLE, runs=9)
    note = ""
    if before:
        paths = f"PYTHONPATH={before}:{before / 'native'}"
        earlier = (part for part in TAG[1:] if part != "--no-profile")
        then = timed("env", paths, sys.executable, "-P", *earlier, SAMPLE, runs=9)
        if error := then.results[0].get("error"):
            sys.exit(f"The earlier version failed. Install its dependencies too: {error}")
        note = f"{now.seconds / then.seconds:.2f} of the earlier version's time"
    row("a short story", now, note)


def against_baseline(name: str, folder: Path, runs: int) -> dict[str, float]:
    """How many times as fast as the baseline each way of tagging is."""
    model = [hf_hub_download(BASELINE, file) for file in ("onnx/model.onnx", "tokenizer.json")]
    script = Path(__file__).with_name("float_minilm.py")
    baseline = timed(sys.executable, script, *model, *sorted(folder.iterdir()), runs=1)
    row(f"{name}: the baseline", baseline)
    quick, one_core = (timed(*TAG, folder, cores=cores, runs=runs) for cores in (2, 1))
    timings = {name: quick, f"{name}, avoiding four topics": timed(*TAG, folder, AVOID, runs=1)}
    ratios = {name: baseline.seconds / timing.seconds for name, timing in timings.items()}
    for each, timing in timings.items():
        row(each, timing, f"{encoded(timing)}; {ratios[each]:.1f} times the baseline")
    row(f"{name}, on one core", one_core, f"two are {one_core.seconds / quick.seconds:.2f} times")
    return ratios


def draw(ratios: dict[str, float], chart: Path) -> None:
    figure = Figure(figsize=(7, 2.2), dpi=130, layout="constrained")
    axes = figure.subplots()
    colours = ["#2563b0", "#8fb0d8"] * (len(ratios) // 2)
    bars = axes.barh(list(ratios), list(ratios.values()), color=colours)
    axes.bar_label(bars, fmt="%.1f×", padding=4)
    axes.set(xticks=[], xlim=(0, 1.1 * max(ratios.values())))
    axes.set_title("Speed against float MiniLM over every word", loc="left", fontsize=11)
    axes.invert_yaxis()
    axes.tick_params(left=False)
    axes.spines[:].set_visible(False)
    figure.savefig(chart)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("texts", type=Path)
    parser.add_argument("--before", type=Path, help="a built checkout to compare start-up with")
    parser.add_argument("--chart", type=Path, default=Path("docs/images/speed.png"))
    parser.add_argument("--runs", type=int, default=3)
    arguments = parser.parse_args()
    print("| work | seconds | peak MB | |\n| --- | ---: | ---: | --- |")
    start_up(arguments.before)
    ratios = {}
    with tempfile.TemporaryDirectory() as folder:
        for name, texts in write_held_out(arguments.texts, Path(folder)).items():
            ratios |= against_baseline(name, texts, arguments.runs)
    draw(ratios, arguments.chart)


if __name__ == "__main__":
    main()
