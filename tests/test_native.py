import textwrap
import unicodedata

import numpy as np
import pytest
import twins
from hypothesis import given, settings
from hypothesis import strategies as st

from trigcore.text import WeightTable, bigram_keys, clean, count_words
from trigcore_native.windows import slide

any_character = st.characters(exclude_categories=())
FRAGMENTS = [
    *"<>/=&#;'’.!, \n\0é\u00ad…ﬃ½",
    *["p", "i", "br", "Mr", "st", "href", "amp", "#39", "#x41", "word", "x" * 31],
    *["<p>", "</em>", "<br />", '<a href="x">', "&rsquo;", "&#233;"],
]
texts = st.lists(any_character | st.sampled_from(FRAGMENTS), max_size=40).map("".join)
few_words = st.lists(st.sampled_from(["a", "b", "c", "né", "日本"]), max_size=60)


def assert_cleans_like_twin(text):
    words = clean(text)
    places = words.table[["start", "end", "opens_sentence"]].tolist()
    assert (words.text(), places) == twins.clean(text)


@settings(max_examples=1500)
@given(texts)
def test_cleaning_matches_its_twin(text):
    assert_cleans_like_twin(text)


def test_cleaning_matches_its_twin_on_the_whole_basic_plane():
    assert_cleans_like_twin("a".join(map(chr, range(0x10000))))


@given(texts)
def test_word_count_is_that_of_split(text):
    assert count_words(text) == len(text.split())


@pytest.mark.parametrize(
    ("text", "cleaned"),
    [
        ("“Don’t—STOP…” she said", "don't - stop . \" she said"),
        ("mur\u00adder ﬁre 𝐛𝐥𝐨𝐨𝐝", "murder fire blood"),
        (unicodedata.normalize("NFD", "café"), "cafe"),
        ("<p>one</p><p>t<i>w</i>o &amp; it&#39;s</p>", "one two it's"),
        ("<I killed him> a < b", "i killed him a b"),
        ("_so_ **bold** [SEP] \ud800", "so bold sep"),
    ],
)
def test_cleaning_examples(text, cleaned):
    assert clean(text).text() == cleaned


def test_offsets_point_at_the_original_words():
    text = "😀 <b>Naïve</b>\r\nﬁre"
    spans = clean(text).source_spans(np.array([[0, 1], [1, 2]]))
    assert [text[start:end] for start, end in spans] == ["Naïve", "ﬁre"]


@given(st.integers(20, 80), st.sampled_from(["\n", "\r\n", "\r"]))
def test_wrapping_changes_nothing(width, line_end):
    text = "“A well-known man--Mr. Grey--didn’t come.” She waited; half-past ten struck. " * 5
    assert clean(line_end.join(textwrap.wrap(text, width))).utf8 == clean(text).utf8


@given(st.lists(st.sampled_from([0, 0, 0, 0, 1]), max_size=150), st.integers(1, 30), st.data())
def test_windows_match_their_twin_and_cover_every_word(opens, size, data):
    overlap = data.draw(st.integers(0, (size - 1) // 2))
    found = slide(np.array(opens, dtype=np.uint32), size, overlap).tolist()
    assert found == twins.windows(opens, size, overlap)
    assert {word for start, end in found for word in range(start, end)} == set(range(len(opens)))
    assert all(0 < end - start <= size for start, end in found)


def test_an_overlap_that_would_stall_is_refused():
    with pytest.raises(ValueError, match="overlap"):
        clean("a b c").windows(4, 2)


@given(few_words)
def test_bigram_counts_match_their_twin(words):
    positions, counts = clean(" ".join(words)).count_bigrams()
    found = [((words[at], words[at + 1]), n) for at, n in zip(positions, counts, strict=True)]
    assert found == list(twins.bigram_counts(words).items())


@given(few_words)
def test_window_sums_match_their_twin(words):
    weights = {"a": 1, "né": -128, "a b": 127, "b a": 9, "c c": 30}
    keys = [clean(term).keys for term in weights]
    table = WeightTable(
        np.concatenate([key if len(key) == 1 else bigram_keys(key) for key in keys]),
        np.array([[weight] for weight in weights.values()], dtype=np.int8),
    )
    cleaned = clean(" ".join(words))
    windows = cleaned.windows(7, 2)
    expected = [[twins.window_sum(weights, words[start:end])] for start, end in windows]
    assert table.sum_windows(cleaned.keys, windows).tolist() == expected


def test_a_window_outside_the_words_is_refused():
    table = WeightTable(np.zeros(1, dtype=np.uint64), np.zeros((1, 1), dtype=np.int8))
    with pytest.raises(IndexError):
        table.sum_windows(clean("a b").keys, np.array([[0, 3]]))
