"""The verdicts that the test part's written posts and real tweets get, counted apart."""

import argparse
from collections import Counter
from collections.abc import Sequence
from pathlib import Path

from aspects_accuracy import heading, show, tag

from trigcore import Tagger
from trigcore.labels import CALL_TO_VIOLENCE
from trigcore.options import SENSITIVITIES
from trigcore_export.aspects.posts import Post
from trigcore_export.aspects.tweets import LABELS, read_tweets
from trigcore_export.aspects.written import KINDS, Written

# A line with an identity in it is tried with this many. Each line counts once in a share.
COPIES = 8
OUTCOMES = ("call", "dangerous", "hate", "neither", "not assessed")


def shares(tagger: Tagger, lines: Sequence[Sequence[Post]]) -> list[float]:
    weights = [1 / len(copies) for copies in lines for _ in copies]
    totals = dict.fromkeys(OUTCOMES, 0.0)
    results = tag(tagger, [post for copies in lines for post in copies])
    for weight, result in zip(weights, results, strict=True):
        totals[result.verdict.label if result.verdict else "not assessed"] += weight
        totals["call"] += weight * any(w.label == CALL_TO_VIOLENCE for w in result.warnings)
    return [total / len(lines) for total in totals.values()]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("tweets", type=Path)
    parser.add_argument("--model", default="models/dangerous-speech")
    parser.add_argument("--sensitivity", choices=SENSITIVITIES, default="normal")
    arguments = parser.parse_args()
    tagger = Tagger(arguments.model, sensitivity=arguments.sensitivity)
    tweets = [tweet for tweet in read_tweets(arguments.tweets) if tweet.test]
    names = {True: "calls", None: "unsure", False: "others"}

    heading("posts", "count", *OUTCOMES)
    for part in ("retest", "test"):
        written = Written(LABELS / "written", part).posts(COPIES)
        for kind in KINDS:
            if lines := [copies for pattern, copies in written.items() if pattern.kind == kind]:
                show(f"written {kind}, {part}", len(lines), *shares(tagger, lines))
    for call, name in names.items():
        lines = [[tweet] for tweet in tweets if tweet.call is call]
        show(f"real {name}", len(lines), *shares(tagger, lines))

    scores = [result.verdict.score if result.verdict else 0 for result in tag(tagger, tweets)]
    queue = sorted(zip(scores, tweets, strict=True), key=lambda pair: -pair[0])
    for length in (10, 25, 50):
        top = Counter(names[tweet.call] for _, tweet in queue[:length])
        print(f"The first {length} of {len(queue):,} real tweets: {dict(top)}")


if __name__ == "__main__":
    main()
