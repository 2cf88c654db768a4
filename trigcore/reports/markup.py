"""What the HTML pages share."""

from base64 import b64encode
from hashlib import sha256
from html import escape

from trigcore.reports.terminal import printable


def source_hash(source: str) -> str:
    """By which a page's security policy allows its own style or script."""
    return f"sha256-{b64encode(sha256(source.encode()).digest()).decode()}"


def as_text(text: str) -> str:
    return escape(printable(text))
