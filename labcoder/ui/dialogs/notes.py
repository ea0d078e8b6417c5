"""Memos, flags and examples: writing them, and reading them all."""

from PySide6.QtWidgets import QWidget

from labcoder.domain.codes import UNREAD, Code
from labcoder.domain.codings import Coder, NoteKind
from labcoder.domain.errors import UserError
from labcoder.study.notes import live_notes
from labcoder.study.store import Study
from labcoder.ui.dialogs.form import FormDialog
from labcoder.ui.widgets import Choice
from labcoder.workflows import notes


class SentenceNotes:
    """What one coder can note on one sentence."""

    def __init__(self, parent: QWidget, study: Study, coder: Coder, segment: int) -> None:
        self._parent, self._about = parent, (study, segment, coder)
        self._own = {
            note.code or note.kind: note.text
            for note in live_notes(study)
            if note.segment == segment and (note.code or note.coder == coder.id)
        }

    def flag(self) -> None:
        notes.set_flag(*self._about, NoteKind.FLAG not in self._own)

    def memo(self) -> None:
        _MemoDialog(self._parent, self._about, self._own.get(NoteKind.MEMO, "")).open()

    def example(self, labels: dict[Code, int]) -> None:
        """Of one of the codes that it has a label for."""
        options = [
            (f"No longer an example of {code.name}", (code, ""))
            if code.id in self._own
            else (f"{code.name}: {code.levels[level]}", (code, code.levels[level]))
            for code, level in sorted(labels.items(), key=lambda pair: pair[1] == 0)
            if level != UNREAD
        ]
        if not options:
            raise UserError("Give this sentence its label first. The example shows that label.")
        _ExampleDialog(self._parent, self._about, options).open()


class _MemoDialog(FormDialog):
    def __init__(self, parent: QWidget, about: tuple[Study, int, Coder], text: str) -> None:
        intro = "The others see it when you settle a disagreement here. Empty text removes it."
        super().__init__(parent, "Memo on this sentence", intro, "Keep")
        self._about, self._old = about, text
        self.text = self.add_line("Memo", text, "What made this one hard?")
        self.text.deselect()
        self.resize(640, self.sizeHint().height())

    def commit(self) -> None:
        if self.text.text().strip() != self._old:
            notes.write_memo(*self._about, self.text.text())


class _ExampleDialog(FormDialog):
    def __init__(
        self,
        parent: QWidget,
        about: tuple[Study, int, Coder],
        options: list[tuple[str, tuple[Code, str]]],
    ) -> None:
        intro = "Every coder sees it with its label, so nobody else can code it blind any more."
        super().__init__(parent, "Example for the codebook", intro, "Apply")
        self._about = about
        self.code = Choice("Example of").offer(options)
        self.form.addRow("Example of", self.code)
        self.code.setFocus()

    def commit(self) -> None:
        code, level = self.code.value
        notes.set_example(*self._about, code, level)
