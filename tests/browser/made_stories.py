"""Stories whose answers the tiny model makes known."""

from tiny_model import CALM

QUIET = f"<p>{CALM * 3}</p>\n" * 3
# The model's passage may be only the words around its cue. The fold must take the paragraph.
DEATH = f"<p>Dusk fell. {CALM * 4}They found a <em>corpse</em>. {CALM * 4}Nobody spoke.</p>"
STORY = f"<p>First light came.</p>{QUIET}{DEATH}{QUIET}<p>Last of all she slept.</p>"
FRENCH = "<p>Le vieux marin regardait longtemps les bateaux quitter lentement notre port.</p>"
ALL_CLEAR = ("None of your topics", "No warnings", "Nothing that you mind")


def assert_no_all_clear(text):
    assert not [words for words in ALL_CLEAR if words in text]
    assert "kettle" not in text
