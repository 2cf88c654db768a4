"""The bundled models give exactly the reference findings, so that a new false warning fails."""

import json

import pytest
from references import CASES, FOLDER, results_of


@pytest.mark.parametrize("name", CASES)
def test_a_bundled_model_gives_its_reference_results(name):
    expected = json.loads((FOLDER / f"{name}.json").read_bytes())
    # Floats round a little differently from one CPU to the next.
    for result in expected.values():
        result["scores"] = pytest.approx(result["scores"], abs=0.03)
    assert results_of(name) == expected
