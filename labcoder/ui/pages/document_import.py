"""An import in the window: a question about each kind of table, the work, and its receipt."""

from collections.abc import Callable, Sequence
from pathlib import Path

from PySide6.QtWidgets import QWidget

from labcoder.formats.columns import Columns
from labcoder.formats.sheets import Sheet
from labcoder.ui.desk import Desk
from labcoder.ui.dialogs.table_import import TableImportDialog
from labcoder.ui.messages import later
from labcoder.workflows import importing
from labcoder.workflows.importing import Sources
from labcoder.workflows.receipts import Receipt


def start_import(
    parent: QWidget, desk: Desk, paths: Sequence[Path], then: Callable[[Receipt], object]
) -> None:
    def ask(sources: Sources) -> None:
        def mapped(sheets: Sequence[Sheet], columns: Columns) -> None:
            later(parent, lambda: ask(sources.mapping(sheets[0], columns, sheets)))

        if not sources.unmapped:
            desk.background.write(
                "Importing",
                lambda study, show: importing.import_sources(study, sources, show),
                then,
            )
            return
        dialog = TableImportDialog(parent, sources, desk.study, mapped)
        if sources.files or sources.tables or sources.unmapped[1:]:
            rest = sources.skipping(f"{sources.unmapped[0].path.name} was skipped.")
            dialog.offer_skip(lambda: later(parent, lambda: ask(rest)))
        dialog.open()

    importing.check_may_import(desk.study)
    desk.background.run(
        "Looking at the files", lambda show: importing.survey(paths, on_progress=show), ask
    )
