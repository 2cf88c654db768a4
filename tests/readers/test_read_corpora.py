"""Corpora stream, keep each row's text exactly, and lose only their bad rows."""

import csv
import gzip
import io
import json
import tracemalloc

import pytest

from trigcore.document import Document
from trigcore.readers import Columns, limits, read_paths
from trigcore.readers.corpora import lines

ROWS = {"a": 'She said, "no";\r\n\r\nChapter 2\t<p>didn’t</p> ', "007": "Café | A/N: he died."}


@pytest.fixture
def results(tmp_path):
    def results(name, content, columns=None):
        path = tmp_path / name
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return [
            (r.id.removeprefix(str(path)), r.text if isinstance(r, Document) else r.error)
            for r in read_paths([path], columns or Columns())
        ]

    return results


def as_jsonl(text="text", id="work_id"):
    return "".join(json.dumps({id: k, text: v}, ensure_ascii=False) + "\n" for k, v in ROWS.items())


def as_csv(separator=",", above=(), header=("work_id", "text")):
    buffer = io.StringIO()
    first, second = ROWS.items()
    csv.writer(buffer, delimiter=separator).writerows([*above, header, first, (), ("", ""), second])
    return buffer.getvalue()


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-be", "cp1252"])
@pytest.mark.parametrize(("name", "text"), [("a.JSONL", as_jsonl()), ("a.csv", as_csv())], ids=len)
def test_rows_are_exact_however_saved(results, name, text, encoding):
    assert dict(results(name, text.encode(encoding))) == ROWS
    assert dict(results(f"{name}.gz", gzip.compress(text.encode(encoding)))) == ROWS


@pytest.mark.parametrize("separator", ",;\t|")
@pytest.mark.parametrize("above", [[], [["My stories, 2024", ""], []], [["Text"]], [["Story", ""]]])
def test_csv_separators_and_titles(results, separator, above):
    assert dict(results("a.csv", as_csv(separator, above, ["Work ID", "Text "]))) == ROWS


def test_a_space_after_each_separator(results):
    assert results("a.csv", 'id, text\n1, "He ran, and died."\n') == [("1", "He ran, and died.")]


def test_columns_can_be_named(results):
    columns = Columns("prose", "key")
    assert dict(results("a.csv", as_csv(header=["key", "prose"]), columns)) == ROWS
    assert dict(results("a.jsonl", as_jsonl("prose", "key"), columns)) == ROWS
    [(_, error)] = results("a.csv", as_csv(header=["key", "prose"]))
    assert (error.code, "--text-column" in error.message) == ("no-column", True)


def test_rows_without_ids_are_numbered(results):
    story = "word " * 50_000
    assert results("a.csv", f"text\n{story}\n\nTwo.\n") == [(":1", story), (":2", "Two.")]


@pytest.mark.parametrize(
    "bad", ['{"text": ', "[1]", "\x01\x02é", '{"text": 5}', '{"id": 1}', "[" * 100_000], ids=len
)
def test_a_bad_jsonl_row_is_its_own_error(results, bad):
    first, (_, error), last = results("a.jsonl", as_jsonl().replace("}\n", f"}}\n\n{bad}\n", 1))
    assert dict([first, last]) == ROWS
    assert (error.code, error.message[:7]) == ("bad-row", "Line 3:")


@pytest.mark.parametrize("bad", ["2,He ran, and died.", '2,"No," he said.'])
def test_a_csv_row_that_would_lose_text_is_an_error(results, bad):
    first, (_, error), last = results("a.csv", f"id,text\n1,One.\n{bad}\n3,Three.\n")
    assert [first, last] == [("1", "One."), ("3", "Three.")]
    assert (error.code, error.message[:7]) == ("bad-row", "Line 3:")


def test_an_empty_or_cut_corpus_says_so(results):
    assert results("a.jsonl", "\n")[0][1].code == "no-text"
    *rows, (_, error) = results("a.jsonl.gz", gzip.compress(as_jsonl().encode())[:-4])
    assert (dict(rows), error.code) == (ROWS, "damaged")


def test_a_corpus_is_never_held_whole(tmp_path):
    path = tmp_path / "a.jsonl"
    path.write_text((json.dumps({"text": "word " * 2000}) + "\n") * 1000)
    next(read_paths([path]))  # imports
    tracemalloc.start()
    count = sum(isinstance(row, Document) for row in read_paths([path]))
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert count == 1000
    assert peak < path.stat().st_size / 10


@pytest.mark.parametrize("name", ["a.jsonl", "a.csv"])
def test_a_stray_byte_spoils_neither_its_row_nor_others(results, name):
    rows = ["Å", "She didn’t die. He said “stop” at the caf@.", "ő"]
    text = "".join(f'{{"text": "{row}"}}\n' for row in rows)
    content = (text if name == "a.jsonl" else "\n".join(["text", *rows])).encode()
    found = results(name, content.replace(b"@", b"\xe9"))
    assert [text for _, text in found] == [row.replace("@", "é") for row in rows]


PROSE = "He walked to the bridge and stood there until the lamps came on. " * 3


@pytest.mark.parametrize(
    "cells",
    [
        {"Story": "The Last Night", "Content": "He died."},
        {"text": "A summary, longer than the story.", "body": "He died."},
        {"text": "Tea.", "Text": "He died."},
        {"content": "Mature", "chapter_one": PROSE},
    ],
    ids=lambda cells: "-".join(cells),
)
def test_two_columns_that_could_be_the_text_need_a_choice(results, cells):
    table = ",".join(cells) + "\n" + ",".join(f'"{value}"' for value in cells.values())
    for name, content in ("a.jsonl", json.dumps(cells)), ("a.csv", table):
        [(_, error)] = results(name, content)
        assert all(part in error.message for part in [*map(repr, cells), "--text-column"])
        for column, text in cells.items():
            assert results(name, content, Columns(column)) == [(":1", text)]


def test_so_does_a_summary_beside_a_list_of_chapters(results):
    work = {"text": "A blurb.", "chapters": [{"title": "One", "body": PROSE}]}
    [(_, error)] = results("a.jsonl", json.dumps(work))
    assert "'text' or 'chapters'" in error.message


@pytest.mark.parametrize(
    "others",
    [{"text": ""}, {"story": 12}, {"content": "He died."}, {"user": json.dumps({"bio": PROSE})}],
    ids=lambda others: next(iter(others)),
)
def test_a_column_that_cannot_be_the_text_is_no_rival(results, others):
    assert results("a.jsonl", json.dumps(others | {"body": "He died."})) == [(":1", "He died.")]


@pytest.mark.parametrize(
    ("header", "row"),
    [
        ("id,text,author", "1,He went home, wrote a suicide note and killed himself."),
        ("id,text,author", "1,He went home, and died.,"),
        ("id,text,author", "1,It cost 1,000 men their lives."),
        ("id, text, author", "1, He went home, wrote a note and died."),
        ("id,text,author", "1,He went home.\nThere he died.,Ann"),
        ("id,text,,", "1,Home,Death,,"),
        ("id,title,text,notes", "1,Home, Again,He died.,"),
        ("id,title,text,author", "1,He died.,Ann"),
        ("id,text", "1,He went home.\n\nThere he died."),
    ],
)
def test_a_row_that_does_not_fit_the_header_is_an_error(results, header, row):
    assert {error.code for _, error in results("a.csv", f"{header}\n{row}\n")} == {"bad-row"}


@pytest.mark.parametrize(
    ("header", "row"),
    [
        ("id,text,author", "1,He died,Ann"),
        ("id,text,author", "1,He died, Ann Lee"),
        ("id,text,author", '1,"He died"'),
        ("id,text,note", '1,"He died", a sad one to read.'),
        ("id,text,note", "1,He died,This is a sad one."),
        ("id,text", "1,He died,,"),
    ],
)
def test_an_untidy_row_that_loses_nothing_is_read(results, header, row):
    assert results("a.csv", f"{header}\n{row}\n") == [("1", "He died")]


@pytest.mark.parametrize("fault", ["limit", "memory"])
@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.jsonl", '{"text": "One."}\n{"text": "HUGE"}\n{"text": "Three."}'),
        ("a.csv", 'id,text\n,One.\n,"Start,\nHUGE\nthe ""end"",\nat last"\n,Three.'),
    ],
    ids=["jsonl", "csv"],
)
def test_a_row_that_is_too_large_is_its_own_error(results, monkeypatch, fault, name, content):
    def exhausted(*arguments):
        raise MemoryError

    monkeypatch.setattr(lines, "_PIECE_LENGTH", 16)
    if fault == "limit":
        monkeypatch.setattr(limits, "LINE_LENGTH", 100)
    else:
        monkeypatch.setattr(lines, "decode", exhausted)
    first, (_, error), last = results(name, content.replace("HUGE", "café " * 50))
    assert (first, error.code, last) == ((":1", "One."), "too-large", (":3", "Three."))
