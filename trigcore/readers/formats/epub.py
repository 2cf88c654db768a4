"""EPUB 2 and 3, and Kobo's kepub."""

import posixpath
import re
import zlib
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from itertools import groupby
from urllib.parse import unquote
from xml.parsers.expat import ExpatError
from zipfile import BadZipFile

from trigcore.errors import InputError
from trigcore.readers import limits
from trigcore.readers.blocks import Block, Book
from trigcore.readers.decoding import decode_markup
from trigcore.readers.formats.archive import Archive
from trigcore.readers.formats.html import parse_pages
from trigcore.readers.formats.xmlstream import elements, events
from trigcore.readers.story.tag_blocks import parse_fields

_FONT_OBFUSCATION = ("http://www.idpf.org/2008/embedding", "http://ns.adobe.com/pdf/enc#RC")
# Calibre and Gutenberg cut files by size, in the middle of a chapter if need be.
_CUT_BY_SIZE = re.compile(r"_split_\d+\.|-h-\d+\.htm|-\d+\.txt\.")
_FANFICFARE_PAGE = re.compile(r"(?:^|/)(?:title|log)_page\.xhtml$")
_DRM = "The book is locked with DRM. Tag a DRM-free copy."


@dataclass
class _Package:
    title: str | None = None
    subjects: list[str] = field(default_factory=list)
    spine: list[str] = field(default_factory=list)
    pictures: int = 0
    """Spine items that are images."""
    contents: list[str] = field(default_factory=list)


def parse(content: bytes) -> Book:
    archive = Archive(content)
    package = _read_package(archive)
    if _encrypted(archive) & set(package.spine):
        raise InputError("drm", _DRM)
    limits.check_unpacked_size(archive.size(package.spine))
    lost: list[str] = []
    book = parse_pages(_pages(archive, package.spine, lost))
    if lost and "rights.xml" in archive and all(name in archive for name in lost):
        raise InputError("drm", _DRM)  # Kobo's leaves no list of what it encrypts
    if not book.blocks and not lost:
        raise InputError("no-text", "The book holds no text. Its pages may be pictures.")
    _place_blocks(book, package.spine, _listed_files(archive, package.contents))
    book.title, book.subjects = package.title or book.title, package.subjects
    if lost:
        names = ", ".join(lost[:5]) + (f" and {len(lost) - 5} more" if len(lost) > 5 else "")
        book.unread = InputError("missing-chapter", f"Missing or damaged in the book: {names}.")
    elif package.pictures > max(2, len(package.spine)):
        book.unread = InputError("no-text", "Most pages are pictures, which were not read.")
    return book


def _resolve(base: str, href: str, archive: Archive) -> str:
    def path(relative: str) -> str:
        joined = posixpath.join(posixpath.dirname(base), relative.replace("\\", "/"))
        return posixpath.normpath(joined).lstrip("/")

    return path(href) if path(href) in archive else path(unquote(href.partition("#")[0]))


def _read_package(archive: Archive) -> _Package:
    paths = [name for name in archive.names if name.lower().endswith(".opf")]
    if "META-INF/container.xml" in archive:
        roots = elements(archive.read("META-INF/container.xml"), "rootfile")
        paths = [_resolve("", root.get("full-path", ""), archive) for root in roots] + paths
    path = next((path for path in paths if path in archive), None)
    if path is None:
        raise InputError("damaged", "The EPUB is damaged: it has no package file.")
    package, items, order = _Package(), {}, []
    for kind, name, attributes, text in events(archive.read(path)):
        if kind == "open" and name == "item":
            items[attributes.get("id", "")] = attributes
        elif kind == "open" and name == "itemref":
            order.append(attributes.get("idref", ""))
        elif text and name.lower() == "title":
            package.title = package.title or text
        elif text and name.lower() == "subject":
            package.subjects.append(text.strip())
    files = {id: _resolve(path, item.get("href", ""), archive) for id, item in items.items()}
    for id, item in items.items():
        if "nav" in item.get("properties", "").split() or "dtbncx" in item.get("media-type", ""):
            package.contents.append(files[id])
    for id in order:
        kind_of_file = items.get(id, {}).get("media-type", "")
        if kind_of_file.startswith("image/") and "svg" not in kind_of_file:
            package.pictures += 1
        else:
            package.spine.append(files.get(id, id))
    package.spine = list(dict.fromkeys(package.spine))
    return package


def _encrypted(archive: Archive) -> set[str]:
    files, method = set(), ""
    if "META-INF/encryption.xml" in archive:
        for kind, name, attributes, _ in events(archive.read("META-INF/encryption.xml")):
            if kind == "open" and name == "EncryptionMethod":
                method = attributes.get("Algorithm", "")
            elif kind == "open" and name == "CipherReference" and method not in _FONT_OBFUSCATION:
                files.add(_resolve("", attributes.get("URI", ""), archive))
    return files


def _pages(archive: Archive, spine: list[str], lost: list[str]) -> Iterator[str]:
    for name in spine:
        try:
            yield decode_markup(archive.read(name))
        except (InputError, BadZipFile, zlib.error, EOFError) as error:
            if isinstance(error, InputError) and error.code in ("password", "too-large"):
                raise
            lost.append(name)
            yield ""


def _listed_files(archive: Archive, contents: list[str]) -> dict[str, bool]:
    """The files in the table of contents, and whether an entry leads to the very start of each."""
    listed: dict[str, bool] = {}
    for path in contents:
        with suppress(InputError, ExpatError, BadZipFile, zlib.error):  # the story does not need it
            for _, name, attributes, _ in events(archive.read(path)):
                if name in ("a", "content") and attributes:
                    href = attributes.get("href") or attributes.get("src", "")
                    file = _resolve(path, href, archive)
                    listed[file] = listed.get(file, False) or "#" not in href
    return listed


def _place_blocks(book: Book, spine: list[str], listed: dict[str, bool]) -> None:
    """Give each block its file, and each file that starts a chapter a part of its own."""
    placed: list[Block] = []
    part = 0
    for index, page in groupby(book.blocks, lambda block: block.part):
        file, blocks = spine[index], list(page)
        if _FANFICFARE_PAGE.search(file):
            fields = parse_fields(line for block in blocks for line in block.text.split("\n"))
            if len(fields) > 1:
                book.fields += fields
                continue
        has_heading = any(block.level for block in blocks)
        is_listed = file in listed and (listed[file] or not has_heading)
        part += is_listed or not _CUT_BY_SIZE.search(file)
        for block in blocks:
            block.part, block.file = part, file
        placed += blocks
    book.blocks = placed
