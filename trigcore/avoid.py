"""Whether a story holds a topic that a reader avoids."""

from collections.abc import Iterable

from trigcore.result import LEVELS, Answer, AnswerStatus, Finding, Level, Passage, Result


def answer_topics(result: Result, topics: Iterable[str]) -> dict[str, Answer]:
    return {topic: answer_topic(result, topic) for topic in topics}


def answer_topic(result: Result, topic: str, minds: Level = "minor") -> Answer:
    """`minds` is the lowest level that the reader minds.

    Levels are often one step off, so a scene one step below hers is "possible". Only a scene two
    steps below is passed over. A scene without a level always counts.
    """
    finding = _finding(result, topic)
    chapters = tuple(sorted({passage.chapter for passage in _minded(finding, minds)}))
    steps = _steps_below(finding.level, minds) if finding else None
    if topic in result.declared or (steps == 0 and finding in result.warnings):
        return Answer("found", chapters, minds)
    if steps == 0:
        return Answer("possible", chapters, minds)
    if steps == 1:
        return Answer("possible", chapters, minds, "milder")
    if topic in result.in_asides:
        return Answer("possible", chapters, minds)
    return Answer(absent_status(result, topic), (), minds, "milder" if finding else None)


def absent_status(result: Result, topic: str) -> AnswerStatus:
    """A topic is "not found" only if the model assessed it in the whole text."""
    return "not found" if result.status == "ok" and topic in result.scores else "unknown"


def scenes_to_skip(result: Result, topic: str) -> list[Passage]:
    """The passages behind the answer `result.avoid[topic]`, best first."""
    return _minded(_finding(result, topic), result.avoid[topic].minds)


def _finding(result: Result, topic: str) -> Finding | None:
    return next((each for each in result.findings if each.label == topic), None)


def _minded(finding: Finding | None, minds: Level) -> list[Passage]:
    passages = finding.passages if finding else ()
    return [passage for passage in passages if _steps_below(passage.level, minds) < 2]


def _steps_below(level: Level | None, minds: Level) -> int:
    return max(LEVELS.index(minds) - LEVELS.index(level), 0) if level else 0
