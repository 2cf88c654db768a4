"""A large model learns the labels, and scores the training windows that have no logits yet.

    python -m trigcore_export.passages.teacher TEXTS

It needs a GPU, so its logits are kept with the labels. The recipe works without them: a window
that the teacher has not scored is learnt from its labels alone.
"""

from functools import partial
from pathlib import Path

import numpy as np
import torch
from torch import Tensor, nn
from transformers import AutoModel, AutoTokenizer

from trigcore.pipelines.passages.encoder import PADDING, load_tokenizer
from trigcore_export.passages.arguments import corpus_parser, open_corpus
from trigcore_export.passages.corpus import LABELS, Corpus
from trigcore_export.passages.fitting import Stage, fit, predict
from trigcore_export.passages.logit_store import LogitStore
from trigcore_export.passages.network import FIRST_LOGIT, pool_votes, tokenise
from trigcore_export.passages.training_set import (
    OUTPUTS,
    TEACHER_LOGITS,
    TrainingSet,
    sources,
    targets_of,
)
from trigcore_export.training.hardware import training_device
from trigcore_export.training.saving import fingerprint

TEACHER = "MoritzLaurer/deberta-v3-large-zeroshot-v2.0"
STAGE = Stage({"labelled": 150_000}, learning_rate=3e-5, batch_tokens=8_000)
LONGEST_TEXT = 512


class Teacher(nn.Module):
    def __init__(self, pretrained: str) -> None:
        super().__init__()
        self.encoder = AutoModel.from_pretrained(pretrained).float()
        self.encoder.pooler = None
        self.vote, self.focus = (
            nn.Linear(self.encoder.config.hidden_size, len(OUTPUTS)) for _ in range(2)
        )
        nn.init.constant_(self.vote.bias, FIRST_LOGIT)

    def forward(self, tokens: Tensor) -> Tensor:
        real = tokens != PADDING
        hidden = self.encoder(tokens.clamp(min=0), attention_mask=real.long())[0]
        return pool_votes(self.vote(hidden), self.focus(hidden), real[..., None])


def score_new_windows(
    corpus: Corpus, work: Path, pretrained: str = TEACHER, stage: Stage = STAGE
) -> int:
    """Returns how many it added."""
    examples = [each for _, own in sources(corpus) for each in own]
    texts, targets = [each.text for each in examples], targets_of(examples)
    store = LogitStore(corpus.labels / TEACHER_LOGITS)
    new = np.flatnonzero(np.isnan(store.read(texts, LABELS)).all(axis=1))
    if len(new):
        every = TrainingSet(texts, targets, targets * np.nan, np.full(len(texts), "labelled"))
        labelled = every.where(np.isfinite(targets).sum(axis=1) > 0)
        wrapper = AutoTokenizer.from_pretrained(pretrained)  # type: ignore[no-untyped-call]
        tokenizer = load_tokenizer(wrapper.backend_tokenizer.to_str().encode())
        tokens = partial(tokenise, tokenizer, longest=LONGEST_TEXT)
        torch.manual_seed(0)
        teacher = Teacher(pretrained).to(training_device()).train()
        state = work / f"teacher-{fingerprint(pretrained, vars(stage), vars(labelled))}.pt"
        fit(teacher, stage, labelled, tokens, state)
        unscored = [texts[row] for row in new]
        store.add(unscored, OUTPUTS, predict(teacher.eval(), tokens(unscored)))
    return len(new)


if __name__ == "__main__":
    arguments = corpus_parser(__doc__).parse_args()
    print(f"{score_new_windows(open_corpus(arguments), arguments.work):,} windows scored")
