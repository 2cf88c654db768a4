"""What the user is told when a job ends."""

from collections import Counter
from collections.abc import Sequence
from html import escape
from typing import Any

from .copies import Marking
from .outcome import Outcome


def headline(outcomes: list[Outcome], selected: int) -> str:
    """As rich text."""
    statuses = Counter(outcome.status for outcome in outcomes)
    counts = {
        "Assessed": statuses["ok"],
        "Only partly assessed": statuses["partial"],
        "With warnings": sum(bool(outcome.found or outcome.declared) for outcome in outcomes),
        "With possible warnings": sum(bool(outcome.possible) for outcome in outcomes),
        "Clear of your topics": sum(outcome.is_clear for outcome in outcomes),
        "With values that you deleted, which stay deleted": sum(o.has_deleted for o in outcomes),
        "NOT assessed": statuses["error"],
        "NOT reached, and left as they were": selected - len(outcomes),
    }
    beyond = sorted({label for outcome in outcomes for label in outcome.not_assessed})
    caveat = f"<p>The model does not look for: {escape(', '.join(beyond))}.</p>" if beyond else ""
    return _paragraph(counts) + caveat


def copies_headline(markings: list[Marking], selected: int) -> str:
    statuses = Counter(marking.status for marking in markings)
    return _paragraph(
        {
            "Marked copies": statuses["ok"],
            "Copies of books that were only partly assessed": statuses["partial"],
            "NOT marked": statuses["error"],
            "NOT reached": selected - len(markings),
        }
    )


def _paragraph(counts: dict[str, int]) -> str:
    lines = (f"{heading}: {count:,}" for heading, count in counts.items() if count)
    return f"<p>{'<br>'.join(lines)}</p>"


def details(db: Any, outcomes: Sequence[Outcome | Marking]) -> str:
    lines = [
        f"{db.field_for('title', outcome.book_id)}: {' '.join(outcome.problems)}"
        for outcome in outcomes
        if outcome.status != "ok"
    ]
    # Qt judges by the first line whether this is HTML, so that line must not be a title.
    return "\n".join(["Not fully assessed:", *lines]) if lines else ""
