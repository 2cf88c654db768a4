"""Warnings that an author writes in words: in a note, on a line of their own, or above a story."""

import re
import unicodedata
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, islice, takewhile

from trigcore.readers.blocks import LONGEST_TITLE, Block, Book, ends_sentence
from trigcore.readers.story.headings import parse_heading
from trigcore.readers.story.notes import after_first_line
from trigcore.readers.story.tags import PLURAL, WARNING_LABEL, is_tag_field, labels_in

_MARKS = r"[^\w\"“‘'\n]"  # stars, brackets or emoji, but not the quotes that open speech
_LABEL = rf"(?<![\w\"“‘'])(?:{WARNING_LABEL})(?!\w)"
_WARNING_LINE = re.compile(
    rf"\s*{_MARKS}{{0,8}}(?:(?:this )?chapter |story )?(?:{WARNING_LABEL}|triggers)"
    r"(?: for this (?:chapter|story|fic|part|work))?[*_ ]*(?:[:!–—]|/{1,2}|- )",
    re.I,
)
# These count anywhere in a story.
_SURE = re.compile(
    rf"(?:^(?:{_MARKS}|_){{0,40}}|[#(\[]){_LABEL}|{_LABEL}(?= ?:| for\b)"
    rf"|^{_MARKS}{{0,8}}(?:triggers(?=[*_]*:)|warnings? for this \w+)"
    rf"|\n{_MARKS}{{1,3}}warnings?(?=\W{{0,2}}:)|\n(?-i:Warnings?:)",
    re.I | re.M,
)
# These count only where an author speaks to the reader, as at a chapter's start.
_LIKELY = re.compile(
    rf"{_SURE.pattern}|{_LABEL}|(?:^|[.!?] ){_MARKS}{{0,8}}(?:\w+ )?"
    rf"(?:warning{PLURAL}|triggers|content|contains|tags|cn)[*_ ]*(?::|[!–—] |- )"
    rf"|^{_MARKS}{{0,8}}(?:(?:warning{PLURAL}|triggers)\W*$|(?-i:Warnings (?=[A-Z])))"
    r"|(?<![\"“‘'])\bthis (?:story|book|novel|novella|chapter|fic|work|series) (?:\w+ ){0,2}"
    r"(?:contains?|includes?|deals? with|depicts?|features?|discuss(?:es)?|touch(?:es)? on)\b"
    r"|\b(?:reader|viewer).{0,2} discretion(?: is advised)?",
    re.I | re.M,
)
# These count only within a note.
_CUE = re.compile(
    rf"{_LABEL}|\b(?:warn(?:ings?|ed)?|triggers?|triggering|heads.up|contains?|includes?"
    r"|deals? with|depict(?:s|ions?)|mentions?|discuss(?:es|ions?)|references? to|themes? of"
    r"|in this (?:chapter|one|fic|story|part)|this (?:chapter|one|fic|story|part) has)\b",
    re.I,
)
_NOTE = re.compile(
    rf"\s*{_MARKS}{{0,4}}(?:a/n\b|author['’]?s?['’]? notes?\b"
    r"|(?:a\.?n\.?|notes?|disclaimer)\W{0,2}:)",
    re.I,
)
_SENTENCE_START = re.compile(r".*[.!?] ", re.S)
_BULLET = re.compile(r"\s*[-*•–]\s")
_ANNOUNCES_LIST = re.compile(r"^\W*$|:\W*$|\b(?:following|below|follows)\W*$")
# In blocks: how far into a chapter, and into the file, the author may still be speaking.
CHAPTER_OPENING = 4
FILE_OPENING = 12
# In lines. A thousand chapters, each with a long list of warnings, stay under the second.
LONGEST_LIST = 60
MOST_WARNINGS = 30_000
# In characters.
LONGEST_WARNING = 5000
LONGEST_LINE = 300


def find_warnings(book: Book) -> None:
    """Adds to `book.warnings` those that stand in the story's own text."""
    book.warnings += islice(_in_story(book.blocks), MOST_WARNINGS)


def warnings_around(blocks: Sequence[Block]) -> Iterator[str]:
    """Those in blocks that stand beside a story, such as its page's header."""
    for index in range(len(blocks)):
        yield from _after(_LIKELY, blocks, index)


def mark_warning_lines(book: Book) -> None:
    """Sets aside a line such as "TW: suicide", if it names a label. "TW" may also be a speaker."""
    blocks: list[Block] = []
    for block in book.blocks:
        if not block.level and (opening := _WARNING_LINE.match(block.text, 0, LONGEST_LINE)):
            end = after_first_line(block.text[:LONGEST_WARNING])
            if len(line := block.text[opening.end() : end]) < LONGEST_LINE and labels_in(line):
                blocks.append(warning := block.cut(0, end))
                warning.role, block = "aside", block.cut(end)
        if block.text:
            blocks.append(block)
    book.blocks = blocks


def warnings_in(book: Book) -> list[str]:
    """Those in `book.warnings`, and those in the author's notes, summary and imprint."""
    prose = (value for label, value in book.fields if not is_tag_field(label))
    asides = book.asides + [Block(value, role="note") for value in prose]
    return list(dict.fromkeys(chain(book.warnings, islice(_in_asides(asides), MOST_WARNINGS))))


def _in_story(blocks: list[Block]) -> Iterator[str]:
    last_of_opening = FILE_OPENING
    for index, block in enumerate(blocks):
        text = block.text
        if block.level or block.part != blocks[index - 1].part or parse_heading(block.line):
            last_of_opening = max(last_of_opening, index + CHAPTER_OPENING)
        if _NOTE.match(text):
            yield from _in_note(blocks, index)
        if index <= last_of_opening or index == len(blocks) - 1:
            yield from _after(_LIKELY, blocks, index)
        # These quick tests spare nearly every paragraph the search.
        has_word = "arning" in text or "TW" in text or "CW" in text or "w:" in text or "#" in text
        if has_word or _SURE.match(text):
            yield from _after(_SURE, blocks, index)


def _in_asides(asides: list[Block]) -> Iterator[str]:
    for index, block in enumerate(asides):
        if block.role == "note":
            yield from _in_note(asides, index)
        elif block.role == "imprint":
            yield from _after(_LIKELY, asides, index)


def _in_note(blocks: Sequence[Block], index: int) -> Iterator[str]:
    """From the sentence that has the first sign of a warning."""
    text = blocks[index].text
    if blocks[index].role == "story":  # the story may go on in the same block
        text = "".join(islice(_lines(text), 2))
    if cue := _CUE.search(text):
        before = _SENTENCE_START.match(text, 0, cue.start())
        yield text[before.end() if before else 0 :][:LONGEST_WARNING]
        following = _following(blocks, index, len(text))
        if not _ANNOUNCES_LIST.search(text[cue.end() :][-40:]):
            yield from _list(following)
        elif blocks[index].role == "note" and not ends_sentence(text):
            yield from following
        else:
            yield from _list(following, is_announced=True)


def _after(labels: re.Pattern[str], blocks: Sequence[Block], index: int) -> Iterator[str]:
    """What follows each label in a block: the rest of its line, and any list under it."""
    text = unicodedata.normalize("NFKC", blocks[index].text)  # styled letters
    # A text without blank lines is one block, and only its start is the opening.
    found = labels.finditer(text, 0, LONGEST_WARNING if labels is _LIKELY else len(text))
    for label in islice(found, LONGEST_LIST):
        start = text.rfind("\n", 0, label.end() - 1) + 1
        end = start + after_first_line(text[start : label.end() + LONGEST_WARNING])
        line = text[label.end() : end].lstrip(" :*_!/–—-")
        is_last_word = not re.search(r"\w", line)  # "suicide tw"
        yield text[max(start, end - LONGEST_TITLE) : end] if is_last_word else line
        following = chain(_lines(text[end : end + LONGEST_WARNING]), _following(blocks, index))
        if _ANNOUNCES_LIST.search(line[-40:]):
            yield from islice(following, 1)
            yield from _list(following, is_announced=True)
        else:
            yield from _list(following)


def _following(blocks: Sequence[Block], index: int, offset: int | None = None) -> Iterator[str]:
    """The lines from that offset in a block, or else from its end, up to the next heading."""
    own = blocks[index]
    later = takewhile(
        lambda block: (
            (block.role, block.part) == (own.role, own.part)
            and not (block.level or parse_heading(block.line))
        ),
        blocks[index + 1 : index + 1 + LONGEST_LIST],
    )
    texts = chain([own.text[offset:]] if offset else [], (block.text for block in later))
    return islice(chain.from_iterable(map(_lines, texts)), LONGEST_LIST)


def _lines(text: str) -> Iterator[str]:
    """A line that was only wrapped counts as one."""
    text = text[:LONGEST_WARNING]
    while text.strip():
        end = after_first_line(text)
        yield text[:end]
        text = text[end:]


def _list(lines: Iterable[str], is_announced: bool = False) -> Iterator[str]:
    """The items at the start of the lines. Only an announced list may go without bullets."""

    def is_item(line: str) -> bool:
        is_short = len(line) <= LONGEST_TITLE and not ends_sentence(line)
        return bool(_BULLET.match(line) or (is_announced and (is_short or _CUE.search(line))))

    return takewhile(is_item, lines)
