"""A page saved as a single file: MIME, with a part for each frame and picture."""

from email import message_from_bytes
from email.message import Message
from urllib.parse import urljoin

from trigcore.errors import InputError
from trigcore.readers.blocks import Book
from trigcore.readers.decoding import decode_markup, decode_text
from trigcore.readers.formats.html import parse_saved_page


def parse(content: bytes) -> Book:
    message = message_from_bytes(content.removeprefix(b"\xef\xbb\xbf").lstrip())
    pages = [part for part in message.walk() if "html" in part.get_content_subtype()]
    if not pages:
        raise InputError("damaged", "The saved page is damaged: it has no HTML part.")
    named = {name: page for page in pages for name in _names(page)}

    def fetch(base: str, link: str) -> tuple[str, str] | None:
        name = link if link in named else urljoin(base, link)
        return (name, _markup(named[name])) if name in named else None

    book = parse_saved_page(_markup(pages[0]), _names(pages[0])[0], fetch)
    if message.defects and pages[0] is list(message.walk())[-1] and message.is_multipart():
        book.report_unread("missing-chapter", "The saved page is cut short.")
    return book


def _names(part: Message) -> tuple[str, str]:
    return str(part["Content-Location"]), "cid:" + str(part["Content-ID"]).strip("<> ")


def _markup(part: Message) -> str:
    content, charset = part.get_payload(decode=True), part.get_content_charset()
    assert isinstance(content, bytes)
    return decode_text(content, charset) if charset else decode_markup(content)
