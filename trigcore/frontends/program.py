"""How to start trigcore in another process."""

import sys

from trigcore.errors import IS_SELF_CONTAINED


def own_command() -> list[str]:
    if IS_SELF_CONTAINED:
        return [sys.executable]
    # -P keeps the working folder off the import path.
    return [sys.executable, "-P", "-m", "trigcore"]
