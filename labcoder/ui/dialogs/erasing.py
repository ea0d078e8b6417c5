"""Withdrawing documents, and what follows any erasure: the models that learned from the text."""

from collections.abc import Callable, Collection

from PySide6.QtWidgets import QWidget

from labcoder.domain.phrases import count, quoted
from labcoder.domain.progress import OnProgress
from labcoder.domain.tables import Table
from labcoder.study.documents import documents
from labcoder.study.store import Study
from labcoder.ui.desk import Desk
from labcoder.ui.dialogs.form import FormDialog
from labcoder.ui.messages import later
from labcoder.ui.tables import TableView
from labcoder.ui.widgets import Notice
from labcoder.workflows import attributes, erasing, withdrawing
from labcoder.workflows.erasing import Erased


def erase(
    parent: QWidget,
    desk: Desk,
    title: str,
    work: Callable[[Study, OnProgress], Erased],
    then: Callable[[], object] = lambda: None,
) -> None:
    """In the background. `then` follows once the user has seen what came of it."""
    erasing.check_idle(desk.study)
    before = erasing.marked_models(desk.study)

    def done(erased: Erased) -> None:
        desk.say(erased.summary)
        if erased.notices or erasing.marked_models(desk.study) != before:
            dialog = AftermathDialog(parent, desk, erased)
            dialog.finished.connect(lambda: later(parent, then))
            dialog.open()
        else:
            then()

    desk.background.write(title, work, done)


class AftermathDialog(FormDialog):
    def __init__(self, parent: QWidget, desk: Desk, erased: Erased) -> None:
        self._desk, self._models = desk, erasing.marked_models(desk.study)
        intro = "It is gone from the study and its backups."
        if self._models:
            intro += (
                f" But {quoted(model.name for model in self._models)} learned from the erased "
                "text, and a model can hold words and whole sentences. Delete them for good? "
                "Those that you keep stay marked."
            )
        action = f"Delete {count(len(self._models), 'model')}" if self._models else "OK"
        super().__init__(parent, erased.summary.rstrip("."), intro, action)
        self.cancel.setText("Keep them")
        self.cancel.setVisible(bool(self._models))
        if self._models:
            self.lean_to_cancel()
        notices = Notice("info")
        self.body.addWidget(notices)
        notices.say(*erased.notices, most=8)

    def commit(self) -> None:
        if models := self._models:
            self._desk.background.write(
                "Deleting models",
                lambda study, _: erasing.delete_models(study, models),
                lambda _: self._desk.say(f"Deleted {count(len(models), 'model')}."),
            )


class WithdrawDialog(FormDialog):
    def __init__(self, parent: QWidget, desk: Desk, ids: Collection[int], why: str = "") -> None:
        intro = (
            f"{why} Their text, labels and memos are erased from the study and all its backups, "
            "and neither an import nor a packet can bring them back. This cannot be undone. "
            "Delete the original files, and any exports and packets, yourself."
        )
        title = f"Withdraw {count(len(ids), 'document')}"
        super().__init__(parent, title, intro.strip(), "Withdraw for good")
        self._parent, self._desk, self._ids = parent, desk, ids
        everyone, files = documents(desk.study), attributes.sources(desk.study)
        self.table = TableView("Documents to withdraw")
        self.table.show_table(
            Table(["Document", "From"], [[everyone[i].name, files[i]] for i in ids])
        )
        self.body.addWidget(self.table, 1)
        self.lean_to_cancel()
        self.resize(640, 400)

    def commit(self) -> None:
        ids = self._ids
        erase(
            *(self._parent, self._desk, "Withdrawing"),
            lambda study, show: withdrawing.withdraw(study, ids, show),
        )
