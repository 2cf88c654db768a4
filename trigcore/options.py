"""The options that change a result. The library, command, host and server all take these."""

from dataclasses import dataclass, field
from typing import Annotated, Any, Literal, get_args

from trigcore.errors import SetupError
from trigcore.validation import NO_UNKNOWN_FIELDS

Sensitivity = Literal["low", "normal", "high"]
SENSITIVITIES: tuple[Sensitivity, ...] = get_args(Sensitivity)

# Names come back in the host's replies, whose size is limited.
LONGEST_NAME = 200
MOST_NAMES = 200
MOST_BOOK_WORDS = 10**9


def described(default: Any, description: str, **constraints: object) -> Any:
    """A dataclass field. `--help` and OpenAPI show its description; pydantic checks the rest."""
    return field(default=default, metadata={"description": description, **constraints})


def _as_tuple(values: Any) -> tuple[Any, ...]:
    return (values,) if isinstance(values, str | Topic) else tuple(values)


def _check_names(what: str, names: tuple[str, ...]) -> None:
    if len(names) > MOST_NAMES:
        raise SetupError(f"There may be {MOST_NAMES} {what}s at most.")
    if not all(isinstance(n, str) and n.strip() and len(n) <= LONGEST_NAME for n in names):
        raise SetupError(f"A {what} must be a string of 1 to {LONGEST_NAME} characters.")


@dataclass(frozen=True)
class Topic:
    """A topic of the reader's own, which is searched for by meaning."""

    __pydantic_config__ = NO_UNKNOWN_FIELDS

    name: str
    words: tuple[str, ...] = described((), "More words to search for.")
    exclude: tuple[str, ...] = described((), "Related words that must not be searched for.")

    def __post_init__(self) -> None:
        _check_names("topic", (self.name,))
        for name in ("words", "exclude"):
            object.__setattr__(self, name, _as_tuple(getattr(self, name)))
            _check_names("word", getattr(self, name))

    def __str__(self) -> str:
        changes = [f"+{word}" for word in self.words] + [f"-{word}" for word in self.exclude]
        return f"{self.name} ({', '.join(changes)})" if changes else self.name


class _OrName:
    """Tells pydantic that a bare name stands for a `Topic`."""

    @staticmethod
    def __get_pydantic_core_schema__(source: Any, handler: Any) -> Any:
        from pydantic import BeforeValidator

        widen = BeforeValidator(
            lambda topic: {"name": topic} if isinstance(topic, str) else topic,
            json_schema_input_type=str | Topic,
        )
        return widen.__get_pydantic_core_schema__(source, handler)


@dataclass(frozen=True)
class Options:
    """What a reader asks of the model."""

    __pydantic_config__ = NO_UNKNOWN_FIELDS

    sensitivity: Sensitivity = described(
        "normal", "low: fewer false alarms. high: fewer misses, and passing mentions too."
    )
    avoid: tuple[str, ...] = described(
        (), "Labels to avoid. Each is answered: found, possible, not found or unknown."
    )
    topics: tuple[Annotated[Topic, _OrName], ...] = described(
        (), "Topics of your own, searched for by meaning, and answered as labels to avoid are."
    )
    thorough: bool = described(False, "Read as closely as possible for every label.", strict=True)
    quotes: bool = described(False, "Add each passage's text.", strict=True)
    book_words: int = described(
        0,
        "If the text is part of a book, about how many words the book has. It is judged as there.",
        ge=0,
        le=MOST_BOOK_WORDS,
    )

    def __post_init__(self) -> None:
        if self.sensitivity not in SENSITIVITIES:
            raise SetupError(f"The sensitivity must be one of: {', '.join(SENSITIVITIES)}.")
        if not 0 <= self.book_words <= MOST_BOOK_WORDS:
            raise SetupError(f"book_words must be from 0 to {MOST_BOOK_WORDS:,}.")
        topics = (t if isinstance(t, Topic) else Topic(t) for t in _as_tuple(self.topics))
        object.__setattr__(self, "topics", tuple({topic.name: topic for topic in topics}.values()))
        object.__setattr__(self, "avoid", tuple(dict.fromkeys(_as_tuple(self.avoid))))
        _check_names("label", self.avoid)
        _check_names("topic", tuple(topic.name for topic in self.topics))

    @property
    def asked(self) -> tuple[str, ...]:
        """The names that get an answer in `Result.avoid`."""
        return (*self.avoid, *(topic.name for topic in self.topics))

    def as_flags(self) -> dict[str, str | bool]:
        """The options that are not the default, as the command spells them."""
        flags: dict[str, str | bool] = {
            "sensitivity": self.sensitivity != "normal" and self.sensitivity,
            "avoid": ",".join(self.avoid),
            "topic": "; ".join(map(str, self.topics)),
            "thorough": self.thorough,
            "quotes": self.quotes,
        }
        return {name: value for name, value in flags.items() if value}


def description_of(option: str) -> str:
    return str(Options.__dataclass_fields__[option].metadata["description"])
