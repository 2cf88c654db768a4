"""The fine-tuning loop. A resumed run ends with the weights of an unbroken one."""

import time
from collections.abc import Callable, Iterable
from pathlib import Path

import torch
from torch import Tensor

from trigcore_export.training.progress import note, track
from trigcore_export.training.saving import writing

SECONDS_BETWEEN_SAVES = 120
REPORTS = 20

Schedule = Callable[[int], float]
"""The share of each learning rate that a step uses."""


def linear_schedule(steps: int, warm_up: float = 0.06, last: float = 0.0) -> Schedule:
    """Rises over the `warm_up` share of the steps, then falls to `last`."""
    rising = max(warm_up * steps, 1)

    def share(step: int) -> float:
        fallen = max(step - rising, 0) / max(steps - rising, 1)
        return min((step + 1) / rising, 1 - (1 - last) * fallen)

    return share


def fine_tune(
    optimizer: torch.optim.Optimizer,
    loss_at: Callable[[int], Tensor],
    steps: int,
    state: Path,
    *,
    schedule: Schedule | None = None,
    seed: int = 0,
    name: str = "Fine-tuning",
    buffers: Iterable[Tensor] = (),
    seconds_between_saves: float = SECONDS_BETWEEN_SAVES,
) -> None:
    """Trains the optimizer's parameters. `loss_at(step)` must choose its batch by `step` alone.

    The file `state` keeps the progress. The caller removes it once the weights are safe.
    `buffers` are tensors that `loss_at` itself updates, such as running means: they are saved too.
    """
    parameters = [each for group in optimizer.param_groups for each in group["params"]]
    tensors = [*parameters, *buffers]
    rates = [group["lr"] for group in optimizer.param_groups]
    schedule, done = schedule or linear_schedule(steps), 0
    if state.exists():
        done, values, moments = torch.load(state, "cpu")
        optimizer.load_state_dict(moments)
        for tensor, value in zip(tensors, values, strict=True):
            tensor.data.copy_(value)

    saved_at, losses = time.monotonic(), []
    for step in track(range(done, steps), name, steps, done):
        for group, rate in zip(optimizer.param_groups, rates, strict=True):
            group["lr"] = rate * schedule(step)
        torch.manual_seed(seed + step)  # so that dropout is the same after resuming
        loss = loss_at(step)
        torch.autograd.backward(loss)
        torch.nn.utils.clip_grad_norm_(parameters, 1.0)
        optimizer.step()
        optimizer.zero_grad()
        losses.append(loss.detach())
        if (step + 1) * REPORTS // steps > step * REPORTS // steps:
            note(f"Step {step + 1} of {steps}: loss {torch.stack(losses).mean():.4f}")
            losses.clear()
        if step + 1 == steps or time.monotonic() - saved_at > seconds_between_saves:
            save_state(state, step + 1, tensors, optimizer.state_dict())
            saved_at = time.monotonic()


def save_state(state: Path, done: int, tensors: Iterable[Tensor], optimizer: object) -> None:
    with writing(state) as path:
        torch.save((done, [tensor.data for tensor in tensors], optimizer), path)
