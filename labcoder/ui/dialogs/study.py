"""Dialogs for a new study, its settings and its coders."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from pathlib import Path

from PySide6.QtWidgets import QCheckBox, QWidget

from labcoder.domain.codings import Coder
from labcoder.domain.documents import Language, Origin
from labcoder.study.coders import coders, primary_first
from labcoder.study.documents import document_attributes
from labcoder.study.settings import settings
from labcoder.study.store import Study
from labcoder.ui.dialogs.files import choose_folder
from labcoder.ui.dialogs.form import FormDialog, NameDialog
from labcoder.ui.waiting import wait_to_change
from labcoder.ui.widgets import Choice, button, column, label, row
from labcoder.workflows import studies

_LANGUAGES = [(language.name.capitalize(), language) for language in Language]
_OPTIONAL = {
    Origin.HEADING: "Headings",
    Origin.TABLE: "Table cells",
    Origin.TEXT_BOX: "Text boxes",
    Origin.FOOTNOTE: "Footnotes",
}


class NewStudyDialog(FormDialog):
    def __init__(self, parent: QWidget, then: Callable[[Path], object]) -> None:
        intro = (
            "A study is one folder on this computer. Keep it out of OneDrive, Dropbox and iCloud "
            "if student data must not leave the computer."
        )
        super().__init__(parent, "New study", intro, "Create")
        self._then, self._folder = then, studies.studies_folder()
        self.name = self.add_line("Study name", hint="Lab notes 2026")
        self.coder = self.add_line("Your name", hint="Shown beside your labels")
        self.language = Choice("Students’ language").offer(_LANGUAGES)
        self._where = label(str(self._folder))
        self.form.addRow("Students’ language", self.language)
        self.form.addRow(
            "Kept in", row(self._where, button("Change…", self._move), grow=self._where)
        )

    def commit(self) -> None:
        path = studies.study_path(self._folder, self.name.text())
        studies.create_study(path, self.language.value, self.coder.text()).close()
        self._then(path)

    def _move(self) -> None:
        self._folder = choose_folder(self, "Keep the study in", self._folder) or self._folder
        self._where.setText(str(self._folder))


class SettingsDialog(FormDialog):
    def __init__(self, parent: QWidget, study: Study) -> None:
        super().__init__(parent, "Study settings", "These hold for every page and export.", "Apply")
        self._study, now = study, settings(study)
        self.language = Choice("Students’ language").offer(_LANGUAGES)
        self.language.choose(now.language)
        self.primary = Choice("Primary coder").offer((c.name, c.id) for c in primary_first(study))
        self.team = Choice("Team attribute")
        self.team.offer([("None", None), *((name, name) for name in document_attributes(study))])
        self.team.choose(now.team_attribute)
        self.origins = {origin: QCheckBox(name) for origin, name in _OPTIONAL.items()}
        for origin, box in self.origins.items():
            box.setChecked(origin not in now.left_out)
        self.form.addRow("Students’ language", self.language)
        self.form.addRow("Primary coder", self.primary)
        self.form.addRow("", label("Where coders disagree, this one’s label is used.", "muted"))
        self.form.addRow("Team attribute", self.team)
        self.form.addRow("", label("A team is never both learned from and tested on.", "muted"))
        self.form.addRow("Also code and count", column(*self.origins.values()))
        self.at_random = QCheckBox("are a random sample of each group")
        self.at_random.setChecked(now.imported_at_random)
        self.form.addRow("Imported labels", self.at_random)
        self.form.addRow("", label("Untick this if those documents were picked by hand.", "muted"))

    def commit(self) -> None:
        left_out = tuple(origin for origin, box in self.origins.items() if not box.isChecked())
        new = replace(
            settings(self._study),
            language=self.language.value,
            left_out=left_out,
            primary_coder=self.primary.value,
            team_attribute=self.team.value,
            imported_at_random=self.at_random.isChecked(),
        )
        work = partial(studies.change_settings, new=new)
        wait_to_change(self, self._study, "Applying the settings", work)


def switch_coder(parent: QWidget, study: Study, coder: Coder) -> None:
    wait_to_change(parent, study, "Switching coder", partial(studies.switch_coder, coder=coder))


def add_coder(parent: QWidget, study: Study, then: Callable[[], object] = lambda: None) -> None:
    def add(name: str) -> None:
        studies.switch_coder(study, studies.add_coder(study, name))
        then()

    intro = "The new coder takes over the Code page and sees none of the others’ labels."
    NameDialog(parent, "Add a coder", intro, add).open()


def rename_coder(parent: QWidget, study: Study, coder: int) -> None:
    old = coders(study)[coder]
    NameDialog(
        parent,
        "Rename the coder",
        "The labels stay with the coder.",
        lambda name: studies.rename_coder(study, old, name),
        old.name,
    ).open()
