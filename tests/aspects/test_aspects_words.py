import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.feature_extraction.text import TfidfVectorizer

from trigcore.pipelines.aspects.verdict import Scale
from trigcore.pipelines.aspects.words import Preprocessing, find_tokens, locate_tokens
from trigcore_export.aspects.scheme import CODES, VERDICT
from trigcore_export.aspects.vocabulary import Vocabulary


def terms(post, features="words"):
    steps = Preprocessing(features, {"gk": "tidak", "3x": "tiga kali"}, {"yang", "karena"})
    normals = [steps.normalise(steps.spell(token)) for token in find_tokens(post)]
    return [term for normal in normals for term in steps.terms(normal)]


@pytest.mark.parametrize(
    ("post", "expected"),
    [
        ("RT @budi_1: Harga naik 50%! https://t.co/x1 www.a.id", "harga naik"),
        ("#2019GantiPresiden yang gk 3x", "gantipresiden tidak tiga kali"),
        (r"USER antek2\nasing \xf0\x9f\x98\x84 &amp; URL", "antek asing"),
        ("BODOOOOH bo\u200bdoh 𝐛𝐨𝐝𝐨𝐡 bódóh bo\u0301doh", "bodoh bodoh bodoh bodoh bodoh"),
    ],
)
def test_cleaning(post, expected):
    assert terms(post) == expected.split()


def test_stemming_turns_unemployment_into_grapes_as_in_the_paper():
    post = "#2019GantiPresiden? Karena Pengangguran Meningkat?"
    assert terms(post, "stems") == ["gantipresiden", "anggur", "tingkat"]
    assert terms(post) == ["gantipresiden", "pengangguran", "meningkat"]


@given(st.text(st.sampled_from("ab RTU#@\\xn0:&;é😀\u200b\n")))
def test_tokens_lie_where_they_are_said_to(post):
    assert [post[start:end] for start, end in locate_tokens(post)] == find_tokens(post)


def test_tfidf_agrees_with_scikit_learn():
    texts = ["kota hujan hujan", "kota pasar", "pasar hujan sungai", "sungai kota gunung", "laut"]
    theirs = TfidfVectorizer(binary=True, min_df=2).fit_transform(texts).toarray()
    ours = Vocabulary(texts, "words", {}).matrix(texts).toarray()
    np.testing.assert_allclose(ours, theirs, atol=0.002)


@pytest.mark.parametrize(
    ("codes", "label", "score"),
    [
        ("C1 C2 M1 M2 M5", "dangerous", 0.905),
        ("C1 C2 M1", "dangerous", 0.565),
        ("C1 C2 M4 M5", "dangerous", 0.675),
        ("C1 M1 M3 M5", "hate", 0.54),
        ("", "hate", 0),
    ],
)
def test_the_verdicts_of_table_one_and_below_the_bar(codes, label, score):
    verdict = Scale(VERDICT).weigh(CODES[code] for code in codes.split())
    assert (verdict.label, verdict.score) == (label, score)


def test_a_sum_at_the_bar_is_not_dangerous():
    groups = {"all": {"share": 1, "weights": {"a": 0.1, "b": 0.2}}}
    assert Scale({"groups": groups, "dangerous_above": 0.3}).weigh("ab").label == "hate"
