"""A model is a folder: manifest.json, and the files whose hashes it lists."""

import hashlib
import io
import json
from collections.abc import Mapping
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from trigcore.errors import SetupError
from trigcore.options import SENSITIVITIES, Sensitivity

FORMAT_VERSION = 2
MANIFEST = "manifest.json"
BUNDLED = Path(__file__).parent.parent / "models"

Thresholds = Mapping[Sensitivity, Mapping[str, float]]


@dataclass(frozen=True)
class Bundle:
    folder: Path
    id: str
    """The name and a digest of everything that the scores depend on."""
    pipeline: str
    labels: tuple[str, ...]
    descriptions: Mapping[str, str]
    thresholds: Thresholds
    """A label without thresholds is not assessed."""
    settings: Mapping[str, Any]
    licence: str
    hashes: Mapping[str, str]
    float_thresholds: Thresholds | None = None
    """Present if the model has float graphs, which CUDA needs."""
    is_float: bool = False
    format: int = FORMAT_VERSION

    def in_float(self) -> "Bundle":
        """The same model on its float graphs, whose scores differ a little."""
        if self.float_thresholds is None:
            raise SetupError(f"The model in {self.folder} runs only on the CPU. Use --device cpu.")
        return replace(self, id=f"{self.id}-float", thresholds=self.float_thresholds, is_float=True)

    @property
    def assessed(self) -> tuple[str, ...]:
        return tuple(label for label in self.labels if label in self.thresholds["normal"])

    @property
    def not_assessed(self) -> tuple[str, ...]:
        return tuple(label for label in self.labels if label not in self.thresholds["normal"])

    def read(self, name: str) -> bytes:
        try:
            content = (self.folder / name).read_bytes()
        except OSError as error:
            raise damaged(self.folder, f"{name}: {error.strerror}") from error
        if hashlib.sha256(content).hexdigest() != self.hashes.get(name):
            raise damaged(self.folder, f"{name} does not match its hash")
        return content

    def read_arrays(self, name: str) -> dict[str, NDArray[Any]]:
        return dict(np.load(io.BytesIO(self.read(name)), allow_pickle=False))


def damaged(folder: Path, why: str) -> SetupError:
    return SetupError(f"The model in {folder} is damaged ({why}). Install or export it again.")


def open_bundle(model: str | Path) -> Bundle:
    """`model` is the name of a bundled model, or a folder."""
    bundled = {path.parent.name: path.parent for path in BUNDLED.glob(f"*/{MANIFEST}")}
    folder = bundled.get(model, Path(model)) if isinstance(model, str) else model
    if not (folder / MANIFEST).is_file():
        raise SetupError(
            f"No model at {model}: give a folder with a {MANIFEST}, or: {', '.join(bundled)}."
        )
    try:
        return _parse(folder, json.loads((folder / MANIFEST).read_bytes()))
    except SetupError:
        raise
    except (OSError, ValueError, LookupError, TypeError) as error:
        raise damaged(folder, f"{MANIFEST}: {error!r}") from error


def _parse(folder: Path, manifest: dict[str, Any]) -> Bundle:
    if manifest["format"] > FORMAT_VERSION:
        raise SetupError(
            f"The model in {folder} has format {manifest['format']}, and this trigcore reads "
            f"up to {FORMAT_VERSION}. Upgrade trigcore."
        )
    labels = tuple(manifest["labels"])
    assessed = list(manifest["thresholds"]["normal"])
    if not assessed or not set(assessed) <= set(labels):
        raise ValueError("the thresholds do not match the labels")
    digest = hashlib.sha256(json.dumps(manifest, sort_keys=True).encode()).hexdigest()

    def thresholds(key: str) -> Thresholds:
        return {
            level: {label: float(manifest[key][level][label]) for label in assessed}
            for level in SENSITIVITIES
        }

    return Bundle(
        folder=folder,
        id=f"{manifest['name']}-{digest[:8]}",
        pipeline=manifest["pipeline"],
        labels=labels,
        descriptions=dict(manifest["labels"]),
        thresholds=thresholds("thresholds"),
        settings=dict(manifest["settings"]),
        licence=manifest["licence"],
        format=manifest["format"],
        hashes=dict(manifest["files"]),
        float_thresholds=thresholds("float_thresholds") if "float_thresholds" in manifest else None,
    )


def pack_arrays(**arrays: Any) -> bytes:
    """The file that `Bundle.read_arrays` reads."""
    packed = io.BytesIO()
    np.savez_compressed(packed, **arrays)
    return packed.getvalue()


def write_bundle(
    folder: Path,
    *,
    name: str,
    pipeline: str,
    labels: Mapping[str, str],
    thresholds: Thresholds,
    settings: Mapping[str, Any],
    licence: str,
    files: Mapping[str, bytes],
    float_thresholds: Thresholds | None = None,
) -> Bundle:
    """`labels` gives each label's description, in the labels' order."""
    folder.mkdir(parents=True, exist_ok=True)
    for file_name, content in files.items():
        (folder / file_name).write_bytes(content)
    manifest = {
        "format": FORMAT_VERSION,
        "name": name,
        "pipeline": pipeline,
        "licence": licence,
        "labels": dict(labels),
        "thresholds": thresholds,
        **({"float_thresholds": float_thresholds} if float_thresholds else {}),
        "settings": settings,
        "files": {key: hashlib.sha256(content).hexdigest() for key, content in files.items()},
    }
    (folder / MANIFEST).write_text(json.dumps(manifest, indent=1) + "\n", encoding="utf-8")
    return open_bundle(folder)
