"""Notes, summaries, menus and comments are assessed too, in case one was really story."""

from dataclasses import replace

from trigcore.document import Chapter, Document
from trigcore.pipelines import Assessment, Outcome
from trigcore.result import Finding


class Asides(Document):
    """A document's asides, as a document of their own."""

    __slots__ = ()


def asides_of(document: Document) -> Asides:
    return Asides(document.id, tuple(map(Chapter, dict.fromkeys(document.asides))))


def with_asides(story: Outcome, asides: Outcome) -> Outcome:
    """Adds what was found only in the asides, as `possible`. Nothing else changes."""
    if not (isinstance(story, Assessment) and isinstance(asides, Assessment)):
        return story
    raised = {finding.label for finding in (*story.warnings, *story.possible)}
    found = (*asides.warnings, *asides.possible)
    new = [
        Finding(each.label, each.score, (), share=0.0) for each in found if each.label not in raised
    ]
    possible = sorted([*story.possible, *new], key=lambda finding: -finding.score)
    return replace(story, possible=tuple(possible), in_asides=tuple(each.label for each in found))
