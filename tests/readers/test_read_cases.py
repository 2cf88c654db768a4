"""Small model-written files, each of a kind that readers get wrong, with its right result."""

import json
from pathlib import Path

import pytest

from trigcore import Tagger
from trigcore.readers import read_paths

FOLDER = Path(__file__).parent / "cases"
CASES = [json.loads(line) for line in (FOLDER / "cases.jsonl").read_text("utf-8").splitlines()]


@pytest.fixture(scope="module")
def default_tagger():
    return Tagger(threads=1)


@pytest.mark.parametrize("case", CASES, ids=lambda case: case["file"])
def test_the_right_result(default_tagger, case):
    [document] = read_paths([FOLDER / case["file"]])
    result = default_tagger.tag_document(document)
    warned = {finding.label for finding in result.warnings}
    assert result.status in case.get("status", ["ok"]), result.error
    assert result.chapters == case.get("chapters", result.chapters)
    assert [part for part in case.get("has", []) if part not in document.text] == []
    assert [part for part in case.get("lacks", []) if part in document.text] == []
    assert set(case.get("found", [])) <= warned | set(result.declared)
    assert warned.isdisjoint(case.get("unwarned", []))
    assert set(result.tags.raw).isdisjoint(case.get("not_tags", []))
