"""Builds dist/trigcore, a folder that runs with no Python installed. It needs uv."""

import argparse
import os
import subprocess
import sys
import tempfile
from pathlib import Path

HERE = Path(__file__).resolve().parent
PYINSTALLER = "pyinstaller>=6.16,<7"


def run(*command: str | Path) -> None:
    environment = {name: value for name, value in os.environ.items() if name != "PYTHONPATH"}
    environment["PYTHONNODEBUGRANGES"] = "1"  # smaller bytecode, with line numbers but no columns
    if code := subprocess.run(command, env=environment).returncode:
        sys.exit(code)


def build(wheel: Path | None, output: Path, work: Path) -> None:
    """In a new environment, since PyInstaller takes in every optional import that it finds."""
    if not wheel:
        run("uv", "build", "-q", "--python", sys.executable, "--out-dir", work, HERE.parent)
        (wheel,) = work.glob("*.whl")
    run("uv", "venv", "-q", "--python", sys.executable, work / "env")
    packages = [wheel, PYINSTALLER, "--requirements", HERE / "requirements.txt"]
    run("uv", "pip", "install", "-q", "--python", work / "env", *packages)
    programs = work / "env" / ("Scripts" if sys.platform == "win32" else "bin")
    options = ["--noconfirm", "--log-level=WARN", f"--distpath={output}", f"--workpath={work}"]
    run(programs / "pyinstaller", *options, HERE / "trigcore.spec")


def megabytes(folder: Path) -> float:
    return sum(path.lstat().st_size for path in folder.rglob("*")) / 1e6


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("wheel", nargs="?", type=Path, help="use it instead of the checkout")
    arguments = parser.parse_args()
    folder = HERE.parent / "dist" / "trigcore"
    with tempfile.TemporaryDirectory() as work:
        build(arguments.wheel, folder.parent, Path(work))
    models = megabytes(folder / "_internal" / "trigcore" / "models")
    print(f"{folder}: {megabytes(folder):.1f} MB, of which the models take {models:.1f} MB.")


if __name__ == "__main__":
    main()
