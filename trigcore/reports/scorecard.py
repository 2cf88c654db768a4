"""An evaluation as a table or a chart."""

from pathlib import Path
from typing import TextIO

from trigcore.evaluation import FEWEST_POSITIVES, Evaluation, precision_recall, score_label
from trigcore.reports.terminal import counted, printable


def write_scorecard(evaluation: Evaluation, stream: TextIO) -> None:
    summary = evaluation.summary()
    common = f"macro, {counted(summary['common_labels'], 'label')} with {FEWEST_POSITIVES}+"
    width = max(map(len, [common, *evaluation.labels]))

    def row(name: str, *cells: object) -> None:
        shown = [
            f"{c:.3f}" if isinstance(c, float) else "-" if c is None else str(c) for c in cells
        ]
        print(printable(name.ljust(width)) + "".join(cell.rjust(11) for cell in shown), file=stream)

    row("label", "positives", "warned", "precision", "recall", "F1", "AP", "possible", "+recall")
    for label, score in summary["labels"].items():
        figures = [score[key] for key in ("precision", "recall", "f1", "ap")]
        row(
            label,
            score["positives"],
            score["warned"],
            *(figures if score["positives"] else [None] * 4),
            summary["possible"][label]["works"],
            summary["possible"][label]["recall"] if score["positives"] else None,
        )
    print(file=stream)
    row(common, "", "", *(summary[f"common_{key}"] for key in ("p", "r", "f1", "ap")))
    row("macro, all labels", "", "", *(summary[f"mac_{key}"] for key in ("p", "r", "f1")))
    row("micro", "", "", *(summary[f"mic_{key}"] for key in ("p", "r", "f1")))
    print("\n+recall counts `possible` as well as warnings.", file=stream)
    print(counted(summary["works"], "work"), file=stream)
    for key, meaning in (
        ("unlabelled_warned", "of those with no label got a warning"),
        (
            "evidence_in_first_three",
            "of true warnings had the evidence in their first three passages",
        ),
    ):
        if summary[key] is not None:
            print(f"{summary[key]:.0%} {meaning}", file=stream)


def draw_curves(evaluation: Evaluation, path: Path) -> None:
    """Precision against recall for each label with a positive; a dot marks the threshold."""
    from matplotlib.figure import Figure

    columns = {label: column for label, column in evaluation.columns().items() if column[0].any()}
    rows = max((len(columns) + 4) // 5, 1)
    figure = Figure(figsize=(12, 2.3 * rows), layout="constrained")
    figure.supxlabel("recall")
    figure.supylabel("precision")
    for place, (label, (truth, warned, scores)) in enumerate(columns.items(), 1):
        axes = figure.add_subplot(rows, 5, place, xlim=(0, 1.03), ylim=(0, 1.03))
        precisions, recalls = precision_recall(truth, scores)
        axes.step([0, *recalls], [precisions[0], *precisions])
        score = score_label(truth, warned, scores)
        axes.plot(score.recall, score.precision, "o")
        axes.set_title(f"{label} ({score.positives})", fontsize=10, parse_math=False)
    figure.savefig(path)
