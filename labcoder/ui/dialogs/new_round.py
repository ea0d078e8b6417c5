"""Starting a reliability round."""

import secrets
from collections.abc import Callable

from PySide6.QtWidgets import QCheckBox, QWidget

from labcoder.domain.phrases import count
from labcoder.domain.runs import MAX_SEED
from labcoder.study.coders import coders
from labcoder.ui.desk import Desk
from labcoder.ui.dialogs.form import FormDialog
from labcoder.ui.waiting import wait_to_change, wait_to_read
from labcoder.ui.widgets import Choice, column, literal, number, row
from labcoder.workflows.rounds import Source, candidates, start_round

_SOURCES = {
    Source.NEW: "New documents, which join the sample",
    Source.SAMPLE: "Documents that are drawn or coded already",
}


class NewRoundDialog(FormDialog):
    def __init__(self, parent: QWidget, desk: Desk, then: Callable[[], object]) -> None:
        intro = (
            "The documents are drawn at random. Each coder codes all of them blind, at this "
            "computer or from a packet, and without a model’s help."
        )
        super().__init__(parent, "Start a reliability round", intro, "Start")
        self._desk, self._then = desk, then
        self.coders = {
            own.name: QCheckBox(literal(own.name)) for own in coders(desk.study).values()
        }
        for box in self.coders.values():
            box.setChecked(True)
        self.form.addRow("Coders", column(*self.coders.values()))
        self.other = self.add_line("And a new coder", hint="A name that is not listed")
        if len(self.coders) < 2:
            self.other.setFocus()
        free = wait_to_read(
            *(parent, desk.study, "Counting the documents"),
            lambda twin: {source: len(candidates(twin, source)) for source in Source},
        )
        self.source = Choice("Draw from")
        self.source.offer((f"{text} ({free[own]:,})", own) for own, text in _SOURCES.items())
        self.source.choose(Source.SAMPLE if free[Source.SAMPLE] else Source.NEW)
        self.size_ = number("Documents", 1, 100_000, min(10, free[self.source.value]))
        self.seed = number("Random seed", 0, MAX_SEED, secrets.randbelow(100_000))
        self.form.addRow("Draw from", self.source)
        self.form.addRow("Documents", row(self.size_, None))
        self.form.addRow("Random seed", row(self.seed, None))

    def commit(self) -> None:
        names = [name for name, box in self.coders.items() if box.isChecked()]
        names += [self.other.text()] if self.other.text().strip() else []
        choices = (self.size_.value(), self.source.value, self.seed.value())
        new = wait_to_change(
            self, self._desk.study, "Drawing", lambda twin: start_round(twin, names, *choices)
        )
        self._desk.say(f"{new.name} has {count(len(new.documents), 'document')}.")
        self._then()
