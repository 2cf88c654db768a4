"""`trigcore profile`."""

import json
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from trigcore.errors import SetupError
from trigcore.frontends.cli.common import Models, ProfileFile, TableOrJson, say, split_labels
from trigcore.reports.terminal import printable
from trigcore.result import Level

if TYPE_CHECKING:
    from trigcore.frontends.cli.scenes import Book
    from trigcore.profile import Correction, Profile
    from trigcore.profile.editing import Editor

app = typer.Typer(help="Show and change your topics and corrections.", no_args_is_help=True)

Minds = Annotated[Level, typer.Option(help="The lowest level that you mind.")]
Words = Annotated[list[str] | None, typer.Option(metavar="A,B", help="More words to search for.")]
Excluded = Annotated[list[str] | None, typer.Option(metavar="A,B", help="Words to leave out.")]
BookArgument = Annotated[
    str, typer.Argument(metavar="BOOK", help="The file, or its result's fingerprint.")
]
Label = Annotated[str, typer.Argument(metavar="LABEL", help="A label, or one of your own topics.")]
Chapter = Annotated[
    int | None, typer.Option(min=1, metavar="N", help="The Nth chapter, as results count them.")
]
Quote = Annotated[str | None, typer.Option(metavar="WORDS", help="Some words of the scene.")]
Span = Annotated[str | None, typer.Option(metavar="START-END", help="A passage's offsets.")]


@app.command()
def show(
    format: TableOrJson = "table",
    profile: ProfileFile = None,
) -> None:
    """Print your profile, and where it is."""
    from trigcore.profile import Profile

    loaded = Profile.load(profile)
    if format == "json":
        print(json.dumps({"path": str(_path(profile))} | asdict(loaded)))
    else:
        print(*map(printable, [str(_path(profile)), *_lines(loaded)]), sep="\n")


@app.command()
def edit(profile: ProfileFile = None) -> None:
    """Open your profile in a text editor."""
    from trigcore.profile import Profile
    from trigcore.profile.editing import open_in_editor

    open_in_editor(_path(profile))
    Profile.load(profile)  # names any mistake at once


@app.command()
def avoid(
    labels: Annotated[list[str], typer.Argument(metavar="LABEL...", help="Or everyday names.")],
    level: Minds = "minor",
    profile: ProfileFile = None,
    models: Models = None,
) -> None:
    """Add labels to your list, or change their level."""
    added = _editor(profile, models).avoid(split_labels(labels), level)
    say(f"Avoiding {', '.join(added)}, from {level} up.")


@app.command()
def topic(
    name: Annotated[str, typer.Argument(help='Such as "car crash".')],
    words: Words = None,
    exclude: Excluded = None,
    level: Annotated[Level | None, typer.Option(help="The lowest level that you mind.")] = None,
    profile: ProfileFile = None,
) -> None:
    """Add a topic of your own, or change it. An option that you leave out stays as it was."""
    _editor(profile, None).set_topic(
        name, level, words and split_labels(words), exclude and split_labels(exclude)
    )
    say(f"Searching for {name}.")


@app.command()
def remove(
    name: Annotated[str, typer.Argument(help="A label, or one of your own topics.")],
    profile: ProfileFile = None,
) -> None:
    """Take a topic off your list."""
    _editor(profile, None).remove(name)
    say(f"Removed {name}.")


@app.command()
def dismiss(
    book: BookArgument,
    label: Label,
    chapter: Chapter = None,
    quote: Quote = None,
    span: Span = None,
    profile: ProfileFile = None,
    models: Models = None,
) -> None:
    """Mark a scene as a false alarm. If you name no place, the label in the whole book."""
    editor, opened = _editor(profile, models), _open(book)
    label, place = editor.topic_named(label), opened.find(chapter, quote, None, span)
    if place and not span:
        scenes = opened.scenes_touching(place, label, editor.read(), models or ["default"])
        editor.correct(*(opened.correction("dismiss", label, scene) for scene in scenes))
        say(f"Dismissed {len(scenes)} scene{'s' * (len(scenes) > 1)} of {label}.")
    else:
        editor.correct(opened.correction("dismiss", label, place))
        say(f"Dismissed {label} {'there' if place else 'in the whole book'}.")


@app.command()
def add(
    book: BookArgument,
    label: Label,
    chapter: Chapter = None,
    quote: Quote = None,
    until: Annotated[
        str | None, typer.Option(metavar="WORDS", help="With --quote: words at the scene's end.")
    ] = None,
    span: Span = None,
    level: Annotated[Level | None, typer.Option(help="How bad the scene is.")] = None,
    profile: ProfileFile = None,
    models: Models = None,
) -> None:
    """Add a scene that was missed. If you name no place, the book just gets the warning."""
    editor, opened = _editor(profile, models), _open(book)
    label, place = editor.topic_named(label), opened.find(chapter, quote, until, span)
    editor.correct(opened.correction("add", label, place, level))
    say(f"Added {label}.")


@app.command()
def undo(
    book: BookArgument,
    label: Annotated[str | None, typer.Argument(help="Only this label's.")] = None,
    profile: ProfileFile = None,
) -> None:
    """Drop your corrections to a book."""
    dropped = _editor(profile, None).undo(_open(book).fingerprint, label)
    if not dropped:
        raise SetupError("There is no such correction. `trigcore profile show` lists them.")
    say(f"Dropped {dropped} correction{'s' * (dropped > 1)}.")


def _path(profile: Path | None) -> Path:
    from trigcore.profile import usual_path

    return profile or usual_path()


def _editor(profile: Path | None, models: list[str] | None) -> "Editor":
    from trigcore.ensemble import Labels, open_bundles
    from trigcore.profile.editing import Editor

    return Editor(_path(profile), Labels(open_bundles(models)).names if models else ())


def _open(book: str) -> "Book":
    from trigcore.frontends.cli.scenes import Book

    return Book(book)


def _lines(profile: "Profile") -> list[str]:
    lines = [f"  avoid {label}, from {level} up" for label, level in profile.avoid.items()]
    for own in profile.own_topics():
        lines.append(f"  search for {own}, from {profile.topics[own.name].level} up")
    return lines + list(map(_describe, profile.corrections)) or ["  It is empty."]


def _describe(correction: "Correction") -> str:
    place = "{}-{}".format(*correction.span) if correction.span else "the whole book"
    book = f"{correction.title} ({correction.book})" if correction.title else correction.book
    return f"  {correction.action} {correction.label} in {book}: {place}"
