"""The native functions again in plain Python, written for clarity and compared by Hypothesis."""

import re
import unicodedata
from collections import Counter
from itertools import pairwise

BLOCK = "blockquote|br|center|dd|div|dl|dt|h[1-6]|hr|img|li|ol|p|pre|table|td|th|tr|ul"
INLINE = "a|b|big|del|em|font|i|ins|s|small|span|strike|strong|sub|sup|u"
NAMED = (
    dict.fromkeys(["apos", "lsquo", "rsquo"], "'")
    | dict.fromkeys(["quot", "ldquo", "rdquo"], '"')
    | dict.fromkeys(["mdash", "ndash"], "-")
    | dict.fromkeys(["amp", "gt", "lt", "nbsp"], " ")
)
TAG = re.compile(rf"</?(?ai:(?P<block>{BLOCK})|{INLINE})(?:\s+[a-zA-Z0-9]{{1,10}}=[^<>\0]*|\s*/?)>")
ENTITY = re.compile(r"&(?:#([0-9]{1,10})|#x([0-9a-f]{1,9})|([a-z]+));", re.ASCII | re.IGNORECASE)
PLAIN = dict.fromkeys("‘’‚‛ʼ`´", "'") | dict.fromkeys("“”„‟«»", '"') | dict.fromkeys("‐‑‒–—―−", "-")


def fold(char):
    parts = unicodedata.normalize("NFKD", PLAIN.get(char, char)).lower()
    kept = [part for part in parts if unicodedata.category(part) not in ("Cf", "Mn", "Me")]
    return kept if len(kept) <= 3 else [" "]


def referenced(entity):
    decimal, hexadecimal, name = entity.groups()
    if name:
        return NAMED.get(name.lower())
    code = int(decimal) if decimal else int(hexadecimal, 16)
    return chr(code) if 0 < code < 0x110000 else None


def folded_characters(text):
    start = 0
    while start < len(text):
        char, end = text[start], start + 1
        if (tag := TAG.match(text, start)) and not tag["block"]:
            start = tag.end()
            continue
        if tag:
            end = tag.end()
        elif (entity := ENTITY.match(text, start)) and referenced(entity):
            char, end = referenced(entity), entity.end()
        yield from ((part, start, end) for part in fold(char))
        start = end


def clean(text):
    """The cleaned text, and for each word: its start, its end and whether it opens a sentence."""
    characters = list(folded_characters(text))
    folded = "".join(char for char, _, _ in characters)
    tokens, words, marks, at = [], [], [], 0
    while at < len(folded):
        end = at
        while end - at < 32:
            if folded[end : end + 1].isalnum():
                end += 1
            elif end > at and folded[end : end + 1] == "'" and folded[end + 1 : end + 2].isalnum():
                end += 2
            else:
                break
        if end == at:
            marks += [folded[at]] * (folded[at] in ".,!?;:\"'-()")
            at += 1
            continue
        tokens += tidy(marks) * bool(words) + [folded[at:end]]
        words.append((characters[at][1], characters[end - 1][2], bool(set(marks) & set(".!?"))))
        marks, at = [], end
        if tokens[-1] in ("mr", "mrs", "ms", "dr", "st"):
            at += folded.startswith(".", at)
    return " ".join(tokens + tidy(marks) * bool(words)), words


def tidy(marks):
    return [mark for before, mark in pairwise([None, *marks]) if mark != before][:3]


def windows(opens, size, overlap):
    sentences = [index for index, flag in enumerate(opens) if flag]
    found, start = [], 0
    while start + size < len(opens):
        cuts = [at for at in sentences if start + size // 2 < at <= start + size]
        end = max(cuts, default=start + size)
        found.append([start, end])
        start = min((at for at in sentences if end - overlap <= at <= end), default=end - overlap)
    if opens:
        start = min((at for at in sentences if len(opens) - size <= at < start), default=start)
        found.append([start, len(opens)])
    return found


def bigram_counts(words):
    return Counter(pairwise(words))


def window_sum(weights, words):
    return sum(weights.get(term, 0) for term in [*words, *map(" ".join, pairwise(words))])
