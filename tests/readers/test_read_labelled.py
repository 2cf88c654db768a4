"""Labelled works come through the same reader as the rows to tag."""

import gzip
import json

import pytest

from trigcore.errors import SetupError
from trigcore.labels import PAN_LABELS
from trigcore.readers import Columns
from trigcore.readers.corpora.labelled import Span, find_labels, read_labelled

LABELS = ("blood", "death", "war")
TEXT = "He bled, and then he died."


@pytest.fixture
def work_of(tmp_path):
    def work_of(labels=LABELS, /, **row):
        (path := tmp_path / "works.jsonl").write_text(json.dumps({"text": TEXT} | row))
        [work] = read_labelled(path, labels)
        return work

    return work_of


def spans(*levels):
    return [{"label": label, "level": level, "start": 3, "end": 7} for label, level in levels]


@pytest.mark.parametrize(
    "cell",
    ["blood, death", "blood;death", '[""blood"", ""death""]', "['blood', 'death']", "[1 1 0]"],
)
def test_csv_with_named_columns(tmp_path, cell):
    table = f'Key;Prose;Labels\n7;"{TEXT}";"{cell}"\n8;Café.;\n'
    (path := tmp_path / "works.csv.gz").write_bytes(gzip.compress(table.encode("utf-16")))
    for given in path, tmp_path:
        works = read_labelled(given, LABELS, Columns("prose", "key"))
        assert [(work.document.id, work.document.text, work.labels) for work in works] == [
            ("7", TEXT, {"blood", "death"}),
            ("8", "Café.", set()),
        ]


def test_spans_give_the_labels_of_a_row_that_has_none(work_of):
    work = work_of(spans=spans(("blood", 1), ("death", 1), ("death", 3), ("spiders", 2)))
    assert (work.labels, work.unsure) == ({"death"}, {"blood"})
    assert work.spans == (Span("blood", 1, 3, 7), Span("death", 1, 3, 7), Span("death", 3, 3, 7))
    assert work_of(spans=spans(("death", 3)), labels=["war"]).labels == {"war"}
    assert (work_of(spans=[]).spans, work_of(labels=[]).spans) == ((), None)


def test_labels_are_found_in_spans_too(work_of, tmp_path):
    work_of(spans=spans(("spiders", 1), ("death", 2)))
    assert find_labels(tmp_path / "works.jsonl") == ("death", "spiders")


def test_a_pan_vector_says_nothing_of_a_models_other_labels(work_of):
    vector = [int(label == "death") for label in PAN_LABELS]
    work = work_of(["war", *PAN_LABELS, "addiction"], labels=vector)
    assert (work.labels, work.unsure) == ({"death"}, {"war", "addiction"})


@pytest.mark.parametrize(
    ("row", "message"),
    [
        ({}, "neither 'labels' nor 'spans'"),
        ({"labels": [0, 1]}, "a vector of 2 values"),
        ({"labels": 5}, "must be a list"),
        ({"labels": [["death"]]}, "not one of"),
        ({"labels": [], "body": "Rain."}, "could be the text"),
        ({"labels": [], "evidence": [1]}, "'evidence' must"),
        ({"spans": [{"label": "death"}]}, "each span must"),
        ({"spans": spans(("death", 4))}, "level must"),
        ({"spans": spans(("death", 2)), "text": "Died."}, "no span 3-7"),
    ],
)
def test_a_bad_row_stops_the_run(work_of, row, message):
    with pytest.raises(SetupError, match=f"works.jsonl, line 1: .*{message}"):
        work_of(**row)


@pytest.mark.parametrize(("name", "message"), [("a.txt", "no labels"), ("gone", "no such file")])
def test_what_is_no_corpus_says_so(tmp_path, name, message):
    (tmp_path / "a.txt").write_text(TEXT)
    with pytest.raises(SetupError, match=message):
        find_labels(tmp_path / name)
