"""Runs in Calibre's Python: opens the real main window and works it as the tests ask.

A request is a line of JSON on standard input, naming a method of `User`. Its reply is a line
on standard output.
"""

import faulthandler
import io
import json
import os
import sys
import time
import traceback

from calibre.db.legacy import LibraryDatabase
from calibre.ebooks.metadata.book.base import Metadata
from calibre.gui2 import gprefs
from calibre.gui2.device import DeviceManager
from calibre.gui2.dialogs.message_box import MessageBox
from calibre.gui2.main import init_qt, run_gui_
from calibre.gui2.ui import get_gui
from calibre.utils.config import dynamic
from qt.core import QApplication, QEvent, Qt, QTextBrowser, QTextDocumentFragment, QTimer

PATIENCE = 300


def wait_for(condition):
    while not (value := condition()):
        QApplication.processEvents()
        time.sleep(0.05)
    return value


class User:
    def __init__(self, gui):
        self.gui = gui
        self.action = gui.iactions["trigcore"]

    @property
    def db(self):
        return self.gui.current_db.new_api

    def open_library(self, path):
        self.gui.library_moved(path)
        return sorted(self.db.all_book_ids())

    def add_book(self, title, files):
        book = self.db.create_book_entry(Metadata(title, ["A. Writer"]))
        self.add_files(book, files)
        return book

    def add_files(self, book, files):
        for format, content in files.items():
            self.db.add_format(book, format, io.BytesIO(bytes.fromhex(content)), run_hooks=False)

    def library(self, method, *arguments):
        return getattr(self.db, method)(*arguments)

    def search(self, query):
        return sorted(self.db.search(query))

    def set_values(self, field, book, values):
        self.db.set_field(field, {book: values})

    def shown(self, field, book):
        """The cell in the book list."""
        model = self.gui.library_view.model()
        cell = model.index(model.db.data.id_to_index(book), model.column_map.index(field))
        return model.data(cell, Qt.ItemDataRole.DisplayRole)

    def expect_settings(self, choices):
        """Fills in the settings dialog once it opens, or cancels it if `choices` is None."""
        from calibre_plugins.trigcore.settings import SettingsForm

        def fill_in():
            dialog = QApplication.activeModalWidget()
            form = dialog.findChild(SettingsForm)
            self.offered = [form.destination.itemData(n) for n in range(form.destination.count())]
            if choices is None:
                dialog.reject()
                return
            form.destination.setCurrentIndex(self.offered.index(choices["destination"]))
            form.notes_column.setCurrentIndex(max(form.notes_column.findData(choices["notes"]), 0))
            form.only_my_topics.setChecked(choices["only_my_topics"])
            form.sensitivity.setCurrentText(choices["sensitivity"])
            form.thorough.setChecked(choices["thorough"])
            form.command.setText(choices["command"])
            form.model.setText(choices["model"])
            dialog.accept()

        QTimer.singleShot(0, fill_in)

    def configure(self, choices):
        self.expect_settings(choices)
        self.menu_item("Settings").trigger()
        return self.offered

    def menu_item(self, words):
        return next(item for item in self.action.qaction.menu().actions() if words in item.text())

    def press(self, books, first_choices=False, item=None):
        """The button, or the item of its menu with these words. Returns how many jobs started."""
        jobs = len(self.gui.job_manager.jobs)
        self.gui.library_view.model().refresh()
        self.gui.library_view.clearSelection()
        self.gui.library_view.select_rows(books)
        if first_choices is not False:
            self.expect_settings(first_choices)
        (self.menu_item(item) if item else self.action.qaction).trigger()
        QApplication.processEvents()  # a job is listed by a queued call
        return len(self.gui.job_manager.jobs) - jobs

    def stop_job_after(self, field, book):
        wait_for(lambda: self.db.field_for(field, book))
        # Calibre may be running jobs of its own, and an earlier one of ours may not be reaped yet.
        jobs = self.gui.job_manager.unfinished_jobs()
        job = max((j for j in jobs if "trigger warnings" in j.description), key=lambda j: j.id)
        self.gui.job_manager.kill_job(job, self.gui)

    def read_notes(self, books):
        self.press(books, item="levels and places")
        browsers = self.gui.findChildren(QTextBrowser)
        (browser,) = (
            each for each in browsers if each.window().windowTitle() == "Trigger warnings"
        )
        text = browser.toPlainText()
        browser.window().reject()
        QApplication.sendPostedEvents(None, QEvent.Type.DeferredDelete)
        return text

    def read_dialog(self):
        (box,) = wait_for(lambda: [b for b in self.gui.findChildren(MessageBox) if b.isVisible()])
        seen = {
            "title": box.windowTitle(),
            "text": QTextDocumentFragment.fromHtml(box.msg.text()).toPlainText(),
            "details": box.det_msg.toPlainText(),
        }
        box.accept()
        QApplication.sendPostedEvents(None, QEvent.Type.DeferredDelete)
        return seen


def give_up(*error):
    traceback.print_exception(*error)
    os._exit(1)


def serve(replies):
    user = User(wait_for(get_gui))
    sys.excepthook = give_up  # Calibre's own opens a dialog and waits
    for line in sys.stdin:
        faulthandler.dump_traceback_later(PATIENCE, exit=True)
        method, *arguments = json.loads(line)
        print(json.dumps(getattr(user, method)(*arguments)), file=replies, flush=True)
        faulthandler.cancel_dump_traceback_later()
    os._exit(0)


def main(library):
    replies = os.fdopen(os.dup(1), "w")
    os.dup2(2, 1)
    db = LibraryDatabase(library)
    db.create_custom_column("warnings", "Warnings", "text", True)
    db.create_custom_column("shelf", "Shelf", "text", False)
    db.create_custom_column("scenes", "Scenes", "comments", False)
    db.close()
    dynamic.set("welcome_wizard_was_run", True)
    gprefs["quick_start_guide_added"] = True
    gprefs["show_splash_screen"] = False
    DeviceManager.detect_device = lambda self: None  # leave a plugged-in e-reader alone
    app, options, arguments = init_qt(["calibre", "--no-update-check", f"--with-library={library}"])
    # As Calibre's own builds do. The first would stop trigcore from starting.
    os.environ |= {"PYTHONHOME": "/calibre/python", "LD_LIBRARY_PATH": "/calibre/lib"}
    QTimer.singleShot(50, lambda: serve(replies))
    # Not `main`, which would hand over to a Calibre that is already open.
    run_gui_(options, arguments, app)


main(sys.argv[1])
