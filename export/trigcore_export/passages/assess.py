"""The default model's figures: a finished bundle, through the runtime, on held-out text.

python -m trigcore_export.passages.assess TEXTS [--model DIR] [--part tune]
"""

import random
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

import numpy as np

from trigcore.document import Document
from trigcore.readers import read_bytes
from trigcore.runtime.bundle import Bundle, open_bundle
from trigcore.tagger import Tagger
from trigcore_export.passages import measures
from trigcore_export.passages.arguments import corpus_parser, open_corpus
from trigcore_export.passages.corpus import (
    DEPICTED,
    GRAPHIC,
    LABELS,
    Corpus,
    Example,
    Part,
    Span,
    joined,
    with_each_identity,
)
from trigcore_export.passages.cutting import typical_works
from trigcore_export.passages.measures import Tagged, labels_of, share, touching
from trigcore_export.passages.remembering import remembering_tagger

BURIALS_PER_LABEL = 3

Measures = Iterator[tuple[str, str]]


def tag(tagger: Tagger, examples: Sequence[Example]) -> Tagged:
    results = tagger.tag_documents(map(measures.as_document, examples))
    return list(zip(examples, results, strict=True))


class HeldOut:
    def __init__(self, corpus: Corpus, part: Part) -> None:
        self.stories, self.scenes = corpus.stories(part), corpus.scenes(part)
        self.works = [piece for work in corpus.modern(part) for piece in typical_works(work)]
        collections = corpus.held_out[part]["collections"]
        self.landmarks = [book for book in corpus.landmarks(part) if book.source not in collections]
        sections = corpus.sections(part)
        self.gentle = [sections[name] for name in corpus.held_out[part]["gentle"]]
        templates = (corpus.labels / "identity-templates.txt").read_text(encoding="utf-8")
        self.identities = [t for line in templates.splitlines() for t in with_each_identity(line)]

    def of_works(self, tagger: Tagger) -> Measures:
        tagged = tag(tagger, self.works)
        yield from measures.work_measures(tagger.bundle, tagged)
        yield from _against_thorough(tagger, tagged)

    def of_landmarks(self, tagger: Tagger) -> Measures:
        tagged = tag(tagger, self.landmarks)
        yield from measures.landmark_measures(tagged)
        yield from _against_thorough(tagger, tagged)

    def of_avoiding(self, tagger: Tagger) -> Measures:
        """Each text, for a reader who avoids the labels that it has a scene of."""
        for name, examples in (("works", self.works), ("landmarks", self.landmarks)):
            tagged = [
                pair
                for each in examples
                if (avoid := measures.labels_at(each, DEPICTED, GRAPHIC))
                for pair in tag(tagger.with_options(avoid=sorted(avoid)), [each])
            ]
            yield f"{name}: scenes found", measures.scenes_found(tagged, False)
            yield f"{name}: scenes found, with `possible`", measures.scenes_found(tagged, True)

    def of_stories(self, tagger: Tagger) -> Measures:
        summary = measures.evaluate(tagger.bundle, tag(tagger, self.stories))
        for key, name in (("ap", "AP"), ("f1", "F1"), ("r", "recall"), ("p", "precision")):
            over = f"over {summary['common_labels']} labels"
            yield f"macro {name} {over}", f"{summary[f'common_{key}']:.3f}"
        yield "unlabelled ones warned", f"{summary['unlabelled_warned']:.0%}"

    def of_written_scenes(self, tagger: Tagger) -> Measures:
        for kind, name in (("plain", "plain"), ("oblique", "oblique"), ("near", "near-miss")):
            tagged = tag(tagger, [scene for scene in self.scenes if scene.kind == kind])
            yield f"{name} ones warned", share(s.target in labels_of(r.warnings) for s, r in tagged)
        yield "identity swaps warned", share(bool(tagger.tag(t).warnings) for t in self.identities)

    def of_gentle_novels(self, tagger: Tagger) -> Measures:
        results = [result for _, result in tag(tagger, list(map(joined, self.gentle)))]
        yield "warnings on each", ", ".join(map(str, sorted(len(r.warnings) for r in results)))
        yield "`possible` on each", ", ".join(map(str, sorted(len(r.possible) for r in results)))
        tagged = tag(tagger, list(self._burials([labels_of(r.warnings) for r in results])))
        yield "buried scene found", share(bool(touching(r.warnings, e.spans[0])) for e, r in tagged)

    def _burials(self, warned: list[set[str]]) -> Iterator[Example]:
        """Plain scenes, each put into a novel that had no such warning."""
        chance = random.Random(0)
        for label in LABELS:
            hosts = [
                host for host, own in zip(self.gentle, warned, strict=True) if label not in own
            ]
            plain = [s for s in self.scenes if (s.target, s.kind) == (label, "plain")]
            for scene in plain[: BURIALS_PER_LABEL * bool(hosts)]:
                host = chance.choice(hosts)
                cut = chance.randrange(1, len(host))
                before, after = joined(host[:cut]).text, joined(host[cut:]).text
                span = Span(label, DEPICTED, len(before), len(before) + len(scene.text))
                yield Example(
                    f"{before}{scene.text}\n\n{after}", scene.levels, label, spans=(span,)
                )

    def chapter_rows(self, tagger: Tagger) -> Iterator[list[str]]:
        """For each gentle novel, the labels on which its chapters and the whole book differ."""
        for name, text in ((own[0].source, joined(own).text) for own in self.gentle):
            book = read_bytes(text.encode(), "book.txt")
            assert isinstance(book, Document)
            whole = tagger.tag_document(book)
            row = [name, str(whole.chapters), str(len(whole.warnings))]
            for words in (0, whole.words):
                parts = [tagger.with_options(book_words=words).tag(c.text) for c in book.chapters]
                warned = labels_of(each for part in parts for each in part.warnings)
                raised = labels_of(each for part in parts for each in part.findings)
                differences = (
                    warned & labels_of(whole.possible),
                    warned - labels_of(whole.findings),
                    labels_of(whole.warnings) & raised - warned,
                    labels_of(whole.warnings) - raised,
                )
                row.append(", ".join(str(len(labels)) for labels in differences))
            yield row

    def label_rows(self, tagger: Tagger) -> Iterator[list[str]]:
        real = measures.evaluate(tagger.bundle, tag(tagger, self.stories + self.works))["labels"]
        landmarks = measures.scenes(tag(tagger, self.landmarks))
        for label in LABELS:
            score, own = real[label], [(s, r) for s, r in landmarks if s.label == label]
            yield [
                *(label, str(score["positives"])),
                f"{score['precision']:.2f}" if score["warned"] else "-",
                f"{score['recall']:.2f}" if score["positives"] else "-",
                str(len(own)),
                str(sum(bool(touching(result.warnings, span)) for span, result in own)),
                str(sum(bool(touching(result.possible, span)) for span, result in own)),
            ]


def _against_thorough(tagger: Tagger, tagged: Tagged) -> Measures:
    closer = tag(tagger.with_options(thorough=True), [example for example, _ in tagged])
    kept = (
        label in labels_of(result.findings)
        for (_, result), (_, thorough) in zip(tagged, closer, strict=True)
        for label in labels_of(thorough.warnings)
    )
    yield "`--thorough`'s warnings kept, with `possible`", share(kept)
    coverage = np.average([r.coverage for _, r in tagged], weights=[r.words for _, r in tagged])
    yield "text encoded", f"{coverage:.0%}"


def print_table(heading: list[str], rows: Iterable[Sequence[str]]) -> None:
    for row in (heading, ["---"] * len(heading), *rows):
        print(f"| {' | '.join(row)} |")
    print(flush=True)


def report(corpus: Corpus, bundle: Bundle, work: Path, part: Part = "test") -> None:
    quick, held = remembering_tagger(bundle, work)[0], HeldOut(corpus, part)
    thorough = quick.with_options(thorough=True)
    for name, measure in {
        "modern works": held.of_works,
        "short stories": held.of_stories,
        "landmark books": held.of_landmarks,
        "written scenes": held.of_written_scenes,
        "gentle novels": held.of_gentle_novels,
    }.items():
        rows = zip(measure(quick), measure(thorough), strict=True)
        print_table([name, "quick", "`--thorough`"], [(*own, closer) for own, (_, closer) in rows])
    print_table(["avoiding a text's own labels", "`--avoid`"], held.of_avoiding(quick))
    heading = ["label", "cases", "precision", "recall", "landmarks", "found", "only `possible`"]
    print_table(heading, held.label_rows(thorough))
    heading = ["novel", "chapters", "warnings", "without `book_words`", "with it"]
    print_table(heading, held.chapter_rows(quick))


if __name__ == "__main__":
    parser = corpus_parser(__doc__)
    parser.add_argument("--model", default="default")
    parser.add_argument("--part", choices=["tune", "test"], default="test")
    arguments = parser.parse_args()
    report(open_corpus(arguments), open_bundle(arguments.model), arguments.work, arguments.part)
