"""Editing what the prompted and few-shot models are told, with a preview."""

from dataclasses import replace

from PySide6.QtCore import QSignalBlocker
from PySide6.QtWidgets import QLineEdit, QPlainTextEdit, QWidget

from labcoder.domain.codes import PRESENCE_LEVELS, Code, CodeKind
from labcoder.domain.errors import UserError
from labcoder.domain.names import fold
from labcoder.domain.prompts import PromptChoice, PromptLevel, instruction
from labcoder.domain.runs import ModelKind
from labcoder.domain.tables import Table
from labcoder.study.settings import settings
from labcoder.study.store import Study
from labcoder.ui.dialogs.form import FormDialog
from labcoder.ui.tables import TableView
from labcoder.ui.widgets import Choice, button, column, label, named, panel, row
from labcoder.workflows import prompts
from labcoder.workflows.planning import Division

_LEVELS = {
    PromptLevel.SUMMARY: "1: the summary",
    PromptLevel.DEFINITION: "2: the definition",
    PromptLevel.FULL: "3: definition, rules and examples",
}


class PromptDialog(FormDialog):
    def __init__(self, parent: QWidget, study: Study, division: Division, few_shot: bool) -> None:
        codes = [e.code for e in division.examples.values() if e.code.kind is CodeKind.PRESENCE]
        if not codes:
            raise UserError("Prompts are for yes/no codes, and the codebook has none.")
        intro = "A prompt follows the codebook until you edit it. Each code has its own."
        super().__init__(parent, "Prompts", intro, "Keep")
        self._study, self._division = study, division
        self._choices = {code: prompts.prompt_choice(study, code) for code in codes}
        self._writer = prompts.PromptWriter(study, division)
        self._listed: list[prompts.Candidate] = []
        self.code = Choice("Code", self._fill).offer((code.name, code) for code in codes)
        self.model = Choice("Model", self._fill)
        self.model.offer([(ModelKind.PROMPTED.label, False), (ModelKind.FEW_SHOT.label, True)])
        self.model.choose(few_shot)
        self.level = Choice("Level", self._reset).offer((t, level) for level, t in _LEVELS.items())
        self.text = named(QPlainTextEdit(tabChangesFocus=True), "Instruction")
        self.text.textChanged.connect(self._edited)
        self.reset = button("Follow the codebook again", self._reset, role="link")
        self.search = named(QLineEdit(placeholderText="Find a coded sentence"), "Find a sentence")
        self.search.textChanged.connect(self._list)
        self.sentences = TableView("Coded sentences")
        self.sentences.doubleClicked.connect(self._add)
        self.add = button("Add as an example", self._add, "plus")
        self.draw = button("Draw four at random instead", self._draw, role="link")
        self._examples = panel(column(self.search, self.sentences, row(self.add, None, self.draw)))
        self.preview = named(QPlainTextEdit(readOnly=True), "Preview")
        self.form.addRow(row(self.code, self.model, self.level, None))
        left = column(label("Instruction"), self.text, row(self.reset, None), self._examples)
        left.setStretch(1, 2)
        left.setStretch(3, 3)
        both = row(left, column(label("What the model reads"), self.preview))
        both.setStretch(0, 1)
        both.setStretch(1, 1)
        self.body.addLayout(both, 1)
        self.resize(980, 600)
        self._fill()

    def commit(self) -> None:
        prompts.choose_prompts(self._study, self._choices)

    @property
    def _code(self) -> Code:
        code: Code = self.code.value
        return code

    @property
    def _choice(self) -> PromptChoice:
        return self._choices[self._code]

    def _instruction(self, choice: PromptChoice) -> str:
        return instruction(self._code, choice, settings(self._study).language, self.model.value)

    def _with_text(self, text: str) -> PromptChoice:
        if self.model.value:
            return replace(self._choice, few_shot_text=text)
        return replace(self._choice, text=text)

    def _fill(self) -> None:
        self.level.setVisible(not self.model.value)
        self._examples.setVisible(self.model.value)
        self.level.choose(self._choice.level)
        with QSignalBlocker(self.text):
            self.text.setPlainText(self._instruction(self._choice))
        self._list()
        self._change(self._choice)

    def _list(self) -> None:
        wanted = fold(self.search.text())
        usable = self._writer.candidates(self._code).values() if self.model.value else ()
        self._listed = sorted((c for c in usable if wanted in fold(c.text)), key=lambda c: -c.label)
        rows = [[PRESENCE_LEVELS[each.label], each.text] for each in self._listed]
        self.sentences.show_table(Table(["Code", "Sentence (never from the hold-out)"], rows))

    def _edited(self) -> None:
        text = self.text.toPlainText().strip()
        self._change(
            self._with_text("" if text == self._instruction(self._with_text("")) else text)
        )

    def _reset(self) -> None:
        self._choices[self._code] = replace(self._with_text(""), level=self.level.value)
        self._fill()

    def _add(self) -> None:
        if self._listed:
            segment = self._listed[max(self.sentences.currentIndex().row(), 0)].segment
            examples = tuple(dict.fromkeys([*self._choice.examples, segment]))
            self._change(replace(self._choice, examples=examples))

    def _draw(self) -> None:
        self._change(replace(self._choice, examples=()))

    def _change(self, choice: PromptChoice) -> None:
        self._choices[self._code] = choice
        wanted, notices = self._writer.wanted(self._code, choice, self.model.value)
        self.preview.setPlainText(self._writer.preview(self._code, wanted, self.model.value))
        self.problem.say(*notices)
        self.reset.setEnabled(choice != self._with_text(""))
        self.draw.setEnabled(bool(choice.examples))
