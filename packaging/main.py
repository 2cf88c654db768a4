"""Where the self-contained folder's program starts."""

import os
import sys

from trigcore.frontends.cli import main

if sys.platform == "linux":
    # PyInstaller points this at the folder's libraries. The loader has read it by now, and other
    # programs, such as the editor that `profile edit` starts, must load the system's.
    os.environ.pop("LD_LIBRARY_PATH", None)
    if "LD_LIBRARY_PATH_ORIG" in os.environ:
        os.environ["LD_LIBRARY_PATH"] = os.environ.pop("LD_LIBRARY_PATH_ORIG")
# So a trigcore that this one starts, as `bench` does, has to set itself up afresh.
os.environ["PYINSTALLER_RESET_ENVIRONMENT"] = "1"

main()
