"""The typed face of the native code: cleaning, windows, bigrams and tables of words."""

from trigcore.text.denials import without_denials
from trigcore.text.masking import unmask
from trigcore.text.words import Windows, Words, bigram_keys, clean, find_rows
from trigcore_native.cleaning import count_words
from trigcore_native.screen import WeightTable

__all__ = [
    "WeightTable",
    "Windows",
    "Words",
    "bigram_keys",
    "clean",
    "count_words",
    "find_rows",
    "unmask",
    "without_denials",
]
