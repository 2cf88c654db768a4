"""What could not be read makes a result partial. A whole book, illustrated or not, does not."""

import books
import pytest
from books import CHAPTERS, docx_of, epub_of, page, pdf_of, read

from trigcore.document import Unreadable
from trigcore.readers import read_bytes

PROSE = "".join(f"<p>{paragraph}</p>" for body in CHAPTERS.values() for paragraph in body)
STORY = books.txt().decode()
PLATE = page("<img src='a.png'/><p>The mill.</p>")
TEXT_PAGE = [
    (10, 60, 700 - 12 * n, f"She went in by door {n}, and looked about.") for n in range(50)
]


def chapter(number, body=PROSE, title="Chapter {}"):
    return page(f"<h2>{title.format(number)}</h2>{body}")


def listed(pages, labels):
    """An EPUB whose contents name the files that have a label."""
    files = {f"{n}.xhtml": content for n, content in enumerate(pages)}
    links = "".join(
        f'<li><a href="{f}">{t}</a></li>' for f, t in zip(files, labels, strict=True) if t
    )
    nav = page(f'<nav epub:type="toc"><ol>{links}</ol></nav>')
    manifest = '<item id="n" href="nav.xhtml" properties="nav"/>'
    return epub_of(files, extra={"OPS/nav.xhtml": nav}, manifest=manifest)


def unlisted(*pages):
    return epub_of({f"{n}.xhtml": content for n, content in enumerate(pages)})


def titled(**bodies):
    return listed([chapter(title, body, "{}") for title, body in bodies.items()], bodies)


def problem(content, name):
    document = read_bytes(content.encode() if isinstance(content, str) else content, name)
    error = document.error if isinstance(document, Unreadable) else document.unread
    return error and error.code


SCRIPTED = "that night he went down to the river and stood a long time on the bank " * 20
DIALOGUE = r"<p>“No,” she said.<\/p>\n<p>He went down to the river.<\/p>" * 30
PICTURES = "<p><img src='a.png'/></p>" * 6
STAND_INS = [
    "Enable JavaScript and cookies to continue",
    "503 Service Unavailable",
    "This chapter has been removed by the author.",
    "[Chapter content unavailable]",
    "Error: could not download chapter 2 (timeout).",
    "End of this sample book.",
]
GAPS = {
    **{
        f"stand-in-{n}.epub": (unlisted(chapter(1), chapter(2, f"<p>{t}</p>")), "missing-chapter")
        for n, t in enumerate(STAND_INS)
    },
    "one-bare-title.epub": (titled(Ice=PROSE, Thaw="", Rain=PROSE), "missing-chapter"),
    "last-bare-title.epub": (titled(Ice=PROSE, Thaw=PROSE, Rain=""), "missing-chapter"),
    "drawn-chapter.epub": (titled(Ice=PROSE * 3, Thaw=PICTURES, Rain=PROSE), "no-text"),
    "drawn-ending.epub": (
        unlisted(chapter(1, PROSE * 90), *[page("<img src='a'/>")] * 6),
        "no-text",
    ),
    "pdf-chapter.epub": (unlisted(chapter(1), books.pdf()), "missing-chapter"),
    "scans.html": (PROSE * 3 + PICTURES + PROSE, "no-text"),
    "scans.docx": (docx_of(f"<w:p><w:t>{STORY * 3}</w:t></w:p>" + "<a:blip/>" * 6), "no-text"),
    "scans.zip": (books.zipped({"a.txt": STORY, **{f"{n}.jpg": "" for n in range(30)}}), "no-text"),
    "binary.zip": (books.zipped({"a.txt": STORY, "b.wps": b"\1\2" * 9}), "missing-chapter"),
    "dialogue.html": (f'{PROSE}<script>show("{DIALOGUE}")</script>', "no-text"),
    "adults.html": ("<p>This blog may have posts only suitable for adults.</p>", "missing-chapter"),
    "members.html": ("<p>You need to be logged in to view this story.</p>", "missing-chapter"),
    "gone.html": ("<p>The story you are looking for does not exist.</p>", "missing-chapter"),
    "patron.html": (f"{PROSE}<p>Become a patron to unlock the rest.</p>", "missing-chapter"),
    "in-title.html": (f"<h1>The Mill (Chapter 1/12)</h1>{PROSE}", "excerpt"),
    "chapter-1.txt": ("Chapter 1 of 12: Ice\n\n" + STORY.replace("Chapter", "Say"), "excerpt"),
    "empty-file.epub": (listed([chapter(1), "", chapter(3)], "ABC"), "missing-chapter"),
    "scanned-chapter.epub": (
        listed([chapter(1), page("<img src='a'/>"), chapter(3)], ["One", "Chapter 2", "Three"]),
        "missing-chapter",
    ),
    "last-chapter.epub": (unlisted(chapter(1), chapter(2, "")), "missing-chapter"),
    "bare-titles.epub": (
        unlisted(*(chapter(t, PROSE * (t == "Ice"), "{}") for t in ("Ice", "Thaw", "Rain"))),
        "missing-chapter",
    ),
    "blank.txt": (
        STORY + "Chapter 4\n\n" + STORY.replace("Chapter ", "Chapter 1"),
        "missing-chapter",
    ),
    "failed.txt": (
        STORY + "Chapter 4\n\nFailed to download chapter: HTTP Error 503.\n",
        "missing-chapter",
    ),
    "locked.epub": (
        unlisted(chapter(1), chapter(2, "<p>This chapter is locked. Log in to keep reading.</p>")),
        "missing-chapter",
    ),
    "run-of-pictures.epub": (unlisted(chapter(1), *[PLATE] * 3, chapter(2), chapter(3)), "no-text"),
    "captions.epub": (unlisted(chapter(1), *[PLATE] * 8), "no-text"),
    "webcomic.html": ("<p>Thanks for reading, everyone!</p>" + "<img src=a.png>" * 9, "no-text"),
    "scan.docx": (docx_of("<w:p><w:r><w:t>My story.</w:t><a:blip/></w:r></w:p>"), "no-text"),
    "scans.pdf": (pdf_of([TEXT_PAGE] * 15 + [None] * 3 + [TEXT_PAGE] * 15), "no-text"),
    "frameset.html": (
        '<frameset><frame src="menu.html"><frame src="story.html">',
        "missing-chapter",
    ),
    "framed.html": (f'{PROSE}<iframe src="scene.html"></iframe>{PROSE}', "missing-chapter"),
    "framed.epub": (unlisted(page(f'{PROSE}<object data="gone.xhtml"/>')), "missing-chapter"),
    "loading.html": ('<h1>The Mill</h1><p>Loading…</p><script src="app.js"></script>', "no-text"),
    "scripted.html": (f'{PROSE}<script>show("{SCRIPTED}")</script>', "no-text"),
    "consent.html": (
        "<h1>Before you go on</h1><p>We and our partners use cookies to improve the site.</p>",
        "missing-chapter",
    ),
    "age.html": ("<p>You must be 18 or older to view this story.</p>", "missing-chapter"),
    "robot.html": ("<p>Checking your browser before you reach the site.</p>", "missing-chapter"),
    "teaser.html": (f"{PROSE * 5}<p>Subscribe to read the rest.</p>", "missing-chapter"),
    "wall.html": (
        f"<article>{PROSE * 5}</article><div class=modal>Sign in to continue reading</div>",
        "missing-chapter",
    ),
    "statistics.html": (f"<p>Rated: T - Chapters: 12 - Words: 40,000</p>{PROSE}", "excerpt"),
    "chapter-1.html": (f"<h2>Chapter 1 of 12</h2>{PROSE}", "excerpt"),
    "page-1.html": (f"{PROSE}<div>Page 1 of 5</div>", "excerpt"),
    "ao3.html": (books.ao3_html().replace("3/3", "9/?"), "excerpt"),
    "counts.txt": (f"Title: Mill\nRating: T\nChapters: 12\nWords: 40,000\n\n{STORY}", "excerpt"),
}
WHOLE = {
    "all-chapters.txt": "".join(f"Chapter {n} of 3\n\nShe went in by door {n}.\n\n" for n in "123"),
    "titled-parts.epub": titled(Winter="", Ice=PROSE, Spring="", Thaw=PROSE, **{"The End": ""}),
    "map.epub": titled(Ice=PROSE, Map="<img src='a'/>", Thaw=PROSE),
    "warning-page.epub": unlisted(page("<p>This book contains mature content.</p>"), chapter(1)),
    "moodboard.html": PICTURES + PROSE * 3,
    "emoji.html": PROSE * 3 + "<p>Bye" + "<img class=emoji src=a.png>" * 9,
    "share-buttons.html": f"<div>{PROSE * 3}</div><footer>{PICTURES}<p>Terms</p></footer>",
    "second-person.txt": "You are 18 when the letter comes, and you do not open it.\n",
    "with-cover.zip": books.zipped(
        {"a.txt": STORY, "cover.jpg": b"\1" * 9, "metadata.opf": "<a/>"}
    ),
    "illustrated.epub": unlisted(PLATE, chapter(1), PLATE, chapter(2), PLATE, PLATE, chapter(3)),
    "front-plates.epub": unlisted(*[PLATE] * 4, *(chapter(n, PROSE * 20) for n in (1, 2))),
    "cover.epub": listed([PLATE, chapter(1), page(""), page(PROSE)], ["Cover", "A", "B", ""]),
    "parts.epub": unlisted(
        page("<h1>Winter</h1>"), chapter(1), page("<h1>Spring</h1>"), chapter(2)
    ),
    "twice-headed.epub": unlisted(*(chapter(n, f"<p>Chapter {n}</p>{PROSE}") for n in (1, 2))),
    "own-numbers.txt": f"Chapter 1\n\nPrologue\n\n{STORY}",
    "bare-contents.txt": "Chapter 1\n\nChapter 2\n\nChapter 3\n\n" + STORY,
    "plates.pdf": pdf_of([None, *[TEXT_PAGE] * 6, None, *[TEXT_PAGE] * 6]),
    "video.html": f'{PROSE}<iframe src="https://www.youtube.com/embed/a"></iframe>{PROSE}',
    "advert.html": f'{PROSE}<div class="ad"><iframe src="a_files/x.html"></iframe></div>{PROSE}',
    "counted.html": f'{PROSE}<script src="count.js"></script><footer><iframe src="a"></iframe>',
    "commented.html": f'<div>{PROSE}</div><div id="comments"><p>Page 1 of 5</p>'
    "<p>This chapter is locked in my heart.</p></div>",
    "poem.html": "<p>The rain came down.</p><p>It did not stop.</p>",
    "banner.html": f'<div class="cookie-notice">We use cookies here.</div><div>{PROSE}</div>',
    "in-story.txt": STORY + "“We use cookies,” said the baker, “and never cake.”\n",
}


@pytest.mark.parametrize("name", GAPS)
def test_an_unread_part_is_reported(name):
    content, code = GAPS[name]
    assert problem(content, name) == code


@pytest.mark.parametrize("name", WHOLE)
def test_a_whole_story_is_not(name):
    assert problem(WHOLE[name], name) is None


def test_a_frame_is_read_in_its_place():
    scene = "<p>He died.</p>"
    saved = {
        "a.html": f'{PROSE}<iframe src="a_files/b.html"></iframe><p>End.',
        "a_files/b.html": scene,
    }
    written = f'{PROSE}<iframe srcdoc="{scene}"></iframe><p>End.'
    parts = [("a.html", saved["a.html"]), ("a_files/b.html", scene)]
    single = 'Content-Type: multipart/related; boundary="B"\n\n' + "".join(
        f"--B\nContent-Type: text/html\nContent-Location: http://a.invalid/{name}\n\n{text}\n"
        for name, text in parts
    )
    files = {"a.zip": books.zipped(saved), "a.html": written, "a.mht": single + "--B--\n"}
    for name, content in files.items():
        document = read(content, name)
        assert document.text.endswith("good.\n\nHe died.\n\nEnd.\n\n")
        assert document.unread is None
