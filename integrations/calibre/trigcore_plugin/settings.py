"""The engine's settings belong to this machine, and the layout to each library."""

from dataclasses import asdict, dataclass
from typing import Any

from calibre.utils.config import JSONConfig
from qt.core import QCheckBox, QComboBox, QFormLayout, QLabel, QLineEdit, QWidget

from .engine import Engine
from .marks import destinations
from .notes import notes_columns

NAMESPACE = "trigcore"
COLUMN_HINT = (
    "For a column of its own, open Preferences → Add your own columns, and add one of the type"
    " “Comma separated text, like tags”. Levels and places need one of the type “Long text”."
)
PROFILE_HINT = "Your topics are those of your profile. Change them with `trigcore profile`."

_machine = JSONConfig("plugins/trigcore")


def saved_engine() -> Engine:
    return Engine(**{key: _machine.get(key, value) for key, value in asdict(Engine()).items()})


@dataclass(frozen=True)
class Layout:
    """What is written to a library, and where."""

    destination: str = "tags"
    notes_column: str | None = None
    only_my_topics: bool = True


def saved_layout(db: Any) -> Layout | None:
    """None until the user has chosen a destination, and after its column is deleted."""
    destination = db.pref("destination", namespace=NAMESPACE)
    column = db.pref("notes_column", namespace=NAMESPACE)
    only_mine = db.pref("only_my_topics", Layout.only_my_topics, namespace=NAMESPACE)
    if destination not in destinations(db):
        return None
    return Layout(destination, column if column in notes_columns(db) else None, only_mine)


def _choice(headings: dict[Any, str], chosen: str | None) -> QComboBox:
    box = QComboBox()
    for field, heading in headings.items():
        box.addItem(heading, field)
    box.setCurrentIndex(list(headings).index(chosen))
    return box


class SettingsForm(QWidget):
    def __init__(self, db: Any) -> None:
        super().__init__()
        self._db = db
        engine, layout = saved_engine(), saved_layout(db) or Layout()

        self.destination = _choice(destinations(db), layout.destination)
        self.notes_column = _choice({None: "No column"} | notes_columns(db), layout.notes_column)
        self.only_my_topics = QCheckBox(
            "&Only my topics, if I have any: other warnings can spoil",
            checked=layout.only_my_topics,
        )
        self.sensitivity = QComboBox()
        self.sensitivity.addItems(["low", "normal", "high"])
        self.sensitivity.setCurrentText(engine.sensitivity)
        self.thorough = QCheckBox("&Thorough: slower, and misses less", checked=engine.thorough)
        self.command = QLineEdit(engine.command)
        self.model = QLineEdit(engine.model)

        form = QFormLayout(self)
        form.addRow("&Write warnings to:", self.destination)
        form.addRow("Levels and &places to:", self.notes_column)
        form.addRow("", QLabel(COLUMN_HINT, wordWrap=True))
        form.addRow("", self.only_my_topics)
        form.addRow("", QLabel(PROFILE_HINT, wordWrap=True))
        form.addRow("&Sensitivity:", self.sensitivity)
        form.addRow("", self.thorough)
        form.addRow("trigcore co&mmand:", self.command)
        form.addRow("Mode&l name or folder:", self.model)

    def save(self) -> None:
        layout = Layout(
            self.destination.currentData(),
            self.notes_column.currentData(),
            self.only_my_topics.isChecked(),
        )
        for name, value in asdict(layout).items():
            self._db.set_pref(name, value, namespace=NAMESPACE)
        engine = Engine(
            # Windows' "Copy as path" adds quotes.
            command=self.command.text().strip(' "') or Engine.command,
            model=self.model.text().strip(' "') or Engine.model,
            sensitivity=self.sensitivity.currentText(),
            thorough=self.thorough.isChecked(),
        )
        _machine.update(asdict(engine))
        _machine.commit()
