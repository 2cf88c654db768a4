"""What is known of one book, over the formats that were tried."""

from dataclasses import dataclass, field
from typing import Any

from .engine import Result

Finding = dict[str, Any]


@dataclass
class Outcome:
    book_id: int
    status: str = "error"
    found: list[Finding] = field(default_factory=list)
    possible: list[Finding] = field(default_factory=list)
    declared: list[str] = field(default_factory=list)
    chose_not_to_warn: bool = False
    answers: dict[str, dict[str, Any]] = field(default_factory=dict)
    """For each topic in the reader's profile."""
    characters: int = 0
    chapters: int = 0
    not_assessed: list[str] = field(default_factory=list)
    problems: list[str] = field(default_factory=list)
    has_hidden: bool = False
    has_deleted: bool = False

    def add(self, format: str, result: Result) -> None:
        self.status = result["status"]
        self.declared = list(dict.fromkeys(self.declared + result.get("declared", [])))
        self.chose_not_to_warn |= result.get("author_stance") == "chose-not-to-warn"
        if self.status != "error":
            self.found, self.possible = result["warnings"], result.get("possible", [])
            self.answers = result.get("avoid", {})
            self.characters, self.chapters = result["characters"], result["chapters"]
            self.not_assessed = result["not_assessed"]
        if self.status != "ok":
            self.problems.append(f"{format}: {result['error']['message']}")

    def hide_other_topics(self) -> None:
        if not self.answers:
            return
        labels = self.labels
        self.found = [each for each in self.found if each["label"] in self.answers]
        self.possible = [each for each in self.possible if each["label"] in self.answers]
        self.declared = [label for label in self.declared if label in self.answers]
        self.has_hidden = labels != self.labels

    @property
    def labels(self) -> set[str]:
        return {*(each["label"] for each in self.found + self.possible), *self.declared}

    @property
    def is_empty(self) -> bool:
        """The whole book was read, and nothing at all was found in it."""
        return self.status == "ok" and not self.labels and not self.has_hidden

    @property
    def is_clear(self) -> bool:
        """Of the reader's topics. A scene below her level still counts against that."""
        statuses = {answer["status"] for answer in self.answers.values()}
        return statuses == {"not found"} and not self.labels & self.answers.keys()
