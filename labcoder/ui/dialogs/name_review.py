"""Deciding which of the guessed words are names."""

from collections.abc import Callable, Sequence

from PySide6.QtGui import QKeySequence, QShortcut
from PySide6.QtWidgets import QAbstractItemView, QCheckBox, QSplitter, QWidget

from labcoder.domain.phrases import count
from labcoder.domain.tables import Table
from labcoder.study.documents import documents
from labcoder.study.guesses import Guess, Place, guesses, unsearched, waiting_words
from labcoder.ui.desk import Desk
from labcoder.ui.dialogs.erasing import erase
from labcoder.ui.dialogs.form import FormDialog
from labcoder.ui.messages import later
from labcoder.ui.tables import TableView
from labcoder.ui.widgets import button, disable, label, row
from labcoder.workflows import protecting
from labcoder.workflows.name_review import by_word, context

Then = Callable[[], object]
_DECISIONS = {True: "✗ remove", False: "✓ keep", None: "to decide"}


def after_name_review(parent: QWidget, desk: Desk, then: Then) -> None:
    """Calls `then` once no possible name waits: at once, or after the user's review."""
    if unsearched(desk.study):
        SearchDialog(parent, desk, lambda: after_name_review(parent, desk, then)).open()
    elif waiting_words(desk.study):
        NameReviewDialog(parent, desk, then).open()
    else:
        then()


class SearchDialog(FormDialog):
    def __init__(self, parent: QWidget, desk: Desk, then: Then) -> None:
        intro = (
            f"{count(len(unsearched(desk.study)), 'document')} came in before labcoder removed "
            "names. The search removes e-mail addresses and phone numbers for good, lists "
            "possible names for you to decide on, and gives documents from files neutral ids. "
            "The files’ names move to a key file beside the study."
        )
        super().__init__(parent, "Search for names", intro, "Search")
        self._parent, self._desk, self._then = parent, desk, then
        self.skip = button("They name no student", self._skip)
        self.buttons.addButton(self.skip, self.buttons.ButtonRole.ActionRole)

    def commit(self) -> None:
        erase(
            *(self._parent, self._desk, "Searching for names"),
            lambda study, show: protecting.protect(study, protecting.Lists(), show),
            self._then,
        )

    def _skip(self) -> None:
        protecting.keep_all(self._desk.study)
        self.reject()
        later(self._parent, self._then)


class NameReviewDialog(FormDialog):
    def __init__(self, parent: QWidget, desk: Desk, then: Then | None = None) -> None:
        intro = (
            "These words may be students’ names. Decide for a word on the left, or for single "
            "places on the right. A removed name becomes [NAME], also in backups, and cannot be "
            "brought back."
        )
        super().__init__(parent, "Review possible names", intro, "Apply")
        self._parent, self._desk, self._then = parent, desk, then
        self._all = guesses(desk.study)
        self._removing: dict[Place, bool] = {}
        self._listed: list[list[Guess]] = []
        self.words, self.places = TableView("Words"), TableView("Places")
        self.words.selectionModel().currentRowChanged.connect(self._show_places)
        for table in (self.words, self.places):
            table.setSelectionMode(QAbstractItemView.SelectionMode.ExtendedSelection)
        self.remove = button(
            "It is a name (R)", lambda: self._decide(True), "account-remove-outline"
        )
        self.keep = button("Not a name (K)", lambda: self._decide(False), "check")
        self.keep_rest = button("Keep all the rest", self._keep_rest, "check-all")
        for key, control in (("R", self.remove), ("K", self.keep)):
            control.setFocusPolicy(control.focusPolicy().TabFocus)
            QShortcut(QKeySequence(key), self, control.click)
        self.earlier = QCheckBox("Show words kept earlier")
        self.earlier.setVisible(any(guess.kept for guess in self._all))
        self.earlier.setChecked(all(guess.kept for guess in self._all))
        self.earlier.toggled.connect(self._list)
        self._summary = label(role="muted")
        parts = QSplitter(childrenCollapsible=False, handleWidth=12)
        parts.addWidget(self.words)
        parts.addWidget(self.places)
        parts.setSizes([450, 650])
        self.body.addLayout(row(self.remove, self.keep, self.keep_rest, None, self.earlier))
        self.body.addWidget(parts, 1)
        self.body.addWidget(self._summary)
        self.resize(1140, 620)
        self._list()
        self.words.setFocus()

    def commit(self) -> None:
        remove, keep = (
            [guess for guess in self._all if self._removing.get(guess.place) is decision]
            for decision in (True, False)
        )
        parent, desk, then = self._parent, self._desk, self._then
        erase(
            *(parent, desk, "Removing names"),
            lambda study, show: protecting.decide(study, remove, keep, show),
            lambda: after_name_review(parent, desk, then) if then else None,
        )

    def _list(self) -> None:
        shown = [guess for guess in self._all if self.earlier.isChecked() or not guess.kept]
        self._listed = list(by_word(shown).values())
        self._show()

    def _decision(self, guess: Guess) -> bool | None:
        return self._removing.get(guess.place, False if guess.kept else None)

    def _said(self, own: Sequence[Guess]) -> str:
        made = list(map(self._decision, own))
        if len(set(made)) == 1 or None in made:
            return _DECISIONS[None if None in made else made[0]]
        return f"✗ remove {made.count(True)}"

    def _show(self) -> None:
        rows = [
            [own[0].word, self._said(own), len(own), own[0].ground.value] for own in self._listed
        ]
        self.words.show_table(Table(["Word", "Decision", "Places", "Why it is listed"], rows))
        self._show_places()
        left = sum(any(self._decision(guess) is None for guess in own) for own in self._listed)
        gone = sum(self._removing.values())
        self._summary.setText(f"{count(left, 'word')} to decide; {count(gone, 'place')} to remove.")
        disable(self.keep_rest, "" if left else "Every word is decided.")
        for control in (self.remove, self.keep):
            disable(control, "" if self._listed else "No word may be a name.")
        if self._then and left:
            disable(self.ok, "Decide on every word first, as text is about to leave the study.")
        else:
            disable(self.ok, "" if self._removing else "Decide on a word first.")

    def _current(self) -> list[Guess]:
        index = self.words.currentIndex().row()
        return self._listed[index] if 0 <= index < len(self._listed) else []

    def _show_places(self) -> None:
        everyone = documents(self._desk.study)
        rows = [
            [everyone[guess.document].name, _DECISIONS[self._decision(guess)], context(guess)]
            for guess in self._current()
        ]
        self.places.show_table(Table(["Document", "Decision", "Place"], rows))

    def _decide(self, remove: bool) -> None:
        table = self.places if self.places.hasFocus() else self.words
        rows = [index.row() for index in table.selectionModel().selectedRows()]
        groups = [[guess] for guess in self._current()] if table is self.places else self._listed
        self._removing |= {guess.place: remove for index in rows for guess in groups[index]}
        self._show()
        table.selectRow(min(max(rows, default=-1) + 1, len(groups) - 1))

    def _keep_rest(self) -> None:
        self._removing |= {g.place: False for g in self._all if self._decision(g) is None}
        self._show()
