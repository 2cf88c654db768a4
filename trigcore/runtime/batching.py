"""Batches that need little padding."""

from collections.abc import Callable, Iterable, Sequence, Sized
from typing import Any, TypeVar

import numpy as np
from numpy.typing import NDArray

Item = TypeVar("Item", bound=Sized)
Rows = NDArray[np.float32]


def run_by_length(
    run: Callable[[list[Item]], Rows],
    items: Sequence[Item],
    size: int,
    spread: Callable[[Any, Any], Iterable[Rows]] = map,
) -> Rows:
    """`run` gives a row for each item of a batch. The rows come back in the items' order."""
    order = np.argsort([len(item) for item in items], kind="stable")
    batches = [[items[at] for at in order[n : n + size]] for n in range(0, len(order), size)]
    return np.vstack(list(spread(run, batches)))[order.argsort()]
