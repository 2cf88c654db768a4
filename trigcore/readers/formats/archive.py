"""A zip file, read within the limits. Nothing is ever written to disk."""

import io
import posixpath
import re
import unicodedata
import zipfile
from collections.abc import Iterable
from contextlib import suppress
from urllib.parse import unquote

from trigcore.errors import InputError
from trigcore.readers import limits

CONTAINER = "META-INF/container.xml"
_CLUTTER = re.compile(r"(?:^|/)(?:__MACOSX/|\._|\.DS_Store$|Thumbs\.db$)")


class Archive:
    def __init__(self, content: bytes) -> None:
        self._zip = zipfile.ZipFile(io.BytesIO(content))
        self._unpacked = 0
        members = [member for member in self._zip.infolist() if not member.is_dir()]
        members = [member for member in members if not _CLUTTER.search(member.filename)]
        self.names = [_name(member) for member in members]
        roots = [name.removesuffix(CONTAINER) for name in self.names if name.endswith(CONTAINER)]
        if len(roots) == 1:  # an unpacked EPUB may have been zipped with its folder
            self.names = [name.removeprefix(roots[0]) for name in self.names]
        # Writers disagree with their own manifests about case, slashes and accents.
        self._members = {_loose(n): m for n, m in zip(self.names, members, strict=True)}
        self._members.update(zip(self.names, members, strict=True))
        self._stored = dict(zip(members, self.names, strict=True))

    def __contains__(self, name: str) -> bool:
        return _loose(name) in self._members

    def stored_name(self, name: str) -> str:
        """As it is spelt in `names`, or unchanged if there is no such file."""
        return self._stored[self._find(name)] if name in self else name

    def size(self, names: Iterable[str]) -> int:
        return sum(self._find(name).file_size for name in names if name in self)

    def resolve(self, base: str, link: str) -> str:
        """The name of the file that a link in the file `base` leads to."""

        def path(relative: str) -> str:
            joined = posixpath.join(posixpath.dirname(base), relative.replace("\\", "/"))
            return posixpath.normpath(joined).lstrip("/")

        return path(link) if path(link) in self else path(unquote(link.partition("#")[0]))

    def read(self, name: str) -> bytes:
        member = self._find(name)
        if member.flag_bits & 1:
            raise InputError("password", "The file is locked with a password.")
        if member.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
            raise InputError("unsupported", "The zip file uses a compression other than Deflate.")
        self._unpacked += member.file_size
        limits.check_unpacked_size(self._unpacked)
        with self._zip.open(member) as stream:
            return limits.read_past(stream, member.file_size)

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
