"""Real books, marked and cut, judged by epubcheck."""

import os
import random
import re
import shutil
import subprocess
from collections import Counter
from pathlib import Path

import pytest
from copies import AWKWARD, AWKWARD_SCENES, Opened, marked, source_of, valid_epub

from trigcore.readers import read_bytes

EPUBCHECK = Path("/usr/share/java/epubcheck.jar")


@pytest.fixture(scope="module")
def errors_in(tmp_path_factory):
    if not (EPUBCHECK.exists() and shutil.which("javac")):
        give_up = pytest.fail if os.environ.get("CI") else pytest.skip
        give_up("this needs Debian's epubcheck and a JDK")
    book = tmp_path_factory.mktemp("epubcheck") / "book.epub"
    quick = ["-XX:TieredStopAtLevel=1", "-XX:+UseSerialGC", "-Xss8m"]
    command = ["java", *quick, "-cp", EPUBCHECK, Path(__file__).with_name("Check.java")]
    with subprocess.Popen(
        command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True
    ) as java:

        def check(content):
            book.write_bytes(content)
            print(book, file=java.stdin, flush=True)
            return list(iter(lambda: next(java.stdout), "done\n"))

        yield check


def scenes_in(document):
    """Spans that start and end anywhere, the book's first and last words among them."""
    length = document.characters
    starts = [0, *random.Random(0).choices(range(length), k=6), max(length - 200, 0)]
    size = min(2000, length // 20 + 5)
    return [("death", "moderate", start, min(start + size, length)) for start in starts]


def test_the_check_sees_an_error(errors_in):
    [error] = errors_in(valid_epub('<p><a href="#nowhere">Go</a></p>'))
    assert error.startswith("RSC-012")


@pytest.mark.parametrize("cut", [False, True])
def test_awkward_markup_stays_valid(errors_in, cut):
    assert errors_in(marked(AWKWARD, *AWKWARD_SCENES, cut=cut).content) == []


def test_every_shared_epub(shared_data, errors_in):
    paths = sorted((shared_data / "files").rglob("*.epub"))
    for path in paths:
        content = path.read_bytes()
        document = read_bytes(content, path.name)
        source, scenes = Opened(content), scenes_in(document)
        copy, cut = marked(content, *scenes), marked(content, *scenes, cut=True)
        assert copy.notices and cut.notices, path.name
        if "haruko" in path.name:  # a comic, whose text only stands in for its pictures
            letters = copy.letters
            assert all(word in letters for word in document.text.split())
            assert "not its pictures or its layout" in copy.first_page
            copy = marked(content)
        assert copy.letters == source.letters != cut.letters, path.name
        assert source_of(copy.content).document.text == document.text, path.name
        for file, item in source.items.items():
            if "xml" not in item.get("media-type") and file in source.files:
                assert copy.files[file] == source.files[file]
        found = [errors_in(each.content) for each in (copy, cut)]
        if any(found):
            allowed = Counter(error.split()[0] for error in errors_in(content))
            for errors in found:
                assert not Counter(error.split()[0] for error in errors) - allowed, (path, errors)
    assert len(paths) > 10


@pytest.mark.parametrize(
    "name", ["alice-in-wonderland.docx", "lorem_calibre.pdf", "se_epictetus.azw3"]
)
def test_other_formats_lose_no_word(shared_data, errors_in, name):
    content = (shared_data / "files" / "other" / name).read_bytes()
    document = read_bytes(content, name)
    copy = marked(content, *scenes_in(document), name=name)
    words = Counter(re.findall(r"\w+", " ".join([document.text, *document.asides])))
    pages = (re.sub("<[^>]*>", " ", copy.files[file].decode()) for file in copy.spine)
    assert not words - Counter(re.findall(r"\w+", " ".join(pages)))
    if name.endswith("docx"):
        assert errors_in(copy.content) == []
