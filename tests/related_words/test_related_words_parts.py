import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from trigcore.related_words import density, tables
from trigcore.related_words.lexicon import parse_lexicon
from trigcore.related_words.matching import Matcher
from trigcore.related_words.vocabulary import pack_vectors, split_words, unpack_vectors
from trigcore.text import clean

SEGMENTS = 70


@given(st.lists(st.tuples(st.integers(0, 3), st.integers(0, SEGMENTS - 1)), max_size=30))
def test_density_equals_a_count_of_each_window(hits):
    weights = np.array([1, 0.5, 0.3, 0.07])

    def summed(centre, reach):
        inside = [term for term, segment in hits if abs(segment - centre) <= reach]
        return sum(weights[t] * density.REPEATS[: inside.count(t)].sum() for t in set(inside))

    near, far = (
        np.array([summed(centre, reach) for centre in range(SEGMENTS)])
        for reach in (density.NEAR, density.FAR)
    )
    terms, segments = np.array(sorted(hits), np.intp).reshape(-1, 2).T
    assert density.density(terms, segments, weights[terms], SEGMENTS) == pytest.approx(
        np.minimum(near + density.FAR_SHARE * far, density.MOST_GAIN * near), abs=1e-8
    )


@pytest.mark.parametrize(
    ("term", "text", "found"),
    [
        ("mouse", "Mice, a mouse’s tail and a mousetrap", ["mice", "mouse's"]),
        ("chains", "a chain, in chains", ["chains"]),
        ("break leg", "It broke her own leg, not a table leg", ["broke her own leg"]),
        ("hit him", "He hits me and hit the wall", ["hits me"]),
        ("shoot himself", "She shot herself. He shot her.", ["shot herself"]),
        ("hit and run", "hit", []),
    ],
)
def test_what_a_term_matches(term, text, found):
    hits = Matcher([term], tables.bundled_tables().vocabulary).find(clean(text).keys)
    words = split_words(text)
    assert [
        " ".join(words[a : b + 1]) for a, b in zip(hits.firsts, hits.lasts, strict=True)
    ] == found


def test_vectors_survive_packing():
    vectors = np.arange(-8, 8, dtype=np.int8).reshape(4, 4)
    assert (unpack_vectors(pack_vectors(vectors), 4) == vectors).all()


def test_the_shipped_lexicon_is_the_source_and_each_name_reaches_its_entry(pytestconfig):
    source = pytestconfig.rootpath / "export" / "data" / "lexicon"
    files = sorted(source.glob("topics/*.txt"))
    lexicon = parse_lexicon((tables.FOLDER / tables.LEXICON).read_text("utf-8"))
    assert lexicon == [entry for file in files for entry in parse_lexicon(file.read_text("utf-8"))]
    expander = tables.bundled_tables().expander
    astray = [n for e in lexicon for n in e.names if expander.entry_named(split_words(n)) != e]
    assert astray == []
