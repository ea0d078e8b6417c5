"""The roster, the consent list and the pattern of student ids."""

from dataclasses import replace
from pathlib import Path

from PySide6.QtWidgets import QWidget

from labcoder.domain.names import comma_list
from labcoder.domain.people import Person
from labcoder.domain.phrases import count, quoted
from labcoder.formats.grids import DELIMITED, WORKBOOKS
from labcoder.formats.people_lists import read_people
from labcoder.ui.desk import Desk
from labcoder.ui.dialogs.erasing import WithdrawDialog, erase
from labcoder.ui.dialogs.files import choose_files
from labcoder.ui.dialogs.form import FormDialog
from labcoder.ui.widgets import button, label, row
from labcoder.workflows import keys, protecting, withdrawing
from labcoder.workflows.protecting import Lists


class ProtectDialog(FormDialog):
    def __init__(self, parent: QWidget, desk: Desk) -> None:
        intro = (
            "E-mail addresses and phone numbers are always removed. What you add here goes too: "
            "from the study’s text now, which cannot be undone, and from every later import."
        )
        super().__init__(parent, "Protect students", intro, "Apply")
        self._parent, self._desk = parent, desk
        self._key, self._lists = keys.key(desk.study), Lists()
        self._roster, self._consent = label(), label()
        self.add_roster = button("Add a roster…", self._pick_roster)
        self.pick_consent = button("Choose a list…", self._pick_consent)
        self.drop_consent = button("Drop it", self._drop_consent)
        self.form.addRow("Roster", row(self._roster, self.add_roster, grow=self._roster))
        self.names = self.add_line("Other names", hint="Nicknames or teachers, between commas")
        self.pattern = self.add_line("Student ids", self._key.id_pattern, "s#######")
        self.form.addRow("", label("Write # for each digit and ? for each letter.", "muted"))
        consent = row(self._consent, self.drop_consent, self.pick_consent, grow=self._consent)
        self.form.addRow("Consent list", consent)
        hint = "With one, only files named after a student who consents are imported."
        self.form.addRow("", label(hint, "muted"))
        where = keys.key_path(desk.study) or f"Will be made in {desk.study.folder.parent}"
        self.form.addRow("Key file", label(keys.missing_key(desk.study) or str(where)))
        hint = "It holds these lists and the files’ names. Never share it along with the study."
        self.form.addRow("", label(hint, "muted"))
        self.resize(680, self.height())
        self._show()

    def commit(self) -> None:
        typed = [Person(name) for name in comma_list(self.names.text())]
        lists = replace(
            self._lists, roster=(*self._lists.roster, *typed), id_pattern=self.pattern.text()
        )
        lists.applied_to(self._key)
        parent, desk = self._parent, self._desk

        def offer_withdrawal() -> None:
            if lacking := withdrawing.without_consent(desk.study):
                why = "The consent list does not let these in."
                WithdrawDialog(parent, desk, lacking, why).open()

        erase(
            *(parent, desk, "Searching for names"),
            lambda study, show: protecting.protect(study, lists, show),
            offer_withdrawal,
        )

    def _pick(self, title: str) -> list[Path]:
        return choose_files(self, title, "Tables and lists", (*DELIMITED, *WORKBOOKS, ".txt"))

    def _pick_roster(self) -> None:
        people = [person for path in self._pick("Roster") for person in read_people(path)]
        self._lists = replace(self._lists, roster=(*self._lists.roster, *people))
        self._show()

    def _pick_consent(self) -> None:
        if paths := self._pick("Consent list"):
            people = [person for path in paths for person in read_people(path, consent=True)]
            self._lists = replace(self._lists, consent=people, drop_consent=False)
        self._show()

    def _drop_consent(self) -> None:
        self._lists = replace(self._lists, consent=None, drop_consent=True)
        self._show()

    def _show(self) -> None:
        key = self._lists.applied_to(self._key)
        names = [person.name or person.ids[0] for person in reversed(key.roster)]
        self._roster.setText(
            f"{count(len(names), 'name')}: {quoted(names, 2)}" if names else "None"
        )
        consenting = sum(person.consents for person in key.consent or ())
        self._consent.setText(
            f"{consenting:,} of {len(key.consent):,} consent" if key.consent else "None"
        )
        self.drop_consent.setVisible(
            key.consent is not None or bool(keys.missing_key(self._desk.study))
        )
