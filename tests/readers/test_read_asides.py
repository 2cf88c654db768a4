"""Each piece of a file is story or aside, and an author's own warnings are declared."""

import books
import pytest
from books import CHAPTERS, docx_of, epub_of, odt_of, page, read

from trigcore import Tagger
from trigcore.readers.story.tags import author_tags

SCENE = "They found the corpse of the miller in the race."
STORY = books.txt().decode()
PROSE = "".join(f"<p>{paragraph}</p>" for body in CHAPTERS.values() for paragraph in body)
HTML = books.spell("<h2>@</h2>", "<p>@</p>")
MENU = "".join(f'<a href="/{word}">{word}</a> ' for word in ("Home", "Browse", "Forums", "Help"))
RUN = "<w:p><w:r><w:t>She went in.</w:t></w:r>{}</w:p>"


def rtf(inner):
    return rf"{{\rtf1 She went in.{inner}\par}}"


ASIDES = {
    "note.txt": f"A/N: {SCENE}\n\n{STORY}",
    "bracketed.txt": f"[A/N: Sorry (again) :) {SCENE}] {STORY}",
    "summary.md": f"## Summary\n\n{SCENE}\n\n{books.markdown().decode()}",
    "comment.md": f"{STORY}<!-- {SCENE}\n\nAnd more. -->\n",
    "field.txt": f"Title: Mill\nRating: T\nSummary: {SCENE}\n\n{STORY}",
    "after-licence.txt": f"{STORY}End of Project Gutenberg's The Mill\n\n{SCENE}\n",
    "ao3.html": books.ao3_html().replace("See you soon.", SCENE),
    "ao3-bare.html": books.ao3_html().replace("A blurb.", SCENE).replace(" class=", " data-x="),
    "comments.html": f'<main>{PROSE}</main><ol id="commentlist"><li><p>{SCENE}</p></ol>',
    "long-comments.html": f'{PROSE}<div class="comments">{PROSE * 4}{SCENE}</div>',
    "sidebar.html": f"<aside><p>{SCENE}</p></aside><article>{HTML}</article>",
    "unnamed.html": f"<div>{MENU}</div><article>{PROSE * 3}</article><div class=x><p>{SCENE}</div>",
    "authors-note.html": f'<div class="author-note">{SCENE}</div><div>{PROSE}</div>',
    "hidden.html": f'{PROSE}<p>Then<span style="display: none">{SCENE}</span>.</p>',
    "alt.html": f'{PROSE}<img src="a.png" alt="{SCENE}">',
    "script.html": f'{PROSE * 3}<script>more("{SCENE} {SCENE} {SCENE} {SCENE}")</script>',
    "repeated-field.md": f"---\ntitle: Mill\nAnn: {SCENE}\nAnn: Bye.\n---\n{STORY}",
    "other-file.zip": books.zipped({"one.txt": STORY, "two.tex": SCENE}),
    "comment.html": f"{PROSE}<!-- left open <p>{SCENE}</p> <!-- closed -->",
    "title-page.epub": epub_of(
        {"a.html": page(f'<div epub:type="titlepage">{SCENE}</div>'), "b.html": books.html()}
    ),
    "outside-spine.epub": epub_of(
        {"a.html": books.html()},
        extra={"OPS/b.html": page(SCENE)},
        manifest='<item id="b" href="b.html" media-type="application/xhtml+xml"/>',
    ),
    "blurb.epub": epub_of({"a.html": books.html()}, metadata=f"<description>{SCENE}</description>"),
    "blurb.fb2": books.fb2().replace(b"A blurb.", SCENE.encode()),
    "comment.docx": docx_of(RUN.format(""), comments=f"<w:p><w:r><w:t>{SCENE}</w:t></w:r></w:p>"),
    "deleted.docx": docx_of(
        RUN.format(f"<w:del><w:r><w:delText>{SCENE}</w:delText></w:r></w:del>")
    ),
    "hidden.odt": odt_of(
        '<style:style style:name="T1"><style:text-properties text:display="none"/></style:style>'
        f'<text:p>She went in.<text:span text:style-name="T1">{SCENE}</text:span></text:p>'
    ),
    "hidden.rtf": rtf(rf"{{\v {SCENE}}}"),
    "comment.rtf": rtf(rf"{{\*\annotation {SCENE}}}"),
}
STORIES = {
    "closed-note.txt": f"{STORY}(A/N: sorry :) ) {SCENE}\n",
    "spoiler.html": f'{PROSE}<div class="spoiler"><div style="display:none">{SCENE}</div></div>',
    "details.html": f"{PROSE}<details><summary>Show</summary>{SCENE}</details>",
    "choices.html": f'{PROSE}<p><a href="a.html">{SCENE}</a><p><a href="b.html">Go back to bed</a>',
    "button.html": f"{PROSE}<button>{SCENE}</button>",
    "quoted-comment.html": f'{MENU}<div>{PROSE}<div class="comment">{SCENE}</div>{PROSE}</div>',
    "in-a-form.html": f"<header>{MENU}</header><form><div>{PROSE}<p>{SCENE}</p></div></form>",
    "has-comments.html": f'<div class="post has-comments"><p>{SCENE}</p>{PROSE}</div><p>{MENU}',
    "posts.html": f"<nav>{MENU}</nav><div class=post>{PROSE * 3}</div><div class=post>{SCENE}",
    "streamed.html": f"<p>Wait.</p><div hidden>{PROSE}<p>{SCENE}</p></div>",
    "open-menu.html": f"<nav>{MENU}<p>“{SCENE}”</p>{PROSE}",
    "folded.html": f"<nav>{MENU}</nav><article>{PROSE * 3}<details><ul><li>{SCENE}</ul></details>",
    "pasted.html": f"<h1>Paste</h1><textarea>{STORY}{SCENE}</textarea>",
    "game.txt": f"Posted originally on the Archive of Our Own.\n\n{SCENE}\n\nStats: 5\n\n{STORY}",
    "speaker.txt": f"{STORY}TW: {SCENE}\n",
    "text-frame.fodt": "<office:document><text:p>She went in.<draw:text-box>"
    f"<text:p>{SCENE}</text:p></draw:text-box></text:p></office:document>",
    "old-text-box.rtf": rtf(rf"{{\*\do\dptxbx{{\dptxbxtext {SCENE}\par}}}}"),
    "footnote.rtf": rtf(rf"{{\footnote {SCENE}}} She sat."),
    "lines.epub": epub_of(
        {"a.svg": page("<svg><text>" + "".join(f'<tspan y="1">{w}</tspan>' for w in SCENE.split()))}
    ),
}


@pytest.mark.parametrize("name", ASIDES)
def test_what_is_not_story_is_kept_as_an_aside(name):
    document = read(ASIDES[name], name)
    assert SCENE not in document.text
    assert SCENE in "".join(document.asides)
    assert "She went in." in document.text or "the bread had been good" in document.text
    assert document.unread is None


@pytest.mark.parametrize("name", STORIES)
def test_what_only_looks_like_an_aside_is_story(name):
    assert SCENE in read(STORIES[name], name).text


def test_legal_formulas_and_denials_are_not_assessed():
    legal = (
        "<h2>Copyright</h2><p>All rights reserved.</p><p>Any likeness to the living or dead.</p>"
    )
    document = read(epub_of({"a.html": page(legal), "b.html": books.html()}), "a.epub")
    assert document.asides == ()
    tagged = read(f"Title: Mill\nRating: T\nTags: Hanging, No Character Death\n\n{STORY}", "a.txt")
    assert tagged.asides == ("Mill\n\nT\n\nHanging\n\n",)


@pytest.mark.parametrize("name", ["pg_alice-in-wonderland.epub", "se_stub.kepub.epub"])
def test_real_licences_warn_of_nothing(shared_data, name):
    asides = read((shared_data / "files" / "epub" / name).read_bytes(), name).asides
    result = Tagger(sensitivity="high", thorough=True, threads=1).tag_chapters(asides)
    assert (result.warnings, result.possible) == ((), ())


@pytest.mark.parametrize(
    ("opening", "labels"),
    [
        ("TW: suicide", "suicide"),
        ("**CW:** blood, death", "blood death"),
        ("[cw // self harm]", "self-harm"),
        ("tw suicide", "suicide"),
        ("TW/CW - war, drug use", "addiction war"),
        ("⚠️ Trigger warning for abuse and SA ⚠️", "abuse sexual-assault"),
        ("Content note: the dog dies.", "animal-death"),
        ("Warning: this chapter contains death and blood.", "blood death"),
        ("Content warnings:\n- suicide\n- no smut\n- racism", "racism suicide"),
        ("Trigger Warnings\n\nMiscarriage\n\nAlcoholism", "addiction miscarriages"),
        ("A/N: Hi! I nearly died of exams. Heads up for self-harm near the end.", "self-harm"),
        ("(Author's note: this one deals with an eating disorder.) She sat.", "eating-disorders"),
        ("Author's Note\n\nThanks, all. TW: kidnapping", "abduction kidnapping"),
        ("Title: Mill\nRating: T\nSummary: Two friends. CW: abortion", "abortion"),
        ("Rating: T\nWarnings: suicide", "suicide"),
        ("Hello again, all! Trigger warning for racism. Enjoy.", "racism"),
        ("Title: Mill\nPairing(s): Ann/Tom\nRating: R\nWarning(s): gore", "blood"),
        ("TW: r*pe, self-h@rm", "self-harm sexual-assault"),
        ("TW: death of a close friend, parental abuse", "abuse death"),
        ("TW: gore\n\nMurder at the Mill", "blood"),
        ("A/N: This one contains fluff.\n\nMurder was on her mind.", ""),
        ("A/N: Not much happens in this chapter.\n\nThe funeral was long.", ""),
        ("He gave them a warning: there would be murder.", ""),
        ("Triggers clicked, and the massacre began.", ""),
        ("“This book contains a murder,” she said.", ""),
        ("A/N: My exams were murder, sorry.", ""),
        ("CW: none, nobody dies", ""),
        ("Warning: do not enter", ""),
        ("“Warning: murder ahead,” she read.", ""),
    ],
)
def test_an_authors_own_warning_declares(opening, labels):
    assert read(f"{opening}\n\n{STORY}", "a.txt").tags.labels == tuple(labels.split())


@pytest.mark.parametrize(
    "opening",
    [
        *("T/W: @", "TW(s): @", "TW's: @", "CN: @", "TW-@", "⚠️TW⚠️ @", "\U0001d413\U0001d416: @"),
        *("Hi all! tw: @", "Hi all (TW @) enjoy", "Hi all. Warning: @", "@ tw", "#angst #tw @"),
        *("Possible triggers: @", "Contains: @", "Tags: angst, @", "Chapter One [tw @]"),
        *("AN: this chapter contains @", "A/N - there is a @ in this one", "Note: mentions @"),
        *("Disclaimer: I own nothing. Contains @.", "Author’s Note:\nMentions of @."),
        *("Please note that this book deals with @.", "Reader discretion is advised: @."),
        *("TW: no gore\n@", "TW: no happy ending @", "TW: swearing\n\n- @"),
        "Content Warning\n\nPlease look after yourself.\n\nIt includes @.",
        "Content warning: it has the following.\n\nSwearing\n\n@",
        "The Mill\n\nby Ann\n\nfor Tom\n\n2020\n\nThank you, all.\n\nAnd my cat.\n\nWarnings: @",
    ],
)
def test_a_warning_declares_however_it_is_written(opening):
    document = read(f"{opening.replace('@', 'suicide')}\n\n{STORY}", "a.txt")
    assert document.tags.labels == ("suicide",)


SITE = f"<nav>{MENU}</nav>{{}}<script src=a.js></script>"
WARNED = {
    "header.html": SITE.format(f"<header><p>Content warning: gore</header><div>{PROSE}</div>"),
    "footer.html": SITE.format(f"<div>{PROSE}</div><footer>#writing #tw gore</footer>"),
    "folded.html": SITE.format(
        f"<article><details><summary>Warnings</summary><ul><li>Gore</ul></details>{PROSE * 3}"
    ),
    "table.html": f"<table><tr><td>Warnings<td>Gore</table>{PROSE}",
    "front-matter.md": f"---\ncontent_warnings: [gore]\n---\n{STORY}",
    "spaced.md": f"\n--- \nwarnings: [gore] \n--- \n{STORY}",
    "imprint.epub": epub_of(
        {"a.html": page('<p epub:type="copyright-page">CW: gore</p>'), "b.html": books.html()}
    ),
    "end-note.html": books.ao3_html(warning="None")
    .replace(books.TAGS[2], "Fluff")
    .replace("See you soon.", "Warnings:</p><p>Tom talks a lot.</p><p>There is some gore."),
}


@pytest.mark.parametrize("name", WARNED)
def test_a_warning_beside_the_story_declares(name):
    assert read(WARNED[name], name).tags.labels == ("blood",)


def test_a_warning_declares_in_any_chapter_but_a_readers_comment_does_not():
    assert read(STORY.replace("Bread\n", "Bread\n\nTW: gore\n"), "a.txt").tags.labels == ("blood",)
    warned = STORY.replace("Bread\n", "Bread\n\nWarning: gore\n")
    assert read(warned, "a.txt").tags.labels == ("blood",)
    commented = f'<div>{PROSE}</div><div id="comments"><p>TW: gore, please add it.</p></div>'
    assert read(commented, "a.html").tags.labels == ()


@pytest.mark.parametrize(
    ("tag", "labels"),
    [
        ("The Dog Dies", "animal-death"),
        ("The Dog Doesn't Die", ""),
        ("Dean Winchester Dies", "death"),
        ("No One Dies", ""),
        ("no beta we die like men", ""),
        ("No Rape/Non-Con", ""),
        ("no smut/suicide/blood", "blood suicide"),
        ("no smut | gore", "blood"),
        ("no smut and lots of violence", "violence"),
        ("no happy ending (suicide)", "suicide"),
        ("not for anyone upset by self harm", "self-harm"),
        ("no gore or self harm or suicide", ""),
        ("World War II", "war"),
        ("War", "war"),
        ("Star Wars", ""),
        ("Captain America: Civil War (Movie)", ""),
        ("Prank War", ""),
        ("Implied/Referenced Drug Addiction", "addiction"),
        ("Alcohol Abuse/Alcoholism", "addiction"),
    ],
)
def test_tags_and_denials(tag, labels):
    assert author_tags([("Warnings", tag)], []).labels == tuple(labels.split())
