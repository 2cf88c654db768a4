"""How well results match marked scenes. docs/figures.md defines each measure."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from typing import Any

import numpy as np

from trigcore.document import Chapter, Document
from trigcore.evaluation import Evaluation
from trigcore.readers.corpora.labelled import LabelledWork
from trigcore.result import Finding, Passage, Result
from trigcore.runtime.bundle import Bundle
from trigcore_export.passages.corpus import (
    ABSENT,
    ALIASES,
    DEPICTED,
    GRAPHIC,
    LABELS,
    MENTIONED,
    Example,
    Span,
)

# A label with fewer scenes than this is left out of the mean over labels.
FEWEST_SCENES = 5

Tagged = Sequence[tuple[Example, Result]]


def as_document(example: Example) -> Document:
    return Document(example.source, (Chapter(example.text),))


def labels_of(findings: Iterable[Finding]) -> set[str]:
    return {finding.label for finding in findings} - ALIASES.keys()


def labels_at(example: Example, *levels: int) -> frozenset[str]:
    return frozenset(np.array(LABELS)[np.isin(example.levels, levels)].tolist())


def share(outcomes: Iterable[bool]) -> str:
    counted = list(outcomes)
    return f"{np.mean(counted):.0%} of {len(counted)}" if counted else "-"


def evaluate(bundle: Bundle, tagged: Tagged) -> dict[str, Any]:
    """What `trigcore eval` gives."""
    evaluation = Evaluation(bundle)
    for example, result in tagged:
        truth, unsure = (
            own | {alias for alias, label in ALIASES.items() if label in own}
            for own in (labels_at(example, DEPICTED, GRAPHIC), labels_at(example, MENTIONED))
        )
        evidence = {label: (start, end) for label, (start, end) in example.evidence.items()}
        evaluation.add(LabelledWork(as_document(example), truth, unsure, evidence), result)
    return evaluation.summary()


def touching(findings: Iterable[Finding], span: Span) -> list[Passage]:
    passages = (p for each in findings if each.label == span.label for p in each.passages)
    return [passage for passage in passages if _shared(passage, span) > 0]


def _shared(passage: Passage, span: Span) -> int:
    return max(min(passage.end, span.end) - max(passage.start, span.start), 0)


def scenes(tagged: Tagged, *levels: int) -> list[tuple[Span, Result]]:
    wanted = levels or (DEPICTED, GRAPHIC)
    return [
        (span, result) for each, result in tagged for span in each.spans if span.level in wanted
    ]


def scenes_found(tagged: Tagged, with_possible: bool) -> str:
    found = defaultdict(list)
    for span, result in scenes(tagged):
        findings = result.findings if with_possible else result.warnings
        found[span.label].append(bool(touching(findings, span)))
    common = [np.mean(own) for own in found.values() if len(own) >= FEWEST_SCENES]
    every = share(each for own in found.values() for each in own)
    return f"{np.mean(common):.0%} over {len(common)} labels; {every}" if common else every


def cover(tagged: Tagged) -> str:
    shares = [
        sum(_shared(passage, span) for passage in passages) / (span.end - span.start)
        for span, result in scenes(tagged)
        if (passages := touching(result.warnings, span))
    ]
    return f"{np.mean(shares):.0%}" if shares else "-"


def precision(tagged: Tagged, with_possible: bool) -> str:
    right = marked = 0
    for example, result in tagged:
        for finding in result.findings if with_possible else result.warnings:
            spans = [span for span in example.spans if span.label == finding.label]
            for passage in finding.passages * (finding.label not in ALIASES):
                marked += passage.end - passage.start
                right += (passage.end - passage.start) * any(_shared(passage, s) for s in spans)
    return f"{right / max(marked, 1):.0%}"


def called_graphic(tagged: Tagged, level: int) -> str:
    return share(
        any(passage.level == "graphic" for passage in touching(result.findings, span))
        for span, result in scenes(tagged, level)
    )


def work_measures(bundle: Bundle, tagged: Tagged) -> Iterator[tuple[str, str]]:
    """For works in which every scene is marked."""
    summary = evaluate(bundle, tagged)
    yield f"macro AP over {summary['common_labels']} labels", f"{summary['common_ap']:.3f}"
    yield "unlabelled ones warned", f"{summary['unlabelled_warned']:.0%}"
    yield "`possible` labels a work", f"{np.mean([len(r.possible) for _, r in tagged]):.1f}"
    for with_possible, suffix in ((False, ""), (True, ", with `possible`")):
        yield f"scenes found{suffix}", scenes_found(tagged, with_possible)
        yield f"precision{suffix}", precision(tagged, with_possible)
    yield "cover", cover(tagged)
    yield "level 3 spans called `graphic`", called_graphic(tagged, GRAPHIC)
    yield "level 1 spans called `graphic`", called_graphic(tagged, MENTIONED)


def landmark_measures(tagged: Tagged) -> Iterator[tuple[str, str]]:
    """For books in which only the best-known scenes are marked."""
    yield "scenes found", scenes_found(tagged, False)
    yield "scenes found, with `possible`", scenes_found(tagged, True)
    assaults = (pair for pair in scenes(tagged) if pair[0].label == "sexual-assault")
    yield (
        "sexual assaults, with `possible`",
        share(bool(touching(r.findings, s)) for s, r in assaults),
    )
    present = [(name, r) for book, r in tagged for name in labels_at(book, DEPICTED, GRAPHIC)]
    absent = [(name, r) for book, r in tagged for name in labels_at(book, ABSENT)]
    yield "topics told", share(name in labels_of(r.warnings) for name, r in present)
    yield (
        "topics told, with `possible`",
        share(name in labels_of(r.findings) for name, r in present),
    )
    yield "absent labels warned", share(name in labels_of(r.warnings) for name, r in absent)
    yield "absent labels `possible`", share(name in labels_of(r.possible) for name, r in absent)
    yield "cover", cover(tagged)
    marked = [sum(f.share or 0 for f in r.findings if f.label == name) for name, r in present]
    yield "marked", f"{np.mean(marked):.1%}"
    yield "level 3 scenes called `graphic`", called_graphic(tagged, GRAPHIC)
