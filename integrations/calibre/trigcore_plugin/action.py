"""The toolbar button, and the background job that it starts."""

from functools import partial
from html import escape
from queue import Queue
from threading import Event
from typing import Any

from calibre.gui2 import Dispatcher, error_dialog, info_dialog, warning_dialog
from calibre.gui2.actions import InterfaceAction
from calibre.gui2.threaded_jobs import ThreadedJob
from qt.core import QDialog, QDialogButtonBox, Qt, QTextBrowser, QVBoxLayout

from .books import assess_books
from .engine import Engine
from .marks import forget_deletions, write_marks
from .notes import saved_notes, write_notes
from .outcome import Outcome
from .settings import Layout, saved_engine, saved_layout
from .summary import details, headline

TITLE = "Trigger warnings"


class FindWarnings(InterfaceAction):
    name = "trigcore"
    action_spec = (TITLE, "dialog_warning.png", "Find trigger warnings in the selected books", ())
    action_type = "current"
    action_add_menu = True
    action_menu_clone_qaction = "Find in the selected books"
    dont_add_to = frozenset({"context-menu-device", "menubar-device", "toolbar-device"})

    def genesis(self) -> None:
        self.qaction.triggered.connect(self.start)
        for name, text, icon, triggered in (
            ("notes", "Show levels and places", "dialog_information.png", self.show_notes),
            ("restore", "Find again, with deleted values", "edit-undo.png", self.restore),
            ("settings", "Settings…", "config.png", self.configure),
        ):
            self.create_menu_action(self.qaction.menu(), name, text, icon, triggered=triggered)
        self._refresh_from_job = Dispatcher(self._refresh)

    def location_selected(self, location: str) -> None:
        self.qaction.setEnabled(location == "library")
        self.menuless_qaction.setEnabled(location == "library")

    def configure(self) -> None:
        self.interface_action_base_plugin.do_user_config(self.gui)

    def start(self) -> None:
        if book_ids := self._selected():
            self._find(book_ids)

    def restore(self) -> None:
        if book_ids := self._selected():
            forget_deletions(self.gui.current_db.new_api, book_ids)
            self._find(book_ids)

    def show_notes(self) -> None:
        if not (book_ids := self._selected()):
            return
        dialog = QDialog(self.gui, windowTitle=TITLE)
        text = QTextBrowser(html=saved_notes(self.gui.current_db.new_api, book_ids))
        buttons = QDialogButtonBox(QDialogButtonBox.StandardButton.Close, rejected=dialog.reject)
        column = QVBoxLayout(dialog)
        column.addWidget(text)
        column.addWidget(buttons)
        dialog.resize(640, 480)
        _show(dialog)

    def _selected(self) -> list[int]:
        book_ids: list[int] = self.gui.library_view.get_selected_ids()
        if not book_ids:
            _show(error_dialog(self.gui, TITLE, "Select the books first."))
        return book_ids

    def _find(self, book_ids: list[int]) -> None:
        db = self.gui.current_db.new_api
        if not saved_layout(db):
            self.configure()
        if layout := saved_layout(db):
            outcomes: list[Outcome] = []
            job = ThreadedJob(
                "trigcore",
                f"Find trigger warnings ({len(book_ids):,} selected)",
                self._work,
                (db, book_ids, saved_engine(), layout, outcomes),
                {},
                Dispatcher(partial(self._finish, db, len(book_ids), outcomes)),
            )
            self.gui.job_manager.run_threaded_job(job)
            self.gui.status_bar.show_message("Finding trigger warnings…", 3000)

    def _work(
        self,
        db: Any,
        book_ids: list[int],
        engine: Engine,
        layout: Layout,
        outcomes: list[Outcome],
        *,
        abort: Event,
        notifications: Queue[tuple[float, str]],
        log: Any,
    ) -> None:
        """Runs in the job's thread. Each book is saved as it ends, so stopping loses nothing."""
        for outcome in assess_books(db, book_ids, engine, abort):
            if abort.is_set():
                return
            if layout.only_my_topics:
                outcome.hide_other_topics()
            with db.write_lock:
                if db.has_id(outcome.book_id):
                    write_marks(db, layout.destination, outcome)
                    write_notes(db, layout.notes_column, outcome)
            outcomes.append(outcome)
            self._refresh_from_job(db, outcome.book_id)
            notifications.put((len(outcomes) / len(book_ids), f"{len(outcomes):,} done"))

    def _is_showing(self, db: Any) -> bool:
        return not self.gui.shutting_down and db is self.gui.current_db.new_api

    def _refresh(self, db: Any, book_id: int) -> None:
        if self._is_showing(db):
            view = self.gui.library_view
            view.model().refresh_ids([book_id], view.currentIndex().row())

    def _finish(self, db: Any, selected: int, outcomes: list[Outcome], job: Any) -> None:
        if not self._is_showing(db):
            return
        self.gui.tags_view.recount()
        message, problems = headline(outcomes, selected), details(db, outcomes)
        if job.exception:
            dialog, message = error_dialog, f"<p>{escape(str(job.exception))}</p>{message}"
        elif problems or len(outcomes) < selected:
            dialog = warning_dialog
        else:
            dialog = info_dialog
        _show(dialog(self.gui, TITLE, message, det_msg=problems))


def _show(dialog: Any) -> None:
    """Without blocking: the user may be in the middle of something else."""
    dialog.setModal(False)
    dialog.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
    dialog.show()
