"""A shelf as one self-contained page. Its script sorts the books by the reader's topics."""

import json
from base64 import b64encode
from collections.abc import Iterable, Iterator
from html import escape
from itertools import chain
from pathlib import PurePath
from typing import Any, TextIO

from trigcore.reports import queue
from trigcore.reports.answers import STANCES, closely_read, say_answer, searched_for
from trigcore.reports.covers import thumbnail
from trigcore.reports.markup import as_text, asset, opening
from trigcore.reports.places import Places
from trigcore.reports.scenes import Skips, extent, graded_findings, join_passages, rank
from trigcore.reports.terminal import counted
from trigcore.result import Finding, Result

# Errors that a file of posts may well open with, and that do not say what kind of text follows.
_OF_POSTS = ("language", "no-text", "bad-row")


def write(results: Iterable[Result], stream: TextIO) -> None:
    """Posts get the moderator's queue instead. The first result nearly always tells which."""
    results, first = iter(results), list[Result]()
    try:
        for result in results:
            first.append(result)
            in_doubt = result.status == "error" and result.error and result.error.code in _OF_POSTS
            if result.verdict or result.post is not None or not in_doubt:
                break
    except BaseException:
        print(_opening(), file=stream, flush=True)  # which says that the page is incomplete
        raise
    are_posts = any(result.verdict or result.post is not None for result in first)
    (queue.write if are_posts else _write_shelf)(chain(first, results), stream)


def _write_shelf(results: Iterable[Result], stream: TextIO) -> None:
    print(_opening(), file=stream, flush=True)
    count = 0
    models: set[str] = set()
    not_assessed: dict[str, None] = {}
    last_reading: dict[str, Any] = {}
    for result in results:
        # How a book was read seldom changes, so it is given only when it does.
        reading = {
            key: new for key, new in _reading(result).items() if new != last_reading.get(key)
        }
        last_reading |= reading
        print("".join(_book(result, reading)), file=stream, flush=True)
        count += 1
        models.add(result.model)
        not_assessed |= dict.fromkeys(result.not_assessed)
    # Until this footer exists, the style sheet shows a notice that the page is incomplete.
    print("</main><footer>", file=stream)
    if not_assessed:
        print(
            f"<p>Not assessed by this model: {as_text(', '.join(not_assessed))}.</p>", file=stream
        )
    end = " · ".join(filter(None, ["End of the report", counted(count, "book"), *sorted(models)]))
    print(f"<p>A model can miss things. {as_text(end)}</p>", file=stream)
    print("</footer></body></html>", file=stream, flush=True)


def _opening() -> str:
    head = opening("Your shelf", "books", asset("shelf.css"), asset("shelf.js"))
    return head + asset("shelf.html")


def _reading(result: Result) -> dict[str, Any]:
    return {
        "asked": [[topic, rank(answer.minds)] for topic, answer in result.avoid.items()],
        "assessed": list(result.scores),
        "unassessed": list(result.not_assessed),
        "close": closely_read(result),
        "searched": searched_for(result),
    }


def _facts(result: Result, places: Places) -> dict[str, Any]:
    """What the script needs. Findings are in the order of the card's rows."""

    def is_folded(graded: tuple[Finding, bool]) -> bool:
        return graded[0].label not in result.avoid

    findings = [
        [
            finding.label,
            int(is_possible),
            rank(finding.level),
            [
                [scene.start, scene.end - scene.start, rank(scene.level), scene.chapter]
                for scene in join_passages(finding.passages)
            ],
        ]
        for finding, is_possible in sorted(graded_findings(result), key=is_folded)
    ]
    return {
        "words": result.words,
        "characters": result.characters,
        "declared": result.declared,
        "answers": [[answer.status, answer.reason] for answer in result.avoid.values()],
        "chapters": places.names,
        "findings": findings,
    }


def _book(result: Result, reading: dict[str, Any]) -> Iterator[str]:
    places = Places(result)
    facts = json.dumps(reading | _facts(result, places), separators=(",", ":"))
    in_single_quotes = escape(facts, quote=False).replace("'", "&#39;")
    yield f"<article class=\"{result.status}\" data-facts='{in_single_quotes}'>"
    yield from _heading(result)
    yield '<div class="body">'
    if result.error:
        gap = "Not assessed" if result.status == "error" else "Only partly assessed"
        yield f'<p class="gap"><b>{gap}.</b> {as_text(result.error.message)}</p>'
    if result.verdict:
        yield f"<p>Verdict: <b>{result.verdict.label}</b> ({result.verdict.score:.2f})</p>"
    findings = graded_findings(result)
    rows = [
        (each.label in result.avoid, _row(each, maybe, result, places)) for each, maybe in findings
    ]
    yield f'<ul class="yours">{"".join(row for is_asked, row in rows if is_asked)}</ul>'
    yield f'<div class="answers">{"".join(_answers(result))}</div>'
    if findings or result.declared or result.tags.stance in STANCES:
        fold = "<summary>Other warnings (spoilers)" if result.avoid else "<summary>Warnings"
        yield f'<details class="others"{" open" * (not result.avoid)}>{fold}</summary>'
        yield f"<ul>{''.join(row for is_asked, row in rows if not is_asked)}</ul>"
        if result.declared:
            yield f"<p>Declared by the author: <b>{as_text(', '.join(result.declared))}</b></p>"
        if result.tags.stance in STANCES:
            yield f"<p>{STANCES[result.tags.stance]}</p>"
        yield "</details>"
    if result.status == "ok" and not findings and not result.is_hateful:
        yield '<p class="quiet">No warnings found.</p>'
    yield "</div></article>"


def _heading(result: Result) -> Iterator[str]:
    if cover := thumbnail(result):
        source = f"data:image/webp;base64,{b64encode(cover).decode()}"
        yield f'<img class="cover" alt="" loading="lazy" src="{source}">'
    name = result.title or PurePath(result.id).name or result.id
    yield f"<header><h2>{as_text(name)}</h2>"
    if result.author:
        yield f'<p class="author">{as_text(result.author)}</p>'
    if result.status != "error":
        chapters = f" · {counted(result.chapters, 'chapter')}" if result.chapters > 1 else ""
        yield f"<p>{counted(result.words, 'word')}{chapters}</p>"
    if name != result.id:
        yield f'<p class="id">{as_text(result.id)}</p>'
    yield "</header>"


def _answers(result: Result) -> Iterator[str]:
    """For a browser without JavaScript. The script writes its own, for whatever is ticked."""
    for topic in result.avoid:
        yield f"<p>{as_text(topic)}: <b>{say_answer(topic, result)}</b></p>"
    if (skips := Skips(result)).scenes:
        yield f"<p>To skip: <b>{skips}</b></p>"


def _row(finding: Finding, is_possible: bool, result: Result, places: Places) -> str:
    grade = ", ".join(filter(None, ["possible" * is_possible, finding.level])) or "found"
    details = [
        "" if result.verdict else extent(finding, result),  # a post has words, not scenes
        places.of_finding(finding),
        "not declared by the author" * (finding.label in result.undeclared),
    ]
    return (
        f'<li class="{"possible" if is_possible else finding.level or "found"}">'
        f"<b>{as_text(finding.label)}</b> <i>{grade}</i>"
        f"<p>{as_text(' · '.join(filter(None, details)))}</p>"
        f"{''.join(_quotes(finding, places))}</li>"
    )


def _quotes(finding: Finding, places: Places) -> Iterator[str]:
    quoted = sorted((p for p in finding.passages if p.quote), key=lambda passage: passage.start)
    if not quoted:
        return
    yield f"<details><summary>{counted(len(quoted), 'quote')}</summary>"
    for passage in quoted:
        yield f"<h3>{as_text(places.of_stretch(passage.chapter, passage.start, passage.end))}</h3>"
        yield f"<blockquote>{as_text(' '.join((passage.quote or '').split()))}</blockquote>"
    yield "</details>"
