"""The toolbar button, its menu, and the background jobs that they start."""

from collections.abc import Callable, Iterator
from functools import partial
from html import escape
from queue import Queue
from threading import Event
from typing import Any, TypeVar

from calibre.gui2 import Dispatcher, error_dialog, info_dialog, warning_dialog
from calibre.gui2.actions import InterfaceAction
from calibre.gui2.threaded_jobs import ThreadedJob
from qt.core import QDialog, QDialogButtonBox, Qt, QTextBrowser, QVBoxLayout

from .books import assess_books
from .copies import Marking, mark_books, originals
from .engine import Engine
from .marks import forget_deletions, write_marks
from .notes import saved_notes, write_notes
from .outcome import Outcome
from .settings import Layout, saved_engine, saved_layout
from .summary import copies_headline, details, headline

TITLE = "Trigger warnings"

Done = TypeVar("Done", Outcome, Marking)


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
            ("mark", "Add marked copies", "add_book.png", self.add_copies),
            ("restore", "Find again, with deleted values", "edit-undo.png", self.restore),
            ("settings", "Settings…", "config.png", self.configure),
        ):
            self.create_menu_action(self.qaction.menu(), name, text, icon, triggered=triggered)
        self._refresh_from_job = Dispatcher(self._refresh)
        self._list_from_job = Dispatcher(self._list)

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

    def add_copies(self) -> None:
        db = self.gui.current_db.new_api
        if book_ids := originals(db, self._selected()):
            work = partial(self._mark_each, db, book_ids, saved_engine())
            self._run_job("Add marked copies", db, len(book_ids), work, copies_headline)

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
            work = partial(self._find_each, db, book_ids, saved_engine(), layout)
            self._run_job("Find trigger warnings", db, len(book_ids), work, headline)

    def _find_each(
        self, db: Any, book_ids: list[int], engine: Engine, layout: Layout, abort: Event
    ) -> Iterator[Outcome]:
        for outcome in assess_books(db, book_ids, engine, abort):
            if abort.is_set():
                return
            if layout.only_my_topics:
                outcome.hide_other_topics()
            with db.write_lock:
                if db.has_id(outcome.book_id):
                    write_marks(db, layout.destination, outcome)
                    write_notes(db, layout.notes_column, outcome)
            self._refresh_from_job(db, outcome.book_id)
            yield outcome

    def _mark_each(
        self, db: Any, book_ids: list[int], engine: Engine, abort: Event
    ) -> Iterator[Marking]:
        for marking in mark_books(db, book_ids, engine, abort):
            if marking.copy_id:
                self._list_from_job(db, marking.copy_id)
            yield marking

    def _run_job(
        self,
        name: str,
        db: Any,
        selected: int,
        work: Callable[[Event], Iterator[Done]],
        summarise: Callable[[list[Done], int], str],
    ) -> None:
        """`work` runs in a thread, and saves each book as it ends: stopping loses nothing."""
        done: list[Done] = []

        def run(*, abort: Event, notifications: Queue[tuple[float, str]], log: Any) -> None:
            for book in work(abort):
                done.append(book)
                notifications.put((len(done) / selected, f"{len(done):,} done"))

        def finish(job: Any) -> None:
            if self._is_showing(db):
                message = summarise(done, selected)
                self._finish(job, message, details(db, done), is_whole=len(done) == selected)

        job = ThreadedJob(
            "trigcore", f"{name} ({selected:,} selected)", run, (), {}, Dispatcher(finish)
        )
        self.gui.job_manager.run_threaded_job(job)
        self.gui.status_bar.show_message(f"{name}…", 3000)

    def _is_showing(self, db: Any) -> bool:
        return not self.gui.shutting_down and db is self.gui.current_db.new_api

    def _refresh(self, db: Any, book_id: int) -> None:
        if self._is_showing(db):
            view = self.gui.library_view
            view.model().refresh_ids([book_id], view.currentIndex().row())

    def _list(self, db: Any, book_id: int) -> None:
        """Shows a book that a job has added or changed."""
        if self._is_showing(db) and db.has_id(book_id):
            model = self.gui.library_view.model()
            if book_id not in set(model.db.data.iterallids()):
                model.db.data.books_added([book_id])
                model.books_added(1)
            self._refresh(db, book_id)

    def _finish(self, job: Any, message: str, problems: str, is_whole: bool) -> None:
        self.gui.tags_view.recount()
        if job.exception:
            dialog, message = error_dialog, f"<p>{escape(str(job.exception))}</p>{message}"
        elif problems or not is_whole:
            dialog = warning_dialog
        else:
            dialog = info_dialog
        _show(dialog(self.gui, TITLE, message, det_msg=problems))


def _show(dialog: Any) -> None:
    """Without blocking: the user may be in the middle of something else."""
    dialog.setModal(False)
    dialog.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
    dialog.show()
