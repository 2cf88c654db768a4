"""`trigcore labels`."""

from trigcore.frontends.cli.common import Models
from trigcore.reports.terminal import printable


def labels(models: Models = None) -> None:
    """List the model's labels and what each covers."""
    from trigcore.ensemble import Labels, open_bundles

    known = Labels(open_bundles(models or "default"))
    width = max(map(len, known.names))
    for label, description in known.descriptions.items():
        note = "(not assessed) " if label in known.not_assessed else ""
        print(printable(f"{label:{width}}  {note}{description}".rstrip()))
