"""How to start trigcore in another process."""

import sys


def own_command() -> list[str]:
    if getattr(sys, "frozen", False):  # the self-contained folder, which has no `python`
        return [sys.executable]
    # -P keeps the working folder off the import path.
    return [sys.executable, "-P", "-m", "trigcore"]
