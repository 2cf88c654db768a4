"""Changes to a profile's file, one at a time. Comments and the other entries are kept."""

import os
import shlex
import subprocess
import sys
from collections.abc import Collection, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import asdict, replace
from pathlib import Path
from tempfile import NamedTemporaryFile
from typing import Any

import tomlkit
from filelock import FileLock, Timeout
from tomlkit.items import AoT

from trigcore.errors import SetupError
from trigcore.label_names import label_named, profile_labels
from trigcore.profile import Correction, Profile, ProfileError, parse_profile, read_text
from trigcore.result import Level

LOCK_SECONDS = 10
_SYSTEM_EDITORS = {"win32": "notepad", "darwin": "open -t -W"}
_TEMPLATE = """\
# Each topic, with the lowest level that you mind: "minor", "moderate" or "graphic".
[avoid]
# suicide = "minor"

# A topic of your own:
# [topics."car crash"]
# words = ["pile-up"]
"""


class Editor:
    """Safe beside other writers. `labels` are the model's."""

    def __init__(self, path: Path, labels: Collection[str]) -> None:
        self._path, self._labels = path, profile_labels(labels)

    def read(self) -> Profile:
        return parse_profile(read_text(self._path, may_be_absent=True), self._path)

    def avoid(self, names: Sequence[str], level: Level) -> list[str]:
        """Returns the labels that the names stand for."""
        labels = [label_named(name, self._labels) for name in names]
        with self._changing() as (document, _):
            table = document.setdefault("avoid", {})
            for label in labels:
                for other_name in self._naming(label, table) - {label}:
                    del table[other_name]
                table[label] = level
        return labels

    def set_topic(
        self,
        name: str,
        level: Level | None = None,
        words: Sequence[str] | None = None,
        exclude: Sequence[str] | None = None,
    ) -> None:
        """Adds or changes an own topic. What is None stays as it was."""
        given = {"level": level, "words": words, "exclude": exclude}
        with self._changing() as (document, _):
            topics = document.setdefault("topics", tomlkit.table(is_super_table=True))
            topics.setdefault(name, {"level": "minor"}).update(_without_none(given))

    def remove(self, name: str) -> None:
        """Takes a label or an own topic off the list."""
        with self._changing() as (document, profile):
            if name in profile.topics:
                del document["topics"][name]
            elif names := self._naming(self._label_or_name(name), profile.avoid):
                for each in names:
                    del document["avoid"][each]
            else:
                raise SetupError(f"{name!r} is not in the profile.")

    def correct(self, *corrections: Correction) -> None:
        """Each replaces what the profile said of the same place."""
        new = [replace(each, label=self.topic_named(each.label)) for each in corrections]
        with self._changing() as (document, profile):
            _drop(document, [any(_outdates(n, old) for n in new) for old in profile.corrections])
            entries = document.setdefault("corrections", tomlkit.aot())
            for correction in new:
                entries.append(_without_none(asdict(correction)))
                if isinstance(entries, AoT):  # and not a list that she wrote on one line
                    entries[-1].trivia.indent = "\n"

    def undo(self, book: str, name: str | None = None, start: int | None = None) -> int:
        """Drops a book's corrections: all, one label's, or one scene's. Returns how many."""
        with self._changing() as (document, profile):
            names = None if name is None else (name, self._label_or_name(name))
            chosen = [
                each.book == book
                and (names is None or each.label in names)
                and start in (None, each.start)
                for each in profile.corrections
            ]
            _drop(document, chosen)
        return sum(chosen)

    def topic_named(self, name: str) -> str:
        """An own topic's name as it is, or else the label that `name` stands for."""
        return name if name in self.read().topics else label_named(name, self._labels)

    def _label_or_name(self, name: str) -> str:
        try:
            return label_named(name, self._labels)
        except SetupError:
            return name

    def _naming(self, label: str, names: Collection[str]) -> set[str]:
        return {name for name in names if self._label_or_name(name) == label}

    @contextmanager
    def _changing(self) -> Iterator[tuple[Any, Profile]]:
        target = self._path.resolve()  # a link to a synced folder must stay a link
        try:
            self._path.parent.mkdir(parents=True, exist_ok=True)
            with FileLock(f"{target}.lock", timeout=LOCK_SECONDS):
                text = read_text(self._path, may_be_absent=True)
                profile = parse_profile(text, self._path)
                document = tomlkit.parse(text)
                yield document, profile
                if (changed := tomlkit.dumps(document)) != text:
                    self._check(changed)
                    _replace(target, changed.encode(errors="replace"))
        except Timeout as error:
            raise ProfileError(f"Another program is changing the profile {self._path}.") from error
        except OSError as error:
            raise ProfileError(
                f"Cannot write the profile {self._path}: {error.strerror}."
            ) from error

    def _check(self, text: str) -> None:
        try:
            parse_profile(text, self._path)
        except ProfileError as error:
            raise SetupError(f"That change would break the profile. {error.__cause__}") from error


def open_in_editor(path: Path) -> None:
    """Starts a new profile if there is none. Returns when the editor is closed."""
    path.parent.mkdir(parents=True, exist_ok=True)
    if not os.path.lexists(path):
        _replace(path, _TEMPLATE.encode())
    chosen = os.environ.get("VISUAL") or os.environ.get("EDITOR")
    command = chosen or _SYSTEM_EDITORS.get(sys.platform, "vi")
    words = [word.strip('"') for word in shlex.split(command, posix=sys.platform != "win32")]
    try:
        subprocess.run([*words, str(path.absolute())], check=False)
    except OSError as error:
        raise SetupError(f"Cannot start {command}. Set EDITOR, or open {path} yourself.") from error


def _without_none(fields: Mapping[str, Any]) -> dict[str, Any]:
    return {key: value for key, value in fields.items() if value is not None}


def _outdates(new: Correction, old: Correction) -> bool:
    if (new.book, new.label) != (old.book, old.label):
        return False
    return new.span == old.span or (new.span is None and new.action != old.action)


def _drop(document: Any, chosen: list[bool]) -> None:
    for index in reversed(range(len(chosen))):
        if chosen[index]:
            del document["corrections"][index]
    if chosen and all(chosen):
        del document["corrections"]


def _replace(path: Path, content: bytes) -> None:
    """A reader of the file sees the old content or the new. Only its owner may read it."""
    with NamedTemporaryFile(dir=path.parent, prefix=f"{path.name}.", delete=False) as draft:
        try:
            draft.write(content)
            draft.flush()
            os.fsync(draft.fileno())
            draft.close()
            Path(draft.name).replace(path)
        finally:
            Path(draft.name).unlink(missing_ok=True)
