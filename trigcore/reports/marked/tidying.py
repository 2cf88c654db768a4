"""Keeps a changed EPUB valid and free of scripts."""

from trigcore.reports.marked.edition import REMOTE, Edition, Item
from trigcore.reports.marked.markup import Open, Page, anchors, elements, name_of

# Manifest properties that are an error unless the page has that element.
_ELEMENT_OF = {"mathml": "math", "scripted": "form", "svg": "svg", "switch": "switch"}
_ID_LISTS = (
    *("aria-controls", "aria-describedby", "aria-details", "aria-flowto", "aria-labelledby"),
    *("aria-owns", "for", "headers"),
)


def remove_scripts(edition: Edition) -> None:
    for page in edition.pages.values():
        page.remove(lambda tag: name_of(tag) == "script")
        page.edit_tags(_without_handlers)
    for item in edition.items.copy():
        if item.kind.endswith(("javascript", "ecmascript")):
            edition.remove(item)


def tidy(edition: Edition) -> None:
    """Drops what a changed page and its manifest item claim, but no longer have."""
    narrations = [item for item in edition.items if "smil" in item.kind]
    narrated = {
        (item.tag.get("id"), file)
        for item in narrations
        for file, _ in (edition.links(item.file) if item.file in edition.pages else ())
    }
    for item in edition.items:
        if edition.is_changed(item.file):
            _drop_lost_ids(edition.pages[item.file])
            _drop_lost_properties(item, edition.pages[item.file])
            if (item.tag.get("media-overlay"), item.file) not in narrated:
                item.tag = item.tag.changed({"media-overlay": None})


def _without_handlers(tag: Open) -> Open:
    handlers = [
        key
        for key, value in tag.attributes.items()
        if key.startswith("on") or (key.endswith("href") and value.startswith("javascript:"))
    ]
    return tag.changed(dict.fromkeys(handlers)) if handlers else tag


def _drop_lost_ids(page: Page) -> None:
    held = set(anchors(page.tokens))

    def edit(tag: Open) -> Open:
        lists = {key: tag.get(key).split() for key in _ID_LISTS if key in tag.attributes}
        kept = {key: " ".join(filter(held.__contains__, ids)) for key, ids in lists.items()}
        return tag.changed({key: ids or None for key, ids in kept.items()}) if kept else tag

    page.edit_tags(edit)


def _drop_lost_properties(item: Item, page: Page) -> None:
    tags = [tag for _, tag in elements(page.tokens)]
    names = set(map(name_of, tags))
    lost = {each for each, name in _ELEMENT_OF.items() if name not in names}
    if not any(REMOTE.match(tag.get("src") or tag.get("data")) for tag in tags):
        lost.add("remote-resources")
    kept = " ".join(each for each in item.properties if each not in lost)
    item.tag = item.tag.changed({"properties": kept or None})
