"""The engine's settings belong to this machine, and the destination to each library."""

from dataclasses import asdict
from typing import Any

from calibre.utils.config import JSONConfig
from qt.core import QCheckBox, QComboBox, QFormLayout, QLabel, QLineEdit, QWidget

from .engine import Engine
from .marks import destinations

NAMESPACE = "trigcore"
COLUMN_HINT = (
    "For a column of its own, open Preferences → Add your own columns, and add one of the type"
    " “Comma separated text, like tags”."
)

_machine = JSONConfig("plugins/trigcore")


def saved_engine() -> Engine:
    return Engine(**{key: _machine.get(key, value) for key, value in asdict(Engine()).items()})


def saved_destination(db: Any) -> str | None:
    """None until the user has chosen one, and after its column is deleted."""
    destination: str | None = db.pref("destination", namespace=NAMESPACE)
    return destination if destination in destinations(db) else None


class SettingsForm(QWidget):
    def __init__(self, db: Any) -> None:
        super().__init__()
        self._db = db
        engine = saved_engine()

        self.destination = QComboBox()
        for field, heading in destinations(db).items():
            self.destination.addItem(heading, field)
        self.destination.setCurrentIndex(self.destination.findData(saved_destination(db) or "tags"))
        self.sensitivity = QComboBox()
        self.sensitivity.addItems(["low", "normal", "high"])
        self.sensitivity.setCurrentText(engine.sensitivity)
        self.thorough = QCheckBox("&Thorough: slower, and misses less", checked=engine.thorough)
        self.command = QLineEdit(engine.command)
        self.model = QLineEdit(engine.model)

        form = QFormLayout(self)
        form.addRow("&Write warnings to:", self.destination)
        form.addRow("", QLabel(COLUMN_HINT, wordWrap=True))
        form.addRow("&Sensitivity:", self.sensitivity)
        form.addRow("", self.thorough)
        form.addRow("trigcore co&mmand:", self.command)
        form.addRow("Mode&l name or folder:", self.model)

    def save(self) -> None:
        self._db.set_pref("destination", self.destination.currentData(), namespace=NAMESPACE)
        engine = Engine(
            # Windows' "Copy as path" adds quotes.
            command=self.command.text().strip(' "') or Engine.command,
            model=self.model.text().strip(' "') or Engine.model,
            sensitivity=self.sensitivity.currentText(),
            thorough=self.thorough.isChecked(),
        )
        _machine.update(asdict(engine))
        _machine.commit()
