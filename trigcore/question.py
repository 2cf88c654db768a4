"""What a reader asks, from her options and her profile, and its answer for any result."""

from collections.abc import Collection
from contextlib import suppress
from dataclasses import replace

from trigcore.avoid import absent_status, answer_topic
from trigcore.document import UNTAGGED, AuthorTags
from trigcore.errors import InputError, SetupError
from trigcore.label_names import label_named, profile_labels
from trigcore.options import Options
from trigcore.profile import Correction, Profile, ProfileError
from trigcore.profile.corrections import Place, corrected, is_of_book, uncorrected
from trigcore.result import LEVELS, Answer, Level, Problem, Result


class Question:
    """Needs no loaded model, only its `labels`. Raises `SetupError` for a name that is not one."""

    def __init__(
        self, options: Options, labels: Collection[str], profile: Profile | None = None
    ) -> None:
        profile = profile or Profile()
        known = profile_labels(labels)
        self._minds: dict[str, Level] = {}
        for name in options.avoid:
            self._mind(label_named(name, labels), "minor")
        for name, level in profile.avoid.items():
            try:
                self._mind(label_named(name, known), level)
            except SetupError as error:
                raise ProfileError(f"The profile's [avoid] table is wrong. {error}") from error
        topics = {topic.name: topic for topic in (*options.topics, *profile.own_topics())}
        topics |= {topic.name: topic for topic in options.topics if topic.words or topic.exclude}
        for topic in options.topics:
            self._mind(topic.name, "minor")
        for name, own in profile.topics.items():
            self._mind(name, own.level)
        self.options = replace(
            options,
            avoid=tuple(name for name in self._minds if name in labels),
            # A trained label is better than a search for its bare name.
            topics=tuple(t for t in topics.values() if t.name not in labels or t.words),
        )
        """What the model must be asked."""
        self._corrections = [_named(each, known, topics) for each in profile.corrections]

    def answer(self, result: Result, place: Place | None = None) -> Result:
        """`result` with her corrections and `avoid` answers, in place of any that it had.

        If she names no topic, those that it has are answered again.
        """
        result = uncorrected(result)
        if self._corrections and result.status != "error":
            result = corrected(result, self._corrections, place)
        minds = self._minds or dict.fromkeys(result.avoid, "minor")
        if not minds:
            return result
        quick = {topic for topic, earlier in result.avoid.items() if earlier.quick}
        avoid = {t: replace(self._answer(result, t, minds[t]), quick=t in quick) for t in minds}
        return replace(result, avoid=avoid)

    def failure(self, id: str, error: InputError, tags: AuthorTags = UNTAGGED) -> Result:
        """The result of an input that could not be assessed."""
        return self.answer(Result(id, "error", error=Problem(error.code, error.message), tags=tags))

    def _mind(self, name: str, level: Level) -> None:
        self._minds[name] = min(level, self._minds.get(name, level), key=LEVELS.index)

    def _answer(self, result: Result, topic: str, minds: Level) -> Answer:
        answer = answer_topic(result, topic, minds)
        own = [c for c in self._corrections if c.label == topic and is_of_book(c, result)]
        if any(each.action == "add" for each in own):
            return replace(answer, status="found", reason=None)
        if any(each.span is None for each in own):  # her word outweighs the author's tags too
            return Answer(absent_status(result, topic), (), minds, "dismissed")
        if own and answer.status != answer_topic(uncorrected(result), topic, minds).status:
            return replace(answer, reason="dismissed")
        return answer


def _named(correction: Correction, labels: list[str], own_topics: Collection[str]) -> Correction:
    """A correction that was written by hand may use an everyday name."""
    if correction.label not in own_topics:
        with suppress(SetupError):  # it is of another model's label, or of a removed topic
            return replace(correction, label=label_named(correction.label, labels))
    return correction
