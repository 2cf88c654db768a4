import pytest
from made_results import book, finding, scene

from trigcore.reports.places import Places


def where(*scenes, **fields):
    result = book("A", finding("death", *scenes), **fields)
    return Places(result).of_finding(result.warnings[0])


@pytest.mark.parametrize(
    ("names", "expected"),
    [
        (["Part 2, chapter 4"], "Part 2, chapter 4"),
        (["Chapter 1", "Chapter 2", "Chapter 3", "Chapter 7"], "chapters 1-3, 7"),
        (
            ["Prologue", "Part 1, chapter 5", "Part 1, chapter 6", "Part 2, chapter 1"],
            "Prologue; Part 1, chapters 5-6; Part 2, chapter 1",
        ),
        (["Letter 3", "Letter 4", "Chapter 1"], "Letters 3-4; chapter 1"),
        # "chapter 1" for the unnumbered foreword would lead to the book's own Chapter 1.
        ([None, "Chapter 1"], "chapter 1; at 5%"),
    ],
)
def test_a_place_is_named_as_the_book_names_it(names, expected):
    scenes = [scene(5 + 10 * n, name=name) for n, name in enumerate(names)]
    assert where(*reversed(scenes)) == expected


@pytest.mark.parametrize(
    ("titles", "expected"),
    [
        ([None, "The Flood", "Ash"], "chapters 1-3"),
        (["Chapter 1", "Chapter Two: Ash", "III. The End"], "chapters 1-3"),
        (["Prologue: She Dies", "Chapter 1: Ash", "Ebb"], "Prologue; chapter 1; at 25% (from 5%)"),
        (["I", "II", "I"], "at 5%, 15%, 25%"),
    ],
)
def test_without_names_a_position_is_used_only_where_the_headings_agree(titles, expected):
    assert where(*(scene(5 + 10 * n, title=title) for n, title in enumerate(titles))) == expected


def test_a_story_of_one_chapter_has_percentages():
    assert where(scene(7, name="Chapter 1"), scene(3), chapters=1) == "at 3%, 7%"
    many = where(*map(scene, range(9)), chapters=1)
    assert many == "at 0%, 1%, 2%, 3%, 4%, 5% and 3 more"


def test_a_finding_outside_the_story_says_so():
    assert where() == "place unknown"
    assert where(in_asides=("death",)) == "in a note, summary or comment"
    assert where(scene(15), in_asides=("death",)) == "chapter 2; in a note, summary or comment"
