"""A topic's name, taken apart."""

import re

from trigcore.related_words.vocabulary import split_words

_JOINING = re.compile(
    "an?|the|any|no|my|his|her|its|their|i|me|it|is|are|be|being|gets?|getting|that|who|when|where"
    "|and|or|about|as|at|by|during|for|from|in|into|of|on|to|with|etc|tw|cw"
)
# They frame a topic, as in "graphic scenes involving snakes", unless they are all that there is.
_FRAMING = re.compile(
    "(depiction|description|mention|reference|scene|theme|thing|warning)s?|(any|some)(one|thing)"
    "|content|detailed|explicit|graphic|involving|related|fear|phobia|people|person"
)
_SEPARATOR = re.compile(r"[,;&+]|(?<!\d)/|\s(?:and|or)\s", re.IGNORECASE)


def listed_in(name: str) -> list[list[str]]:
    """The words of each thing that it lists: "rats and mice" lists two."""
    return list(filter(meaningful, map(split_words, _SEPARATOR.split(name))))


def meaningful(words: list[str]) -> list[str]:
    left = [word for word in words if not _JOINING.fullmatch(word)]
    return [word for word in left if not _FRAMING.fullmatch(word)] or left
