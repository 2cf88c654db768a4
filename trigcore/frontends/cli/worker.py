"""`trigcore worker`, which only `trigcore tag` starts."""

import sys
from contextlib import redirect_stdout


def worker() -> None:
    from trigcore.runs.processes import serve

    replies = sys.stdout.buffer
    with redirect_stdout(sys.stderr):  # a library's print would break a reply
        serve(sys.stdin.buffer, replies)
