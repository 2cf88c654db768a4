"""Retakes the screenshots in docs/images. Needs `chromium` on PATH and the `test` extra."""

import argparse
import os
import shutil
import subprocess
import sys
from html import escape
from pathlib import Path
from tempfile import TemporaryDirectory

from trigcore.profile import PATH_VARIABLE
from trigcore.readers import read_bytes

ROOT = Path(__file__).resolve().parents[1]
sys.path.insert(0, str(ROOT / "tests" / "browser"))
from browser_harness import Browser, launch  # noqa: E402
from made_pages import WORK_URL, ao3_work  # noqa: E402

STORY = ROOT / "stories" / "the-mill.epub"
READING_STYLE = """<style>
  body { max-width: 640px; margin: 28px auto; color: #2a2a2a; font: 16px/1.5 Georgia, serif; }
  h2, h3 { font-weight: normal; text-align: center; }
  h2 { margin: 0; font-size: 30px; }
  dl, .landmark, blockquote { display: none; }
</style>"""

PAGES_STYLE = """<style>
  body { display: flex; gap: 4px; margin: 0; padding: 4px; background: #999; }
  iframe { width: 280px; height: 380px; padding: 15px 20px; border: 0; background: white; }
</style>"""


def write_shelf(paths: list[Path], model: str, topics: str, work: Path) -> Path:
    # Copies, so that the page names no folder of this machine.
    for path in paths:
        (shutil.copytree if path.is_dir() else shutil.copy)(path, work / path.name)
    report = work / "shelf.html"
    command = [sys.executable, "-m", "trigcore", "tag", *(path.name for path in paths)]
    options = ["--model", model, "--avoid", topics, "--output", str(report)]
    if subprocess.run([*command, *options], cwd=work).returncode > 1:
        sys.exit("The shelf could not be tagged.")
    return report


def shoot_shelf(browser: Browser, report: Path, image: Path) -> None:
    """Down to the end of the first row of books that hold a topic."""
    page = browser.open(report.as_uri()).page
    page.set_viewport_size({"width": 1240, "height": 4000})
    last = page.locator("section").last.locator("article").first
    last.locator("h2").wait_for()
    box = last.bounding_box()
    shown = {"x": 0, "y": 0, "width": 1240, "height": box["y"] + box["height"] + 10}
    page.screenshot(path=image, clip=shown)


def write_marked(model: str, topics: str, work: Path) -> Path:
    """Three pages side by side: a marked copy's first, one with a notice, and one with a cut."""
    for name, flags in (("marked", []), ("cut", ["--cut"])):
        copy = work / f"{name}.epub"
        command = [sys.executable, "-m", "trigcore", "mark", STORY, "--output", copy, *flags]
        subprocess.run([*command, "--model", model, "--avoid", topics], check=True)
        shutil.unpack_archive(copy, work / name, "zip")
    pages = "marked/trigcore-warnings", "marked/chapter-2", "cut/chapter-2"
    frames = "".join(f'<iframe scrolling="no" src="{page}.xhtml"></iframe>' for page in pages)
    (work / "pages.html").write_text(PAGES_STYLE + frames, encoding="utf-8")
    return work / "pages.html"


def shoot_marked(browser: Browser, pages: Path, image: Path) -> None:
    page = browser.open(pages.as_uri()).page
    page.set_viewport_size({"width": 976, "height": 418})
    for frame in page.main_frame.child_frames[1:]:
        frame.locator(".trigcore-notice").first.evaluate("notice => notice.scrollIntoView(false)")
    page.screenshot(path=image)


def shoot_extension(browser: Browser, topics: list[str], image: Path) -> None:
    story = read_bytes(STORY.read_bytes(), STORY.name)
    chapters = [
        "".join(f"<p>{escape(line)}</p>" for line in chapter.text.splitlines()[1:] if line)
        for chapter in story.chapters  # each opens with its title
    ]
    browser.choose(*topics)
    tab = browser.open(WORK_URL, ao3_work(*chapters, title=story.title) + READING_STYLE)
    tab.page.set_viewport_size({"width": 820, "height": 640})
    tab.answer()
    tab.click("Read with scenes folded")
    fold = tab.page.locator("trigcore-fold").first.bounding_box()
    shown = {"x": 0, "y": 0, "width": 820, "height": fold["y"] + 160}
    tab.page.screenshot(path=image, full_page=True, clip=shown)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("paths", nargs="*", type=Path, help="books to shelve beside stories/")
    parser.add_argument("--model", default="default")
    parser.add_argument("--avoid", default="suicide,animal-death", help="for the shelf")
    parser.add_argument(
        "--topics", default="animal-death,blood,self-harm", help="for the extension and the copy"
    )
    parser.add_argument("--output", type=Path, default=ROOT / "docs" / "images")
    options = parser.parse_args()
    model = str(Path(options.model).resolve()) if Path(options.model).is_dir() else options.model
    paths = [*(path.resolve() for path in options.paths), ROOT / "stories"]
    with TemporaryDirectory() as work, TemporaryDirectory() as browser_profile:
        # The user's own profile is neither shown nor changed.
        os.environ[PATH_VARIABLE] = str(Path(work, "profile.toml"))
        report = write_shelf(paths, model, options.avoid, Path(work))
        pages = write_marked(model, options.topics, Path(work))
        with launch(Path(browser_profile), model, device_scale_factor=1.5) as browser:
            shoot_shelf(browser, report, options.output / "shelf.png")
            shoot_marked(browser, pages, options.output / "marked.png")
            shoot_extension(browser, options.topics.split(","), options.output / "extension.png")


if __name__ == "__main__":
    main()
