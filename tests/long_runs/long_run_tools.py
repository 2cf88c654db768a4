import json
import subprocess
import sys
import time
from pathlib import Path

from tiny_model import CALM, CUES


def story(number):
    """Each differs from the others, and most have a warning."""
    cue = [*CUES][number % len(CUES)]
    return f"{CALM * 2}On day {number} they spoke of the {cue} in the hall.\n"


def rows(numbers):
    return "".join(json.dumps({"work_id": f"w{n}", "text": story(n)}) + "\n" for n in numbers)


def start(*arguments, **options):
    command = [sys.executable, "-m", "trigcore", "tag", *map(str, arguments)]
    pipes = {"stdin": subprocess.PIPE, "stderr": subprocess.PIPE}
    return subprocess.Popen(command, text=True, **pipes | options)


def feed(process, text):
    process.stdin.write(text)
    process.stdin.flush()


def wait_until(condition):
    for _ in range(3000):
        if condition():
            return
        time.sleep(0.02)
    raise AssertionError("It never happened.")


def count_lines(path):
    return path.read_bytes().count(b"\n") if path.exists() else 0


def names_here():
    return sorted(path.name for path in Path().iterdir())


def contents(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}
