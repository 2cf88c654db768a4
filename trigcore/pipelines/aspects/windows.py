"""The stretches of a post that the model can judge."""

from trigcore.errors import InputError
from trigcore.pipelines.aspects.tfidf import Word

# Longer than a tweet. Beyond it, harmless words would drown a hateful sentence.
LONGEST_READ_WHOLE = 60
WINDOW_WORDS, WINDOW_STEP = 30, 15


def cut_windows(words: list[Word]) -> tuple[list[slice], InputError | None]:
    """The windows to judge, and the error if some or all of the post is beyond the model."""
    windows, foreign = [], False
    for window in _slide(len(words)):
        votes = [word.indonesian for word in words[window]]
        if sum(votes) <= 0:
            foreign = foreign or any(votes)
        elif any(word.columns for word in words[window]):
            windows.append(window)
    if foreign and windows:
        return windows, InputError("language", "Part of the post is not in Indonesian.")
    if foreign:
        return [], InputError("language", "The post is not in Indonesian that the model knows.")
    if not windows:
        return [], InputError("no-text", "There are no words that the model can assess.")
    return windows, None


def _slide(length: int) -> list[slice]:
    if length <= LONGEST_READ_WHOLE:
        return [slice(0, length)]
    last = length - WINDOW_WORDS
    return [slice(start, start + WINDOW_WORDS) for start in [*range(0, last, WINDOW_STEP), last]]
