"""Results built by hand, for what the tiny model cannot give: levels, `possible` and authors."""

from dataclasses import replace

from trigcore.labels import PAN_LABELS
from trigcore.options import Options
from trigcore.profile import Profile
from trigcore.question import Question
from trigcore.result import Finding, Passage, Result

CHARACTERS = 100_000
ASSESSED = [*(label for label in PAN_LABELS if label != "underage"), "war", "addiction"]


def scene(percent, level=None, length=600, name=None, title="The Butler Did It", quote=None):
    """In a book of ten chapters of equal length."""
    start = percent * CHARACTERS // 100
    chapter = percent // 10 + 1
    return Passage(chapter, title, start, start + length, 0.87, None, quote, level, name)


def finding(label, *scenes):
    return Finding.from_passages(label, 0.87, scenes, CHARACTERS)


def book(title, *warnings, possible=(), **fields):
    usual = Result(
        id=f"shelf/{title}.epub",
        status="ok",
        title=title,
        words=18_000,
        characters=CHARACTERS,
        chapters=10,
        model="made",
        coverage=0.2,
        warnings=warnings,
        possible=tuple(possible),
        scores=dict.fromkeys(ASSESSED, 0.01),
        not_assessed=("underage",),
    )
    return replace(usual, **fields)


def asked(results, **minds):
    """As `trigcore tag` gives them with a profile of these labels and levels."""
    question = Question(Options(), PAN_LABELS, Profile(avoid=minds))
    return [question.answer(result) for result in results]
