import subprocess
import sys

import pytest

from trigcore import Options, SetupError, Topic
from trigcore.validation import validate


def test_a_topic_is_a_name_or_an_object():
    given = {"avoid": ["death", "death"], "topics": ["moths", {"name": "cars", "words": ["van"]}]}
    options = validate(Options, given)
    assert options == Options(avoid="death", topics=["moths", Topic("cars", ["van"])])
    assert options.asked == ("death", "moths", "cars")
    assert options.as_flags() == {"avoid": "death", "topic": "moths; cars (+van)"}


@pytest.mark.parametrize(
    ("given", "named"),
    [
        ({"avoids": ["death"]}, "avoids"),
        ({"avoid": "death"}, "avoid"),
        ({"thorough": "no"}, "thorough"),
        ({"book_words": -1}, "book_words"),
        ({"sensitivity": "max"}, "sensitivity"),
        ({"topics": [" "]}, "topic"),
        ({"topics": [{"name": "cars", "word": ["van"]}]}, "word"),
    ],
)
def test_a_wrong_option_is_named(given, named):
    with pytest.raises(SetupError, match=named):
        validate(Options, given)


def test_the_library_tags_without_importing_pydantic(tiny_model):
    code = f"import trigcore; trigcore.Tagger({str(tiny_model)!r}, avoid='death').tag('A day.')"
    run = subprocess.run([sys.executable, "-X", "importtime", "-c", code], capture_output=True)
    assert run.returncode == 0
    assert b"pydantic" not in run.stderr
