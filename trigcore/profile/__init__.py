"""A reader's profile: her topics, the lowest level that she minds for each, and her corrections."""

import os
from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal

from trigcore.errors import SetupError
from trigcore.options import Topic, described
from trigcore.result import Level
from trigcore.validation import NO_UNKNOWN_FIELDS, validate

PATH_VARIABLE = "TRIGCORE_PROFILE"
FINGERPRINT = "^[0-9a-f]{32}$"


class ProfileError(SetupError):
    """The profile cannot be used. It is left as it is."""


@dataclass(frozen=True)
class OwnTopic:
    """What a profile says of a topic of the reader's own."""

    __pydantic_config__ = NO_UNKNOWN_FIELDS

    level: Level = "minor"
    words: tuple[str, ...] = ()
    exclude: tuple[str, ...] = ()


@dataclass(frozen=True)
class Correction:
    """A scene that the model got wrong or missed. Without `start` and `end`, the whole book."""

    __pydantic_config__ = NO_UNKNOWN_FIELDS

    action: Literal["dismiss", "add"]
    book: str = field(metadata={"pattern": FINGERPRINT})
    """The result's `fingerprint`, or its `digest` if it has none."""
    label: str = field(metadata={"min_length": 1})
    title: str | None = None
    start: int | None = described(None, "In code points, as in a passage.", ge=0, strict=True)
    end: int | None = described(None, "One past the last code point.", ge=0, strict=True)
    chapter: int | None = described(None, "Where an added scene starts.", ge=1, strict=True)
    level: Level | None = None

    def __post_init__(self) -> None:
        if (self.start is None) != (self.end is None) or (
            self.span and self.span[0] >= self.span[1]
        ):
            raise SetupError("A scene needs both `start` and `end`, with `start` the lower.")

    @property
    def span(self) -> tuple[int, int] | None:
        return None if self.start is None or self.end is None else (self.start, self.end)


@dataclass(frozen=True)
class Profile:
    """Its fields are the tables of the TOML file."""

    __pydantic_config__ = NO_UNKNOWN_FIELDS

    avoid: dict[str, Level] = field(default_factory=dict)
    """The lowest level that she minds, for each label."""
    topics: dict[str, OwnTopic] = field(default_factory=dict)
    corrections: tuple[Correction, ...] = ()

    def __post_init__(self) -> None:
        self.own_topics()  # checks their names and words

    def own_topics(self) -> tuple[Topic, ...]:
        return tuple(Topic(name, own.words, own.exclude) for name, own in self.topics.items())

    @classmethod
    def load(cls, path: str | os.PathLike[str] | None = None) -> "Profile":
        """Reads `path`, which must exist, or else the reader's usual file, which need not."""
        try:
            file = usual_path() if path is None else Path(path)
        except RuntimeError:  # there is no home folder, as in some sandboxes, and so no profile
            return cls()
        return parse_profile(read_text(file, may_be_absent=path is None), file)


def usual_path() -> Path:
    if named := os.environ.get(PATH_VARIABLE):
        return Path(named)
    from platformdirs import user_config_path

    return user_config_path("trigcore", appauthor=False, roaming=True) / "profile.toml"


def read_text(path: Path, may_be_absent: bool) -> str:
    try:
        return path.read_bytes().decode("utf-8-sig")
    except OSError as error:
        # A link that leads nowhere, as to an unmounted disk, is not an empty profile.
        if may_be_absent and isinstance(error, FileNotFoundError) and not path.is_symlink():
            return ""
        raise ProfileError(f"Cannot read the profile {path}: {error.strerror}.") from error
    except UnicodeDecodeError as error:
        raise ProfileError(f"The profile {path} is broken. Save it as UTF-8.") from error


def parse_profile(text: str, path: Path) -> Profile:
    if not text:
        return Profile()
    import tomllib

    try:
        return validate(Profile, tomllib.loads(text))
    except (tomllib.TOMLDecodeError, SetupError) as error:
        cause = str(error).rstrip(".")
        raise ProfileError(f"The profile {path} is broken. {cause}.") from error
