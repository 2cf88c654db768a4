import json
import re
from dataclasses import replace
from pathlib import Path

import pytest
from jsonschema import Draft202012Validator
from published_schema import SCHEMA, VALIDATOR, valid
from tiny_model import CALM

from trigcore import Chapter, Result, SetupError
from trigcore.document import AuthorTags, Document
from trigcore.errors import InputError
from trigcore.result import Verdict

ROOT = Path(__file__).parents[2]
STORY = CALM + "They found a corpse."


def test_the_schema_is_a_schema():
    Draft202012Validator.check_schema(SCHEMA)


def test_the_commands_lines_fit(cli, tiny_model, tmp_path):
    (tmp_path / "a.txt").write_text(STORY)
    (tmp_path / "b.txt").write_text("")
    options = ["--format", "jsonl", "--avoid", "death,racism", "--quotes", "--model", tiny_model]
    run = cli("tag", tmp_path / "a.txt", tmp_path / "b.txt", *options)
    assert [valid(line)["status"] for line in run.lines] == ["ok", "error"]


def test_a_result_with_every_optional_field_fits(tagger):
    document = Document(
        "book.epub",
        (Chapter(STORY, "One", "one.xhtml"),),
        "A Book",
        AuthorTags(("Gore",), ("blood",), "tagged"),
        InputError("missing-chapter", "two.xhtml is absent."),
    )
    result = replace(tagger.tag_document(document), verdict=Verdict("hate", 0.4))
    assert valid(result.to_dict())["status"] == "partial"


@pytest.mark.parametrize(
    "change",
    [
        {"status": "partial"},
        {"status": "error", "error": {"code": "drm", "message": "Locked."}, "warnings": []},
        {"error": {"code": "drm", "message": "Locked."}},
        {"warnings": [{"label": "death", "score": 1, "passages": [], "passages_omitted": 2}]},
        {"scores": {"death": 1.5}},
        {"undocumented": 1},
    ],
)
def test_a_misleading_result_does_not_fit(tagger, change):
    assert not VALIDATOR.is_valid(tagger.tag(STORY).to_dict() | change)


def test_the_docs_show_real_results_and_name_every_field():
    page = (ROOT / "docs/results.md").read_text(encoding="utf-8")
    examples = re.findall(r"```json\n(.*?)```", page, re.DOTALL)
    assert [valid(json.loads(example))["status"] for example in examples] == ["ok", "error"]
    objects = [SCHEMA, *SCHEMA["$defs"].values()]
    fields = [field for part in objects for field in part.get("properties", ())]
    assert [field for field in fields if f"`{field}`" not in page] == []


def test_a_result_survives_json(tagger):
    reader = tagger.with_options(avoid=["death", "racism"], quotes=True)
    tags = AuthorTags(("Gore",), ("blood",), "tagged")
    found = reader.tag_document(
        Document("caf\udce9", (Chapter(STORY, "One", "1.xhtml"),), "A", tags)
    )
    full = replace(
        found, possible=found.warnings, verdict=Verdict("hate", 0.4), options={"a": True}
    )
    for result in (full, reader.tag("")):
        again = Result.from_dict(json.loads(json.dumps(result.to_dict())))
        assert (again, again.digest) == (result, result.digest)


def test_a_result_of_version_0_1_opens_whole():
    for line in (ROOT / "tests/embedding/results-0.1.jsonl").read_text("utf-8").splitlines():
        stored = json.loads(line)
        opened = Result.from_dict(stored).to_dict()
        assert opened.pop("possible", []) == []
        assert opened == stored


@pytest.mark.parametrize(
    "line",
    [
        [],
        {"id": "1", "text": "A story."},
        {"schema": 2, "id": "a", "status": "error"},
        {"schema": 1, "id": "a", "status": "ok"},
        {"schema": 1, "id": "a", "status": "ok", "scores": {}, "warnings": [{"label": "death"}]},
    ],
)
def test_what_is_not_a_result_is_refused(line):
    with pytest.raises(SetupError):
        Result.from_dict(line)
