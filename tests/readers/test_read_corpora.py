"""Corpora stream, keep each row's text exactly, and lose only their bad rows."""

import csv
import gzip
import io
import json
import tracemalloc

import pytest

from trigcore.document import Document
from trigcore.readers import Columns, read_paths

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
