"""A RoBERTa small enough to train in a second, and works that it can learn."""

import json
import random

import pytest
from tokenizers import ByteLevelBPETokenizer, Tokenizer
from tokenizers.processors import RobertaProcessing

torch = pytest.importorskip("torch")
transformers = pytest.importorskip("transformers")

CUES = {
    "storms": ["thunder", "lightning", "gale"],
    "spiders": ["spider", "cobweb", "tarantula"],
    "fire": ["flames", "blaze", "embers"],
}
PLAIN = ["house", "morning", "road", "water", "table", "letter", "window", "garden", "door"]
LABELS = [*CUES, "never-seen"]


def prose(sentences, topics=(), seed=0):
    choose = random.Random(seed).choice

    def sentence():
        first, second, third = (choose(CUES.get(topic, PLAIN)) for topic in [*topics, 0, 0, 0][:3])
        return f"The {first} was by the {second}, and she had a {third} of her own."

    return " ".join(sentence() for _ in range(sentences))


def write_works(path, count=90):
    draw = random.Random(1)
    with path.open("w") as file:
        for number in range(count):
            topics = [topic for topic in CUES if draw.random() < 0.3]
            text = prose(draw.choice([4, 8, 12, 12, 90, 130]), topics, number)
            print(json.dumps({"work_id": number, "text": text, "labels": topics}), file=file)
    return path


def tiny_tokenizer():
    tokenizer = ByteLevelBPETokenizer()
    text = [prose(50, [topic]) for topic in CUES]
    tokenizer.train_from_iterator(
        text, 450, show_progress=False, special_tokens=["<s>", "<pad>", "</s>", "<unk>", "<mask>"]
    )
    tokenizer.post_processor = RobertaProcessing(("</s>", 2), ("<s>", 0))
    tokenizer.enable_truncation(16)  # a saved setting, which must not apply
    return Tokenizer.from_str(tokenizer.to_str())


def write_encoder(folder, kind="roberta"):
    transformers.RobertaTokenizerFast(tokenizer_object=tiny_tokenizer()).save_pretrained(folder)
    torch.manual_seed(0)
    config = transformers.AutoConfig.for_model(
        kind,
        vocab_size=450,
        hidden_size=32,
        num_hidden_layers=2,
        num_attention_heads=2,
        intermediate_size=64,
        max_position_embeddings=258,
        initializer_range=0.1,
    )
    transformers.AutoModel.from_config(config).save_pretrained(folder)
    return folder
