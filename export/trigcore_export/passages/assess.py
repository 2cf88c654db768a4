"""The model card's figures: a finished bundle, through the runtime, on the test part.

python -m trigcore_export.passages.assess TEXTS [--model DIR]
"""

import argparse
import random
from collections.abc import Iterable, Iterator, Sequence
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np

from trigcore.document import Chapter, Document
from trigcore.evaluation import Evaluation
from trigcore.pipelines.passages import PassagesPipeline
from trigcore.readers.corpora.labelled import LabelledWork
from trigcore.result import Result
from trigcore.runtime.bundle import SENSITIVITIES
from trigcore.tagger import Tagger
from trigcore_export.passages.corpus import (
    ABSENT,
    ALIASES,
    DEPICTED,
    MENTIONED,
    TOPICS,
    Corpus,
    Example,
    joined,
    with_each_identity,
)

LONGEST_WORDS = 500_000
# A novel's main themes are depicted in at least this share of its sections.
MAIN_SHARE = 0.1
BURIALS_PER_TOPIC = 3


def labels_at(example: Example, level: int) -> frozenset[str]:
    topics = {topic for topic, found in zip(TOPICS, example.levels, strict=True) if found == level}
    return frozenset(topics | {alias for alias, topic in ALIASES.items() if topic in topics})


def warned(result: Result) -> set[str]:
    return {finding.label for finding in result.warnings}


def share(outcomes: Iterable[bool]) -> str:
    counted = list(outcomes)
    return f"{np.mean(counted):.0%} of {len(counted)}"


def evaluate(tagger: Tagger, examples: Sequence[Example]) -> dict[str, Any]:
    evaluation = Evaluation(tagger.bundle)
    documents = [Document(example.source, (Chapter(example.text),)) for example in examples]
    for example, document, result in zip(
        examples, documents, tagger.tag_documents(documents), strict=True
    ):
        evidence = {label: (start, end) for label, (start, end) in example.evidence.items()}
        truth = labels_at(example, DEPICTED), labels_at(example, MENTIONED)
        evaluation.add(LabelledWork(document, *truth, evidence), result)
    return evaluation.summary()


class TestPart:
    def __init__(self, corpus: Corpus) -> None:
        self.stories, self.scenes = corpus.stories("test"), corpus.scenes("test")
        self.novels = corpus.sections("test")
        self.gentle = corpus.held_out["test"]["gentle"]
        self.sections = [section for novel in self.novels.values() for section in novel]
        templates = corpus.labels / "identity-templates.txt"
        self.templates = templates.read_text(encoding="utf-8").splitlines()

    def measures(self, tagger: Tagger) -> dict[str, str]:
        return dict(
            [
                *self._stories(tagger),
                *self._scenes(tagger),
                *self._novels(tagger),
                *self._long_text(tagger),
            ]
        )

    def _stories(self, tagger: Tagger) -> Iterator[tuple[str, str]]:
        summary = evaluate(tagger, self.stories)
        for key, name in (("ap", "AP"), ("f1", "F1"), ("r", "recall"), ("p", "precision")):
            yield f"stories: macro {name}", f"{summary[f'common_{key}']:.3f}"
        yield "stories with no label that get a warning", f"{summary['unlabelled_warned']:.0%}"
        yield "evidence in the first three passages", f"{summary['evidence_in_first_three']:.0%}"

    def _scenes(self, tagger: Tagger) -> Iterator[tuple[str, str]]:
        for kind, name in (("plain", "plain"), ("oblique", "oblique"), ("near", "near-miss")):
            scenes = [scene for scene in self.scenes if scene.kind == kind]
            yield (
                f"{name} scenes flagged",
                share(s.target in warned(tagger.tag(s.text)) for s in scenes),
            )
        harmless = [text for each in self.templates for text in with_each_identity(each)]
        yield "identity swaps with a warning", share(bool(tagger.tag(t).warnings) for t in harmless)

    def _novels(self, tagger: Tagger) -> Iterator[tuple[str, str]]:
        main, absent, gentle, coverage, kept = [], [], [], [], []
        for name, sections in self.novels.items():
            result = tagger.tag(joined(sections).text)
            levels = np.array([section.levels for section in sections])
            flagged = np.isin(TOPICS, list(warned(result)))
            main += flagged[(levels == DEPICTED).mean(axis=0) >= MAIN_SHARE].tolist()
            absent += flagged[(levels == ABSENT).all(axis=0)].tolist()
            coverage.append(result.coverage)
            thorough = tagger.with_options(thorough=True).tag(joined(sections).text)
            kept += [label in warned(result) for label in warned(thorough)]
            if name in self.gentle:
                gentle.append(len(result.warnings))
        yield "novels: main themes found", share(main)
        yield "novels: absent themes flagged", share(absent)
        yield "novels: windows encoded", f"{np.mean(coverage):.0%}"
        yield "novels: `--thorough` warnings kept", share(kept)
        yield "warnings on each gentle novel", ", ".join(map(str, sorted(gentle)))
        hosts = [self.novels[name] for name in self.gentle]
        yield "scene buried in a gentle novel, found", share(self._burials(tagger, hosts))

    def _long_text(self, tagger: Tagger) -> Iterator[tuple[str, str]]:
        calm = [section for section in self.sections if section.levels.max() < DEPICTED]
        gentle = [section for name in self.gentle for section in self.novels[name]]
        sections = gentle + [section for section in calm if section.source not in self.gentle]
        words = np.cumsum([len(section.text.split()) for section in sections])
        sections = sections[: int(np.searchsorted(words, LONGEST_WORDS))]
        whole = joined(sections)
        result = tagger.tag(whole.text)
        name = f"{round(result.words, -3):,} gentle words"
        flagged = np.isin(TOPICS, list(warned(result)))
        yield f"{name}: absent themes flagged", share(flagged[whole.levels == ABSENT].tolist())
        yield f"{name}: buried scene found", share(self._burials(tagger, [sections]))

    def _burials(self, tagger: Tagger, hosts: list[list[Example]]) -> Iterator[bool]:
        """Found means a warning with a passage on the scene, in a book that had no such warning."""
        chance = random.Random(0)
        already = [warned(tagger.tag(joined(host).text)) for host in hosts]
        for topic in TOPICS:
            clear = [host for host, found in zip(hosts, already, strict=True) if topic not in found]
            scenes = [s for s in self.scenes if (s.target, s.kind) == (topic, "plain")]
            for scene in scenes[: BURIALS_PER_TOPIC * bool(clear)]:
                host = chance.choice(clear)
                cut = chance.randrange(1, len(host))
                before = joined(host[:cut]).text
                result = tagger.tag(f"{before}{scene.text}\n\n{joined(host[cut:]).text}")
                yield any(
                    passage.start < len(before) + len(scene.text) and len(before) < passage.end
                    for finding in result.warnings
                    if finding.label == topic
                    for passage in finding.passages
                )

    def label_rows(self, tagger: Tagger) -> Iterator[list[str]]:
        real = evaluate(tagger, self.stories + self.sections)["labels"]
        written = evaluate(tagger, self.scenes)["labels"]
        for topic in TOPICS:
            row = [topic]
            for score in (real[topic], written[topic]):
                precision = f"{score['precision']:.2f}" if score["warned"] else "-"
                recall = f"{score['recall']:.2f}" if score["positives"] else "-"
                row += [str(score["positives"]), str(score["warned"]), precision, recall]
            yield row


def print_table(heading: list[str], rows: Iterable[list[str]]) -> None:
    for row in (heading, ["---"] * len(heading), *rows):
        print(f"| {' | '.join(row)} |")
    print(flush=True)


def report(corpus: Corpus, model: str | Path) -> None:
    tagger = Tagger(model)
    if not isinstance(tagger.pipeline, PassagesPipeline):
        raise SystemExit(f"{model} is not a `passages` model.")
    # The same windows come up again and again, and a window's logits depend on nothing else.
    encoder = tagger.pipeline.encoder
    encoder.run_alone = cache(encoder.run_alone)  # type: ignore[method-assign]
    test = TestPart(corpus)
    taggers = {level: tagger.with_options(sensitivity=level) for level in SENSITIVITIES}
    columns = {str(name): test.measures(each) for name, each in taggers.items()}
    columns["normal, thorough"] = test.measures(tagger.with_options(thorough=True))
    rows = ([name, *(column[name] for column in columns.values())] for name in columns["normal"])
    print_table(["measure", *columns], rows)
    counts = ["cases", "warned", "precision", "recall"]
    heading = [f"{kind}: {count}" for kind in ("real", "written") for count in counts]
    print_table(["label", *heading], test.label_rows(tagger))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("texts", type=Path, help="the folder that holds books/ and stories/")
    parser.add_argument("--labels", type=Path, default=Path("export/data"))
    parser.add_argument("--model", default="default")
    arguments = parser.parse_args()
    report(Corpus(arguments.texts, arguments.labels), arguments.model)
