"""A reader's question: does this story hold any of my topics?"""

from collections.abc import Iterable

from trigcore.result import Answer, Result


def answer_topics(result: Result, topics: Iterable[str]) -> dict[str, Answer]:
    """A topic is "not found" only if the model assessed it in the whole text."""
    findings = {finding.label: finding for finding in result.warnings}
    possible = {finding.label: finding for finding in result.possible}

    def answer(topic: str) -> Answer:
        if topic in findings:
            return Answer("found", findings[topic].chapters)
        if topic in result.declared:
            return Answer("found")
        if topic in possible:
            return Answer("possible", possible[topic].chapters)
        if result.status == "ok" and topic in result.scores:
            return Answer("not found")
        return Answer("unknown")

    return {topic: answer(topic) for topic in topics}
