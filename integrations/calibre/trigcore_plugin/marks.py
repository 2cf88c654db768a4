"""Writes outcomes to the library, among the user's own values and without touching them."""

from typing import Any

from calibre.utils.icu import lower

from .outcome import Outcome

PREFIX = "trigcore: "
NOTHING_FOUND = f"{PREFIX}nothing found"
CLEAR = f"{PREFIX}clear of your topics"
STATUS_MARKS = {"partial": f"{PREFIX}only partly assessed", "error": f"{PREFIX}not assessed"}
# Ours wherever they stand: a book that came from another library has no record, and an old
# "nothing found" must not outlive a new run.
RESERVED = {NOTHING_FOUND, CLEAR, *STATUS_MARKS.values()}
# Calibre's per-book plugin data: the values that we added to each field,
RECORD = "trigcore"
# and those of them that the user has deleted since, without their prefix.
DELETED = "trigcore-deleted"


def destinations(db: Any) -> dict[str, str]:
    """The fields that can hold warnings, with their headings."""
    columns = {
        key: f"{column['name']} ({key})"
        for key, column in db.field_metadata.custom_field_metadata().items()
        if column["datatype"] == "text" and column["is_multiple"]
    }
    return columns | {"tags": "Tags (KOReader can search these)"}


def book_data(db: Any, name: str, book_id: int) -> Any:
    return db.get_custom_book_data(name, [book_id])[book_id]


def write_marks(db: Any, destination: str, outcome: Outcome) -> None:
    book_id = outcome.book_id
    record = _record(db, book_id)
    deleted = set(book_data(db, DELETED, book_id) or ())
    for field, added in record.items():
        present = set(map(lower, db.field_for(field, book_id)))
        deleted |= {value.removeprefix(PREFIX) for value in added if value not in present}
    wanted = _marks(outcome)
    kept = [mark for mark, label in wanted.items() if not deleted & {_key(mark), _key(label)}]
    outcome.has_deleted = len(kept) < len(wanted)
    for field in {destination, *record}:
        values = db.field_for(field, book_id)
        users = [v for v in values if lower(v) not in {*RESERVED, *record.get(field, ())}]
        prefix = PREFIX if field == "tags" else ""
        marks = [m if m in RESERVED else prefix + m for m in kept if field == destination]
        if outcome.status != "ok":  # what could not be read this time disproves nothing
            marks += [v for v in values if v not in users and lower(v) not in RESERVED]
        db.set_field(field, {book_id: users + marks}, allow_case_change=False)
        # Read back, since Calibre merges equal values.
        record[field] = [lower(v) for v in db.field_for(field, book_id) if v not in users]
    db.add_custom_book_data(RECORD, {book_id: record})
    db.add_custom_book_data(DELETED, {book_id: sorted(deleted)})


def forget_deletions(db: Any, book_ids: list[int]) -> None:
    with db.write_lock:
        db.delete_custom_book_data(DELETED, book_ids)
        for book_id in book_ids:
            record = _record(db, book_id)
            for field, added in record.items():
                record[field] = [v for v in map(lower, db.field_for(field, book_id)) if v in added]
            db.add_custom_book_data(RECORD, {book_id: record})


def _record(db: Any, book_id: int) -> dict[str, list[str]]:
    """Without the columns that no longer exist."""
    record, fields = book_data(db, RECORD, book_id) or {}, destinations(db)
    return {field: added for field, added in record.items() if field in fields}


def _key(mark: str) -> str:
    """As Calibre stores and compares it."""
    return str(lower(" ".join(mark.replace(",", ";").split()))).removeprefix(PREFIX)


def _marks(outcome: Outcome) -> dict[str, str]:
    """Each value, and the value whose deletion takes it along."""
    marks: dict[str, str] = {}
    for finding in outcome.found:
        label = finding["label"]
        # The bare label stays, so that a search for exactly that finds every level.
        marks[label] = label
        if label in outcome.answers and "level" in finding:
            marks[f"{label} ({finding['level']})"] = label
    marks |= {f"{each['label']} (possible)": each["label"] for each in outcome.possible}
    others = [f"{label} (declared)" for label in outcome.declared]
    if outcome.chose_not_to_warn:
        others.append("author chose not to warn")
    if outcome.status == "ok":
        answers = outcome.answers.items()
        unknown = [f"{topic} (unknown)" for topic, each in answers if each["status"] == "unknown"]
        others += unknown + [CLEAR] * outcome.is_clear
        others += [NOTHING_FOUND] * (outcome.is_empty and not unknown)
    else:
        others.append(STATUS_MARKS[outcome.status])
    return marks | {mark: mark for mark in others}
