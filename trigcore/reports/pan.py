"""PAN 2023's labels.jsonl. It cannot say "not assessed": such a work gets an empty list."""

import json
from collections.abc import Iterable
from typing import TextIO

from trigcore.result import Result


def write(results: Iterable[Result], stream: TextIO) -> None:
    for result in results:
        warned = {finding.label for finding in result.warnings}
        labels = [label for label in result.scores if label in warned]
        print(json.dumps({"work_id": result.id, "labels": labels}), file=stream, flush=True)
