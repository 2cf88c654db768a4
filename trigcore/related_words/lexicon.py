"""Lists of words for the topics that readers often ask about."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Entry:
    names: tuple[str, ...]
    telling: tuple[str, ...]
    """Terms that are seldom used of anything else."""
    supporting: tuple[str, ...]
    """Terms that mean little alone."""


def parse_lexicon(text: str) -> list[Entry]:
    """An entry is three lines and a blank one. See export/data/lexicon/README.md."""
    entries = []
    for block in text.strip().split("\n\n"):
        names, telling, supporting = block.splitlines()
        entries.append(
            Entry(tuple(names.split(", ")), _terms(telling, "! "), _terms(supporting, "~ "))
        )
    return entries


def parse_idioms(text: str) -> tuple[str, ...]:
    return tuple(term for line in text.splitlines() for term in _terms(line))


def _terms(line: str, mark: str = "") -> tuple[str, ...]:
    if not line.startswith(mark):
        raise ValueError(f"A line of the lexicon must start with {mark!r}: {line}")
    return tuple(term.replace("-", " ") for term in line.removeprefix(mark).split())
