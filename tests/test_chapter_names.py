import pytest
from tiny_model import CALM

from trigcore import Chapter
from trigcore.reports.chapters import in_chapters


@pytest.mark.parametrize(
    ("titles", "expected"),
    [
        ([None, "The Flood", "Ash", "Ebb", "The End"], "chapters 2-3, 5"),
        (["Chapter 1", "Chapter II: Ash", "Chapter Three", "4", "V. The End"], "chapters 2-3, 5"),
        (
            ["Prologue", "Chapter 1: Ash", "Chapter 2", "Chapter 3", "Epilogue: She Dies"],
            "chapters 2-3, 5 (headed Chapter 1 to Chapter 2, Epilogue)",
        ),
        (
            ["Foreword", "I. Ash", "II", "III", "The End"],
            "chapters 2-3, 5 (headed I to II, (no number))",
        ),
    ],
)
def test_the_books_own_numbers_are_added_where_they_differ(tagger, titles, expected):
    grim = "They found a corpse. "
    result = tagger.tag_chapters(map(Chapter, [CALM, grim, grim, CALM, grim], titles))
    assert in_chapters(result.warnings[0].chapters, result) == expected
