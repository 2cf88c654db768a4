"""The paper's preprocessing, as the runtime's `Cutter` takes it."""

from typing import Any

from transformers import PretrainedConfig

# NLTK's English list, which the paper uses.
STOP_WORDS = """
a about above after again against ain all am an and any are aren aren't as at be because been before
being below between both but by can couldn couldn't d did didn didn't do does doesn doesn't doing
don don't down during each few for from further had hadn hadn't has hasn hasn't have haven haven't
having he her here hers herself him himself his how i if in into is isn isn't it it's its itself
just ll m ma me mightn mightn't more most mustn mustn't my myself needn needn't no nor not now o of
off on once only or other our ours ourselves out over own re s same shan shan't she she's should
should've shouldn shouldn't so some such t than that that'll the their theirs them themselves then
there these they this those through to too under until up ve very was wasn wasn't we were weren
weren't what when where which while who whom why will with won won't wouldn wouldn't y you you'd
you'll you're you've your yours yourself yourselves
"""
WINDOW_TOKENS = 256
# RoBERTa numbers its positions from 2.
_UNUSED_POSITIONS = 2


def preprocessing(config: PretrainedConfig) -> dict[str, Any]:
    positions = config.max_position_embeddings - _UNUSED_POSITIONS
    return {
        "stop_words": " ".join(STOP_WORDS.split()),
        "window_words": 200,
        "window_overlap": 50,
        "window_tokens": min(WINDOW_TOKENS, positions),
        "padding": config.pad_token_id or 0,
    }
