"""An item's entry in the codebook."""

from dataclasses import replace

from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QLineEdit, QPlainTextEdit, QWidget

from labcoder.domain.codes import Item
from labcoder.domain.errors import UserError
from labcoder.domain.phrases import count
from labcoder.formats.scales import parse_scale
from labcoder.study.store import Study
from labcoder.ui.dialogs.new_code import scale_box
from labcoder.ui.widgets import Form, Notice, button, card, column, disable, label, panel, row
from labcoder.workflows.items import answers_to, remove_item, save_item, scale_text

PAUSE = 600
"""Milliseconds without typing after which an entry is stored."""


def text_box(hint: str) -> QPlainTextEdit:
    return QPlainTextEdit(placeholderText=hint, tabChangesFocus=True)


class ItemEntry(QWidget):
    def __init__(self, study: Study) -> None:
        super().__init__()
        self._study = study
        self._item: Item | None = None
        self._timer = QTimer(self, singleShot=True, interval=PAUSE)
        self._timer.timeout.connect(lambda: self._store(with_scale=False))
        self.name, self.scale = QLineEdit(), scale_box()
        self.task = text_box("The question, as the students saw it")
        self.rubric = text_box("What earns each level")
        self._about, self.problem = label(role="muted"), Notice()
        form = Form()
        form.setSpacing(10)
        fields = {"Name": self.name, "Scale": self.scale, "Task": self.task, "Rubric": self.rubric}
        for title, field in fields.items():
            form.addRow(title, field)
            field.setAccessibleName(title)
        for typed in (self.name.textEdited, self.task.textChanged, self.rubric.textChanged):
            typed.connect(lambda: self._timer.start())
        # Not as she types: each half-typed level would join the study's scale.
        self._typed_scale = ""
        line = self.scale.lineEdit()
        assert line
        line.setPlaceholderText("0 to 3, or the levels from lowest to highest")
        line.editingFinished.connect(self.wrap_up)
        self.scale.activated.connect(lambda: self.wrap_up())
        self.remove = button("Remove", self._remove, "trash-can-outline")
        self.footer = panel(row(self._about, self.remove, grow=self._about))
        self.setLayout(column(card(column(form, self.problem, self.footer, grow=form))))

    def show_item(self, item: Item) -> None:
        answers = answers_to(self._study, item)
        levels = f" Levels: {scale_text(item.levels)}." if item.levels else ""
        self._about.setText(f"{count(answers, 'answer')}.{levels} Changes are stored as you type.")
        disable(self.remove, "An item with answers cannot be removed." if answers else "")
        if item == self._item:
            return  # Filling the fields again would move the cursor under her hands.
        self._item, self._typed_scale = item, scale_text(item.levels)
        self.name.setText(item.name)
        self.scale.setCurrentText(self._typed_scale)
        self.task.setPlainText(item.task)
        self.rubric.setPlainText(item.rubric)
        self._timer.stop()
        self.problem.say()

    def wrap_up(self) -> None:
        if self._item and (self._timer.isActive() or self.scale.currentText() != self._typed_scale):
            self._store(with_scale=True)

    def _store(self, with_scale: bool) -> None:
        self._timer.stop()
        assert self._item
        self.problem.say()
        # One by one, so that a refused name or scale does not cost her the wording.
        self._try(
            replace(self._item, task=self.task.toPlainText(), rubric=self.rubric.toPlainText())
        )
        self._try(replace(self._item, name=" ".join(self.name.text().split())))
        if with_scale and self.scale.currentText() != self._typed_scale:
            self._typed_scale = self.scale.currentText()
            try:
                self._try(replace(self._item, levels=parse_scale(self._typed_scale)))
            except UserError as error:
                self.problem.say(str(error))

    def _try(self, item: Item) -> None:
        old, self._item = self._item, item
        try:
            self._item = save_item(self._study, item)
        except UserError as error:
            self._item = old
            self.problem.say(str(error))

    def _remove(self) -> None:
        self.wrap_up()
        if self._item:
            remove_item(self._study, self._item)
