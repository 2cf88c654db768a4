"""Runs a command on some cores, and writes its seconds, CPU seconds and peak memory to a file.

Linux counts a parent's memory into its child's peak, so the parent must be as small as this.
"""

import os
import sys
import time

figures, cores, *command = sys.argv[1:]
os.sched_setaffinity(0, sorted(os.sched_getaffinity(0))[: int(cores)])
started = time.perf_counter()
_, status, usage = os.wait4(os.posix_spawnp(command[0], command, os.environ), 0)
seconds = time.perf_counter() - started
with open(figures, "w") as file:  # noqa: PTH123
    print(seconds, usage.ru_utime + usage.ru_stime, usage.ru_maxrss * 1024 / 1e6, file=file)
sys.exit(os.waitstatus_to_exitcode(status))
