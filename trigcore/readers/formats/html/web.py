"""A page saved from any site: its story among the menus and comments, and what it lacks."""

import re
import warnings
from collections import Counter
from collections.abc import Container
from itertools import accumulate, islice

from trigcore.readers.blocks import Block, Book, assign, count_characters, count_words, is_prose
from trigcore.readers.cancelling import check_cancelled
from trigcore.readers.formats.html.page import SPOILER, Element, Page, is_small
from trigcore.readers.story.gaps import CHAPTER_OF_MANY, report_wall
from trigcore.readers.story.warnings import warnings_around


def _names(words: str) -> re.Pattern[str]:
    """Matches a part of an id or a class, but not "has-comments" or "comments-open"."""
    return re.compile(rf"(?<![a-z])(?<!has.)(?<!no.)(?<!with.)(?:{words})(?![a-z]|.open|.closed)")


_COMMENTS = _names(r"comments?(?:list|area|body)?|reviews?|disqus|replies|respond")
_MENUS = _names(
    r"(?:site|page)?(?:header|footer)|nav(?:bar|igation)?|menu|sidebar|breadcrumbs?|banner"
    r"|contentinfo|complementary|related|recommend\w*|similar|cookies?|consent|share|sharing"
    r"|modal|popup|newsletter|masthead"
)
_MENU_TAGS = {"aside", "dialog", "footer", "form", "header", "menu", "nav"}
_ADVERTS = _names(r"ads?|advert\w*|adsbygoogle|sponsored|promo")
_ADVERT_SIZES = {(120, 600), (160, 600), (300, 250), (300, 600), (320, 100), (336, 280), (970, 250)}
_HOST = re.compile(r"(?:https?:)?//([^/]*)", re.I)
_SERVICES = re.compile(
    r"youtu|vimeo|spotify|soundcloud|bandcamp|facebook|twitter|disqus|captcha|doubleclick"
    r"|googlesyndication|googletag|adserv|adsystem|adnxs|criteo|outbrain|taboola|^ads?[.(]",
    re.I,
)
_NO_TEXT = re.compile(
    r"^(?:about|javascript):|/recaptcha/|/maps/embed"
    r"|\.(?:gif|jpe?g|png|webp|svg|swf|mp[34]|ogg|webm|midi?|wav)$",
    re.I,
)
_NOTES = re.compile(r"author.?s?.?notes?")
_NOT_LETTERS = re.compile(r"[\W_]+")
_SCRIPT_PROSE = re.compile(r"(?<![\w'’] )(?<![\w'’])(?:[A-Za-z][a-z'’]{0,20}+[,.;!?]?+ ++){25,}+")
# What stands between the words of a story that is stored as JSON: tags, quotes and line ends.
_SCRIPT_MARKUP = re.compile(r'(?:<|\\u003c)\\?/?\w{1,6}(?:>|\\u003e)|\\[nr"]|\\u201[34cd]|[“”—–]')
_PAGE_OF_MANY = re.compile(r"page \d{1,4} (?:of|/) (\d{1,4})", re.I)
_STATISTICS = re.compile(r"\bChapters: *(\d+).{0,20}\bWords: *([\d,]+)")
# trafilatura cannot be stopped, so it is given only pages that it reads quickly.
LARGEST_PAGE = 3_000_000
FEWEST_WORDS = 30
SHORTEST_STORY = 200  # in characters
NEAR_STORY = 5  # in blocks
TALL_FRAME = 400  # in pixels


def mark_surroundings(page: Page, markup: str) -> None:
    """Sets aside what stands before and after the story. What stands within it is story."""
    blocks = page.blocks
    whole = _Prose(page)
    for element in page.elements:
        if _NOTES.search(element.names) and not whole.is_mostly_in(element):
            assign("note", page.blocks_of(element))
        elif _ADVERTS.search(element.names) and not whole.is_mostly_in(element):
            assign("aside", page.blocks_of(element))
    named = _named_surroundings(page)
    rest = [i for i, block in enumerate(blocks) if block.role == "story" and i not in named]
    if not any(is_prose(blocks[index]) for index in rest):
        return
    is_from_web = bool(named or page.scripts) or page.outward_links > 2
    if is_from_web and len({page.containers[index] for index in rest}) > 1:
        rest = _main_text(page, markup, rest) or rest
    prose = [index for index in rest if is_prose(blocks[index])] or rest
    first, kept = prose[0], set(rest)
    while first and blocks[first - 1].level:  # the story's own headings
        first -= 1
    outside = [*range(first), *range(prose[-1] + 1, len(blocks))]
    assign("aside", (blocks[i] for i in outside if i not in kept and blocks[i].role == "story"))


def story_frames(page: Page, span: Container[int]) -> set[Element]:
    """Those within the story's `span` of blocks, or tall enough to hold it, but for adverts."""
    prose = _Prose(page)
    return {
        frame
        for frame in page.frames
        if (frame.first in span or (frame.pixels("height") or 0) >= TALL_FRAME)
        and not _is_beside_story(frame, prose)
    }


def holds_no_story(link: str) -> bool:
    """Judges a web address by its host and a saved file by its name. The rest may be a title."""
    path = re.split(r"[?#]", link, maxsplit=1)[0]
    host = _HOST.match(path)
    name = host[1] if host else path.rpartition("/")[2]
    return bool(_NO_TEXT.search(path) or _SERVICES.search(name))


def report_scripted_story(book: Book, page: Page) -> None:
    """Prose that is only in a script is an aside. If there is much, the story was not saved."""
    story = [block for block in page.blocks if block.role == "story"]
    shown = _letters("".join(block.text for block in page.blocks)) if page.scripts else ""
    scripts = (_SCRIPT_MARKUP.sub(" ", script).replace("\\u2019", "’") for script in page.scripts)
    found = (match[0] for script in scripts for match in _SCRIPT_PROSE.finditer(script))
    scripted = [text for text in islice(found, 2000) if _letters(text)[10:70] not in shown]
    page.unshown += scripted
    is_shell = page.scripts and count_words(filter(is_prose, story)) < FEWEST_WORDS
    if is_shell or sum(map(len, scripted)) > count_characters(story):
        book.report_unread(
            "no-text",
            "A script fills in this page, and its text was not saved. "
            'Save it again as "Webpage, complete", or print it to PDF.',
        )


def read_margins(book: Book, page: Page) -> None:
    """Takes the warnings, the paywall and the count of chapters from beside the story."""
    story = [index for index, block in enumerate(page.blocks) if block.role == "story"]
    if not story:
        return
    comments = _comments(page)
    end = min(story[-1] + NEAR_STORY, len(page.blocks))
    near = [block for index, block in enumerate(page.blocks[:end]) if index not in comments]
    report_wall(book, near[-2 * NEAR_STORY :])
    margins = range(max(0, story[0] - 2 * NEAR_STORY), story[0]), range(story[-1] + 1, end)
    for margin in margins:
        book.warnings += warnings_around([page.blocks[i] for i in margin if i not in comments])
    counts = (_PAGE_OF_MANY.fullmatch(b.line) or CHAPTER_OF_MANY.search(b.line) for b in near)
    book.fields += [("Chapters", count[1]) for count in counts if count]
    statistics = [match for block in near if (match := _STATISTICS.search(block.text, 0, 600))]
    if len(statistics) == 1:
        book.fields += [("Chapters", statistics[0][1]), ("Words", statistics[0][2])]


class _Prose:
    """Running totals of the page's prose, to weigh any element at once."""

    def __init__(self, page: Page, leaving: Container[int] = ()) -> None:
        sizes = (
            len(b.text) * (is_prose(b) and i not in leaving) for i, b in enumerate(page.blocks)
        )
        self._totals = [0, *accumulate(sizes)]

    def before(self, element: Element) -> int:
        return self._totals[element.first]

    def is_mostly_in(self, element: Element) -> bool:
        return 2 * (self._totals[element.end] - self._totals[element.first]) > self._totals[-1]


def _is_beside_story(frame: Element, prose: _Prose) -> bool:
    """Whether it is an advert or a widget, by its size or the names of the boxes around it."""
    boxes = [
        b for b in islice(frame.outwards(), 3) if b.tag != "body" and not prose.is_mostly_in(b)
    ]
    if any(_is_menu(b) or _ADVERTS.search(b.names) or _COMMENTS.search(b.names) for b in boxes):
        return True
    size = frame.pixels("width"), frame.pixels("height")
    return size in _ADVERT_SIZES or frame.is_hidden or is_small(frame)


def _is_menu(element: Element) -> bool:
    return element.tag in _MENU_TAGS or bool(_MENUS.search(element.names))


def _comments(page: Page) -> set[int]:
    """The indexes of comment blocks. A box with most of the prose counts only after other prose."""
    prose, found = _Prose(page), set[int]()
    for element in page.elements:
        is_named = _COMMENTS.search(element.names)
        if is_named and (prose.before(element) > SHORTEST_STORY or not prose.is_mostly_in(element)):
            found.update(range(element.first, element.end))
    return found


def _named_surroundings(page: Page) -> set[int]:
    """The indexes of the blocks that the page itself calls comments or menus."""
    found = _comments(page)
    uncommented = _Prose(page, found)
    for element in page.elements:
        if _is_menu(element) and not uncommented.is_mostly_in(element):
            found.update(range(element.first, element.end))
    return found


def _main_text(page: Page, markup: str, candidates: list[int]) -> list[int]:
    """Those of the blocks that trafilatura takes for the main text, and those like them."""
    if len(markup) > LARGEST_PAGE:
        return []
    # On import it warns about proxies, which only matter to its downloader. That is never used.
    warnings.filterwarnings("ignore", module="urllib3.contrib.socks")
    import trafilatura

    text = _letters(trafilatura.extract(markup, include_comments=False, favor_recall=True) or "")
    check_cancelled()
    sizes: Counter[Element | None] = Counter()
    found: Counter[Element | None] = Counter()
    for index in candidates:
        if is_prose(block := page.blocks[index]) and not block.is_link:
            sizes[page.containers[index]] += len(block.text)
            found[page.containers[index]] += len(block.text) * _is_in(block, text)
    main = {box for box, size in found.items() if 2 * size > sizes[box]}
    # It may pick one section of several, so boxes half as long, or with the same class, stay too.
    kinds = {_kind(box) for box in main}
    main |= {
        box
        for box, size in sizes.items()
        if 2 * size > found.total() or _kind(box) in kinds or (box and SPOILER.search(box.names))
    }
    main |= {box for box in set(page.containers) if box and _is_in_spoiler(box)}
    main |= {box for box in page.containers if box and box.container in main and not box.names}
    return [index for index in candidates if page.containers[index] in main]


def _is_in_spoiler(box: Element) -> bool:
    boxes = islice(box.outwards(), 3)
    return any(each.tag == "details" or "spoil" in each.names for each in boxes)


def _kind(box: Element | None) -> tuple[object, ...]:
    return (box.tag, box.classes[0] if box.classes else box.container) if box else ()


def _is_in(block: Block, letters: str) -> bool:
    return _letters(block.text[:200])[:60] in letters


def _letters(text: str) -> str:
    return _NOT_LETTERS.sub("", text).casefold()
