"""Which parser a file gets. Its content has the first say, since names are often wrong."""

import re
from pathlib import PurePath

from trigcore.errors import InputError

BOOKS = {
    **dict.fromkeys((".txt", ".text"), "text"),
    **dict.fromkeys((".md", ".markdown"), "markdown"),
    **dict.fromkeys((".html", ".htm", ".xhtml"), "html"),
    **dict.fromkeys((".epub", ".kepub"), "epub"),
    **dict.fromkeys((".mobi", ".azw", ".azw3", ".prc"), "mobi"),
    **{f".{name}": name for name in ("docx", "odt", "rtf", "fb2", "pdf")},
}
CORPORA = {".jsonl": "jsonl", ".ndjson": "jsonl", ".csv": "csv", ".tsv": "csv"}
# Books that a folder's report must name, and not pass over.
OTHER_BOOKS = {
    *(".7z", ".acsm", ".azw4", ".azw8", ".cb7", ".cbr", ".cbz", ".chm", ".djvu", ".doc", ".fbz"),
    *(".htmlz", ".ibooks", ".kfx", ".kfx-zip", ".lit", ".lrf", ".mht", ".mhtml", ".pages"),
    *(".pdb", ".rar", ".tpz", ".txtz", ".webarchive", ".wpd", ".xlsx", ".xps", ".zip"),
}
ZIP = b"PK\x03\x04"
KINDLE = (b"BOOKMOBI", b"TEXtREAd")
_ODF_MANIFEST = "META-INF/manifest.xml"
_PDF = re.compile(rb"\s{0,1024}%PDF-")
_HTML = re.compile(r"\s*(?:<\?xml[^>]*>\s*)?<(?:!doctype html|html[\s>])", re.I)


def suffix_of(name: str) -> str:
    """In lower case, and from under any `.gz`."""
    return PurePath(name.lower().removesuffix(".gz")).suffix


def is_book_name(name: str) -> bool:
    suffix = suffix_of(name)
    return suffix in BOOKS or suffix in CORPORA or suffix in OTHER_BOOKS


def format_of(content: bytes, name: str) -> str:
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
    if suffix in OTHER_BOOKS or suffix == ".json":
        raise _unsupported(suffix)
    if named in ("epub", "mobi", "docx", "odt", "rtf"):
        raise InputError("damaged", f"The file is damaged, or is not {suffix[1:].upper()} at all.")
    if named in (None, "text") and _HTML.match(head):
        return "html"
    return named or "text"


def _zip_format(content: bytes, suffix: str) -> str:
    from trigcore.readers.formats.archive import Archive

    archive = Archive(content)
    suffixes = [suffix_of(name) for name in archive.names]
    if "word/document.xml" in archive or suffix == ".docx":
        return "docx"
    if _ODF_MANIFEST in archive and b"encryption-data" in archive.read(_ODF_MANIFEST):
        raise InputError("password", "The document is locked with a password.")
    if "content.xml" in archive or suffix == ".odt":
        return "odt"
    if "META-INF/container.xml" in archive or BOOKS.get(suffix) == "epub":
        return "epub"
    if suffixes.count(".fb2") == 1:
        return "fb2"
    if suffix in OTHER_BOOKS - {".zip"}:
        raise _unsupported(suffix)
    raise InputError("unsupported", "A zip file is not a book. Unpack it, and tag the folder.")


def _unsupported(suffix: str) -> InputError:
    advice = "JSON Lines or CSV" if suffix in (".json", ".xlsx") else "EPUB or text"
    return InputError(
        "unsupported", f"{suffix[1:].upper()} cannot be read. Convert it to {advice}."
    )
