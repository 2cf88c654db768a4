"""Packs the extension for the stores: one zip for Chrome, Edge and Brave, and one for Firefox."""

import argparse
import json
from pathlib import Path
from typing import Any
from zipfile import ZIP_DEFLATED, ZipFile, ZipInfo

SOURCE = Path(__file__).resolve().parent
SUFFIXES = {".css", ".html", ".js", ".png"}
# Each store refuses, or warns of, the other's fields. Chrome's store gives an id of its own.
LEFT_OUT = {
    "chrome": {"key", "browser_specific_settings", "scripts"},
    "firefox": {"key", "minimum_chrome_version", "service_worker"},
}


def manifest_for(store: str) -> dict[str, Any]:
    def kept(fields: dict[str, Any]) -> dict[str, Any]:
        return {name: value for name, value in fields.items() if name not in LEFT_OUT[store]}

    manifest = kept(json.loads((SOURCE / "manifest.json").read_bytes()))
    return manifest | {"background": kept(manifest["background"])}


def pack(store: str, path: Path) -> None:
    files = {
        file.relative_to(SOURCE).as_posix(): file.read_bytes()
        for file in SOURCE.rglob("*")
        if file.suffix in SUFFIXES
    }
    files["manifest.json"] = json.dumps(manifest_for(store), indent=2).encode()
    files["LICENSE"] = (SOURCE.parents[1] / "LICENSE").read_bytes()
    with ZipFile(path, "w") as archive:
        for name in sorted(files):
            entry = ZipInfo(name)  # it has no date, so the same source gives the same zip
            entry.external_attr = 0o644 << 16
            archive.writestr(entry, files[name], ZIP_DEFLATED)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--output", type=Path, default=SOURCE.parents[1] / "dist")
    folder = parser.parse_args().output
    folder.mkdir(parents=True, exist_ok=True)
    for store in LEFT_OUT:
        path = folder / f"trigcore-{store}.zip"
        pack(store, path)
        print(f"Wrote {path}")


if __name__ == "__main__":
    main()
