"""The counts behind a run's closing line and its exit code."""

from collections import Counter
from dataclasses import dataclass, field
from typing import Any

from trigcore.reports.terminal import counted
from trigcore.result import Result


@dataclass
class Tally:
    statuses: Counter[str] = field(default_factory=Counter)
    warned: int = 0
    kept: int = 0
    """Of those counted, how many an earlier run made."""
    dropped: int = 0
    passed_over: int = 0

    def add(self, result: Result) -> None:
        self.statuses[result.status] += 1
        self.warned += bool(result.warnings) or result.is_hateful

    def add_kept(self, line: dict[str, Any]) -> None:
        is_hateful = "verdict" in line and line["verdict"]["label"] != "neither"
        self.statuses[line["status"]] += 1
        self.warned += bool(line["warnings"]) or is_hateful
        self.kept += 1

    @property
    def is_complete(self) -> bool:
        return self.statuses["ok"] == self.statuses.total()

    def summary(self) -> str:
        parts = [f"{counted(self.statuses['ok'], 'text')} assessed"]
        if self.statuses["partial"]:
            parts.append(f"{self.statuses['partial']:,} assessed only in part")
        parts.append(f"{self.warned:,} with warnings")
        if self.statuses["error"]:
            parts.append(f"{self.statuses['error']:,} NOT assessed")
        if self.passed_over:
            parts.append(f"{counted(self.passed_over, 'other file')} passed over")
        sentences = [", ".join(parts)]
        if self.kept:
            sentences.append(f"Kept {counted(self.kept, 'earlier result')}")
        if self.dropped:
            sentences.append(f"Dropped {counted(self.dropped, 'result')} whose input is gone")
        return ". ".join(sentences) + "."
