"""`trigcore labels`."""

from trigcore.frontends.cli.common import Model
from trigcore.reports.terminal import printable


def labels(model: Model = "default") -> None:
    """List the model's labels and what each covers."""
    from trigcore.runtime.bundle import open_bundle

    bundle = open_bundle(model)
    width = max(map(len, bundle.labels))
    for label in bundle.labels:
        note = "(not assessed) " if label in bundle.not_assessed else ""
        print(printable(f"{label:{width}}  {note}{bundle.descriptions.get(label, '')}".rstrip()))
