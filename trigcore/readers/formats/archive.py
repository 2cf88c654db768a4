"""A zip file, read within the limits. Nothing is ever written to disk."""

import io
import unicodedata
import zipfile
from collections.abc import Iterable
from contextlib import suppress

from trigcore.errors import InputError
from trigcore.readers import limits


class Archive:
    def __init__(self, content: bytes) -> None:
        self._zip = zipfile.ZipFile(io.BytesIO(content))
        self._unpacked = 0
        members = [member for member in self._zip.infolist() if not member.is_dir()]
        self.names = [_name(member) for member in members]
        # Writers disagree with their own manifests about case, slashes and accents.
        self._members = {_loose(n): m for n, m in zip(self.names, members, strict=True)}
        self._members.update(zip(self.names, members, strict=True))

    def __contains__(self, name: str) -> bool:
        return _loose(name) in self._members

    def size(self, names: Iterable[str]) -> int:
        return sum(self._find(name).file_size for name in names if name in self)

    def read(self, name: str) -> bytes:
        member = self._find(name)
        if member.flag_bits & 1:
            raise InputError("password", "The file is locked with a password.")
        if member.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
            raise InputError("unsupported", "The zip file uses a compression other than Deflate.")
        self._unpacked += member.file_size
        limits.check_unpacked_size(self._unpacked)
        with self._zip.open(member) as stream:
            return stream.read(member.file_size + 1)

    def _find(self, name: str) -> zipfile.ZipInfo:
        member = self._members.get(name) or self._members.get(_loose(name))
        if member is None:
            raise InputError("damaged", f"The file is damaged: it lacks {name}.")
        return member


def _name(member: zipfile.ZipInfo) -> str:
    with suppress(UnicodeError):  # many writers use UTF-8 without setting the flag that says so
        return member.filename.encode("cp437").decode()
    return member.filename


def _loose(name: str) -> str:
    return unicodedata.normalize("NFC", name.replace("\\", "/").lstrip("/")).casefold()
