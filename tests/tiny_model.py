"""A `passages` bundle with real parts and weights set by hand, so that tests know its answers."""

from importlib.resources import files

import numpy as np
from onnx import TensorProto, helper, numpy_helper
from tokenizers import Tokenizer, models, pre_tokenizers, processors

from trigcore.labels import PAN_LABELS
from trigcore.runtime.bundle import pack_arrays, write_bundle
from trigcore.text import clean

TOPICS = ["death", "blood", "violence"]
# Word: topic, the encoder's logit, and whether the screen notices it.
CUES = {
    "corpse": ("death", 4.0, True),
    "funeral": ("death", -0.5, True),  # only at high sensitivity
    "perished": ("death", 4.0, False),  # only when thorough
    "bleeding": ("blood", 3.0, True),
    "stabbed": ("violence", 2.0, True),
}
CALM = "The kettle sang on the stove and the cat slept in the sun by the door. "
COMMON_WORDS = files("trigcore_export.training") / "english.txt"


def write_tiny_model(folder):
    vocabulary = {token: n for n, token in enumerate(["[UNK]", "[CLS]", "[SEP]", *CUES])}
    tokenizer = Tokenizer(models.WordPiece(vocabulary, unk_token="[UNK]"))
    tokenizer.pre_tokenizer = pre_tokenizers.BertPreTokenizer()
    tokenizer.post_processor = processors.BertProcessing(("[SEP]", 2), ("[CLS]", 1))
    tokenizer.enable_truncation(8)  # the runtime must ignore a saved limit

    logits = np.full((len(vocabulary), len(TOPICS)), -5, dtype=np.float32)
    screen = np.zeros((len(CUES), len(TOPICS)), dtype=np.int8)
    for row, (word, (topic, logit, noticed)) in enumerate(CUES.items()):
        logits[vocabulary[word], TOPICS.index(topic)] = logit
        screen[row, TOPICS.index(topic)] = 100 * noticed
    graph = helper.make_graph(
        [
            helper.make_node("Gather", ["table", "tokens"], ["votes"]),
            helper.make_node("ReduceMax", ["votes", "axes"], ["logits"], keepdims=0),
        ],
        "tiny",
        [helper.make_tensor_value_info("tokens", TensorProto.INT64, ["length"])],
        [helper.make_tensor_value_info("logits", TensorProto.FLOAT, [len(TOPICS)])],
        [numpy_helper.from_array(logits, "table"), numpy_helper.from_array(np.array([0]), "axes")],
    )
    model = helper.make_model(graph, opset_imports=[helper.make_opsetid("", 18)], ir_version=9)

    ones = np.ones(len(TOPICS), dtype=np.float32)
    levels = {"low": 0.9, "normal": 0.5, "high": 0.2}
    write_bundle(
        folder,
        name="tiny",
        pipeline="passages",
        labels=PAN_LABELS,
        thresholds={level: dict.fromkeys(TOPICS, value) for level, value in levels.items()},
        settings={
            "window_words": 40,
            "window_overlap": 10,
            "topic_of": {topic: column for column, topic in enumerate(TOPICS)},
            "gate": {"thresholds": [0.0] * len(TOPICS), "full_at": 100, "ease": 0.1},
        },
        licence="MIT",
        files={
            "encoder.onnx": model.SerializeToString(),
            "encoder.weights": b"all in the graph",
            "tokenizer.json": tokenizer.to_str().encode(),
            "common-words.txt": COMMON_WORDS.read_bytes(),
            "screen.npz": pack_arrays(
                keys=clean(" ".join(CUES)).keys, weights=screen, scale=0.1 * ones, bias=-5 * ones
            ),
            "head.npz": pack_arrays(
                screen_weight=0 * ones, weights=np.outer(ones, [1.0, 0, 0, 0, 0]), bias=0 * ones
            ),
        },
    )
    return folder
