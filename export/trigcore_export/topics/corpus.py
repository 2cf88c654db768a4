"""The works' lemmas in a file, a line for each work, which every later stage streams."""

from collections.abc import Iterator
from pathlib import Path

from trigcore.pipelines.topics.lemmas import Lemmatiser
from trigcore_export.training.progress import track
from trigcore_export.training.works import Works

# Articles, pronouns, auxiliaries and the commonest prepositions and conjunctions. The paper names
# no list, but its seeds show that it kept such words as "now", "may", "around" and "inside".
STOP_WORDS = """
a an the this that these those each both all any some few other such same own more most
i me my mine myself we us our ours ourselves you your yours yourself yourselves
he him his himself she her hers herself it its itself they them their theirs themselves
who whom whose which what when where why how here there then once again further
be am is are was were been being have has had having do does did doing
will would shall should can could ought
and but or nor if as so than because while until no not only too very
about above after against at before below between by down during for from in into
of off on out over through to under up with
"""


def write_lemmas(path: Path, works: Works, lemmatiser: Lemmatiser) -> None:
    with path.open("w", encoding="utf-8", newline="\n") as lines:
        for text in track(works.texts(), "Lemmas", len(works)):
            print(" ".join(lemmatiser.lemmas(text)), file=lines)


class Corpus:
    def __init__(self, path: Path) -> None:
        self.path = path
        self.lengths = [line.count(" ") + 1 if line else 0 for line in self._read()]

    def lines(self, stage: str) -> Iterator[str]:
        return track(self._read(), stage, len(self.lengths))

    def _read(self) -> Iterator[str]:
        with self.path.open(encoding="utf-8", newline="\n") as lines:
            yield from (line.rstrip("\n") for line in lines)
