"""PAN 2023's labels.jsonl. It has no word for "possible" or "not assessed": both are left out."""

import json
from collections.abc import Iterable
from typing import TextIO

from trigcore.labels import PAN_LABELS
from trigcore.result import Result


def write(results: Iterable[Result], stream: TextIO) -> None:
    for result in results:
        own = [*result.scores, *result.not_assessed]
        # PAN's evaluator knows no other label. A model for some other task keeps its own.
        allowed = PAN_LABELS if PAN_LABELS.keys() <= set(own) else result.scores
        warned = {finding.label for finding in result.warnings}
        labels = [label for label in allowed if label in warned]
        print(json.dumps({"work_id": result.id, "labels": labels}), file=stream, flush=True)
