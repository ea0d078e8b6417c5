"""The Codebook page."""

from dataclasses import astuple, replace

from PySide6.QtCore import QSignalBlocker, QTimer
from PySide6.QtWidgets import QFormLayout, QLineEdit, QListWidget, QListWidgetItem, QPlainTextEdit

from labcoder.domain.codes import COLOURS, KEYS, Code, CodeKind, Wording
from labcoder.domain.errors import UserError
from labcoder.domain.phrases import count
from labcoder.study.codebook import codes
from labcoder.ui.desk import Desk, Step
from labcoder.ui.dialogs.new_code import KINDS, NewCodeDialog
from labcoder.ui.messages import confirm
from labcoder.ui.pages.page import Page
from labcoder.ui.widgets import Choice, Notice, button, card, column, label, named, row, swatch
from labcoder.workflows.codebook import remove_code, update_code

_PAUSE = 600
"""Milliseconds without typing after which the entry is stored."""


class CodebookPage(Page):
    step = Step.CODEBOOK

    def __init__(self, desk: Desk) -> None:
        super().__init__(desk, "Codebook")
        self._code: Code | None = None
        self._timer = QTimer(self, singleShot=True, interval=_PAUSE)
        self._timer.timeout.connect(self._store)
        self.add = button("Add a code…", self._add, "plus")
        self.header.addWidget(self.add)
        self.list = named(QListWidget(), "Codes")
        self.list.setFixedWidth(240)
        self.list.currentRowChanged.connect(self._select)
        self.name = QLineEdit()
        self.summary = QLineEdit(placeholderText="One line, shown while coding")
        self.definition = _box("What the code means")
        self.rules = _box("What counts and what does not, one rule on each line")
        self.examples = _box("Sentences that have the code, and near misses")
        self.levels = _box("One level on each line, lowest first")
        self.colour = Choice("Colour", self._store).offer(COLOURS.items())
        for index, colour in enumerate(COLOURS.values()):
            self.colour.setItemIcon(index, swatch(colour))
        self.key = Choice("Key", self._store).offer([*((k, k) for k in KEYS), ("None", "")])
        self.key.setMinimumContentsLength(3)
        self._about, self.problem = label(role="muted"), Notice()
        self._form = QFormLayout()
        self._form.setSpacing(10)
        self._form.addRow(
            "Name",
            row(self.name, label("Colour"), self.colour, label("Key"), self.key, grow=self.name),
        )
        self.name.setAccessibleName("Name")
        self.name.textEdited.connect(self._typed)
        fields: dict[str, QLineEdit | QPlainTextEdit] = {
            "Summary": self.summary,
            "Levels": self.levels,
            "Definition": self.definition,
            "Rules": self.rules,
            "Examples": self.examples,
        }
        for title, field in fields.items():
            self._form.addRow(title, field)
            field.setAccessibleName(title)
            field.textChanged.connect(self._typed)
        footer = row(
            self._about, button("Remove", self._remove, "trash-can-outline"), grow=self._about
        )
        entry = card(column(self._form, self.problem, footer, grow=self._form))
        self.set_body(row(self.list, entry, grow=entry))

    def state(self) -> str:
        number = len(codes(self.study))
        return count(number, "code") if number else "no codes yet"

    def refresh(self) -> None:
        known = codes(self.study)
        if not known:
            self._code = None
            self.show_empty(
                "What do you want to find in the writing?",
                "A code is something a sentence may show, such as comparing two quantities. "
                "Define it so that a colleague could apply it.",
                "Add a code…",
                self._add,
            )
            return
        self.show_body()
        code = known.get(self._code.id if self._code else 0) or next(iter(known.values()))
        with QSignalBlocker(self.list):
            self.list.clear()
            for each in known.values():
                self.list.addItem(QListWidgetItem(swatch(each.colour), f"{each.key}  {each.name}"))
            self.list.setCurrentRow(list(known).index(code.id))
        self._show(code)

    def wrap_up(self) -> None:
        if self._timer.isActive():
            self._store()

    def _show(self, code: Code) -> None:
        revision = f"Revision {code.revision}. Changes are stored as you type."
        self._about.setText(f"{KINDS[code.kind]}. {revision}")
        if self._code and replace(self._code, revision=code.revision) == code:
            return  # Filling the fields again would move the cursor under her hands.
        self._code = code
        self.name.setText(code.name)
        self.summary.setText(code.wording.summary)
        boxes = (self.definition, self.rules, self.examples, self.levels)
        for box, text in zip(
            boxes, (*astuple(code.wording)[1:], "\n".join(code.levels)), strict=True
        ):
            box.setPlainText(text)
        self.colour.choose(code.colour)
        self.key.choose(code.key)
        self._form.setRowVisible(self.levels, code.kind is not CodeKind.PRESENCE)
        self._timer.stop()
        self.problem.say()

    def _typed(self) -> None:
        self._timer.start()

    def _store(self) -> None:
        self._timer.stop()
        old = self._code
        assert old
        texts = (box.toPlainText() for box in (self.definition, self.rules, self.examples))
        wording = Wording(self.summary.text(), *texts)
        safe = replace(old, colour=self.colour.value, key=self.key.value, wording=wording)
        levels = tuple(filter(None, map(str.strip, self.levels.toPlainText().splitlines())))
        self.problem.say()
        # A refused name or level must not cost her the wording.
        for code in (replace(safe, name=" ".join(self.name.text().split()), levels=levels), safe):
            self._code = code
            try:
                return update_code(self.study, code)
            except UserError as error:
                self.problem.say(str(error))
        self._code = old
        return None

    def _select(self, index: int) -> None:
        wanted = list(codes(self.study))[index]
        self.wrap_up()
        self._open(codes(self.study)[wanted])

    def _open(self, code: Code) -> None:
        self._show(code)
        self.list.setCurrentRow(list(codes(self.study)).index(code.id))

    def _add(self) -> None:
        def added(code: Code) -> None:
            self._open(code)
            self.summary.setFocus()

        self.wrap_up()
        NewCodeDialog(self, self.study, added).open()

    def _remove(self) -> None:
        self.wrap_up()
        if self._code and confirm(
            self,
            f"Remove “{self._code.name}” and its labels from the study? You can undo this until "
            "you train, switch coder or close the study.",
            "Remove",
            "Cancel",
        ):
            remove_code(self.study, self._code)


def _box(hint: str) -> QPlainTextEdit:
    return QPlainTextEdit(placeholderText=hint, tabChangesFocus=True)
