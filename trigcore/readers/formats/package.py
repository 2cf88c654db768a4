"""An EPUB's own files: the package, the table of contents and the list of what is encrypted."""

import zlib
from contextlib import suppress
from dataclasses import dataclass, field
from typing import NamedTuple
from urllib.parse import unquote
from xml.parsers.expat import ExpatError
from zipfile import BadZipFile

from trigcore.errors import InputError
from trigcore.readers.formats.archive import CONTAINER, Archive
from trigcore.readers.formats.xmlstream import elements, events

_FONT_OBFUSCATION = ("http://www.idpf.org/2008/embedding", "http://ns.adobe.com/pdf/enc#RC")


class SpineItem(NamedTuple):
    file: str
    steps: tuple[int, int]
    """The path of its `itemref`, as in a CFI."""
    is_picture: bool


class Entry(NamedTuple):
    """An entry in the table of contents."""

    anchor: str
    label: str


@dataclass
class Package:
    title: str | None = None
    author: str | None = None
    cover: str | None = None
    """The picture's file."""
    subjects: list[str] = field(default_factory=list)
    descriptions: list[str] = field(default_factory=list)
    spine: list[SpineItem] = field(default_factory=list)
    contents: dict[str, list[Entry]] = field(default_factory=dict)
    """The entries that lead into each file."""
    unlisted: list[str] = field(default_factory=list)
    """Pages that are not in the spine, though a link may lead to them."""


def read_package(archive: Archive) -> Package:
    path = package_path(archive)
    package, items, order = Package(), {}, []
    cover_id = None
    children = [0]  # how many child elements each open element has had
    for kind, name, attributes, text in events(archive.read(path)):
        if kind == "open":
            children[-1] += 1
            if name == "item":
                items[attributes.get("id", "")] = attributes
            elif name == "meta" and attributes.get("name") == "cover":
                cover_id = attributes.get("content", "")
            elif name == "itemref":
                order.append((attributes.get("idref", ""), (2 * children[-2], 2 * children[-1])))
            children.append(0)
        elif kind == "close":
            children.pop()
        elif name.lower() == "title":
            package.title = package.title or text
        elif name.lower() == "creator":
            package.author = package.author or text
        elif name.lower() == "subject":
            package.subjects.append(text.strip())
        elif name.lower() == "description":
            package.descriptions.append(text)
    files = {id: archive.resolve(path, item.get("href", "")) for id, item in items.items()}
    spine: dict[str, SpineItem] = {}
    for id, steps in order:
        id = _readable(id, items)
        is_picture = not _is_page(items.get(id, {}))
        spine.setdefault(files.get(id, id), SpineItem(files.get(id, id), steps, is_picture))
    package.spine = list(spine.values())
    for id, item in items.items():
        if id == cover_id or "cover-image" in item.get("properties", "").split():
            package.cover = files[id]
        if "nav" in item.get("properties", "").split() or "dtbncx" in item.get("media-type", ""):
            package.contents = max(package.contents, _read_contents(archive, files[id]), key=len)
        elif "html" in item.get("media-type", "") and files[id] not in spine:
            package.unlisted.append(files[id])
    return package


def encrypted_files(archive: Archive) -> set[str]:
    files, method = set(), ""
    if "META-INF/encryption.xml" in archive:
        for kind, name, attributes, _ in events(archive.read("META-INF/encryption.xml")):
            if kind == "open" and name == "EncryptionMethod":
                method = attributes.get("Algorithm", "")
            elif kind == "open" and name == "CipherReference" and method not in _FONT_OBFUSCATION:
                files.add(archive.resolve("", attributes.get("URI", "")))
    return files


def package_path(archive: Archive) -> str:
    paths = [name for name in archive.names if name.lower().endswith(".opf")]
    if CONTAINER in archive:
        roots = elements(archive.read(CONTAINER), "rootfile")
        paths = [archive.resolve("", root.get("full-path", "")) for root in roots] + paths
    if path := next((path for path in paths if path in archive), None):
        return path
    raise InputError("damaged", "The EPUB is damaged: it has no package file.")


def _is_page(item: dict[str, str]) -> bool:
    kind = item.get("media-type", "")
    return "svg" in kind or not kind.startswith(("image/", "audio/", "video/"))


def _readable(id: str, items: dict[str, dict[str, str]]) -> str:
    """The first of an item and its fallbacks that is HTML, or else the item itself."""
    chain = [id]
    while (fallback := items.get(chain[-1], {}).get("fallback")) in items.keys() - chain:
        chain.append(str(fallback))
    return next((each for each in chain if "html" in items.get(each, {}).get("media-type", "")), id)


def _read_contents(archive: Archive, path: str) -> dict[str, list[Entry]]:
    """From an NCX, where a label comes before its link, or a nav page, where it is inside it."""
    contents: dict[str, list[Entry]] = {}
    label, link, is_listing = "", "", True
    with suppress(InputError, ExpatError, BadZipFile, zlib.error):  # the story does not need it
        for kind, name, attributes, text in events(archive.read(path), {"pageList", "navList"}):
            if kind == "text":
                label += text
            elif kind == "open" and name == "nav":
                is_listing = "toc" in attributes.get("type", "toc").split()
            elif kind == "open" and name in ("navLabel", "a"):
                label, link = "", attributes.get("href", "")
            elif is_listing and (kind, name) in (("open", "content"), ("close", "a")):
                link = attributes.get("src", link)
                entry = Entry(unquote(link.partition("#")[2]), " ".join(label.split()))
                contents.setdefault(archive.resolve(path, link), []).append(entry)
    return contents
