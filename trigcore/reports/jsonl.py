"""One JSON object a line."""

import json
from collections.abc import Iterable
from typing import TextIO

from trigcore.result import Result


def write(results: Iterable[Result], stream: TextIO) -> None:
    for result in results:
        print(json.dumps(result.to_dict()), file=stream, flush=True)
