"""Setting attributes from names, from a table, or by typing."""

from collections.abc import Mapping, Sequence
from functools import partial

from PySide6.QtWidgets import QWidget

from labcoder.domain.phrases import count, quoted
from labcoder.domain.tables import Table
from labcoder.formats.grids import DELIMITED, WORKBOOKS
from labcoder.formats.sheets import Sheet, read_sheet
from labcoder.study.store import Study
from labcoder.ui.dialogs.files import choose_files
from labcoder.ui.dialogs.form import FormDialog
from labcoder.ui.tables import TableView
from labcoder.ui.waiting import wait_to_change, wait_to_read
from labcoder.ui.widgets import Choice, button, label, row
from labcoder.workflows import attributes

_TABLE, _TYPED = "table", "typed"


class AttributesDialog(FormDialog):
    def __init__(self, parent: QWidget, study: Study, selected: Sequence[int]) -> None:
        intro = "An attribute, such as lab or semester, puts documents into groups to compare."
        intro = f"{intro} {attributes.lacking_names(study)}".strip()
        super().__init__(parent, "Set an attribute", intro, "Set")
        self._study, self._selected = study, selected
        self._sources = wait_to_read(parent, study, "Reading the names", attributes.name_sources)
        self._sheet: Sheet | None = None
        self.source = Choice("Take it from", self._choose)
        self.source.offer(
            [
                *(
                    (f"{k}: {quoted(dict.fromkeys(v.values()), 2)}", k)
                    for k, v in self._sources.items()
                ),
                ("A table with a row for each document", _TABLE),
                (f"One value for the {count(len(selected), 'selected document')}", _TYPED),
            ]
        )
        self.form.addRow("Take it from", self.source)
        self.name = self.add_line("Attribute name", hint="such as lab or semester")
        self.value = self.add_line("Value")
        self.key = Choice("Column with the documents’ names", self._update)
        self.pick = button("Choose the table…", self._pick_table)
        self._table_row = row(self.key, self.pick, grow=self.key)
        self.form.addRow("Column of names", self._table_row)
        self._summary, self.preview = label(role="muted"), TableView("Preview")
        self.body.addWidget(self.preview, 1)
        self.body.addWidget(self._summary)
        self.name.textChanged.connect(self._update)
        self.value.textChanged.connect(self._update)
        self.resize(680, 520)
        self._choose()

    def commit(self) -> None:
        if self.source.value == _TABLE:
            work = partial(attributes.set_attributes, values=self._from_table())
        else:
            name, values = self.name.text(), self._one_attribute()
            work = partial(attributes.set_attribute, name=name, values=values)
        wait_to_change(self, self._study, "Setting attributes", work)

    def _one_attribute(self) -> Mapping[int, str]:
        if self.source.value == _TYPED:
            return dict.fromkeys(self._selected, self.value.text())
        return self._sources[self.source.value]

    def _from_table(self) -> Mapping[int, Mapping[str, str]]:
        if self._sheet is None:
            return {}
        match = attributes.match_table(self._study, self._sheet, self.key.value)
        if match.unknown:
            self.problem.say(f"Not in the study, and so skipped: {quoted(match.unknown, 5)}.")
        return match.values

    def _pick_table(self) -> None:
        for path in choose_files(self, "Attributes", "Tables", (*DELIMITED, *WORKBOOKS))[:1]:
            self._sheet = read_sheet(path)
            self.key.offer((name, name) for name in self._sheet.columns)
            self.key.choose(attributes.likely_key(self._study, self._sheet))
            self._update()

    def _choose(self) -> None:
        if not self.name.isModified():
            self.name.setText(attributes.suggested_name(self._sources.get(self.source.value, {})))
            self.name.selectAll()
        self._update()

    def _update(self) -> None:
        self.form.setRowVisible(self.name, self.source.value != _TABLE)
        self.form.setRowVisible(self.value, self.source.value == _TYPED)
        self.form.setRowVisible(self._table_row, self.source.value == _TABLE)
        if not self.try_to(self._show_preview):
            self.preview.show_table(Table([], []))

    def _show_preview(self) -> None:
        if self.source.value == _TABLE:
            values = self._from_table()
        else:
            name = self.name.text() or "Value"
            values = {id_: {name: value} for id_, value in self._one_attribute().items()}
        names = list({name: 0 for own in values.values() for name in own})
        everyone = attributes.sources(self._study)
        rows = [
            [source, *(values.get(id_, {}).get(name) for name in names)]
            for id_, source in sorted(everyone.items(), key=lambda entry: entry[0] not in values)
        ]
        self.preview.show_table(Table(["Document", *names], rows))
        self._summary.setText(f"Sets {len(values):,} of {count(len(everyone), 'document')}.")
