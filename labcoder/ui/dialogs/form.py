"""A dialog that stays open, and says why, until its action succeeds."""

from collections.abc import Callable

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QDialog, QDialogButtonBox, QLineEdit, QWidget

from labcoder.domain.errors import UserError
from labcoder.ui.widgets import Form, Notice, button, column, label


class FormDialog(QDialog):
    def __init__(self, parent: QWidget, title: str, intro: str, action: str) -> None:
        super().__init__(parent.window())
        self.setWindowTitle(title)
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self.form = Form()
        self.form.setSpacing(8)
        self.form.setLabelAlignment(Qt.AlignmentFlag.AlignLeft | Qt.AlignmentFlag.AlignVCenter)
        self.problem = Notice()
        self.ok = button(action, self.accept, role="primary")
        self.ok.setDefault(True)
        self.buttons = buttons = QDialogButtonBox()
        buttons.addButton(self.ok, QDialogButtonBox.ButtonRole.AcceptRole)
        self.cancel = button("Cancel", self.reject)
        buttons.addButton(self.cancel, QDialogButtonBox.ButtonRole.RejectRole)
        self.body = column(label(title, "heading"), label(intro, "muted"), self.form)
        layout = column(self.body, self.problem, buttons, grow=self.body)
        layout.setContentsMargins(18, 16, 18, 16)
        layout.setSpacing(12)
        layout.addStrut(480)
        layout.setSizeConstraint(layout.SizeConstraint.SetMinimumSize)
        self.setLayout(layout)

    def lean_to_cancel(self) -> None:
        """For what cannot be undone: Enter and Space cancel."""
        self.cancel.setDefault(True)
        self.cancel.setFocus()

    def commit(self) -> None:
        raise NotImplementedError

    def accept(self) -> None:
        if self.try_to(self.commit):
            super().accept()

    def try_to(self, action: Callable[[], object]) -> bool:
        self.problem.say()
        try:
            action()
        except UserError as error:
            self.problem.say(str(error))
            self.resize(self.width(), max(self.height(), self.heightForWidth(self.width())))
            return False
        return True

    def add_line(self, name: str, text: str = "", hint: str = "") -> QLineEdit:
        line = QLineEdit(text, placeholderText=hint)
        line.setAccessibleName(name)
        self.form.addRow(name, line)
        if self.form.rowCount() == 1:
            line.setFocus()
            line.selectAll()
        return line


class NameDialog(FormDialog):
    def __init__(
        self, parent: QWidget, title: str, intro: str, then: Callable[[str], object], name: str = ""
    ) -> None:
        super().__init__(parent, title, intro, title.split()[0])
        self._then = then
        self.name = self.add_line("Name", name)

    def commit(self) -> None:
        self._then(self.name.text())
