"""Signs that part of the story is not in the file, or is there only as pictures."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from itertools import groupby, islice, zip_longest

from trigcore.readers.blocks import (
    Block,
    Book,
    assign,
    count_characters,
    count_words,
    has_prose,
    is_prose,
    joined,
)
from trigcore.readers.story.sections import Section
from trigcore.readers.story.warnings import FILE_OPENING

# What downloaders write where a chapter could not be fetched.
_FAILED = re.compile(
    r"\(CHAPTER ERROR\)|Traceback \(most recent call last\)|^HTTP Error \d{3}"
    r"|^(?i:(?:error:? )?(?:failed|unable) to (?:download|fetch|load|get|retrieve) "
    r"(?:the |this )?(?:chapter|page|content|http))|^This is a placeholder\. +Attempt to fetch"
    r"|^(?i:\W?(?:this )?chapter (?:could not be|failed to) (?:download|fetch|load|retriev))",
    re.M,
)
# What stands in for a chapter or a page that was gone, or refused. Only in a very short text.
_ABSENT = re.compile(
    r"^\W*(?:error\W+|sorry\W+)?(?:"
    r"(?:this |the )?(?:chapter|story|episode|content)(?: \w+){0,5} "
    r"(?:removed|deleted|stubbed|unavailable|not (?:yet )?available|not found|does not exist)"
    r"(?! scene)"
    r"|page not found|download (?:has )?failed|could(?: not|n.t) (?:download|fetch|load|retrieve)"
    r"|40[34]\W+(?:page )?(?:not found|forbidden)|429\W+too many"
    r"|50[0-4]\W+(?:internal|bad|service|gateway)"
    r")|checking your browser|enable javascript",
    re.I,
)
# What a site or a shop shows where it holds back the rest.
_WALL = re.compile(
    r"only available to registered users|this (?:chapter|story|episode) is (?:locked|for subscri)"
    r"|(?:(?:log|sign) ?(?:in|up)|logged in|subscribe|register|upgrade|an account"
    r"|a (?:patron|member)) to (?:(?:continue|keep) reading"
    r"|(?:read|view|unlock) (?:this (?:chapter|story|post|work)|the (?:rest|full)))"
    r"|unlock this (?:chapter|episode)|this post is for pa(?:id|ying) subscribers"
    r"|^\W*end of (?:this|the|your) (?:free )?sample\b",
    re.I,
)
# What a site asks before it shows anything.
_GATE = re.compile(
    r"(?:could have|may contain|contains) (?:adult|mature|sensitive) content"
    r"|(?:verify|confirm) (?:that )?you(?: are|.re) (?:a )?(?:human|over|at least|\d\d)"
    r"|(?:suitable|intended) (?:only )?for (?:adults|(?:adult|mature) (?:audience|reader))"
    r"|(?:you must be|are you) (?:over |at least )?(?:18|21)\b"
    r"|you are (?:(?:over|at least) (?:18|21)\b|(?:18|21)[\w ]{0,14} or o(?:ver|lder))"
    r"|checking your browser|enable javascript"
    r"|value your privacy|(?:uses?|accept(?: all)?) cookies",
    re.I,
)
_SPEECH = re.compile(r"\s*[\"“‘']")
_COUNT = re.compile(r"\b(Chapters|Words|Word count):[\s,]*(\d[\d,]{0,10})", re.I)
CHAPTER_OF_MANY = re.compile(
    r"(?:^|[(\[,:|–—-] ?)chapter \d{1,4} ?(?:of|/) ?(\d{1,4})(?! ?\w)", re.I
)
# In words.
LONGEST_STAND_IN = 250
LONGEST_TEASER = 50
LONGEST_NOTICE = 800  # in characters
CHARACTERS_A_WORD = 5.5
# A book with fewer words than this for each picture tells its story in the pictures.
WORDS_A_PICTURE = 20
# This many with no text between them are taken to carry story.
PICTURE_PAGES_IN_A_ROW = 3
PICTURES_IN_A_ROW = 6


def mark_stand_ins(book: Book, sections: list[Section]) -> None:
    """Sets aside a downloader's error text, or a site's question, that took the story's place."""
    for section in sections:
        if _is_stand_in(section):
            place = _place(section, book)
            book.report_unread("missing-chapter", f"An error stands in a chapter's place: {place}.")
            assign("aside", section.blocks[bool(section.title) :])
            section.blocks = section.blocks[:1]
    report_wall(book, [block for section in sections for block in section.blocks[-3:]])
    is_short = count_words(book.blocks) <= LONGEST_STAND_IN
    if is_short and (questions := _saying(_GATE, book.blocks) + _saying(_WALL, book.blocks)):
        others = (block for block in book.blocks if is_prose(block) and block not in questions)
        if count_words(others) <= LONGEST_TEASER:
            message = (
                "This is a site's question, not the story. Answer it, and save the page again."
            )
            book.report_unread("missing-chapter", message)
            assign("aside", book.blocks)


def _is_stand_in(section: Section) -> bool:
    words = count_words(section.blocks)
    if words <= LONGEST_TEASER and _saying(_ABSENT, section.blocks):
        return True
    return words <= LONGEST_STAND_IN and bool(_FAILED.search(joined(section.blocks)))


def report_wall(book: Book, blocks: list[Block]) -> None:
    if _saying(_WALL, blocks):
        book.report_unread("missing-chapter", "The site held back the story, or part of it.")


def _saying(words: re.Pattern[str], blocks: list[Block]) -> list[Block]:
    """The blocks that hold a site's notice. Speech that has the same words does not count."""
    return [
        block
        for block in blocks
        if len(block.text) < LONGEST_NOTICE
        and words.search(block.text)
        and not _SPEECH.match(block.text)
    ]


def report_gaps(book: Book, sections: list[Section], chapters: int) -> None:
    words = count_characters(book.blocks) / CHARACTERS_A_WORD
    if blank := _blank_chapters(sections):
        places = some_of([_place(section, book) for section in blank])
        book.report_unread("missing-chapter", f"A chapter has a title but no text: {places}.")
    if words < WORDS_A_PICTURE * len(book.pictures):
        book.report_unread("no-text", "It is mostly pictures, which were not read.")
    stated = _stated_counts(book)
    if chapters < stated["chapters"]:
        # Unmarked chapters can be miscounted, so then the length must be short as well.
        is_marked = any(section.blocks[0].opens_chapter for section in sections)
        is_short = words < 0.7 * stated["words"] if stated["words"] else chapters == 1
        if is_marked or is_short:
            message = f"The file holds {chapters} of the work's {stated['chapters']} chapters."
            book.report_unread("excerpt", message)


def report_pictures_in_a_row(book: Book) -> None:
    """Call it before any block is moved. Pictures outside the story do not count."""
    for index, count in Counter(book.pictures).items():
        before = (block for block in islice(book.blocks, index) if block.role == "story")
        is_above_aside = index < len(book.blocks) and book.blocks[index].role != "story"
        if count >= PICTURES_IN_A_ROW and not is_above_aside and has_prose(before):
            book.report_unread("no-text", f"{count} pictures in a row were not read.")
            return


def has_run_of_pictures(is_picture: Iterable[bool]) -> bool:
    """One or two pages in a row are illustrations. More carry story."""
    return any(sum(run) >= PICTURE_PAGES_IN_A_ROW for _, run in groupby(is_picture))


def some_of(names: Sequence[str]) -> str:
    return ", ".join(names[:5]) + (f" and {len(names) - 5} more" if len(names) > 5 else "")


def _place(section: Section, book: Book) -> str:
    """A chapter's number or file. Its title could spoil the story."""
    if section.heading:
        return section.heading.name
    return book.files[section.blocks[0].page] if book.files else "one with no number"


def _stated_counts(book: Book) -> Counter[str]:
    counts: Counter[str] = Counter()
    for label, value in book.fields:
        for name, number in _COUNT.findall(f"{label}: {value[:500]}"):
            key = "chapters" if name.lower() == "chapters" else "words"
            counts[key] = max(counts[key], int(number.replace(",", "")))
    for block in book.blocks[:FILE_OPENING]:
        if numbered := CHAPTER_OF_MANY.search(block.line):
            counts["chapters"] = max(counts["chapters"], int(numbered[1]))
    return counts


def _blank_chapters(sections: list[Section]) -> list[Section]:
    told = {each.heading.name for each in sections if each.heading and not each.is_empty}
    first_text = next(index for index, each in enumerate(sections) if not each.is_empty)
    levels = {each.blocks[0].level for each in sections if each.title and has_prose(each.blocks)}
    blank = []
    for index, (section, after) in enumerate(zip_longest(sections, sections[1:])):
        if not section.is_empty or not section.title:
            continue
        if section.blocks[0].opens_chapter:
            blank.append(section)
        elif section.heading and section.kind == "chapter":
            is_in_list = index < first_text or (after or sections[index - 1]).is_empty
            is_in_list |= sections[index - 1].is_empty and sections[index - 1].kind == "chapter"
            if _ends_chapter(after, section) and not (is_in_list and section.heading.name in told):
                blank.append(section)
        elif after and after.is_empty and not section.heading and index > first_text:
            # One bare title may be a part's. Two files in a row, styled as the chapters, are not.
            first, second = section.blocks[0], after.blocks[0]
            if first.level == second.level in levels - {0} and first.page != second.page:
                blank.append(section)
    return blank


def _ends_chapter(section: Section | None, chapter: Section) -> bool:
    """Whether `section` starts something new, and is not the chapter's text under a subheading."""
    if section is None:
        return True
    if not section.heading or not chapter.heading:
        return False
    is_later = (section.heading.number or 0) > (chapter.heading.number or 0)
    is_alike = section.blocks[0].level == chapter.blocks[0].level
    is_next = section.kind == "chapter" and is_later and is_alike
    return is_next or section.kind == "part" or section.heading.name == "Epilogue"
