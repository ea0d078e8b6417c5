"""Reviewing spelling corrections, and replacing the scientific words."""

from collections.abc import Sequence

from PySide6.QtWidgets import QPlainTextEdit, QWidget

from labcoder.domain.tables import Cell, Table
from labcoder.study.scoring import scoring_words
from labcoder.study.store import Study
from labcoder.ui.dialogs.files import choose_files
from labcoder.ui.dialogs.form import FormDialog
from labcoder.ui.tables import TableView
from labcoder.ui.widgets import button, disable, named, row
from labcoder.workflows import wording


class SpellingDialog(FormDialog):
    def __init__(self, parent: QWidget, study: Study, found: Sequence[wording.Correction]) -> None:
        intro = (
            "A scorer that corrects spelling reads these words so. The answers stay as they were "
            "written, and the hold-out’s are not listed. Changes hold from the next training on."
        )
        super().__init__(parent, "Spelling corrections", intro, "Done")
        self._study, self._found, self._kept = study, found, set(scoring_words(study).kept)
        self.table = TableView("Corrections")
        self.resize(820, 560)
        self.turn = button("", self._turn)
        self.table.doubleClicked.connect(self._turn)
        self.table.selectionModel().currentRowChanged.connect(self._name_the_button)
        self.body.addWidget(self.table, 1)
        self.body.addLayout(row(self.turn, None))
        self._show()

    def commit(self) -> None:
        wording.keep_words(self._study, self._kept)

    @property
    def _word(self) -> str:
        return self._found[max(self.table.currentIndex().row(), 0)].written if self._found else ""

    def _turn(self) -> None:
        self._kept ^= {self._word}
        self._show()

    def _show(self) -> None:
        rows: list[list[Cell]] = [
            [c.written, "as written" if c.written in self._kept else c.read, c.times, c.example]
            for c in self._found
        ]
        self.table.show_table(Table(["Written", "Read as", "Times", "In"], rows))
        self._name_the_button()

    def _name_the_button(self) -> None:
        self.turn.setText(
            "Correct this word" if self._word in self._kept else "Leave this word alone"
        )
        disable(self.turn, "" if self._found else "No word would be corrected.")


class ScientificWordsDialog(FormDialog):
    def __init__(self, parent: QWidget, study: Study) -> None:
        intro = (
            "These are counted in any of their forms, and spelling correction leaves them alone. "
            "Type or paste your own list. An empty list brings labcoder’s back."
        )
        super().__init__(parent, "Scientific words", intro, "Use these words")
        self._study = study
        self.words = named(QPlainTextEdit(" ".join(wording.scientific_words(study))), "Words")
        self.resize(680, 500)
        self.words.setTabChangesFocus(True)
        self.read = button("Read a file…", lambda: self.try_to(self._read), "file-outline")
        self.body.addWidget(self.words, 1)
        self.body.addLayout(row(self.read, None))

    def commit(self) -> None:
        wording.set_scientific_words(self._study, self.words.toPlainText())

    def _read(self) -> None:
        for path in choose_files(self, "A list of words", "Text", (".txt", ".csv"))[:1]:
            self.words.setPlainText(wording.read_word_list(path))
