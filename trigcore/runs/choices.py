"""The options that change a result."""

from dataclasses import dataclass
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from trigcore.readers import Columns
    from trigcore.runtime.bundle import Sensitivity


@dataclass(frozen=True)
class Choices:
    """Named as the Tagger names them."""

    sensitivity: "Sensitivity"
    avoid: tuple[str, ...]
    thorough: bool
    quotes: bool

    def as_flags(self, columns: "Columns") -> dict[str, str | bool]:
        """Those that are not the default, as the command spells them."""
        flags: dict[str, str | bool | None] = {
            "sensitivity": self.sensitivity != "normal" and self.sensitivity,
            "avoid": ",".join(self.avoid),
            "thorough": self.thorough,
            "quotes": self.quotes,
            "text-column": columns.text,
            "id-column": columns.id,
        }
        return {name: value for name, value in flags.items() if value}
