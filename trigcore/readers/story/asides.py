"""What was set aside, as text for the model."""

import re
from itertools import chain, groupby

from trigcore.readers.blocks import Block, Book
from trigcore.readers.story.tags import claimed_tags, is_tag_field

# Fixed wording that is the same in every book. "Living or dead" must not warn of a death.
_LEGAL = re.compile(
    r"all rights reserved|living or dead|resemblance to (?:actual|real|any)"
    r"|work of fiction|public domain|copyright|©|\bisbn\b"
    r"|standard ebooks|project gutenberg|creative commons|no part of this",
    re.I,
)
_LICENCE = re.compile(
    rf"{_LEGAL.pattern}|gutenberg|\be-?(?:books?|texts?)\b|electronic works?|donations?|licen[sc]e"
    r"|warrant(?:y|ies)|refund|the foundation|this agreement|small print|trademark|disclaim"
    r"|\bliab(?:le|ility)|distribut",
    re.I,
)
_SENTENCE_GAP = re.compile(r"(?<=[.!?]) ")


def aside_texts(book: Book) -> tuple[str, ...]:
    """The tags, and then one text for each run of paragraphs of one role."""
    # The contents repeat the story's headings, which are assessed there.
    headings = {block.line for block in book.blocks if block.level} - {""}
    blocks = (block for block in book.asides if block.line not in headings)
    runs = (map(_assessed_text, run) for _, run in groupby(blocks, lambda block: block.role))
    tags = (claimed_tags(value) if is_tag_field(label) else value for label, value in book.fields)
    texts = ("".join(f"{p.strip()}\n\n" for p in run if p.strip()) for run in chain([tags], runs))
    return tuple(filter(None, texts))


def _assessed_text(block: Block) -> str:
    if block.role == "licence":
        return "" if _LICENCE.search(" ".join(block.text.split())) else block.text
    if block.role == "imprint":
        sentences = _SENTENCE_GAP.split(" ".join(block.text.split()))
        return " ".join(sentence for sentence in sentences if not _LEGAL.search(sentence))
    return "" if block.role == "tags" else block.text
