"""Fresh variations of the training posts for each epoch, so that no sentence is learnt by heart."""

import re
from collections import defaultdict
from collections.abc import Mapping, Sequence
from random import Random

from trigcore.pipelines.aspects.words import find_tokens
from trigcore_export.aspects.posts import Post
from trigcore_export.aspects.written import Pattern, Written

# Real posts in each epoch: drawn from all the harmless ones, and from those with violent words.
PLAIN_POSTS, VIOLENT_POSTS = 500, 250
_VIOLENT = re.compile(
    r"bunuh|bant[ae]i|[bp]akar|hajar|gebuk|[pm]ukul|[tn]embak|[tn]usuk|[tn]ikam|bacok|gorok|gantung"
    r"|penggal|h?abis|musnah|serang|serbu|siksa|mati|basmi|keroyok|h?ancur|darah|perang|mampus|bom"
    r"|tendang|sikat|nyawa|mayat|hidup|kill|die|dead|{(arms|dead|maim|wreck|wrecked|attack)}",
    re.IGNORECASE,
)
_HARM = re.compile(r"{harm(ed|ing)?}")
_PEOPLE = re.compile(r"{(people|group)}")
_OTHER_PEOPLE = re.compile(r"mereka|dia\b|nya\b|orang|kalian|mu\b|{(you|home|body|person)}")
_FILLERS = "woi woy anjir bro guys sih dong deh nih tuh lah ya wkwk sumpah pokoknya udah bang cuy"
_SUFFIXES = ("lah", "nya", "in", "2")


class Drills:
    def __init__(self, written: Written, real: Sequence[Post], slang: Mapping[str, str]) -> None:
        self._written, self._chance = written, Random(0)
        self._calls = [post.text for post in real if post.call]
        self._plain = [post.text for post in real if post.call is False]
        self._violent = [text for text in self._plain if _VIOLENT.search(text)]
        calm = (find_tokens(text) for text in self._plain if not _VIOLENT.search(text))
        self._calm = [words for words in calm if words]
        # Words that one kind of written post happens to use must turn up in the other kinds too.
        lines = (re.sub(r"{\w+}", "", pattern.line) for pattern in written.patterns)
        self._incidental = sorted(
            {word for line in lines for word in find_tokens(line) if not _VIOLENT.search(word)}
        )
        self._asides = [each for each in written.patterns if each.kind in ("identities", "hate")]
        self._spellings: dict[str, list[str]] = defaultdict(list)
        for spelling, standard in slang.items():
            self._spellings[standard].append(spelling)

    def epoch(self) -> list[tuple[str, bool]]:
        """Texts, and whether each is a call."""
        chance, patterns = self._chance, self._written.patterns
        twins = [twin for each in patterns if each.kind == "calls" for twin in self._twins(each)]
        drills = [
            (self._fill(pattern), pattern.kind == "calls")
            for pattern in patterns + chance.sample(twins, len(twins) // 2)
        ]
        drills += [(text, True) for text in self._calls]
        harmless = chance.choices(self._plain, k=PLAIN_POSTS)
        harmless += chance.choices(self._violent or self._plain, k=VIOLENT_POSTS)
        return [(self._roughen(text), call) for text, call in drills] + [
            (text, False) for text in harmless
        ]

    def _twins(self, call: Pattern) -> list[Pattern]:
        """The same sentence made harmless by one change: of its verb, or of its victim."""
        if not _HARM.search(call.line) or _VIOLENT.search(call.line):
            return []
        lines = [_HARM.sub(r"{help\1}", call.line)]
        if _PEOPLE.search(call.line) and not _OTHER_PEOPLE.search(call.line):
            lines.append(_PEOPLE.sub("{harmless}", call.line))
        return [Pattern("look-alikes", line) for line in lines]

    def _fill(self, pattern: Pattern) -> str:
        chance = self._chance
        sentences = [self._written.fill(pattern, chance).text]
        if chance.random() < 0.1:
            sentences.append(self._written.fill(chance.choice(self._asides), chance).text)
            chance.shuffle(sentences)
        return ". ".join(sentences)

    def _roughen(self, text: str) -> str:
        """As people type: without stops, misspelt, and amid other talk."""
        chance = self._chance
        words = (re.sub(r"[,.!?:]", "", text) if chance.random() < 0.3 else text).split()
        if chance.random() < 0.5:
            words = [self._misspell(word) if chance.random() < 0.15 else word for word in words]
        if chance.random() < 0.2:
            words.insert(chance.randint(0, len(words)), chance.choice(_FILLERS.split()))
        while chance.random() < 0.45:
            words.insert(chance.randint(0, len(words)), chance.choice(self._incidental))
        text = " ".join(words)
        if chance.random() < 0.25:
            text = self._talk() + chance.choice([", ", ". ", " "]) + text
        if chance.random() < 0.2:
            text += chance.choice([", ", ". ", " "]) + self._talk()
        return text

    def _talk(self) -> str:
        words, length = self._chance.choice(self._calm), self._chance.randint(2, 10)
        first = self._chance.randrange(max(1, len(words) - length + 1))
        return " ".join(words[first : first + length])

    def _misspell(self, word: str) -> str:
        chance = self._chance
        if word in self._spellings and chance.random() < 0.5:
            return chance.choice(self._spellings[word])
        if len(word) < 5:
            return word
        at = chance.randrange(1, len(word) - 1)
        before, letter, after = word[:at], word[at], word[at + 1 :]
        return chance.choice(
            [
                word[0] + re.sub("[aiueo]", "", word[1:]),
                before + after,
                before + after[0] + letter + after[1:],
                before + letter * 2 + after,
                word + chance.choice(_SUFFIXES),
            ]
        )
