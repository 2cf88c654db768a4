"""A `passages` bundle with real parts and weights set by hand, so that tests know its answers."""

import io
from importlib.resources import files

import numpy as np
from onnx import TensorProto, helper
from tokenizers import Tokenizer, models, pre_tokenizers, processors

from trigcore.labels import PAN_LABELS
from trigcore.runtime.bundle import pack_arrays, write_bundle
from trigcore.text import clean
from trigcore_export.graphs.builder import Graph

LABELS = ["death", "blood", "violence"]
# Word: label, the encoder's logit, and whether the screen notices it.
CUES = {
    "corpse": ("death", 4.0, True),
    "funeral": ("death", -0.5, True),  # possible; a warning at high sensitivity
    "perished": ("death", 4.0, False),  # only when read closely
    "bleeding": ("blood", 3.0, True),
    "stabbed": ("violence", 2.0, True),
    "disembowelled": ("violence", 4.0, True),  # the only graphic one
    "succumbed": ("death", -0.5, True),
    "deadline": ("death", 0.5, True),
}
# Where the judge differs from the encoder.
JUDGED = {"succumbed": 3.0, "deadline": -5.0}
CALM = "The kettle sang on the stove and the cat slept in the sun by the door. "
COMMON_WORDS = files("trigcore_export.training") / "english.txt"
MARKS = ["[UNK]", "[CLS]", "[SEP]"]


def table(words, logit_of):
    """A row of logits for each word. The last column is `graphic`."""
    logits = np.full((len(words), len(LABELS) + 1), -5, dtype=np.float32)
    for row, word in zip(logits, words, strict=True):
        if word in CUES:
            row[LABELS.index(CUES[word][0])] = logit_of(word)
            row[-1] = 4 if word == "disembowelled" else -5
    return logits


def window_graph(logit_of):
    graph = Graph("tiny", helper.make_tensor_value_info("tokens", TensorProto.INT64, ["length"]))
    votes = graph.add("Gather", table([*MARKS, *CUES], logit_of), "tokens")
    best = graph.add("ReduceMax", votes, np.array([0]), keepdims=0)
    return graph.serialise_shaped(best, ["outputs"])


def screen_files():
    words = sorted(CUES, key=lambda word: clean(word).keys[0])
    graph = Graph(
        "screen",
        helper.make_tensor_value_info("rows", TensorProto.INT32, ["words"]),
        helper.make_tensor_value_info("members", TensorProto.INT64, ["segments", "places"]),
    )
    logits = table([*words, "any other"], lambda word: 5 if CUES[word][2] else -5)
    votes = graph.add("Gather", graph.add("Gather", logits, "rows"), "members")
    best = graph.add("ReduceMax", votes, np.array([1]))
    both = graph.add("Concat", best, best, axis=1)
    np.save(keys := io.BytesIO(), clean(" ".join(words)).keys.copy())
    return {
        "screen.onnx": graph.serialise_shaped(both, ["segments", 2, "outputs"]),
        "screen-words.npy": keys.getvalue(),
    }


def write_tiny_model(folder, **settings):
    vocabulary = {token: n for n, token in enumerate([*MARKS, *CUES])}
    tokenizer = Tokenizer(models.WordPiece(vocabulary, unk_token="[UNK]"))
    tokenizer.pre_tokenizer = pre_tokenizers.BertPreTokenizer()
    tokenizer.post_processor = processors.BertProcessing(("[SEP]", 2), ("[CLS]", 1))
    tokenizer.enable_truncation(8)  # the runtime must ignore a saved limit

    ones = np.ones(len(LABELS))
    levels = {"low": 0.9, "normal": 0.5, "high": 0.2}
    write_bundle(
        folder,
        name="tiny",
        pipeline="passages",
        labels=PAN_LABELS,
        thresholds={level: dict.fromkeys(LABELS, value) for level, value in levels.items()},
        settings={
            "column_of": {label: column for column, label in enumerate(LABELS)},
            "segment_words": 40,
            "segment_overlap": 10,
            "encoder_reach": 0,
            "judge_reach": 0,
            "quick": {"floor": 0.0},
            "close": {"floor": -9.0},
            "doubtful": {"floor": -1.0, "ceiling": 1.0},
            "edges": {"floor": -1.0, "gap": 0, "margin": 0},
            "possible_odds": 0.3,
            "passage_odds": 1.0,
        }
        | settings,
        licence="MIT",
        files={
            "encoder.onnx": window_graph(lambda word: CUES[word][1]),
            "judge.onnx": window_graph(lambda word: JUDGED.get(word, CUES[word][1])),
            "tokenizer.json": tokenizer.to_str().encode(),
            "common-words.txt": COMMON_WORDS.read_bytes(),
            "head.npz": pack_arrays(
                blend=np.eye(5)[[0, 2, 3]],
                lengths=np.array([1.0, 50.0]),
                weights=np.outer(ones, [1.0, 0, 0, 0, 0]),
                bias=0 * ones,
                grading=np.array([[1.0, 0, 0, 0], [0, 0, 1.0, 0]]),
            ),
            **screen_files(),
        },
    )
    return folder
