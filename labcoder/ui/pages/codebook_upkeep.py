"""Below a code's entry: its chosen examples and revisions, and merging or retiring it."""

from collections.abc import Callable
from dataclasses import astuple
from functools import partial

from PySide6.QtWidgets import QWidget

from labcoder.domain.codes import Code, CodeKind
from labcoder.domain.phrases import count
from labcoder.domain.tables import Cell, Table
from labcoder.study.codebook import all_codes, codes, successors
from labcoder.study.store import Study
from labcoder.ui.desk import Desk, Step
from labcoder.ui.dialogs.listing import ListingDialog
from labcoder.ui.dialogs.new_code import KINDS, MergeCodesDialog, RenameLevelDialog
from labcoder.ui.widgets import button, card, clear, column, disable, label, panel, row, scrolled
from labcoder.workflows.codebook import is_used, remove_code, restore_code, retire_code
from labcoder.workflows.coding import Filter, Scope, Show
from labcoder.workflows.notes import examples, set_example
from labcoder.workflows.revisions import outdated_labels, revisions


class Upkeep(QWidget):
    def __init__(
        self, desk: Desk, wrap_up: Callable[[], object], show: Callable[[Code], object]
    ) -> None:
        super().__init__()
        self._desk, self._study, self._wrap_up, self._show = desk, desk.study, wrap_up, show
        self._id = 0
        self._shown: object = None
        self._examples, self._about = column(), label(role="muted")
        self._area = scrolled(column(self._examples, None))
        self.older = button("", self._review, role="link")
        self.revisions = button("Revisions…", self._list_revisions, "history")
        self.merge = button("Merge…", self._merge, "call-merge")
        self.rename = button("Rename a category…", self._rename, "form-textbox")
        self.retire = button(
            "Retire", lambda: retire_code(self._study, self._code), "archive-outline"
        )
        self.retire.setToolTip("Stop using this code. Its labels are kept, and it can come back.")
        self.remove = button(
            "Remove", lambda: remove_code(self._study, self._code), "trash-can-outline"
        )
        buttons = (self.revisions, self.merge, self.rename, self.retire, self.remove)
        self.setLayout(column(self._area, self.older, row(self._about, *buttons, grow=self._about)))

    def show_code(self, code: Code) -> None:
        self._id, study = code.id, self._study
        self._about.setText(f"{KINDS[code.kind]}. Revision {code.revision}. Stored as you type.")
        older = int(outdated_labels(study, code, self._desk.session.coder).sum())
        self.older.setText(f"Review {count(older, 'label')} of yours under an older definition")
        self.older.setVisible(bool(older))
        self.revisions.setVisible(code.revision > 1)
        able = [own for own in codes(study).values() if own.kind is CodeKind.PRESENCE]
        disable(self.merge, "" if able[1:] else "It takes two yes/no codes.")
        self.merge.setVisible(code.kind is CodeKind.PRESENCE)
        self.rename.setVisible(code.kind is CodeKind.CATEGORY)
        self.retire.setVisible(is_used(study, code))
        self.remove.setHidden(is_used(study, code))
        chosen = examples(study, code)
        if self._shown != (code.id, chosen):
            self._shown = (code.id, chosen)
            clear(self._examples)
            for own in chosen:
                text = label(f"Example from the study, “{own.level}”: {own.text}")
                drop = button("Take out", partial(self._drop, own.segment), role="link")
                self._examples.addWidget(panel(row(text, drop, grow=text)))
        self._area.setVisible(bool(chosen))
        self._area.setFixedHeight(min(40 * len(chosen), 110))

    @property
    def _code(self) -> Code:
        """With what she has just typed."""
        self._wrap_up()
        return codes(self._study)[self._id]

    def _drop(self, segment: int) -> None:
        set_example(self._study, segment, self._desk.session.coder, self._code, "")

    def _merge(self) -> None:
        MergeCodesDialog(self, self._study, self._code, self._show).open()

    def _rename(self) -> None:
        RenameLevelDialog(self, self._study, self._code).open()

    def _review(self) -> None:
        self._wrap_up()
        self._desk.session.set_filter(Filter(Scope.ALL, Show.OUTDATED))
        self._desk.go(Step.CODE)

    def _list_revisions(self) -> None:
        rows: list[list[Cell]] = [
            [old.revision, time[:10], old.name, *astuple(old.wording)]
            for old, time in revisions(self._study, self._code)
        ]
        header = ["revision", "date", "name", "summary", "definition", "rules", "examples"]
        intro = "Every label records the revision that it was given under."
        ListingDialog(self, self._desk, "Revisions", intro, Table(header, rows)).open()


class RetiredEntry(QWidget):
    def __init__(self, study: Study) -> None:
        super().__init__()
        self._study = study
        self._name, self._about, self._wording = label(role="heading"), label(), label(role="muted")
        self.restore = button("Bring it back", lambda: restore_code(study, self._code), "restore")
        parts = (self._name, self._about, self._wording, row(self.restore, None), None)
        self.setLayout(column(card(column(*parts))))

    def show_code(self, code: Code) -> None:
        self._code = code
        whole = all_codes(self._study).get(successors(self._study)[code.id] or 0)
        self._name.setText(code.name)
        self._about.setText(
            f"Merged into “{whole.name}”, which has its labels. Bringing it back takes that apart."
            if whole
            else "Retired: it is not coded, trained or reported. Its labels are kept."
        )
        self._wording.setText("\n\n".join(filter(None, astuple(code.wording)[:2])))
