"""Each warning's level and places, as rich text. Chapter titles can spoil, and are left out."""

from html import escape
from typing import Any

from .marks import book_data
from .outcome import Finding, Outcome

# Calibre's per-book plugin data: the latest notes, and what we last put in each column.
NOTES = "trigcore-notes"
WRITTEN = "trigcore-notes-written"


def notes_columns(db: Any) -> dict[str, str]:
    """The columns that can show rich text, with their headings."""
    return {
        key: f"{column['name']} ({key})"
        for key, column in db.field_metadata.custom_field_metadata().items()
        if column["datatype"] == "comments"
        and column["display"].get("interpret_as", "html") == "html"
    }


def saved_notes(db: Any, book_ids: list[int]) -> str:
    return "".join(
        f"<h3>{escape(db.field_for('title', book_id))}</h3>"
        + (book_data(db, NOTES, book_id) or "<p>Not assessed yet.</p>")
        for book_id in book_ids
    )


def write_notes(db: Any, column: str | None, outcome: Outcome) -> None:
    """A cell that the user has written in is left alone."""
    book_id, notes = outcome.book_id, _notes(outcome)
    db.add_custom_book_data(NOTES, {book_id: notes})
    written = book_data(db, WRITTEN, book_id) or {}
    for field in {column, *written} & notes_columns(db).keys():
        if db.field_for(field, book_id) in (None, "", written.get(field)):
            db.set_field(field, {book_id: notes if field == column else None})
            written[field] = db.field_for(field, book_id)
    db.add_custom_book_data(WRITTEN, {book_id: written})


def _notes(outcome: Outcome) -> str:
    lines = []
    if outcome.status != "ok":
        gap = "Not assessed" if outcome.status == "error" else "Only partly assessed"
        lines.append((gap, " ".join(outcome.problems)))
    findings = [(each, "") for each in outcome.found]
    findings += [(each, "possible") for each in outcome.possible]
    for finding, doubt in sorted(
        findings, key=lambda pair: pair[0]["label"] not in outcome.answers
    ):
        grade = ", ".join(filter(None, [doubt, finding.get("level")])) or "found"
        lines.append((finding["label"], f"{grade}. {_places(finding, outcome)}"))
    if outcome.declared:
        lines.append(("Declared by the author", ", ".join(outcome.declared)))
    absent: dict[str, list[str]] = {}
    for topic, answer in outcome.answers.items():
        if topic not in outcome.labels:
            is_dismissed = answer.get("reason") == "dismissed"
            lead = "Dismissed by you" if is_dismissed else answer["status"].capitalize()
            absent.setdefault(lead, []).append(topic)
    lines += [(lead, ", ".join(topics)) for lead, topics in absent.items()]
    text = "".join(f"<p><b>{escape(lead)}:</b> {escape(rest)}</p>" for lead, rest in lines)
    return text or "<p>No warnings found.</p>"


def _places(finding: Finding, outcome: Outcome) -> str:
    passages = sorted(finding["passages"], key=lambda passage: passage["start"])
    if not passages:
        return "Its place is unknown."
    starts: dict[str, dict[str, None]] = {}
    for passage in passages:
        name = passage.get("chapter_name", "") if outcome.chapters > 1 else ""
        starts.setdefault(name, {})[f"{100 * passage['start'] // outcome.characters}%"] = None
    places = (f"{name} at {', '.join(each)}".strip() for name, each in starts.items())
    share = f", {max(finding['share'], 0.001):.1%} of the text" if "share" in finding else ""
    return f"{len(passages)} scene{'s' * (len(passages) > 1)}{share}: {'; '.join(places)}."
