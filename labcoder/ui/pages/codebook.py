"""The Codebook page."""

from dataclasses import astuple, replace

from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QLineEdit, QPlainTextEdit, QStackedWidget

from labcoder.domain.codes import COLOURS, KEYS, Code, CodeKind, Item, Wording
from labcoder.domain.errors import UserError
from labcoder.domain.phrases import count
from labcoder.study.codebook import codes, items
from labcoder.study.handouts import home_study
from labcoder.ui.desk import Desk, Step
from labcoder.ui.dialogs.new_code import NewCodeDialog, NewItemDialog
from labcoder.ui.pages.codebook_item import PAUSE, ItemEntry, text_box
from labcoder.ui.pages.codebook_list import EntryList
from labcoder.ui.pages.codebook_upkeep import RetiredEntry, Upkeep
from labcoder.ui.pages.page import Page
from labcoder.ui.widgets import Choice, Form, Notice, button, card, column, label, row, swatch
from labcoder.workflows.codebook import update_code


class CodebookPage(Page):
    step = Step.CODEBOOK

    def __init__(self, desk: Desk) -> None:
        super().__init__(desk, "Codebook")
        self._code: Code | None = None
        self._timer = QTimer(self, singleShot=True, interval=PAUSE)
        self._timer.timeout.connect(self._store)
        self.add = button("Add a code…", self._add, "plus")
        self.add_item = button("Add an item to score…", self._add_item, "plus")
        self.header.addWidget(self.add)
        self.header.addWidget(self.add_item)
        self.list = EntryList(self.study, self._open)
        self.item, self.retired = ItemEntry(self.study), RetiredEntry(self.study)
        self.upkeep = Upkeep(desk, self.wrap_up, self._open)
        self.name = QLineEdit()
        self.summary = QLineEdit(placeholderText="One line, shown while coding")
        self.definition = text_box("What the code means")
        self.rules = text_box("What counts and what does not, one rule on each line")
        self.examples = text_box("Sentences that have the code, and near misses")
        self.levels = text_box("One level on each line, lowest first")
        self.colour = Choice("Colour", self._store).offer(COLOURS.items())
        for index, colour in enumerate(COLOURS.values()):
            self.colour.setItemIcon(index, swatch(colour))
        self.key = Choice("Key", self._store).offer([*((k, k) for k in KEYS), ("None", "")])
        self.key.setMinimumContentsLength(3)
        self.problem = Notice()
        self._form = Form()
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
        self._entry = card(column(self._form, self.problem, self.upkeep, grow=self._form))
        self._entries = QStackedWidget()
        for entry in (self._entry, self.item, self.retired):
            self._entries.addWidget(entry)
        self.set_body(row(self.list, self._entries, grow=self._entries))
        if home_study(self.study):
            item = self.item
            for own in (self.name, *fields.values(), item.name, item.task, item.rubric):
                own.setReadOnly(True)
            item.scale.setEnabled(False)
            for part in (self.add, self.add_item, self.upkeep, item.footer):
                part.hide()
            said = "It came in a packet. To suggest a change, write a memo."
            self.header.addWidget(label(said, "muted", wrap=False))

    def state(self) -> str:
        number, scored = len(codes(self.study)), len(items(self.study))
        said = count(number, "code") if number else "no codes yet"
        return f"{said}, {count(scored, 'item')}" if scored else said

    def refresh(self) -> None:
        chosen = self.list.refresh()
        if chosen is None:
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
        if isinstance(chosen, Item):
            self._entries.setCurrentWidget(self.item)
            self.item.show_item(chosen)
        elif chosen.id in codes(self.study):
            self._entries.setCurrentWidget(self._entry)
            self._show(chosen)
        else:
            self._entries.setCurrentWidget(self.retired)
            self.retired.show_code(chosen)

    def wrap_up(self) -> None:
        self.item.wrap_up()
        if self._timer.isActive():
            self._store()

    def _show(self, code: Code) -> None:
        self.upkeep.show_code(code)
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

    def _open(self, entry: Code | Item) -> None:
        self.wrap_up()
        self.list.chosen = entry.id
        self.refresh()

    def _add(self) -> None:
        def added(code: Code) -> None:
            self._open(code)
            self.summary.setFocus()

        self.wrap_up()
        NewCodeDialog(self, self.study, added).open()

    def _add_item(self) -> None:
        def added(item: Item) -> None:
            self._open(item)
            self.item.task.setFocus()

        self.wrap_up()
        NewItemDialog(self, self.study, added).open()
