import numpy as np
import pytest
import topics_twins as twins
from hypothesis import given
from hypothesis import strategies as st

from trigcore.pipelines.topics.features import cut_sections
from trigcore.pipelines.topics.lemmas import Lemmatiser
from trigcore.text import clean, find_rows
from trigcore.text.topics import infer_topics, subword_buckets, sweep_topics

TERMS = 5
lemmatiser = Lemmatiser(["the", "be", "do", "can", "will", "he", "a", "at", "and"])
seeds, widths = st.integers(0, 2**32), st.integers(1, 6)


@given(st.text(max_size=12), st.integers(2, 4), st.integers(0, 3), st.integers(1, 2**32 - 1))
def test_subword_buckets_match_their_twin(word, shortest, more, count):
    arguments = word, shortest, shortest + more, count
    assert subword_buckets(*arguments).tolist() == twins.subword_buckets(*arguments)


@given(st.lists(st.lists(st.integers(0, TERMS - 1), max_size=8), max_size=4), widths, seeds)
def test_a_sweep_matches_its_twin_and_keeps_its_counts_true(works, width, seed):
    chance = np.random.default_rng(seed)
    terms = np.array([term for work in works for term in work], np.int32)
    starts = np.cumsum([0, *map(len, works)])
    topics = chance.integers(width, size=len(terms), dtype=np.uint8)
    pseudo_counts, draws = chance.choice([0, 0, 9], (TERMS, width)), chance.random(len(terms))
    expected = twins.sweep(works, topics, pseudo_counts.tolist(), draws, 0.5, 0.1)

    def count():
        counts = pseudo_counts.astype(np.int32)
        np.add.at(counts, (terms, topics), 1)
        return counts, counts.sum(axis=0, dtype=np.int64)

    counts, totals = count()
    ranges = np.column_stack([starts[:-1], starts[1:]])
    sweep_topics(terms, ranges, topics, counts, totals, draws, 0.5, 0.1)
    assert topics.tolist() == expected
    np.testing.assert_equal((counts, totals), count())


@given(st.lists(st.integers(-1, TERMS - 1), max_size=20), widths, seeds)
def test_inference_matches_its_twin(terms, width, seed):
    likelihoods = np.random.default_rng(seed).uniform(1e-6, 1, (TERMS, width)).astype(np.float32)
    shares = infer_topics(np.array(terms, np.int32), likelihoods, 0.5)
    assert shares == pytest.approx(twins.infer(terms, likelihoods.tolist(), 0.5), abs=2e-6)


def test_inference_gives_a_topic_its_own_terms():
    likelihoods = np.array([[1, 1e-9], [1e-9, 1]], np.float32)
    shares = infer_topics(np.array([0, 0, 0, 1, -1], np.int32), likelihoods, 0.5)
    assert shares == pytest.approx([3.5 / 5, 1.5 / 5])


@pytest.mark.parametrize(("term", "topic", "stop"), [(2, 0, 1), (-1, 0, 1), (0, 3, 1), (0, 0, 2)])
def test_a_sweep_refuses_to_reach_outside_its_arrays(term, topic, stop):
    tokens = np.array([term], np.int32), np.array([[0, stop]]), np.array([topic], np.uint8)
    with pytest.raises(IndexError):
        sweep_topics(*tokens, np.ones((2, 3), np.int32), np.full(3, 2), np.zeros(1), 0.5, 0.1)


def test_inference_refuses_a_term_beyond_the_vocabulary():
    with pytest.raises(IndexError):
        infer_topics(np.array([2], np.int32), np.ones((2, 3), np.float32), 0.5)


@given(st.sets(st.integers(0, 9)), st.lists(st.integers(0, 10)))
def test_rows_are_found(known, keys):
    known = sorted(known)
    rows = find_rows(np.array(known, np.uint64), np.array(keys, np.uint64))
    assert rows.tolist() == [known.index(key) if key in known else -1 for key in keys]


@pytest.mark.parametrize(
    ("text", "lemmas"),
    [
        ("The children were BLEEDING.", "child bleed"),
        ("He’ll hit; he can't, won't, didn't. Ann'd've cried. Gonna die", "hit ann cry go die"),
        ("3 knives at 22nd and 1990s", "number knife number number"),
        ("<p>A <i>wound</i>&nbsp;healed&hellip;</p>", "wound heal"),
        ("See https://example.org/a-b?c=1--blood and WWW.example.org", "see blood"),
        ("Awww.killed", "awww kill"),
    ],
)
def test_the_papers_preprocessing(text, lemmas):
    assert lemmatiser.lemmas(text) == lemmas.split()


@given(st.lists(st.characters() | st.sampled_from([*"' .1", "n't", "www.", "Mr", "x" * 31])))
def test_each_lemma_is_one_clean_word_with_a_place(parts):
    text = "".join(parts)
    lemmas, origins = lemmatiser.read(text, clean(text))
    assert clean(" ".join(lemmas)).text().split() == lemmas
    assert len(origins) == len(lemmas)
    assert set(origins) <= set(range(len(clean(text))))


@given(st.integers(0, 300), st.integers(1, 50))
def test_sections_cover_the_text_evenly(count, longest):
    parts = [range(count)[section] for section in cut_sections(count, longest)]
    assert [lemma for part in parts for lemma in part] == list(range(count))
    assert max(map(len, parts)) <= min(longest, min(map(len, parts)) + 1)
    assert len(parts) == 1 or count > longest
