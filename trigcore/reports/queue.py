"""A moderator's queue as one page: posts by verdict, gravest first, with telling words marked."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from shutil import copyfileobj
from tempfile import SpooledTemporaryFile
from typing import TextIO

from trigcore.labels import CALL_TO_VIOLENCE
from trigcore.reports.markup import as_text, asset, opening
from trigcore.reports.terminal import counted
from trigcore.result import Finding, Result

_TITLE = "Moderation queue"
_SECTIONS = {
    "dangerous": "Dangerous",
    "hate": "Hate",
    "unjudged": "Not fully assessed",
    "neither": "Neither",
}
# Most posts are harmless and need no sorting, so beyond this many characters they wait on disk.
_IN_MEMORY = 1 << 24


def write(results: Iterable[Result], stream: TextIO) -> None:
    head = opening(_TITLE, "posts", asset("queue.css"))
    print(f"{head}<h1>{_TITLE}</h1>\n<main>", file=stream, flush=True)
    counts: Counter[str] = Counter()
    ranked: dict[str, list[tuple[float, str]]] = defaultdict(list)
    models: set[str] = set()
    has_text = False
    with SpooledTemporaryFile(_IN_MEMORY, "w+", encoding="utf-8") as harmless:
        try:
            for result in results:
                section, markup = _section(result), "".join(_post(result))
                if section == "neither":
                    harmless.write(markup)
                else:
                    ranked[section].append((result.verdict.score if result.verdict else 0, markup))
                counts[section] += 1
                models.add(result.model)
                has_text |= result.post is not None
        finally:  # a run that is stopped still shows what it found
            stream.write(_summary(counts, has_text))
            for section in filter(counts.get, _SECTIONS):
                fold = f'<details id="{section}"{" open" * (section != "neither")}>'
                heading = f"{_SECTIONS[section]} <span>{counts[section]:,}</span>"
                print(f"{fold}<summary>{heading}</summary>", file=stream)
                if section == "neither":
                    harmless.seek(0)
                    copyfileobj(harmless, stream)
                gravest_first = sorted(ranked[section], key=lambda post: -post[0])
                stream.writelines(markup for _, markup in gravest_first)
                print("</details>", file=stream, flush=True)
    # Until this footer exists, the style sheet shows a notice that the page is incomplete.
    end = " · ".join(filter(None, [counted(counts.total(), "post"), *sorted(models)]))
    advice = "A model misses some posts and flags harmless ones. Read each before you act."
    print(f"</main><footer><p>{advice}</p><p>{as_text(end)}</p></footer>", file=stream)
    print("</body></html>", file=stream, flush=True)


def _section(result: Result) -> str:
    if result.verdict and (result.is_hateful or result.status == "ok"):
        return result.verdict.label
    return "unjudged"


def _summary(counts: Counter[str], has_text: bool) -> str:
    links = "".join(
        f'<a href="#{section}" class="{section}"><b>{counts[section]:,}</b> {name.lower()}</a>'
        for section, name in _SECTIONS.items()
        if counts[section]
    )
    hint = "<p>To see the posts here, run it again with <code>--quotes</code>.</p>"
    return f"<nav>{links}</nav>{hint * (not has_text)}\n"


def _post(result: Result) -> Iterator[str]:
    yield f'<article class="{result.status}"><header>'
    if result.verdict and result.is_hateful:
        yield f'<b title="Score">{result.verdict.score:.2f}</b>'
    yield f'<p class="id">{as_text(result.id)}</p></header>'
    if result.post is not None:
        yield f'<blockquote lang="id">{"".join(_marked(result.post, result.warnings))}</blockquote>'
    if result.findings:
        yield "<ul>"
        for finding in result.warnings:
            yield f"<li{_kind([finding.label])}>{as_text(finding.label)}</li>"
        yield "".join(f"<li>{as_text(each.label)} (possible)</li>" for each in result.possible)
        yield "</ul>"
    if result.error:
        yield f'<p class="gap">{as_text(result.error.message)}</p>'
    yield "</article>\n"


def _marked(post: str, findings: Iterable[Finding]) -> Iterator[str]:
    labels: dict[tuple[int, int], list[str]] = defaultdict(list)
    for finding in findings:
        for passage in finding.passages:
            labels[passage.start, passage.end].append(finding.label)
    done = 0
    for (start, end), own in sorted(labels.items()):
        if start >= done:
            yield _lines(post[done:start])
            title = as_text(", ".join(own))
            yield f'<mark{_kind(own)} title="{title}">{_lines(post[start:end])}</mark>'
            done = end
    yield _lines(post[done:])


def _kind(labels: list[str]) -> str:
    return ' class="call"' * (CALL_TO_VIOLENCE in labels)


def _lines(text: str) -> str:
    return "<br>".join(map(as_text, text.replace("\t", " ").replace("\r", "").split("\n")))
