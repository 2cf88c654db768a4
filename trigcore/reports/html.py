"""A shelf as one self-contained page. It never gives chapter titles, which can spoil."""

from base64 import b64encode
from collections.abc import Iterable, Iterator, Sequence
from hashlib import sha256
from html import escape
from importlib.resources import files
from pathlib import PurePath
from string import Template
from typing import TextIO

from trigcore.avoid import answer_topics
from trigcore.reports.chapters import chapter_numbers, in_chapters
from trigcore.reports.terminal import counted, printable
from trigcore.result import Finding, Passage, Result

_STRIP_STEPS = 200
_STANCES = {
    "no-warnings-apply": "The author says that no archive warnings apply.",
    "chose-not-to-warn": "The author chose not to warn.",
}


def write(results: Iterable[Result], stream: TextIO) -> None:
    print(_opening(), file=stream, flush=True)
    count = 0
    not_assessed: tuple[str, ...] = ()
    models: set[str] = set()
    for result in results:
        if result.not_assessed and not not_assessed:
            not_assessed = result.not_assessed
            print(_not_assessed(not_assessed), file=stream)
        print("".join(_book(result)), file=stream, flush=True)
        count += 1
        models.add(result.model)
    # Until this footer exists, the style sheet shows a notice that the page is incomplete.
    end = " · ".join(filter(None, ["End of the report", counted(count, "book"), *sorted(models)]))
    print(f"</main><footer>{_text(end)}</footer></body></html>", file=stream, flush=True)


def _opening() -> str:
    assets = files(__package__)
    page, style, script = (
        assets.joinpath(f"shelf.{kind}").read_text("utf-8") for kind in ("html", "css", "js")
    )
    return Template(page).substitute(
        style=style, style_hash=_hash(style), script=script, script_hash=_hash(script)
    )


def _hash(source: str) -> str:
    return f"sha256-{b64encode(sha256(source.encode()).digest()).decode()}"


def _text(text: str) -> str:
    return escape(printable(text))


def _data(topics: Iterable[str]) -> str:
    """Topics for the script, one a line."""
    return "\n".join(map(_text, topics))


def _not_assessed(topics: Sequence[str]) -> str:
    return (
        f'<p id="not-assessed" data-topics="{_data(topics)}">'
        f"<b>Not assessed by this model, in any book:</b> {_text(', '.join(topics))}</p>"
    )


def _book(result: Result) -> Iterator[str]:
    # The filter takes any topic that is in neither list as unknown.
    answers = answer_topics(result, [*result.scores, *result.declared])
    found = _data(topic for topic, answer in answers.items() if answer.status == "found")
    absent = _data(topic for topic, answer in answers.items() if answer.status == "not found")
    yield f'<article class="{result.status}" data-found="{found}" data-absent="{absent}"><header>'
    name = result.title or PurePath(result.id).name or result.id
    yield f"<h2>{_text(name)}</h2>"
    if result.status != "error":
        chapters = f" · {counted(result.chapters, 'chapter')}" if result.chapters > 1 else ""
        yield f"<p>{counted(result.words, 'word')}{chapters}</p>"
    if name != result.id:
        yield f'<p class="id">{_text(result.id)}</p>'
    yield '</header><div class="findings">'
    if result.error:
        extent = "Not assessed" if result.status == "error" else "Only partly assessed"
        yield f'<p class="gap"><b>{extent}.</b> {_text(result.error.message)}</p>'
    if result.verdict:
        yield f"<p>Verdict: <b>{result.verdict.label}</b> ({result.verdict.score:.2f})</p>"
    yield from _answers(result)
    for finding in result.warnings:
        yield from _warning(finding, result)
    if result.status == "ok" and not result.warnings:
        yield '<p class="quiet">The model found no warnings.</p>'
    if result.declared:
        yield f"<p>Declared by the author: <b>{_text(', '.join(result.declared))}</b></p>"
    if result.tags.stance in _STANCES:
        yield f"<p>{_STANCES[result.tags.stance]}</p>"
    yield "</div></article>"


def _answers(result: Result) -> Iterator[str]:
    if not result.avoid:
        return
    yield '<ul class="answers" aria-label="Your topics">'
    for topic, answer in result.avoid.items():
        only_declared = answer.status == "found" and topic in result.declared
        note = " (declared; place unknown)" if only_declared and not answer.chapters else ""
        kind = answer.status.replace(" ", "-")
        yield f'<li class="{kind}">{_text(topic)}: <b>{answer.status}</b>{note}</li>'
    yield "</ul>"
    if result.skip_chapters and result.chapters > 1:
        chapters = chapter_numbers(result.skip_chapters, result)
        yield f"<p>Chapters to skip: <b>{_text(chapters)}</b></p>"


def _warning(finding: Finding, result: Result) -> Iterator[str]:
    label = _text(finding.label)
    passages = sorted(finding.passages, key=lambda passage: passage.start)
    note = " <em>not declared</em>" if finding.label in result.undeclared else ""
    yield f'<div class="warning" data-topic="{label}"><span class="topic">{label}{note}</span>'
    yield f'<span class="score" title="Score, from 0 to 1">{finding.score:.2f}</span>'
    if passages:
        yield _strip(passages, result)
        yield f'<span class="where">{_where(finding, passages[0], result)}</span>'
    if any(passage.quote for passage in passages):
        yield f"<details><summary>{counted(len(passages), 'quote')}</summary>"
        for passage in passages:
            chapter = (
                f"Chapter {chapter_numbers([passage.chapter], result)}, "
                if result.chapters > 1
                else ""
            )
            quote = _text(" ".join((passage.quote or "").split()))
            yield f"<h3>{_text(chapter)}{_percent(passage.start, result)} in</h3>"
            yield f"<blockquote>{quote}</blockquote>"
        yield "</details>"
    yield "</div>"


def _where(finding: Finding, first: Passage, result: Result) -> str:
    if result.chapters > 1:
        return _text(in_chapters(finding.chapters, result))
    return f"first at {_percent(first.start, result)}"


def _percent(offset: int, result: Result) -> str:
    return f"{100 * offset // result.characters}%"


def _strip(passages: Sequence[Passage], result: Result) -> str:
    """The book as a line. Marks that touch are joined, so its size has a limit."""
    marks: list[list[int]] = []
    for passage in passages:
        start = _STRIP_STEPS * passage.start // result.characters
        end = _STRIP_STEPS * (passage.end - 1) // result.characters + 1
        if marks and start <= marks[-1][1]:
            marks[-1][1] = max(marks[-1][1], end)
        else:
            marks.append([start, end])
    first, last = _percent(passages[0].start, result), _percent(passages[-1].end, result)
    return (
        f'<svg viewBox="0 -1 {_STRIP_STEPS} 2" preserveAspectRatio="none" role="img" aria-label="'
        f'{counted(len(passages), "passage")}, between {first} and {last} of the way through">'
        f'<path d="{"".join(f"M{start} 0H{end}" for start, end in marks)}"/></svg>'
    )
