"""The story alone is read, in its own chapters, and the author's tags are kept apart."""

import books
import pytest
from books import CHAPTERS, TAGS, WORDS, epub_of, page, read, titles, wrapped
from hypothesis import given
from hypothesis import strategies as st

from trigcore.readers.story.tags import author_tags

STORY = books.txt().decode()
PROSE = CHAPTERS["Chapter 3: Bread"][0]
DECLARED = ("death", "self-harm")


def text_of(*paragraphs):
    return "\n\n".join(PROSE if paragraph is ... else paragraph for paragraph in paragraphs) + "\n"


PIECES = ["Chapter 1", "Chapter 2", "Part One", "I", "II", "Prologue", "\n", "\n\n", " ", "\t", "é"]


@given(st.lists(st.sampled_from([*PIECES, "\n \n", "He died.", "* * *", "<b>"])), st.data())
def test_text_without_boilerplate_is_the_file_itself(pieces, data):
    pieces.insert(data.draw(st.integers(0, len(pieces))), f"\n\n{PROSE}\n\n")
    assert read("".join(pieces), "a.txt").text == "".join(pieces)


@pytest.mark.parametrize("width", [30, 45, 60, 72, 1000])
@pytest.mark.parametrize("line_end", ["\n", "\r\n", "\r"])
@pytest.mark.parametrize("gap", ["\n\n", "\n"])
def test_chapters_ignore_wrapping_and_line_ends(width, line_end, gap):
    def chapters(text):
        return [(c.title, c.text.split()) for c in read(text, "a.txt").chapters]

    text = STORY + "She read on. Chapter 4 was the worst, and so she turned at last to Chapter 5.\n"
    assert len(chapters(text)) == 3
    assert chapters(wrapped(text.replace("\n\n", gap), width).replace("\n", line_end)) == chapters(
        text
    )


@pytest.mark.parametrize(
    ("paragraphs", "expected"),
    [
        (
            ["Mill", "by Ann", "Preface", ..., "CHAPTER I.", ..., "CHAPTER II.", ...],
            "CHAPTER I.|CHAPTER II.",
        ),
        (
            ["Part One", "Chapter 1", ..., "Part Two", "Ah.", "Chapter 2", ...],
            "Chapter 1|Chapter 2",
        ),
        (["Prologue", ..., "Chapter One", ..., "Epilogue", ...], "Prologue|Chapter One|Epilogue"),
        (["Chapter 1", ..., "Chapter 2", "Chapter 3", ...], "Chapter 1|Chapter 2|Chapter 3"),
        (["Book I", "I", ..., "II", ..., "Book II", "I", ...], "I|II|I"),
        (["1", "I", ..., "II", ..., "2", "I", ...], "1|2"),
        ([..., "Chapter 2", ...], "-|Chapter 2"),
        ([..., "Chapter 3 was the worst.", ..., "3", "2", "1", ..., "“Chapter 4.”"], "-"),
        (["Contents", "Rain .... 1\nSnow .... 9", "RAIN", ..., "SNOW", ...], "RAIN|SNOW"),
    ],
)
def test_chapters_in_plain_text(paragraphs, expected):
    assert "|".join(t or "-" for t in titles(read(text_of(*paragraphs), "a.txt"))) == expected


def test_subheadings_and_the_books_title_take_no_number():
    source = text_of("# Mill", "by Ann", "## Rain", ..., "### Later", ..., "## Snow", ..., "## End")
    assert titles(read(source, "a.md")) == ["Rain", "Snow"]


def test_an_unstyled_heading_counts_unless_it_repeats_a_number():
    first = ["# Chapter 1", ..., "# Chapter 2", ..., "Chapter 3", ..., "# Chapter 4", ...]
    assert titles(read(text_of(*first, "Chapter 1", ...), "a.md")) == [
        f"Chapter {n}" for n in "1234"
    ]


def test_ao3_page_saved_from_a_browser():
    chapters = books.spell(
        '</div></div><div class="chapter"><div class="chapter preface"><h3 class="title">@</h3>'
        '<div class="notes module">Sorry.</div></div><div class="userstuff module">'
        '<h3 class="landmark heading">Chapter Text</h3>',
        "<p>@</p>",
    )
    tags = "".join(f"<li><a>{tag}</a></li>" for tag in TAGS)
    saved = (
        '<h1 class="heading">The Archive</h1><div id="tos"><h2 class="heading">Terms</h2></div>'
        f'<ul id="header"><li>Log In</ul><dl class="work meta"><dt>Archive Warning:<dd><ul>{tags}'
        '</ul></dl><div id="workskin"><div class="preface"><h2 class="title heading">The Mill</h2>'
        f'</div><div id="chapters"><div><div>{chapters}</div></div></div></div><p id="feedback">Hi'
    )
    assert_is_the_tagged_story(read(saved, "a.html"))


def test_an_epub_file_starts_a_chapter_unless_it_was_cut_by_size():
    body = page(f"<p>{PROSE}</p>")
    cut = {f"a_split_00{n}.html": body for n in range(3)}
    assert len(read(epub_of({"a.html": body, "b.html": body}), "a.epub").chapters) == 2
    assert len(read(epub_of(cut), "a.epub").chapters) == 1
    listed = epub_of(
        cut,
        extra={"OPS/toc.ncx": '<ncx><content src="a_split_002.html"/></ncx>'},
        manifest='<item id="n" href="toc.ncx" media-type="application/x-dtbncx+xml"/>',
    )
    assert len(read(listed, "a.epub").chapters) == 2


@pytest.mark.parametrize("separator", ["\n", "\n\n", " "])
def test_a_table_of_contents_is_left_out(separator):
    assert read(f"CONTENTS\n\n{separator.join(CHAPTERS)}\n\n{STORY}", "a.txt").text == STORY


def test_publishers_pages_are_left_out():
    links = "".join(f'<p><a href="#c{n}">Go to {n}</a></p>' for n in range(3))
    pages = {
        "title.html": page('<section epub:type="titlepage"><p>By Ann.</p></section>'),
        "toc.html": page(f"<h1>Contents</h1>{links}"),
        "story.html": books.html(),
        "legal.html": page("<h2>Copyright</h2><p>All rights reserved.</p>"),
        "thanks.html": page("<h2>About the Author</h2><p>She lives by a river.</p>"),
    }
    assert read(epub_of(pages), "a.epub").text.split() == WORDS


@pytest.mark.parametrize(
    ("source", "name"),
    [
        (text_of("Contents", "One knife", "One rope", ...), "a.txt"),
        (text_of("Warning: do not enter", "Status: dead", ...), "a.txt"),
        (text_of("Summary", "He died.", "Chapter Notes", ...), "a.txt"),
        (text_of("She read it on Project Gutenberg.", ..., "End file."), "a.txt"),
        (text_of("## Imprint", "He died.", "## Two", ...), "a.md"),
        (text_of("## Author's Note", "Hello.", "He died."), "a.md"),
        (f'<div id="preface"><p>He died.</p></div><p>{PROSE}</p>', "a.html"),
        (f'<section epub:type="backmatter epilogue">He died.</section><nav>{PROSE}', "a.html"),
    ],
)
def test_what_only_resembles_boilerplate_stays(source, name):
    text = read(source, name).text
    assert text == source if name == "a.txt" else "He died." in text


def test_an_authors_note_goes_but_not_the_story_under_it():
    source = text_of(
        "A/N: Sorry for the wait!\nHe died.", ..., wrapped(f"Author’s note: {PROSE}", 72)
    )
    assert read(source, "a.txt").text.split() == ["He", "died.", *PROSE.split()]


@pytest.mark.parametrize("marker", ["*** @ OF THIS", "***@ OF THE"])
@pytest.mark.parametrize("gap", ["\n", "\n\n"])
def test_gutenbergs_header_and_licence_are_left_out(marker, gap):
    marker += " PROJECT GUTENBERG EBOOK THE\nMILL ***"
    parts = [
        "The Project Gutenberg eBook of The Mill",
        "Title: The Mill",
        marker.replace("@", "START"),
    ]
    parts += [STORY.strip(), marker.replace("@", "END"), "Updated editions.", "No warranty."]
    book = gap.join(parts) + "\n\n"
    document = read(book.replace("\n", "\r\n").encode("utf-8-sig"), "a.txt")
    assert (document.text.split(), document.title) == (WORDS, "The Mill")
    assert read(book + book, "a.txt").text.split() == WORDS + WORDS


def assert_is_the_tagged_story(document):
    assert document.text.split() == WORDS
    assert titles(document) == list(CHAPTERS)
    assert document.title == "The Mill"
    assert (document.tags.labels, document.tags.stance) == (DECLARED, "tagged")
    assert set(TAGS) <= set(document.tags.raw)


def test_ao3_html():
    assert_is_the_tagged_story(read(books.ao3_html(), "a.html"))


def test_ao3_epub_with_renamed_classes_and_stubs():
    tags, title = books.ao3_preface().split("<h1>")
    bodies = [tags + "</div></div>", f'<div id="preface"><div><h1>{title}<div id="chapters"/>']
    for chapter in books.ao3_chapters():
        renamed = chapter.replace('div class="userstuff"', 'div class="userstuff2"')
        renamed = renamed.replace("meta group", "calibre1")
        bodies.append(f'<div id="afterword"/><div id="chapters" class="userstuff1">{renamed}</div>')
    bodies.append(books.AO3_AFTERWORD)
    pages = {f"Mill_split_{n:03}.xhtml": page(body) for n, body in enumerate(bodies)}
    assert_is_the_tagged_story(read(epub_of(pages), "a.epub"))


def test_ao3_without_markup_as_in_its_pdf_and_mobi():
    bare = books.ao3_html()
    for attribute in (" id=", " class="):
        bare = bare.replace(attribute, " data-x=")
    assert_is_the_tagged_story(read(bare, "a.html"))


def test_ao3_one_shot_keeps_the_storys_own_quotations():
    story = '<blockquote class="userstuff">Dear Tom.</blockquote><h2>Later</h2><p>He died.</p>'
    chapters = (
        '<div id="chapters" class="userstuff"><h2 class="toc-heading">The Mill</h2>'
        f'<div class="userstuff">{story}</div></div>'
    )
    document = read(books.ao3_preface() + chapters + books.AO3_AFTERWORD, "a.html")
    assert document.text == "The Mill\n\nDear Tom.\n\nLater\n\nHe died.\n\n"
    assert titles(document) == ["The Mill"]


@pytest.mark.parametrize(
    ("warning", "stance"),
    [
        ("Creator Chose Not To Use Archive Warnings", "chose-not-to-warn"),
        ("No Archive Warnings Apply", "no-warnings-apply"),
        ("No Archive Warnings Apply, Rape/Non-Con", "tagged"),
    ],
)
def test_stance(warning, stance):
    assert read(books.ao3_html(warning=warning), "a.html").tags.stance == stance


def test_subjects_count_only_if_they_come_from_an_archive():
    def tags(*subjects):
        metadata = "".join(f"<dc:subject>{subject}</dc:subject>" for subject in subjects)
        return read(epub_of({"a.html": books.html()}, metadata=metadata), "a.epub").tags

    assert tags("Murder -- Fiction").stance == "untagged"
    declared = tags("Choose Not To Use Archive Warnings", "Suicide")
    assert (declared.labels, declared.stance) == (("suicide",), "chose-not-to-warn")


FIELDS = {
    "Category": "Murder Mysteries",
    "Genre": "Slow Burn, Rivers and Mills, Baking Bread, Fluff, " + ", ".join(TAGS[1:]),
    "Packaged": "2020-01-02",
    "Warnings": TAGS[0],
    "Kudos": "12",
    "Summary": "A blurb.",
}


def test_fanficfare_epub():
    lines = "".join(f"<b>{label}:</b> {value}<br/>" for label, value in FIELDS.items())
    pages = {"title_page.xhtml": page(f"<h3>The Mill by Ann</h3><div>{lines}</div>")}
    for number, (title, body) in enumerate(CHAPTERS.items()):
        notes = '<div class="fff_chapter_notes">Sorry for the wait.</div>'
        story = books.spell(f"<h3>@</h3>{notes}", "<p>@</p>", {title: body})
        pages[f"file{number}.xhtml"] = page(story, 'class="fff_chapter"')
    assert_is_the_tagged_story(read(epub_of(pages, extra={"1/content.opf": "<x/>"}), "a.epub"))


def test_fanficfare_html():
    rows = "".join(f"<tr><td><b>{label}:</b></td><td>{v}</td></tr>" for label, v in FIELDS.items())
    links = "".join(f'<a href="#section000{n}">{t}</a><br/>' for n, t in enumerate(CHAPTERS))
    head = (
        f'<h1><a href="https://example.org">The Mill</a> by Ann</h1><table class="full">{rows}'
        f'</table><a name="TOCTOP"><h2>Table of Contents</h2></a><p>{links}</p>'
    )
    story = "".join(
        books.spell(f'<a name="section000{n}"><h2>@</h2></a>', "<p>@</p>", dict([chapter]))
        for n, chapter in enumerate(CHAPTERS.items())
    )
    assert_is_the_tagged_story(read(head + story, "a.html"))


@pytest.mark.parametrize("indent", ["\t", " " * 8])
def test_fanficfare_text(indent):
    fields = "".join(f"{label}: {value}\n" for label, value in FIELDS.items())
    contents = "\n\n".join(["TABLE OF CONTENTS", *CHAPTERS])
    head = f"\n\n\nThe Mill\n\nby Ann\n\n\n{fields}\nMore blurb.\n\n\n{contents}\n\n"
    story = books.spell("\n\n~@\n\n", "@\n\n", quote=str)
    text = wrapped(head + story + "End file.\n", 78).replace("~", indent).replace("\n", "\r\n")
    assert_is_the_tagged_story(read(text, "a.txt"))


def test_a_typed_tag_block_ends_where_the_story_starts():
    document = read("Title: Mill\nRating: R\nWarnings: gore\nHe died.\n", "a.txt")
    assert (document.text, document.title, document.tags.labels) == (
        "He died.\n",
        "Mill",
        ("blood",),
    )


@pytest.mark.parametrize(
    ("tag", "labels"),
    [
        ("Graphic Depictions Of Violence", "violence"),
        ("Rape/Non-Con", "sexual-assault"),
        ("Underage", "underage"),
        ("Underage Drinking", ""),
        ("Implied/Referenced Abuse", "abuse"),
        ("Past Child Abuse", "abuse child-abuse"),
        ("Suicidal Thoughts", "suicide"),
        ("Blood and Injury", "blood"),
        ("Kidnapping", "abduction kidnapping"),
        ("Alien Abduction", "abduction kidnapping"),
        ("Post-Traumatic Stress Disorder - PTSD", "mental-illness"),
        ("Non-Graphic Violence", "violence"),
        ("Animal Death", "animal-death"),
        ("tw: death", "death"),
        ("No Smut but Major Character Death", "death"),
        ("Not Canon Compliant - Suicide", "suicide"),
        ("No Character Death", ""),
        ("no rape or violence", ""),
        ("Nobody Dies", ""),
        ("Alternate Universe - Everyone Lives/Nobody Dies", ""),
        ("Porn Without Plot", "pornographic-content"),
        ("Death Eaters", ""),
        ("Blood Magic", ""),
        ("Drug Abuse", "addiction"),
        ("Suicide Squad", ""),
    ],
)
def test_tags_map_to_labels(tag, labels):
    assert author_tags([("Additional Tags", tag)], []).labels == tuple(labels.split())


def test_the_calibre_plugins_tags_are_not_taken_for_the_authors():
    assert author_tags([], ["Major Character Death", "trigcore: racism"]).labels == ("death",)


@pytest.mark.parametrize(
    ("paragraphs", "expected"),
    [
        (
            ["Prologue", ..., "Chapter One", ..., "CHAPTER II: Ash", ...],
            "Prologue|Chapter 1|Chapter 2",
        ),
        (["Part One", "Chapter 1", ..., "Part Two", "Chapter 2", ...], "Chapter 1|Chapter 2"),
        (
            ["First Part", "I", ..., "II", ..., "Part the Second", "I", ..., "Epilogue", ...],
            "Part 1, chapter 1|Part 1, chapter 2|Part 2, chapter 1|Epilogue",
        ),
        (
            ["Book 1: Chapter 1", ..., "Book 2: Chapter 1", ...],
            "Book 1, chapter 1|Book 2, chapter 1",
        ),
        (["Day One", ..., "Day Two", ..., "Day Three", ...], "Day 1|Day 2|Day 3"),
        (["## 1. Ash", ..., "## 2. Rain", ...], "Chapter 1|Chapter 2"),
        (["## Room 101", ..., "## Rain", ...], "-|-"),
        (["I", ..., "II", ..., "III", ...] * 2, "-|-|-|-|-|-"),
        (["I", "I", ..., "II", ..., "II", "I", ..., "III", ...], "Chapter 1|Chapter 2|Chapter 3"),
    ],
)
def test_chapters_are_named_as_the_book_numbers_them(paragraphs, expected):
    chapters = read(text_of(*paragraphs), "a.md").chapters
    assert "|".join(chapter.name or "-" for chapter in chapters) == expected
