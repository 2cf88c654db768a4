"""An EPUB in memory, open for changes. A file that is not changed keeps its bytes."""

import io
import posixpath
import re
import zipfile
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from urllib.parse import quote, unquote

from trigcore.errors import InputError
from trigcore.readers.decoding import decode_markup
from trigcore.readers.formats.archive import Archive
from trigcore.readers.formats.package import package_path
from trigcore.readers.formats.xmlstream import mended_xml
from trigcore.reports.marked.markup import (
    DECLARATION,
    LINKS,
    Open,
    Page,
    Token,
    element,
    elements,
    end_of,
    parse_page,
    text_of,
)

OWN = "trigcore"
"""Starts every id, class and meta name that marking adds."""
REMOTE = re.compile(r"[a-z][a-z0-9+.-]*:|//", re.I)
_DECLARATION = re.compile(r"^\s*(?:<\?xml\s.*?\?>)?", re.S)


@dataclass(slots=True, eq=False)
class Item:
    """A file of the manifest."""

    file: str
    tag: Open
    itemref: Open | None = None

    @property
    def kind(self) -> str:
        return self.tag.get("media-type")

    @property
    def properties(self) -> list[str]:
        return self.tag.get("properties").split()

    @property
    def is_linear(self) -> bool:
        """Otherwise a device may show it only when a link leads there."""
        return not self.itemref or self.itemref.get("linear") != "no"

    @property
    def is_contents(self) -> bool:
        return "nav" in self.properties or "dtbncx" in self.kind


class Edition:
    def __init__(self, content: bytes) -> None:
        self._archive = archive = Archive(content)
        self.files = {name: archive.read(name) for name in archive.names}
        self.package_file = archive.stored_name(package_path(archive))
        self.package = self._parse(self.package_file, is_xml=True)
        self.is_epub3 = not self.package.root.get("version").startswith(("1", "2"))
        self.items = [
            Item(self.resolve(self.package_file, tag.get("href")), tag)
            for _, tag in elements(self.package.tokens, "item")
        ]
        by_id = {item.tag.get("id"): item for item in self.items}
        self.spine: list[Item] = []
        for _, itemref in elements(self.package.tokens, "itemref"):
            if (item := by_id.get(itemref.get("idref"))) and not item.itemref:
                item.itemref = itemref
                self.spine.append(item)
        self.pages = {self.package_file: self.package}
        """Every file of markup."""
        for item in self.items:
            if item.file in self.files and re.search(r"html|\+xml$|^$", item.kind):
                with suppress(InputError):
                    is_xml = "html" not in item.kind and bool(item.kind)
                    self.pages[item.file] = self._parse(item.file, is_xml)
        self._as_read = {file: page.tokens.copy() for file, page in self.pages.items()}

    @property
    def contents(self) -> list[Item]:
        """The tables of contents: a nav page, an NCX, or both."""
        return [item for item in self.items if item.is_contents and item.file in self.pages]

    def resolve(self, base: str, link: str) -> str:
        """The file that a link in `base` leads to."""
        if link.startswith("#"):
            return base
        if REMOTE.match(link):
            return link
        return self._archive.stored_name(self._archive.resolve(base, link))

    def links(self, file: str) -> Iterator[tuple[str, str]]:
        """The file and the anchor, or else "", that each link in a page leads to."""
        for _, tag in elements(self.pages[file].tokens):
            for link in filter(None, map(tag.get, LINKS)):
                yield self.resolve(file, link), unquote(link.partition("#")[2])

    def relink(self, home_of: Callable[[str, str, str], str]) -> None:
        """From a link's own file, its target and its anchor, `home_of` gives the new target."""

        def relinked(file: str, tag: Open) -> Open:
            for attribute in LINKS:
                if anchor := (link := tag.get(attribute)).partition("#")[2]:
                    target = self.resolve(file, link)
                    if (home := home_of(file, target, unquote(anchor))) != target:
                        path = "" if home == file else link_to(home, file)
                        tag = tag.changed({attribute: f"{path}#{anchor}"})
            return tag

        for file, page in self.pages.items():
            page.edit_tags(partial(relinked, file))

    def item_of(self, file: str) -> Item | None:
        """Of the spine."""
        file = self._archive.stored_name(file)
        return next((item for item in self.spine if item.file == file), None)

    def following(self, item: Item) -> Item | None:
        """The page that a reader comes to next."""
        later = self.spine[self.spine.index(item) + 1 :]
        linear = (each for each in later if each.is_linear or not item.is_linear)
        return next((each for each in linear if each.file in self.pages), None)

    def has_fixed_layout(self, item: Item) -> bool:
        if item.itemref and "rendition:layout-" in (own := item.itemref.get("properties")):
            return "pre-paginated" in own
        tokens = self.package.tokens
        return any(
            "pre-paginated" in text_of(tokens[index : end_of(tokens, index)])
            for index, meta in elements(tokens, "meta")
            if meta.get("property") == "rendition:layout"
        )

    def add_page(self, id: str, page: Page, position: int, like: Item | None = None) -> Item:
        """To the manifest and the spine. It takes the folder and the properties of `like`."""
        folder = posixpath.dirname(like.file if like else self.package_file)
        taken = {item.tag.get("id") for item in self.items}
        while (file := posixpath.join(folder, f"{id}.xhtml")) in self.files or id in taken:
            id += "_"
        href = link_to(file, self.package_file)
        tag = like.tag if like else Open("item", {"media-type": "application/xhtml+xml"})
        itemref = like.itemref if like and like.itemref else Open("itemref", {})
        layout = [each for each in itemref.get("properties").split() if "page-spread" not in each]
        changes = {"id": None, "idref": id, "properties": " ".join(layout) or None}
        item = Item(file, tag.changed({"id": id, "href": href}), itemref.changed(changes))
        if not like and self.is_epub3 and self.has_fixed_layout(item):
            item.itemref = Open(
                "itemref", {"idref": id, "properties": "rendition:layout-reflowable"}
            )
        self.pages[file] = page
        self.items.append(item)
        self.spine.insert(position, item)
        return item

    def remove(self, item: Item) -> None:
        self.items.remove(item)
        if item in self.spine:
            self.spine.remove(item)
        self.files.pop(item.file, None)
        self.pages.pop(item.file, None)
        self.package.remove(lambda tag: tag.get("refines") == f"#{item.tag.get('id')}")

    def is_changed(self, file: str) -> bool:
        return file in self.pages and self.pages[file].tokens != self._as_read.get(file)

    def to_bytes(self, comment: bytes = b"") -> bytes:
        self._fill("manifest", "item", [item.tag for item in self.items])
        self._fill("spine", "itemref", [item.itemref for item in self.spine if item.itemref])
        changed = {
            file: self.pages[file].to_bytes() for file in self.pages if self.is_changed(file)
        }
        return pack(self.files | changed, comment)

    def _fill(self, parent: str, name: str, children: list[Open]) -> None:
        prefix = self.package.prefix
        content: list[Token] = ["\n"]
        for child in children:
            content += [*element(prefix + name, child.attributes), "\n"]
        inside = self.package.inside(parent)
        self.package.tokens[inside.start : inside.stop] = content

    def _parse(self, file: str, is_xml: bool) -> Page:
        markup = (mended_xml if is_xml else decode_markup)(self.files[file])
        page = parse_page(_DECLARATION.sub(DECLARATION, markup, 1) if is_xml else markup)
        if is_xml and not page.was_well_formed:  # only HTML can be mended
            raise InputError("damaged", f"The book's file {file} is damaged.")
        return page


def link_to(file: str, base: str) -> str:
    """The link that leads from `base` to `file`."""
    return quote(posixpath.relpath(f"/{file}", posixpath.dirname(f"/{base}")))


def pack(files: dict[str, bytes], comment: bytes = b"") -> bytes:
    """The same files always give the same bytes."""
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w") as archive:
        archive.comment = comment
        archive.writestr(zipfile.ZipInfo("mimetype"), "application/epub+zip")
        for name, content in files.items():
            if name != "mimetype":
                archive.writestr(zipfile.ZipInfo(name), content, zipfile.ZIP_DEFLATED)
    return packed.getvalue()
