"""The options that `tag` and `mark` share: the reader's question, and the model that answers it."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import TYPE_CHECKING, Annotated

import typer

from trigcore.frontends.cli.common import (
    Avoid,
    DeviceOption,
    Models,
    NoProfile,
    ProfileFile,
    SensitivityOption,
    Thorough,
    Threads,
    load_profile,
    split_labels,
)
from trigcore.options import Options, Topic, description_of

if TYPE_CHECKING:
    from trigcore.profile import Profile
    from trigcore.tagger import Tagger


@dataclass
class ReadingOptions:
    avoid: Avoid = None
    topics: Annotated[
        list[str] | None,
        typer.Option("--topic", metavar="NAME", help=f"{description_of('topics')} Repeatable."),
    ] = None
    sensitivity: SensitivityOption = "normal"
    thorough: Thorough = False
    profile: ProfileFile = None
    no_profile: NoProfile = False
    models: Models = None
    threads: Threads = None
    device: DeviceOption = "auto"

    def options(self, quotes: bool = False) -> Options:
        avoid, topics = split_labels(self.avoid or ()), map(Topic, self.topics or ())
        return Options(self.sensitivity, tuple(avoid), tuple(topics), self.thorough, quotes)

    def load_profile(self) -> "Profile | None":
        return load_profile(self.profile, self.no_profile)

    def load_tagger(self) -> "Tagger":
        return self.tagger_maker()()

    def tagger_maker(self, quotes: bool = False) -> Callable[..., "Tagger"]:
        """It holds the profile as it is now, and can be pickled."""
        from trigcore.tagger import Tagger

        return partial(
            Tagger,
            self.models or "default",
            **vars(self.options(quotes)),
            profile=self.load_profile(),
            threads=self.threads,
            device=self.device,
        )
