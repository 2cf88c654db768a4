"""Writes outcomes to the library, among the user's own values and without touching them."""

from typing import Any

from calibre.utils.icu import lower

from .books import Outcome

PREFIX = "trigcore: "
NOTHING_FOUND = f"{PREFIX}nothing found"
STATUS_MARKS = {"partial": f"{PREFIX}only partly assessed", "error": f"{PREFIX}not assessed"}
# Ours wherever they stand: a book that came from another library has no record, and an old
# "nothing found" must not outlive a new run.
RESERVED = {NOTHING_FOUND, *STATUS_MARKS.values()}
# Calibre's per-book plugin data, under this name, records the values that we added to each field.
RECORD = "trigcore"


def destinations(db: Any) -> dict[str, str]:
    """The fields that can hold warnings, with their headings."""
    columns = {
        key: f"{column['name']} ({key})"
        for key, column in db.field_metadata.custom_field_metadata().items()
        if column["datatype"] == "text" and column["is_multiple"]
    }
    return columns | {"tags": "Tags (KOReader can search these)"}


def write_outcome(db: Any, destination: str, outcome: Outcome) -> None:
    book_id = outcome.book_id
    with db.write_lock:
        if not db.has_id(book_id):
            return
        record = db.get_custom_book_data(RECORD, [book_id])[book_id] or {}
        for field in {destination, *record} & destinations(db).keys():
            added = RESERVED | set(record.get(field, ()))
            values = db.field_for(field, book_id)
            users = [value for value in values if lower(value) not in added]
            marks = _marks(outcome, PREFIX if field == "tags" else "")
            if field != destination:
                marks = []
            if outcome.status != "ok":  # what could not be read this time disproves nothing
                marks += [v for v in values if v not in users and lower(v) not in RESERVED]
            db.set_field(field, {book_id: users + marks}, allow_case_change=False)
            # Read back, since Calibre merges equal values and rewrites separators.
            record[field] = [lower(v) for v in db.field_for(field, book_id) if v not in users]
        db.add_custom_book_data(RECORD, {book_id: record})


def _marks(outcome: Outcome, prefix: str) -> list[str]:
    marks = [f"{prefix}{label}" for label in outcome.found]
    marks += [f"{prefix}{label} (declared)" for label in outcome.declared]
    if outcome.chose_not_to_warn:
        marks.append(f"{prefix}author chose not to warn")
    if outcome.status != "ok":
        marks.append(STATUS_MARKS[outcome.status])
    elif not outcome.found and not outcome.declared:
        marks.append(NOTHING_FOUND)
    return marks
