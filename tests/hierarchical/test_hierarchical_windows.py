from itertools import pairwise

import numpy as np
from hypothesis import given
from hypothesis import strategies as st
from tiny_encoder import PLAIN, tiny_tokenizer

from trigcore.document import Chapter, Document
from trigcore.pipelines.hierarchical.heads import runs
from trigcore.pipelines.hierarchical.windows import Cutter
from trigcore_export.hierarchical.preprocessing import STOP_WORDS

TOKENIZER = tiny_tokenizer()


def cut(*chapters, tokens=256):
    settings = {"stop_words": STOP_WORDS, "window_words": 200, "window_overlap": 50}
    cutter = Cutter(TOKENIZER.to_str().encode(), settings | {"window_tokens": tokens})
    return cutter.cut(Document("work", tuple(map(Chapter, chapters))))


def test_cleaning_keeps_each_words_place():
    text = '<p>She didn’t see <a href="http://x.org/a">the Spider</a> at www.x.org/b-c?d=1, Tom.'
    (window,) = cut(text)
    assert TOKENIZER.decode(window.tokens) == " see spider tom"
    assert (window.tokens[0], window.tokens[-1]) == (0, 2)
    assert [text[start:end] for start, end in window.spans] == ["see", "Spider", "Tom"]


def test_windows_are_200_words_and_share_50():
    windows = cut("the door " * 480)
    assert [(w.spans[0, 0] // 9, len(w.spans)) for w in windows] == [
        (0, 200),
        (150, 200),
        (300, 180),
    ]


def test_windows_stay_in_their_chapters():
    first, second = cut("A door.\n", "It was.\n", "A road.")
    assert (first.chapter, second.chapter, second.spans.tolist()) == (1, 3, [[18, 22]])


@given(
    st.lists(st.sampled_from([*PLAIN, "zqxjk" * 6, "жук", "qq"]), min_size=1, max_size=120),
    st.sampled_from([8, 40, 256]),
)
def test_no_token_is_cut_off(words, limit):
    text = " ".join(words)
    windows = cut(text, tokens=limit)
    assert max(len(window.tokens) for window in windows) <= limit
    covered = sorted({(start, end) for window in windows for start, end in window.spans.tolist()})
    assert [text[start:end] for start, end in covered] == words
    TOKENIZER.no_truncation()
    whole = TOKENIZER.encode(f" {text}", add_special_tokens=False).ids
    read = iter(np.concatenate([window.tokens for window in windows]).tolist())
    assert all(token in read for token in whole)


@given(st.integers(1, 200), st.integers(1, 20))
def test_runs_cover_a_work_of_any_length(windows, longest):
    rows = runs(windows, longest)
    assert rows.shape[1] == min(windows, longest)
    assert set(rows.ravel()) == set(range(windows))
    assert all(0 < later[0] - row[0] <= (longest + 1) // 2 for row, later in pairwise(rows))
