"""The shipped gate and aspects on the test tweets, and Table III of Findawati et al."""

import argparse
from collections.abc import Sequence
from pathlib import Path
from typing import get_args

import numpy as np

from trigcore import Result, Tagger
from trigcore.document import Chapter, Document
from trigcore.evaluation import LabelScore, score_label
from trigcore.options import SENSITIVITIES
from trigcore.pipelines.aspects.verdict import Scale
from trigcore.pipelines.aspects.words import Features
from trigcore_export.aspects import recipe
from trigcore_export.aspects.classifiers import CLASSIFIERS, Truth
from trigcore_export.aspects.posts import Post
from trigcore_export.aspects.recipe import aspect_table
from trigcore_export.aspects.scheme import ASPECTS, CODES, VERDICT
from trigcore_export.aspects.scorer import Scorer
from trigcore_export.aspects.tweets import Tweet, read_public_slang, read_tweets
from trigcore_export.aspects.vocabulary import Vocabulary


def show(name: str, *cells: object) -> None:
    shown = [f"{cell:.3f}" if isinstance(cell, float) else str(cell) for cell in cells]
    print("|", " | ".join([name, *shown]), "|", flush=True)


def heading(*names: str) -> None:
    print()
    show(*names)
    show(*["---"] * len(names))


def score(truth: Truth, found: Truth) -> LabelScore:
    return score_label(truth, found, found.astype(float))


def macro_f1(truth: Truth, found: Truth) -> float:
    return float(np.mean([score(*pair).f1 for pair in zip(truth.T, found.T, strict=True)]))


def dangerous(table: Truth) -> Truth:
    scale, names = Scale(VERDICT), np.array(list(ASPECTS))
    return np.array([scale.weigh(names[row]).label == "dangerous" for row in table])


def table_row(name: str, truth: Truth, found: Truth) -> None:
    right, verdicts = truth == found, dangerous(truth) == dangerous(found)
    accuracies = [right.all(axis=1).mean(), right.mean(), *right.mean(axis=0), verdicts.mean()]
    show(name, *accuracies, macro_f1(truth, found))


def predict(vocabulary: Vocabulary, scorer: Scorer, tweets: Sequence[Tweet]) -> Truth:
    thresholds = [scorer.fit.thresholds["normal"][label] for label in scorer.learnt]
    return scorer.scores(vocabulary.matrix([tweet.text for tweet in tweets])) >= thresholds


def tag(tagger: Tagger, tweets: Sequence[Post]) -> list[Result]:
    return list(tagger.tag_documents(Document("", (Chapter(tweet.text),)) for tweet in tweets))


def found_hate(results: Sequence[Result]) -> Truth:
    return np.array([bool(r.verdict and r.verdict.label != "neither") for r in results])


def compare(train: Sequence[Tweet], test: Sequence[Tweet], slang: dict[str, str]) -> None:
    labelled = [tweet for tweet in test if tweet.aspects is not None]
    truth, hate = aspect_table(labelled), np.array([tweet.hate for tweet in test])
    heading("features", "gate F1, folds", "macro F1, folds", "gate F1, test", "macro F1, test")
    models = {name: recipe.train(train, name, slang, "linear-svm") for name in get_args(Features)}
    for features, model in models.items():
        gate = score(hate, predict(model.vocabulary, model.gate, test)[:, 0])
        tested = macro_f1(truth, predict(model.vocabulary, model.aspects, labelled))
        in_folds = (np.mean([*each.fit.f1.values()]) for each in (model.gate, model.aspects))
        show(features, *in_folds, gate.f1, tested)

    judged = [tweet for tweet in train if tweet.aspects is not None]

    def without_gate(features: Features, classifier: str) -> Truth:
        vocabulary = models[features].vocabulary
        rows = vocabulary.matrix([tweet.text for tweet in judged])
        scorer = Scorer(CLASSIFIERS[classifier], rows, [*ASPECTS], aspect_table(judged), even=True)
        return predict(vocabulary, scorer, labelled)

    heading("classifier", "subset", "mean", *CODES, "verdict", "macro F1")
    table_row(
        "majority", truth, np.broadcast_to(aspect_table(judged).mean(axis=0) > 0.5, truth.shape)
    )
    for classifier in CLASSIFIERS:
        table_row(classifier, truth, without_gate("stems", classifier))
    table_row("linear-svm, characters", truth, without_gate("characters", "linear-svm"))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("tweets", type=Path)
    parser.add_argument("slang", type=Path)
    parser.add_argument("--model", default="models/dangerous-speech")
    parser.add_argument("--paper", action="store_true", help="train the paper's classifiers too")
    arguments = parser.parse_args()
    tweets, slang = read_tweets(arguments.tweets), read_public_slang(arguments.slang)
    train, test = ([tweet for tweet in tweets if tweet.test == part] for part in (False, True))
    labelled = [tweet for tweet in test if tweet.aspects is not None]
    truth, hate = aspect_table(labelled), np.array([tweet.hate for tweet in test])
    print(f"{len(train):,} tweets to train on, {len(test):,} to test, {len(labelled)} with aspects")

    if arguments.paper:
        compare(train, test, slang)

    tagger = Tagger(arguments.model)
    results = tag(tagger, labelled)
    found = np.array([[name in {w.label for w in r.warnings} for name in ASPECTS] for r in results])
    stopped = ~found_hate(results)

    heading("shipped", "positives", "precision", "recall", "F1")
    scores = {
        f"gate, {level}": score(hate, found_hate(tag(tagger.with_options(sensitivity=level), test)))
        for level in SENSITIVITIES
    }
    scores["dangerous"] = score(dangerous(truth), dangerous(found))
    scores |= dict(zip(ASPECTS, map(score, truth.T, found.T), strict=True))
    for name, each in scores.items():
        show(name, each.positives, each.precision, each.recall, each.f1)
    exact = (dangerous(truth) == dangerous(found)) & ~stopped
    print(f"\nOf the {len(labelled)}, {exact.sum()} got exactly the right verdict of the three.")
    print(
        f"The gate stopped {stopped.sum()}, {(stopped & dangerous(truth)).sum()} of them dangerous."
    )
    print(f"Not assessed: {sum(r.status == 'error' for r in tag(tagger, test))} test tweets")


if __name__ == "__main__":
    main()
