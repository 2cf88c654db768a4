import pytest

torch = pytest.importorskip("torch")

from trigcore_export.training.finetune import fine_tune, linear_schedule  # noqa: E402


def trained(state, stop_at=None):
    torch.manual_seed(0)
    layers = torch.nn.Linear(3, 4), torch.nn.BatchNorm1d(4), torch.nn.Dropout(0.5)
    model, batches, seen = torch.nn.Sequential(*layers), torch.randn(10, 6, 3), []

    def loss_at(step):
        if step == stop_at:
            raise KeyboardInterrupt
        seen.append(step)
        return (model(batches[step]) - 1).square().mean()

    optimizer = torch.optim.AdamW(model.parameters(), 0.1)
    fine_tune(optimizer, loss_at, 10, state, buffers=model.buffers(), seconds_between_saves=-1)
    return model.state_dict(), seen


def test_a_resumed_run_ends_as_an_unbroken_one(tmp_path):
    unbroken, _ = trained(tmp_path / "unbroken")
    with pytest.raises(KeyboardInterrupt):
        trained(tmp_path / "broken", stop_at=6)
    resumed, steps = trained(tmp_path / "broken")
    assert steps == [6, 7, 8, 9]
    torch.testing.assert_close(resumed, unbroken, rtol=0, atol=0)


def test_the_rate_rises_and_then_falls():
    share = linear_schedule(10, warm_up=0.2, last=0.2)
    assert [share(step) for step in (0, 1, 2, 6, 10)] == pytest.approx([0.5, 1, 1, 0.6, 0.2])
