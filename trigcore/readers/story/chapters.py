"""Sections to chapters: which take a number, and what the book calls each."""

import re
from collections import Counter
from collections.abc import Sequence
from itertools import pairwise

from trigcore.document import Chapter
from trigcore.readers.blocks import count_characters, count_words, has_prose, joined
from trigcore.readers.story.headings import Heading
from trigcore.readers.story.sections import Section

_FRONT_TITLE = re.compile(
    r"(?:preface|foreword|introduction|dedication|epigraph|title page|copyright|cover|summary"
    r"|(?:table of )?contents|acknowledge?ments|about the author|(?:author.s )?notes?)\W*",
    re.I,
)
# In words. Longer text under a part's title, or before the first heading, is a chapter.
LONGEST_LEAD = 150


def join_chapters(sections: list[Section], files: Sequence[str]) -> tuple[Chapter, ...]:
    """Join front matter and bare titles to the chapter after them, so that they take no number."""
    front = _count_front_matter(sections)
    ends = [i + 1 for i in range(front, len(sections)) if _takes_a_number(sections, i)]
    groups = [sections[start:end] for start, end in pairwise([0, *(ends or [len(sections)])])]
    last = [block for section in sections[sum(map(len, groups)) :] for block in section.blocks]
    return tuple(
        Chapter(
            "".join(joined(each.blocks) for each in group) + joined(last * (group is groups[-1])),
            _title(group),
            files[group[-1].blocks[0].page] if files else None,
            name,
        )
        for group, name in zip(groups, _names(groups), strict=True)
    )


def _title(group: list[Section]) -> str | None:
    main = group[-1]
    if len(group) > 1 and not main.kind and (before := group[-2]).is_empty:
        is_numbered = before.kind == "chapter" and main.title
        return f"{before.title} {main.title}" if is_numbered else main.title or before.title
    return main.title


def _heading(group: list[Section]) -> Heading | None:
    """A bare number may stand above the chapter's title."""
    above = group[-2] if len(group) > 1 and group[-2].is_empty else None
    is_numbered_above = above and above.kind == "chapter" and group[-1].kind != "chapter"
    return above.heading if above and is_numbered_above else group[-1].heading


def _names(groups: list[list[Section]]) -> list[str | None]:
    """Parts are named only where chapters' numbers start again. No two chapters share a name."""
    names = [heading and heading.name for heading in map(_heading, groups)]
    if any(name[-1].isdigit() for name in _repeated(names)):
        names = [
            f"{part}, {name}".capitalize() if part and name and not part.endswith(name) else name
            for part, name in zip(_parts(groups), names, strict=True)
        ]
    repeated = _repeated(names)
    if len(repeated) > 2:  # the parts have no numbers, so the chapters' own would mislead
        return [None] * len(names)
    return [None if name in repeated else name for name in names]


def _repeated(names: list[str | None]) -> set[str]:
    return {name for name, count in Counter(names).items() if name and count > 1}


def _parts(groups: list[list[Section]]) -> list[str]:
    """The parts that each chapter stands in, such as "Book 2, Part 1"."""
    paths: list[str] = []
    parts: list[Heading] = []
    for group in groups:
        for heading in (section.heading for section in group if section.heading):
            if part := heading if heading.kind == "part" else heading.part:
                depth = [each.word for each in (*parts, part)].index(part.word)
                parts[depth:] = [part]
            elif heading.word == "epilogue":
                parts = []
        paths.append(", ".join(part.name for part in parts))
    return paths


def _takes_a_number(sections: list[Section], index: int) -> bool:
    section = sections[index]
    if section.blocks[0].opens_chapter:
        return True
    precedes_chapter = index + 1 < len(sections) and sections[index + 1].kind == "chapter"
    if section.is_empty:  # a chapter that is only a picture still has its number
        follows_text = index > 0 and not sections[index - 1].is_empty
        is_chapter = section.kind == "chapter" and precedes_chapter
        return is_chapter and follows_text and sections[index - 1].kind == "chapter"
    if not section.title and not has_prose(section.blocks):
        return count_words(section.blocks) > LONGEST_LEAD
    is_part_title = section.kind == "part" and precedes_chapter
    return not (is_part_title and count_words(section.blocks) <= LONGEST_LEAD)


def _count_front_matter(sections: list[Section]) -> int:
    sizes = [count_characters(section.blocks) for section in sections]
    for index, section in enumerate(sections):
        if section.blocks[0].opens_chapter:
            return index
        if (heading := section.heading) and heading.kind != "part" and not section.is_empty:
            # In a collection, whole stories can come before the first "Chapter 1".
            is_slight = index == 1 or sum(sizes[:index]) <= max(sum(sizes) / 5, 6 * LONGEST_LEAD)
            is_first = heading.kind == "chapter" and heading.number == 1
            if is_slight and (is_first or heading.name == "Prologue"):
                return index
            break
    for index, (section, following) in enumerate(pairwise(sections)):
        if not _is_front_matter(section, following):
            return index
    return len(sections) - 1


def _is_front_matter(section: Section, following: Section) -> bool:
    if section.is_empty or _FRONT_TITLE.fullmatch(section.title or ""):
        return True
    if section.kind or count_words(section.blocks) > LONGEST_LEAD:
        return False
    first, next_first = section.blocks[0], following.blocks[0]
    is_lead = first.part == next_first.part and not section.title and following.kind != "chapter"
    is_under_book_title = 0 < first.level < next_first.level
    return is_lead or is_under_book_title or not has_prose(section.blocks)
