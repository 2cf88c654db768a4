"""From labels' scores to findings."""

from collections.abc import Callable, Iterable, Mapping

from trigcore.document import Document
from trigcore.result import Finding, Passage


def reaching(scores: Mapping[str, float], thresholds: Mapping[str, float]) -> list[str]:
    """The labels whose scores reach their thresholds, highest first."""
    reached = [label for label, score in scores.items() if score >= thresholds[label]]
    return sorted(reached, key=scores.__getitem__, reverse=True)


def findings(
    document: Document,
    labels: Iterable[str],
    scores: Mapping[str, float],
    passages_of: Callable[[str], Iterable[Passage]],
) -> tuple[Finding, ...]:
    return tuple(
        Finding.from_passages(label, scores[label], passages_of(label), document.characters)
        for label in labels
    )
