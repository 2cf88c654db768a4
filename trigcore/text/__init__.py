"""The typed face of the native code: cleaning, windows, bigrams and the screen's table."""

from trigcore.text.words import Windows, Words, bigram_keys, clean
from trigcore_native.cleaning import count_words
from trigcore_native.screen import WeightTable

__all__ = ["WeightTable", "Windows", "Words", "bigram_keys", "clean", "count_words"]
