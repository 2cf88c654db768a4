"""How much of a book a topic takes up, and what a reader has to skip."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from trigcore.avoid import scenes_to_skip
from trigcore.reports.answers import is_only_declared
from trigcore.reports.terminal import counted
from trigcore.result import LEVELS, Finding, Level, Passage, Result, covered


@dataclass
class Scene:
    """An unbroken stretch of passages."""

    start: int
    end: int
    passages: list[Passage]

    @property
    def chapter(self) -> int:
        return self.passages[0].chapter

    @property
    def level(self) -> Level | None:
        return worst_level(passage.level for passage in self.passages)


def rank(level: Level | None) -> int:
    """From 1 for minor. What has no level may be the worst, so it ranks above graphic."""
    return (*LEVELS, None).index(level) + 1


def worst_level(levels: Iterable[Level | None]) -> Level | None:
    return max(levels, key=rank, default=None)


def join_passages(passages: Iterable[Passage]) -> list[Scene]:
    scenes: list[Scene] = []
    for passage in sorted(passages, key=lambda passage: passage.start):
        if scenes and passage.start < scenes[-1].end:
            scenes[-1].end = max(scenes[-1].end, passage.end)
            scenes[-1].passages.append(passage)
        else:
            scenes.append(Scene(passage.start, passage.end, [passage]))
    return scenes


def share_of(scenes: Iterable[Scene], result: Result) -> float:
    return covered((scene.start, scene.end) for scene in scenes) / max(result.characters, 1)


def percentage(share: float) -> str:
    if share < 0.001:
        return "under 0.1%"
    return f"{share:.1%}" if share < 0.0995 else f"{share:.0%}"


def extent(finding: Finding, result: Result) -> str:
    """Such as `3 scenes, 1.2%`. Empty if the finding has no place."""
    if not (scenes := join_passages(finding.passages)):
        return ""
    share = share_of(scenes, result) if finding.share is None else finding.share
    return f"{counted(len(scenes), 'scene')}, {percentage(share)}"


def graded_findings(result: Result) -> Sequence[tuple[Finding, bool]]:
    """Each finding, and whether it is only possible. Warnings come first, and the worst first."""

    def mildness(finding: Finding) -> int:
        return -rank(finding.level)

    return [
        *((finding, False) for finding in sorted(result.warnings, key=mildness)),
        *((finding, True) for finding in sorted(result.possible, key=mildness)),
    ]


class Skips:
    """The scenes of a reader's topics, the possible ones among them."""

    def __init__(self, result: Result) -> None:
        self.by_topic = {
            topic: scenes_to_skip(result, topic)
            for topic, answer in result.avoid.items()
            if answer.status in ("found", "possible")
        }
        self.passages = [passage for passages in self.by_topic.values() for passage in passages]
        self.scenes = join_passages(self.passages)
        self.share = share_of(self.scenes, result)
        self.unplaced = [
            topic
            for topic, passages in self.by_topic.items()
            if not passages or is_only_declared(topic, result)
        ]
        """Topics that skipping cannot avoid, since nothing says where they are."""

    def topics_in(self, scene: Scene) -> list[str]:
        return [
            topic
            for topic, passages in self.by_topic.items()
            if any(scene.start <= passage.start < scene.end for passage in passages)
        ]

    def __str__(self) -> str:
        return f"{counted(len(self.scenes), 'scene')}, {percentage(self.share)} of the text"
