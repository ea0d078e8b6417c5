"""Drawing a random sample to code."""

import secrets
from collections import Counter
from functools import partial

from PySide6.QtWidgets import QWidget

from labcoder.domain.names import natural_order
from labcoder.domain.phrases import count
from labcoder.domain.runs import MAX_SEED
from labcoder.domain.tables import Cell, Table
from labcoder.study.documents import document_attributes
from labcoder.ui.desk import Desk
from labcoder.ui.dialogs.form import FormDialog
from labcoder.ui.tables import TableView
from labcoder.ui.waiting import wait_to_change, wait_to_read
from labcoder.ui.widgets import Choice, label, number, row
from labcoder.workflows.attributes import likely_grouping
from labcoder.workflows.sampling import draw_sample, drawable


class DrawDialog(FormDialog):
    def __init__(self, parent: QWidget, desk: Desk) -> None:
        intro = (
            "Coding a random sample lets it speak for the rest. About 12% of it is set aside as "
            "the hold-out, on which models are tested."
        )
        super().__init__(parent, "Draw a sample to code", intro, "Draw")
        self._desk = desk
        options = [("Nothing", None), *((name, name) for name in document_attributes(desk.study))]
        self.by = Choice("Group by", self._regroup).offer(options)
        self.by.choose(likely_grouping(desk.study))
        self.and_by = Choice("And by", self._regroup).offer(options)
        self.each = number("Documents from each group", 1, 100_000, 10)
        self.each.valueChanged.connect(self._update)
        self.seed = number("Random seed", 0, MAX_SEED, secrets.randbelow(100_000))
        self.form.addRow("Group by", row(self.by, label("and", wrap=False), self.and_by, None))
        self.form.addRow("From each group", row(self.each, None))
        self.form.addRow("Random seed", row(self.seed, None))
        self.preview, self._summary = TableView("Groups"), label(role="muted")
        self.body.addWidget(self.preview, 1)
        self.body.addWidget(self._summary)
        self.resize(560, 520)
        self._regroup()

    def commit(self) -> None:
        work = partial(draw_sample, by=self._by(), each=self.each.value(), seed=self.seed.value())
        draw = wait_to_change(self, self._desk.study, "Drawing the sample", work)
        self._desk.say(f"Drew {count(len(draw.drawn), 'document')}. They wait on the Code page.")

    def _by(self) -> list[str]:
        return list(dict.fromkeys(filter(None, (self.by.value, self.and_by.value))))

    def _regroup(self) -> None:
        work = partial(drawable, by=self._by())
        self._sizes = Counter(wait_to_read(self, self._desk.study, "Counting", work).values())
        self._update()

    def _update(self) -> None:
        drawn = {group: min(size, self.each.value()) for group, size in self._sizes.items()}
        rows: list[list[Cell]] = [
            [group, self._sizes[group], drawn[group]] for group in sorted(drawn, key=natural_order)
        ]
        self.preview.show_table(Table(["Group", "Not yet drawn or coded", "To draw"], rows))
        self._summary.setText(f"Draws {count(sum(drawn.values()), 'document')}.")
