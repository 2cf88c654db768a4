import gzip
import re

import pytest
from copies import (
    AWKWARD,
    AWKWARD_SCENES,
    CALM,
    STABBING,
    Opened,
    marked,
    page,
    source_of,
    valid_epub,
)
from hypothesis import given, settings
from hypothesis import strategies as st
from readers import books

from trigcore.document import AuthorTags
from trigcore.reports.marked import read_source

ORIGINAL = Opened(AWKWARD)


def test_a_scene_has_a_notice_before_it_a_file_of_its_own_and_a_link_past_it():
    copy = marked(AWKWARD, STABBING)
    [(file, text, onward)] = copy.notices
    assert text == (
        "Content notice: violence (graphic). About 10 words. "
        "Skip the scene, or turn the page to read it."
    )
    assert copy.text(file).endswith("Later.")
    assert re.fullmatch("She stabbed .* until morning.", copy.text(copy.after(file)))
    assert onward == copy.after(copy.after(file))
    assert copy.text(onward).startswith(CALM)


def test_the_contents_lead_to_the_notice_and_other_links_to_their_text():
    copy = marked(AWKWARD, STABBING)
    entries = [a.get("href") for a in copy.tree("OPS/nav.xhtml").findall(".//{*}a")]
    assert entries == [
        "trigcore-warnings.xhtml",
        "text/1.xhtml#one",
        "text/1.xhtml#inner",
        "text/2.xhtml",
    ]
    assert b'"trigcore-1.xhtml#ref"' in copy.files["OPS/text/2.xhtml"]
    assert b'"trigcore-2.xhtml#late"' in copy.files["OPS/text/1.xhtml"]


def test_overlapping_and_touching_scenes_share_one_notice():
    copy = marked(
        AWKWARD,
        ("violence", "graphic", "She stabbed", "cellar"),
        ("blood", "moderate", "He bled", "morning."),
        possible=[("death", "minor", "him", "He")],
        minds=dict.fromkeys(["violence", "blood", "death"], "minor"),
    )
    [(_, text, _)] = copy.notices
    assert "violence (graphic), blood (moderate), possibly death (minor)." in text


def test_the_chapters_heading_stays_ahead_of_the_notice():
    for cut in (False, True):
        copy = marked(AWKWARD, ("death", None, "Chapter 2", "of two."), cut=cut)
        assert copy.text(copy.notices[0][0]).startswith("Chapter 2")


def test_a_link_past_the_last_scene_has_a_page_to_go_to():
    copy = marked(AWKWARD, ("death", None, "The very", "end."))
    assert copy.text(copy.notices[0][2]) == "That scene was the end of the book."


def test_a_scene_that_runs_into_the_next_chapter_is_skipped_whole():
    copy = marked(AWKWARD, ("blood", None, "The last words", "The first words"))
    first, second = copy.notices  # the contents lead to the second
    assert first[2] == second[2]
    assert copy.text(first[2]).startswith(f"{CALM}1 A note.")


def test_a_scene_outside_the_reading_order_can_be_reached_and_passed():
    files = Opened(valid_epub(f"<p>{CALM}</p>", f"<p>{CALM}</p><p>He died.</p><p>More.</p>")).files
    files["OPS/a.opf"] = files["OPS/a.opf"].replace(b'idref="p2"', b'idref="p2" linear="no"')
    copy = marked(books.zipped(files), ("death", None, "He died", "."))
    [(file, _, _)] = copy.notices
    links = [copy.follow(file, a.get("href")) for a in copy.tree(file).findall(".//{*}a")]
    assert list(map(copy.text, links)) == ["More.", "He died."]


def test_a_numbered_list_goes_on_counting():
    copy = marked(AWKWARD, ("death", None, "Item 7", "Item 8"))
    assert copy.tree(copy.notices[0][2]).find(".//{*}ol").get("start") == "10"


def test_no_script_is_left():
    copy = marked(AWKWARD)
    assert "OPS/go.js" not in copy.files
    assert not re.search(b"<script|onclick|scripted", b"".join(copy.files.values()))


def test_a_cut_leaves_nothing_of_the_scene_and_says_where_and_how_much():
    copy = marked(AWKWARD, STABBING, cut=True)
    assert not re.search(b"stab|knife|wound|bled|cellar", b"".join(copy.files.values()))
    assert "OPS/wound.png" not in copy.files
    assert "OPS/rule.png" in copy.files
    notice = "A scene is left out here: violence (graphic). About 10 words."
    assert copy.notices == [("OPS/text/1.xhtml", notice, None)]
    assert "Left out: 1 scene, about 10 words, 1." in copy.first_page
    assert "Chapter 1, at 2-4%: about 10 words" in copy.first_page
    gone = "Shestabbed😀him1ThecellarHebleduntilmorning."
    assert copy.letters == ORIGINAL.letters.replace(gone, "") != ORIGINAL.letters


def test_a_cut_takes_the_narration_with_it():
    smil = (
        '<smil xmlns="http://www.w3.org/ns/SMIL" version="3.0"><body><par>'
        '<text src="text/1.xhtml#a"/><audio src="voice.mp3"/></par></body></smil>'
    )
    book = valid_epub(
        f'<p>{CALM}</p><p id="a">He died.</p><p>{CALM}</p>',
        files={"1.smil": smil, "voice.mp3": "sound"},
        items='<item id="s" href="1.smil" media-type="application/smil+xml"/>'
        '<item id="v" href="voice.mp3" media-type="audio/mpeg"/>',
        metadata='<meta property="media:duration" refines="#s">1s</meta>',
        properties={1: 'media-overlay="s"'},
    )
    scene = ("death", None, "He died", ".")
    copy = marked(book, scene)
    narrated = [copy.text(f) for f in copy.spine if copy.items[f].get("media-overlay")]
    assert (narrated, copy.dangling_links()) == (["He died."], set())
    files = marked(book, scene, cut=True).files
    assert not re.search("smil|mp3|media-overlay|duration", str([*files, files["OPS/a.opf"]]))


@settings(max_examples=40)
@given(st.lists(st.tuples(st.integers(0, 2650), st.integers(4, 400)), max_size=5), st.booleans())
def test_any_scenes_lose_no_word_and_break_no_link(spans, cut):
    text = source_of(AWKWARD).document.text
    copy = marked(AWKWARD, *(("death", None, a, a + length) for a, length in spans), cut=cut)
    assert copy.dangling_links() == set()
    read = copy.letters
    if not cut:
        assert read == ORIGINAL.letters
        assert source_of(copy.content).document.text == text
        skipped = {
            file
            for start, _, onward in copy.notices
            for file in copy.spine[copy.spine.index(start) + 1 : copy.spine.index(onward)]
        }
        read = "".join(copy.text(f).replace(" ", "") for f in copy.spine if f not in skipped)
    for start, length in spans:
        for item in re.findall(r"Item \d+\.", text[start : start + length]):
            assert item.replace(" ", "") not in read


def test_marking_a_copy_again_replaces_its_marks():
    first = marked(AWKWARD, *AWKWARD_SCENES)
    again, direct = marked(first.content, STABBING), marked(AWKWARD, STABBING)
    assert (again.spine, again.notices) == (direct.spine, direct.notices)
    assert (again.first_page, again.letters) == (direct.first_page, direct.letters)
    assert again.files["OPS/nav.xhtml"] == direct.files["OPS/nav.xhtml"]
    assert again.dangling_links() == set()


def test_a_copy_that_a_converter_rewrote_loses_nothing_when_marked_again():
    files = marked(AWKWARD, *AWKWARD_SCENES).files
    stripped = {name: re.sub(b"<meta name[^>]*>", b"", each) for name, each in files.items()}
    again = marked(books.zipped(stripped), ("death", None, "Item 2", "Item 3"))
    assert (again.letters, len(again.notices)) == (ORIGINAL.letters, 1)
    assert again.dangling_links() == set()


def test_damaged_contents_and_metadata_do_not_stop_a_copy():
    ncx = b"<ncx><navMap><navPoint>Tom</navMap></ncx>"
    item = '<item id="ncx" href="toc.ncx" media-type="application/x-dtbncx+xml"/>'
    book = valid_epub(
        f"<p>{CALM}</p>",
        files={"toc.ncx": ncx},
        items=item,
        metadata="<dc:creator>Tom & Ann</dc:creator>",
    )
    files = marked(book).files
    assert files["OPS/toc.ncx"] == ncx
    assert b"Tom &amp; Ann" in files["OPS/a.opf"]


def test_a_cut_copy_cannot_be_marked_as_if_it_were_whole():
    error = read_source(marked(AWKWARD, STABBING, cut=True).content, "a.epub").error
    assert error.message == "Scenes were cut from this copy. Mark the original."


def test_a_page_that_is_not_well_formed_becomes_so():
    body = f"<html><body><p>{CALM}<p>He <b>died&nbsp;here. <Help me now><p 1=2>{CALM}<o:p>End"
    copy = marked(valid_epub(body), ("death", None, "He died", "now>"))
    assert [copy.text(file) for file in copy.spine[1:]] == [
        CALM,
        "He died here. <Help me now>",
        f"{CALM}End",
    ]


def test_a_page_in_another_encoding_keeps_its_letters():
    body = page(f"<p>{CALM}</p><p>Zoë died.</p>", '<meta charset="iso-8859-2"/>')
    content = books.epub_of({"1.xhtml": body.replace("utf-8", "iso-8859-2").encode("iso-8859-2")})
    copy = marked(content, ("death", None, "Zoë", "died."))
    assert copy.text(copy.spine[2]) == "Zoë died."
    assert b"8859" not in copy.files[copy.spine[2]]


def test_a_page_of_fixed_layout_is_not_divided():
    fixed = '<meta property="rendition:layout">pre-paginated</meta>'
    book = valid_epub(f"<p>{CALM}</p><p>He died.</p>", f"<p>{CALM}</p>", metadata=fixed)
    copy = marked(book, ("death", None, "He died", "."))
    assert [copy.text(file) for file in copy.spine[1:]] == ["", f"{CALM}He died.", CALM]


def test_a_scene_in_a_frame_is_marked_in_a_simple_copy():
    book = valid_epub(
        f'<p>{CALM}</p><iframe src="in.xhtml"></iframe><p>{CALM}</p>',
        files={"text/in.xhtml": page("<p>He died.</p>")},
    )
    copy = marked(book, ("death", None, "He died", "."))
    assert copy.text(copy.after(copy.notices[0][0])) == "He died."
    assert "not its pictures or its layout" in copy.first_page


@pytest.mark.parametrize(
    "packed", [gzip.compress(AWKWARD), books.zipped({"a.epub": AWKWARD})], ids=["gzip", "zip"]
)
def test_a_packed_epub_keeps_its_pictures(packed):
    assert "OPS/wound.png" in marked(packed, STABBING, name="a.zip").files


def test_the_first_page_answers_each_topic_and_quotes_nothing():
    minds = dict.fromkeys(["violence", "death", "abuse", "suicide", "underage"], "minor")
    first = marked(
        AWKWARD,
        STABBING,
        ("blood", "minor", "He bled", "morning."),
        ("kidnapping", "graphic", "Help", "me."),
        possible=[("death", "minor", "The very", "end.")],
        tags=AuthorTags(("Abuse",), ("abuse",), "tagged"),
        minds=minds | {"blood": "graphic"},
    ).first_page
    assert first.startswith(
        "Content warningsYour topics: violence: found, graphic, 1 scene marked. "
        "death: possible, minor, 1 scene marked. "
        "abuse: found (declared by the author). It may be anywhere in the book, without a notice. "
        "suicide: not found. underage: unknown. It could not be checked. "
        "blood: not found (milder than you mind). Marked: 2 scenes"
    )
    assert not re.search("kidnapping|Chapter|stabbed", first)


def test_with_no_topics_every_warning_is_marked():
    copy = marked(AWKWARD, STABBING, possible=[("death", None, "The very", "end.")])
    assert len(copy.notices) == 1
    assert "In this book: violence: found, graphic, 1 scene marked." in copy.first_page
    assert "Possible, and not marked: death." in copy.first_page


def test_a_partly_read_book_says_so_even_when_marked_again():
    pages = [[(10, 60, 700 - 12 * n, CALM) for n in range(5)], None, None]
    copy = marked(books.pdf_of(pages), name="a.pdf", minds={"death": "minor"})
    for each in (copy, marked(copy.content, minds={"death": "minor"})):
        assert "Only part of this book was checked. Scanned pages" in each.first_page
        assert "death: unknown." in each.first_page


@pytest.mark.parametrize("format", books.FORMATS)
def test_each_format_becomes_an_epub_with_its_chapters(format):
    scene = ("death", None, "In the morning", "sluice.")
    copy = marked(books.FORMATS[format](), scene, name=f"a.{format}")
    assert "".join(books.WORDS) in copy.letters
    [(file, _, onward)] = copy.notices
    assert copy.text(copy.after(file)) == "In the morning they found a corpse against the sluice."
    assert copy.text(onward).startswith("Chapter 3: Bread")


def test_a_simple_copy_keeps_notes_and_tags_in_their_places():
    text = (
        "Title: The Mill\nRating: T\nWarnings: none\nTags: <b>bread</b> & \x0cbutter\n\n"
        f"{CALM}\nChapter 1\n{CALM}\n\n(A/N: Sorry!) He woke 😀.\n"
        f"He died.\nThe end.\n\nChapter 2\n\n{CALM}"
    )
    copy = marked(text.encode(), ("death", None, "He died", "."), name="a.txt")
    assert copy.letters == "".join(text.split())
    assert copy.text(copy.after(copy.notices[0][0])) == "He died."


def test_a_text_without_paragraphs_is_cut_only_at_the_scene():
    text = f"{CALM} " * 100 + "He died 😀 here. " + f"{CALM} " * 100
    copy = marked(text.encode(), ("death", None, "e died", "her"), name="a.txt", cut=True)
    assert copy.letters == CALM.replace(" ", "") * 200
