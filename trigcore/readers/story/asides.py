"""What was set aside, as text for the model."""

import re
from itertools import groupby

from trigcore.readers.blocks import Block, Book
from trigcore.readers.story.tags import claimed_tags, is_tag_field

# Fixed wording that is the same in every book. "Living or dead" must not warn of a death.
_LEGAL = re.compile(
    r"all rights reserved|living or dead|work of fiction|public domain|copyright|©|\bisbn\b"
    r"|standard ebooks|project gutenberg|creative commons|no part of this",
    re.I,
)
_LICENCE = re.compile(
    rf"{_LEGAL.pattern}|gutenberg|\be-?(?:books?|texts?)\b|electronic works?|donations?|licen[sc]e"
    r"|warrant(?:y|ies)|refund|the foundation|this agreement|small print|trademark|disclaim"
    r"|\bliab(?:le|ility)|distribut",
    re.I,
)
LONGEST_FORMULA = 1500


def aside_texts(book: Book) -> tuple[str, ...]:
    """The tags, and then one text for each run of paragraphs of one role."""
    # The contents repeat the story's headings, which are assessed there.
    headings = {block.line for block in book.blocks if block.level} - {""}
    assessed = (each for each in book.asides if each.line not in headings and _is_assessed(each))
    values = (claimed_tags(value) if is_tag_field(label) else value for label, value in book.fields)
    texts = ["".join(f"{value.strip()}\n\n" for value in values if value.strip())]
    for _, blocks in groupby(assessed, lambda block: block.role):
        texts.append("".join(f"{block.text.strip()}\n\n" for block in blocks))
    return tuple(text for text in texts if text.strip())


def _is_assessed(block: Block) -> bool:
    if block.role == "licence":
        return not _LICENCE.search(" ".join(block.text.split()))
    if block.role == "imprint" and len(block.text) <= LONGEST_FORMULA:
        return not _LEGAL.search(" ".join(block.text.split()))
    return block.role != "tags"
