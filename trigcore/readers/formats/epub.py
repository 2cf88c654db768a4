"""EPUB 2 and 3, and Kobo's kepub."""

import re
import zlib
from dataclasses import dataclass
from functools import partial
from itertools import zip_longest
from zipfile import BadZipFile

from trigcore.errors import InputError
from trigcore.readers import limits
from trigcore.readers.blocks import (
    Block,
    Book,
    aside_blocks,
    assign,
    count_characters,
    count_words,
    ends_sentence,
    has_prose,
    joined,
)
from trigcore.readers.decoding import decode_markup
from trigcore.readers.formats.archive import Archive
from trigcore.readers.formats.html import BookReader
from trigcore.readers.formats.html.page import read_page
from trigcore.readers.formats.html.places import SourceMap, SourcePage
from trigcore.readers.formats.package import Entry, Package, encrypted_files, read_package
from trigcore.readers.story.gaps import has_run_of_pictures, some_of
from trigcore.readers.story.headings import parse_heading
from trigcore.readers.story.tag_blocks import parse_fields

# Calibre and Gutenberg cut files by size, in the middle of a chapter if need be.
_CUT_BY_SIZE = re.compile(r"_split_\d+\.|-h-\d+\.htm|-\d+\.txt\.")
_FANFICFARE_PAGE = re.compile(r"(?:^|/)(?:title|log)_page\.xhtml$")
_NO_CHAPTER = re.compile(r"cover|title|blank|dedication|copyright|contents|start|^$", re.I)
_DIVIDER = re.compile(
    r"\b(?:end|fin|finis|appendi\w+|\w*notes|extras|bonus|thanks?|continued)\b", re.I
)
_DRM = "The book is locked with DRM. Tag a DRM-free copy."
CAPTION_WORDS = 15
CHARACTERS_A_PAGE = 1500


@dataclass(slots=True)
class _File:
    name: str
    blocks: list[Block]
    entries: list[Entry]
    targets: list[tuple[Block, Entry]]
    """The block at which each entry of the table of contents leads into it."""
    has_picture: bool

    @property
    def is_picture(self) -> bool:
        return self.has_picture and count_words(self.blocks) <= CAPTION_WORDS


def parse(content: bytes) -> Book:
    archive = Archive(content)
    package = read_package(archive)
    names = [item.file for item in package.spine if not item.is_picture]
    if encrypted_files(archive) & set(names):
        raise InputError("drm", _DRM)
    limits.check_unpacked_size(archive.size(names))
    reader = _Reader(archive, package)
    book, files = reader.read()
    if reader.lost and "rights.xml" in archive and all(name in archive for name in reader.lost):
        raise InputError("drm", _DRM)  # Kobo's leaves no list of what it encrypts
    if reader.lost:
        book.unread = InputError(
            "missing-chapter", f"Missing or damaged in the book: {some_of(reader.lost)}."
        )
    elif not book.blocks and not book.unread:
        raise InputError("no-text", "The book holds no text. Its pages may be pictures.")
    _take_fanficfare_pages(book, files)
    _set_parts(files)
    _report_unread_files(book, files)
    book.title, book.subjects = package.title or book.title, package.subjects
    book.author = package.author or book.author
    for description in package.descriptions:
        book.asides += aside_blocks([joined(read_page(description).blocks)], "note")
    return book


class _Reader:
    def __init__(self, archive: Archive, package: Package) -> None:
        self.lost: list[str] = []
        self._archive, self._package = archive, package
        self._spine = {item.file: item for item in package.spine}
        self._contents: dict[str, bytes] = {}
        self._pages = BookReader(self._fetch)

    def read(self) -> tuple[Book, list[_File]]:
        files = [self._read_file(item.file, item.is_picture) for item in self._package.spine]
        for name in self._package.unlisted:
            if name not in self._contents and (markup := self._markup(name)):
                self._pages.book.asides += aside_blocks(
                    [joined(read_page(markup).blocks)], "imprint"
                )
        book, names = self._pages.finish(), self._pages.names
        firsts = {name: index for index, name in reversed(list(enumerate(names)))}
        # A page written into a frame's tag has its parent's name, but is no file.
        sources = [self._source(n) if firsts[n] == i else None for i, n in enumerate(names)]
        book.files, book.source_of = names, partial(SourceMap, sources)
        return book, files

    def _read_file(self, name: str, is_picture: bool) -> _File:
        entries = self._package.contents.get(name, [])
        if is_picture:
            self._pages.book.pictures.append(len(self._pages.book.blocks))
        elif (markup := self._markup(name)) is None:
            self.lost.append(name)
        else:
            page = self._pages.read(markup, name)
            starts = ((page.anchors.get(e.anchor, 0), e) for e in entries)
            targets = [(page.blocks[at], entry) for at, entry in starts if at < len(page.blocks)]
            return _File(name, page.blocks, entries, targets, bool(page.pictures))
        return _File(name, [], entries, [], is_picture)

    def _source(self, name: str) -> SourcePage:
        item = self._spine.get(name)
        return SourcePage(self._contents[name], name, item.steps if item else None)

    def _markup(self, name: str) -> str | None:
        try:
            markup = decode_markup(content := self._archive.read(name))
        except (InputError, BadZipFile, zlib.error, EOFError) as error:
            if isinstance(error, InputError) and error.code in ("password", "too-large"):
                raise
            return None
        if markup.startswith("%PDF-"):
            return None
        self._contents[name] = content
        return markup

    def _fetch(self, base: str, link: str) -> tuple[str, str] | None:
        name = self._archive.resolve(base, link)
        if name in self._spine:
            return base, ""  # it is read in its own place
        markup = self._markup(name)
        return None if markup is None else (name, markup)


def _take_fanficfare_pages(book: Book, files: list[_File]) -> None:
    for file in files:
        if _FANFICFARE_PAGE.search(file.name):
            fields = parse_fields(joined(file.blocks).split("\n"))
            if len(fields) > 1:
                book.fields += fields
                assign("tags", file.blocks)


def _set_parts(files: list[_File]) -> None:
    """Gives a new part to each file, or each anchor, at which a chapter starts."""
    targets = [target for file in files for target in file.targets]
    has_contents = len(targets) > 1
    headed = sum(bool(block.level or parse_heading(block.line)) for block, _ in targets)
    # Anchors count only where headings are not marked, since the contents may list scenes or pages.
    anchored = {id(block) for block, _ in targets} if 2 * headed < len(targets) else set()
    for block, _ in targets if has_contents else ():
        if id(block) in anchored and len(block.line) < 80 and not ends_sentence(block.text):
            block.level = block.level or 2 * bool(block.line)
    part, is_due = 0, False
    for file in files:
        first = file.blocks[0] if file.blocks else None
        is_cut = _CUT_BY_SIZE.search(file.name)
        if file.entries:
            is_due |= not is_cut or not file.targets or file.targets[0][0] is first
        elif not is_cut:
            is_due |= not has_contents or bool(first and first.level) or part == 0
        for block in file.blocks:
            part, is_due = part + (is_due or id(block) in anchored), False
            block.part = part


def _only_titles(files: list[_File]) -> list[_File]:
    """Listed files that hold a chapter's unnumbered title and nothing else."""
    told = [index for index, file in enumerate(files) if has_prose(file.blocks)]
    levels = {files[index].blocks[0].level for index in told} - {0}
    titles = [
        index
        for index, (file, after) in enumerate(zip_longest(files, files[1:]))
        if len(file.blocks) == 1 and file.entries and (after is None or after.entries)
        if (title := file.blocks[0]).level in levels and title.role == "story"
        if not (file.has_picture or parse_heading(title.line))
        if not (_NO_CHAPTER.search(file.entries[0].label) or _DIVIDER.search(title.line))
    ]
    # Parts have bare titles too, but there are two or more of them, and text follows each.
    return [files[i] for i in titles if i > told[-1] or (len(titles) == 1 and i > told[0])]


def _report_unread_files(book: Book, files: list[_File]) -> None:
    # A listed file with no text may be only the start of a chapter, which goes on in the next.
    bare = [
        file
        for file, after in zip(files, [*files[1:], None], strict=True)
        if file.entries and not file.blocks and (after is None or after.entries)
        if parse_heading(file.entries[0].label)
        or not (file.has_picture or _NO_CHAPTER.search(file.entries[0].label))
    ]
    if bare := bare or _only_titles(files):
        names = some_of([file.name for file in bare])
        book.report_unread("missing-chapter", f"These chapters' files hold no text: {names}.")
    # The first page is the cover.
    pages = [file.is_picture for file in files if file.is_picture or file.blocks][1:]
    is_mostly_pictures = sum(pages) > max(2, len(pages) / 2) and (
        sum(pages) * CHARACTERS_A_PAGE > count_characters(book.blocks)
    )
    prose = [i for i, file in enumerate(files) if count_words(file.blocks) > 4 * CAPTION_WORDS]
    inner = [file.is_picture for file in files[prose[0] : prose[-1]]] if prose else []
    if is_mostly_pictures or has_run_of_pictures(inner):
        book.report_unread("no-text", f"{sum(pages)} pages are pictures, which were not read.")
