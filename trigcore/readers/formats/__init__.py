"""Which parser a file gets. Its content decides before its name, which is often wrong."""

import re
from importlib import import_module
from pathlib import PurePath

from trigcore.errors import InputError
from trigcore.readers.blocks import Book

BOOKS = {
    **dict.fromkeys((".txt", ".text"), "text"),
    **dict.fromkeys((".md", ".markdown"), "markdown"),
    **dict.fromkeys((".html", ".htm", ".xhtml"), "html"),
    **dict.fromkeys((".epub", ".kepub"), "epub"),
    **dict.fromkeys((".mobi", ".azw", ".azw3", ".prc"), "mobi"),
    **dict.fromkeys((".mht", ".mhtml"), "mhtml"),
    **dict.fromkeys((".odt", ".fodt"), "odt"),
    **dict.fromkeys((".zip", ".fbz", ".htmlz", ".txtz"), "zipped"),
    **{f".{name}": name for name in ("docx", "rtf", "fb2", "pdf")},
}
CORPORA = {".jsonl": "jsonl", ".ndjson": "jsonl", ".csv": "csv", ".tsv": "csv"}
# Books that cannot be read. In a folder, each gets an error and is not skipped.
OTHER_BOOKS = {
    *(".7z", ".acsm", ".azw4", ".azw8", ".cb7", ".cbr", ".cbz", ".chm", ".djvu", ".doc"),
    *(".ibooks", ".kfx", ".kfx-zip", ".lit", ".lrf", ".pages", ".pdb", ".rar", ".tpz"),
    *(".webarchive", ".wpd", ".xlsx", ".xps"),
}
ZIP = b"PK\x03\x04"
KINDLE = (b"BOOKMOBI", b"TEXtREAd")
_ODF_MANIFEST = "META-INF/manifest.xml"
_PDF = re.compile(rb"\s{0,1024}%PDF-")
_HTML = re.compile(
    r"\s*(?:<\?xml[^>]*>\s*|<!--.*?-->\s*){0,2}<(?:!doctype html|html[\s>])", re.I | re.S
)
_MHTML = re.compile(r"\s*[\w-]+: .*^Content-Type: *multipart/related", re.I | re.M | re.S)


def suffix_of(name: str) -> str:
    """In lower case, and from under any `.gz`."""
    return PurePath(name.lower().removesuffix(".gz")).suffix


def is_book_name(name: str) -> bool:
    suffix = suffix_of(name)
    return suffix in BOOKS or suffix in CORPORA or suffix in OTHER_BOOKS


def parse_book(content: bytes, name: str, may_be_zipped: bool = True) -> Book:
    if (format := _format_of(content, name)) == "zipped" and not may_be_zipped:
        raise InputError("unsupported", "The zip holds another. Unpack it, and tag the folder.")
    book: Book = import_module(f"{__name__}.{format}").parse(content)
    return book


def _format_of(content: bytes, name: str) -> str:
    """The name of the module that parses it."""
    suffix = suffix_of(name)
    if not content:
        raise InputError("no-text", "The file is empty.")
    if content.startswith(ZIP):
        return _zip_format(content, suffix)
    if _PDF.match(content):
        return "pdf"
    if content[60:68] in KINDLE:
        return "mobi"
    if content.startswith(b"\xeaDRMION"):
        raise InputError("drm", "The book is KFX, locked with DRM. Tag a DRM-free copy.")
    if content.startswith(b"CONT\x02\x00"):
        raise _unsupported(".kfx")
    if content.startswith(b"\xd0\xcf\x11\xe0"):
        if "EncryptedPackage".encode("utf-16-le") in content:
            raise InputError("password", "The document is locked with a password.")
        raise _unsupported(".doc")
    return _text_format(content[:1024].decode("ascii", "ignore").replace("\0", ""), suffix)


def _text_format(head: str, suffix: str) -> str:
    named = BOOKS.get(suffix)
    if head.lstrip().startswith("{\\rtf"):
        return "rtf"
    if head.lstrip().startswith("<") and "<FictionBook" in head:
        return "fb2"
    if head.lstrip().startswith("<") and "<office:document" in head:
        return "odt"
    if _MHTML.match(head):
        return "mhtml"
    if suffix in OTHER_BOOKS or suffix == ".json":
        raise _unsupported(suffix)
    if named in ("epub", "mobi", "docx", "odt", "rtf", "zipped"):
        raise InputError("damaged", f"The file is damaged, or is not {suffix[1:].upper()} at all.")
    if named in (None, "text", "mhtml") and _HTML.match(head):
        return "html"
    return named or "text"


def _zip_format(content: bytes, suffix: str) -> str:
    from trigcore.readers.formats.archive import CONTAINER, Archive

    archive = Archive(content)
    suffixes = [suffix_of(name) for name in archive.names]
    if "word/document.xml" in archive or suffix == ".docx":
        return "docx"
    if _ODF_MANIFEST in archive and b"encryption-data" in archive.read(_ODF_MANIFEST):
        raise InputError("password", "The document is locked with a password.")
    if "content.xml" in archive or suffix == ".odt":
        return "odt"
    if CONTAINER in archive or (BOOKS.get(suffix) == "epub" and ".epub" not in suffixes):
        return "epub"
    if suffix in OTHER_BOOKS:
        raise _unsupported(suffix)
    return "zipped"


def _unsupported(suffix: str) -> InputError:
    advice = "JSON Lines or CSV" if suffix in (".json", ".xlsx") else "EPUB or text"
    return InputError(
        "unsupported", f"{suffix[1:].upper()} cannot be read. Convert it to {advice}."
    )
