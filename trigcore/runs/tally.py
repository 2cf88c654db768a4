"""The counts behind a run's closing line and its exit code."""

from collections import Counter
from dataclasses import dataclass, field

from trigcore.reports.terminal import counted
from trigcore.result import Result


@dataclass
class Tally:
    statuses: Counter[str] = field(default_factory=Counter)
    warned: int = 0
    only_possible: int = 0
    """Texts with no warning, but with a topic that is possible."""
    kept: int = 0
    """Earlier results that `--resume` used for this run's inputs."""
    left_over: int = 0
    """Earlier results that were kept, though this run has nothing to take their place."""
    dropped: int = 0
    passed_over: int = 0

    def add(self, result: Result) -> None:
        self.statuses[result.status] += 1
        if result.warnings or result.is_hateful:
            self.warned += 1
        elif result.possible:
            self.only_possible += 1

    @property
    def is_complete(self) -> bool:
        return self.statuses["ok"] == self.statuses.total()

    def summary(self) -> str:
        parts = [f"{counted(self.statuses['ok'], 'text')} assessed"]
        if self.statuses["partial"]:
            parts.append(f"{self.statuses['partial']:,} assessed only in part")
        parts.append(f"{self.warned:,} with warnings")
        if self.only_possible:
            parts.append(f"{self.only_possible:,} more with possible ones")
        if self.statuses["error"]:
            parts.append(f"{self.statuses['error']:,} NOT assessed")
        if self.passed_over:
            parts.append(f"{counted(self.passed_over, 'other file')} passed over")
        sentences = [", ".join(parts)]
        if self.kept:
            sentences.append(f"Kept {counted(self.kept, 'earlier result')}")
        if self.left_over:
            sentences.append(
                f"Kept {counted(self.left_over, 'result')} whose input this run did not read; "
                "--resume --overwrite drops those"
            )
        if self.dropped:
            sentences.append(f"Dropped {counted(self.dropped, 'earlier result')}")
        return ". ".join(sentences) + "."
