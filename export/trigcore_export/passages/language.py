"""The word list by which the runtime tells English from other languages."""

from collections import Counter
from collections.abc import Iterable

from trigcore_export.passages.screen import spelt_words

COMMON_WORDS = 7000
# Other short words in English books are scraps of dialect and French, and common abroad.
SHORT_WORDS = (
    "a i ah am an as at be by do dr go he hi if in is it me mr my no of oh ok on or so to up us we"
)
LARGEST_NUMBER = 2100


def common_words(windows: Iterable[str]) -> str:
    uses = Counter(word for window in windows for word in set(spelt_words(window)) if len(word) > 2)
    ranked = sorted(uses, key=lambda word: (-uses[word], word))[:COMMON_WORDS]
    numbers = (f"{number:02}" for number in range(LARGEST_NUMBER))
    return "\n".join(sorted({*ranked, *SHORT_WORDS.split(), *numbers, *"0123456789"})) + "\n"
