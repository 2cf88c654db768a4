"""What the HTML pages share."""

from base64 import b64encode
from hashlib import sha256
from html import escape
from importlib.resources import files
from string import Template

from trigcore.reports.terminal import printable


def asset(name: str) -> str:
    return files(__package__).joinpath(name).read_text("utf-8")


def opening(title: str, items: str, style: str, script: str = "") -> str:
    """A page as far as its notice that `items` are missing, which a footer hides."""
    sources = {"style": asset("page.css") + style} | ({"script": script} if script else {})
    allowed = [f"{kind}-src '{_hash(source)}'" for kind, source in sources.items()]
    return Template(asset("page.html")).substitute(
        title=title,
        items=items,
        allowed="; ".join(["img-src data:", *allowed]),
        sources="\n".join(f"<{kind}>{source}</{kind}>" for kind, source in sources.items()),
    )


def as_text(text: str) -> str:
    return escape(printable(text))


def _hash(source: str) -> str:
    """By which a page's security policy allows its own style or script."""
    return f"sha256-{b64encode(sha256(source.encode()).digest()).decode()}"
