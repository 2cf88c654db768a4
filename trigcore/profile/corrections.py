"""A reader's corrections, applied to a result. The model's own findings are kept beside them."""

from collections.abc import Callable, Sequence
from dataclasses import replace

from trigcore.profile import Correction
from trigcore.result import Finding, Findings, Passage, Result, covered

# Another model draws a scene's edges elsewhere. A passage may stick out of a dismissed scene by
# this many characters, or by half of its own length, and still count as that scene.
EDGE_CHARACTERS = 1000

Place = Callable[[Passage], Passage]
"""Fills in what only the book knows of a passage, such as its chapter's title."""


def uncorrected(result: Result) -> Result:
    """The result as the model gave it."""
    if (before := result.before_corrections) is None:
        return result
    return replace(
        result, warnings=before.warnings, possible=before.possible, before_corrections=None
    )


def is_of_book(correction: Correction, result: Result) -> bool:
    return correction.book in (result.fingerprint, result.digest)


def corrected(result: Result, corrections: Sequence[Correction], place: Place | None) -> Result:
    """`result` is uncorrected, and `corrections` may be of any books."""
    own = [each for each in corrections if is_of_book(each, result)]
    warnings = {finding.label: finding for finding in result.warnings}
    possible = {finding.label: finding for finding in result.possible}
    for label in dict.fromkeys(each.label for each in own if each.action == "dismiss"):
        dismissals = [each for each in own if (each.action, each.label) == ("dismiss", label)]
        for findings in (warnings, possible):
            if label in findings and (kept := _kept(findings.pop(label), dismissals, result)):
                findings[label] = kept
        if label in result.in_asides and label not in warnings and all(d.span for d in dismissals):
            possible.setdefault(label, Finding(label, result.scores.get(label, 0), (), share=0.0))
    for addition in (each for each in corrections if each.action == "add"):
        label = addition.label
        if addition in own:
            earlier = warnings.get(label) or possible.pop(label, None)
            warnings[label] = _with_added(earlier, addition, result, place)
        elif result.title and addition.title == result.title and label not in warnings:
            # Probably the same book, revised. Her scene cannot be placed, but must not vanish.
            possible.setdefault(label, Finding(label, 0.5, (), share=0.0))
    before = Findings(result.warnings, result.possible)
    if {*warnings.values()} == {*before.warnings} and {*possible.values()} == {*before.possible}:
        return result
    return replace(
        result, warnings=_ranked(warnings), possible=_ranked(possible), before_corrections=before
    )


def _kept(finding: Finding, dismissals: list[Correction], result: Result) -> Finding | None:
    spans = [dismissal.span for dismissal in dismissals if dismissal.span]
    if len(spans) < len(dismissals):
        return None
    kept = [passage for passage in finding.passages if not _is_dismissed(passage, spans)]
    if len(kept) == len(finding.passages):
        return finding
    if not kept:
        return None
    return Finding.from_passages(finding.label, finding.score, kept, result.characters)


def _is_dismissed(passage: Passage, spans: list[tuple[int, int]]) -> bool:
    touching = [(start, end) for start, end in spans if start < passage.end and passage.start < end]
    if not touching:
        return False
    length = passage.end - passage.start
    inside = covered((max(start, passage.start), min(end, passage.end)) for start, end in touching)
    is_same_scene = 2 * inside >= min(length, covered(touching))
    return is_same_scene and length - inside <= max(EDGE_CHARACTERS, length / 2)


def _with_added(
    earlier: Finding | None, addition: Correction, result: Result, place: Place | None
) -> Finding:
    passages = earlier.passages if earlier else ()
    if addition.span and addition.span[0] < result.characters:
        start, end = addition.span[0], min(addition.span[1], result.characters)
        added = Passage(addition.chapter or 1, None, start, end, 1.0, level=addition.level)
        passages = (place(added) if place else added, *passages)
    return Finding.from_passages(addition.label, 1.0, passages, result.characters)


def _ranked(findings: dict[str, Finding]) -> tuple[Finding, ...]:
    return tuple(sorted(findings.values(), key=lambda finding: -finding.score))
