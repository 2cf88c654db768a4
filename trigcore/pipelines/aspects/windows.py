"""The stretches of a post that the model can judge."""

from trigcore.errors import InputError
from trigcore.pipelines.aspects.tfidf import Word

# Longer than a tweet. Beyond it, harmless words would drown a hateful sentence.
LONGEST_READ_WHOLE = 60
WINDOW_WORDS, WINDOW_STEP = 30, 15


def cut_windows(words: list[Word]) -> tuple[list[slice], list[slice]]:
    """The windows that the model can judge, and those in another language."""
    windows, foreign = [], []
    whole = len(words) <= LONGEST_READ_WHOLE
    for window in [slice(0, len(words))] if whole else slide(len(words), WINDOW_WORDS, WINDOW_STEP):
        votes = [word.indonesian for word in words[window]]
        if sum(votes) > 0:
            if any(word.columns for word in words[window]):
                windows.append(window)
        elif any(votes):
            foreign.append(window)
    return windows, foreign


def gap_in(windows: list[slice], foreign: list[slice]) -> InputError | None:
    """The error if some or all of a post is beyond the model."""
    if foreign and windows:
        return InputError("language", "Part of the post is not in Indonesian.")
    if foreign:
        return InputError("language", "The post is not in Indonesian that the model knows.")
    if not windows:
        return InputError("no-text", "There are no words that the model can assess.")
    return None


def slide(length: int, size: int, step: int) -> list[slice]:
    """Overlapping stretches that cover a `length` of more than `size`."""
    last = length - size
    return [slice(start, start + size) for start in [*range(0, last, step), last]]
