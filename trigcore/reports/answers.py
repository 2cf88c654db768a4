"""What a reader must know of an answer before she trusts it."""

from trigcore.result import Result

STANCES = {
    "no-warnings-apply": "The author says that no archive warnings apply.",
    "chose-not-to-warn": "The author chose not to warn.",
}
_REASONS = {"milder": "milder than you mind", "dismissed": "dismissed by you", None: ""}


def closely_read(result: Result) -> list[str]:
    """The assessed topics that had more than the quick reading, which can miss a scene."""
    if result.options.get("thorough") or result.verdict:  # a post has only one reading
        return list(result.scores)
    asked = {topic for topic, answer in result.avoid.items() if not answer.quick}
    asked |= {*str(result.options.get("avoid", "")).split(","), *searched_for(result)}
    return [topic for topic in result.scores if topic in asked]


def searched_for(result: Result) -> list[str]:
    """The reader's own topics, whose "not found" is weaker than a trained label's."""
    listed = f"; {result.options.get('topic', '')}; "
    return [t for t in result.scores if f"; {t}; " in listed or f"; {t} (" in listed]


def is_only_declared(topic: str, result: Result) -> bool:
    return topic in result.declared and all(each.label != topic for each in result.warnings)


def say_answer(topic: str, result: Result) -> str:
    answer = result.avoid[topic]
    is_absent = answer.status == "not found"
    notes = [
        "declared by the author" * (answer.status == "found" and is_only_declared(topic, result)),
        _REASONS[answer.reason],
        "quick reading" * (is_absent and answer.quick),
        "by a search for related words" * (is_absent and topic in searched_for(result)),
    ]
    return f"{answer.status} ({'; '.join(filter(None, notes))})" if any(notes) else answer.status
