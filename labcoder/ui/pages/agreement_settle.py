"""Stepping through the disagreements by keyboard, and settling them."""

from collections.abc import Callable
from functools import partial

from PySide6.QtCore import QEvent, QObject, Qt
from PySide6.QtGui import QKeyEvent
from PySide6.QtWidgets import QLineEdit, QPushButton, QStackedWidget

from labcoder.domain.codes import UNREAD
from labcoder.domain.phrases import count
from labcoder.domain.sampling import Round
from labcoder.study.codebook import items
from labcoder.study.coders import coders
from labcoder.study.documents import documents, segments
from labcoder.ui.desk import Desk
from labcoder.ui.dialogs.listing import ListingDialog
from labcoder.ui.dialogs.notes import SentenceNotes
from labcoder.ui.messages import attempt, later
from labcoder.ui.pages.code_reader import Rubric
from labcoder.ui.text_view import TextView
from labcoder.ui.waiting import wait_to_change
from labcoder.ui.widgets import button, clear, column, label, named, panel, row, scrolled
from labcoder.workflows.coding import level_keys
from labcoder.workflows.rounds import Assignment
from labcoder.workflows.settling import Decision, Dispute, Settling, settle

Key = Qt.Key
_KEYS = "← → disagreement  ·  N next open  ·  Delete reopen  ·  F flag  ·  M memo  ·  E example"


class Settle(QStackedWidget):
    def __init__(self, desk: Desk) -> None:
        super().__init__()
        self._desk, self._study = desk, desk.study
        self._settling: Settling | None = None
        self._rounds: list[Round] = []
        self._decisions: list[Decision | None] = []
        self._index, self._level = 0, UNREAD
        self.warning = label()
        self.warning.setAlignment(Qt.AlignmentFlag.AlignCenter)
        self.warning.setFixedWidth(520)
        self.look = button("Show the disagreements", self._open, role="primary")
        gate = column(None, row(None, self.warning, None), row(None, self.look, None), None)
        self.addWidget(panel(gate))
        self.text, self._rubric = TextView("The disputed sentence in its document", 2), Rubric()
        self.text.installEventFilter(self)
        self.place, self.name = label(role="heading", wrap=False), label(role="heading")
        self._about, self._said = label(role="muted"), column()
        self.levels: dict[int, QPushButton] = {}
        self.reason = named(QLineEdit(placeholderText="Why? (then Enter)"), "Reason")
        self.reason.installEventFilter(self)
        self.keep = button("Settle and go on  (Enter)", self._settle, role="primary")
        listing = button("List them all…", self._list, role="link")
        reading = row(self.text, self._rubric)
        left = column(row(self.place, None, listing), reading, label(_KEYS, "muted"), grow=reading)
        choices = scrolled(column(self.name, self._about, self._said, None))
        right = panel(column(choices, self.reason, self.keep, grow=choices))
        right.setFixedWidth(310)
        self.addWidget(panel(row(left, right, grow=left)))

    def is_under_way(self, rounds: list[Round]) -> bool:
        return bool(self.currentIndex() and self._rounds == rounds and self._work.is_current)

    def begin(
        self, rounds: list[Round], assigned: list[Assignment], found: Settling, is_open: bool
    ) -> None:
        self._settling, self._rounds = found.on(self._study), rounds
        number = len(self._work.disputes)
        behind = "".join(
            f"\n{own.coder.name} has coded {own.done:,} of {len(own.round.documents):,} in "
            f"{own.round.name}."
            for own in assigned
            if own.done < len(own.round.documents) and own.round in (rounds or [own.round])
        )
        self.warning.setText(
            f"The coders disagree {count(number, 'time')}. Once you look, the labels that they "
            "gave blind are final for agreement: later changes to the shared sentences still train "
            f"models, but cannot move kappa. That also holds for {self._desk.session.coder.name}, "
            f"who is at the keyboard. Look once everyone has finished.\n{behind}".strip()
            if number
            else "The coders agree on every sentence that they share."
        )
        self.look.setVisible(bool(number))
        self.setCurrentIndex(0)
        if number and is_open:
            self._enter()

    def end(self) -> None:
        self.setCurrentIndex(0)

    def refresh(self) -> None:
        self._decisions = self._work.decisions()
        self._show()

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if not isinstance(event, QKeyEvent) or event.type() != QEvent.Type.KeyPress:
            return False
        actions: dict[int, Callable[[], object]] = {Key.Key_Escape: self.text.setFocus}
        actions |= dict.fromkeys((Key.Key_Return, Key.Key_Enter), self._settle)
        if watched is self.text and not event.modifiers() & Qt.KeyboardModifier.ControlModifier:
            actions |= self._text_keys()
        if event.key() in actions:
            moving = event.key() in (Key.Key_Left, Key.Key_Right)
            attempt(self, actions[event.key()] if moving or not event.isAutoRepeat() else bool)
        return event.key() in actions

    def _text_keys(self) -> dict[int, Callable[[], object]]:
        own, decision = self._dispute, self._decisions[self._index]
        notes = partial(SentenceNotes, self, self._study, self._desk.session.coder, own.segment)
        keys = level_keys(own.code, self._work.choices(own))
        return {
            **{ord(key.upper()): partial(self._choose, level) for key, level in keys.items()},
            Key.Key_Left: partial(self._go, self._index - 1),
            Key.Key_Right: partial(self._go, self._index + 1),
            Key.Key_N: self._next_open,
            **dict.fromkeys(
                (Key.Key_Delete, Key.Key_Backspace),
                lambda: settle(self._study, own, None) if decision else None,
            ),
            Key.Key_F: lambda: notes().flag(),
            Key.Key_M: lambda: notes().memo(),
            Key.Key_E: lambda: notes().example({own.code: decision.level if decision else UNREAD}),
        }

    @property
    def _work(self) -> Settling:
        assert self._settling
        return self._settling

    @property
    def _dispute(self) -> Dispute:
        return self._work.disputes[self._index]

    def _open(self) -> None:
        wait_to_change(self, self._study, "Opening", lambda twin: self._work.on(twin).open())
        self._desk.states_changed.emit()
        self._enter()

    def _enter(self) -> None:
        self._decisions = self._work.decisions()
        self.setCurrentIndex(1)
        self._go(self._decisions.index(None) if None in self._decisions else 0)
        # Until the view is laid out, it cannot tell where to scroll.
        later(self, lambda: self._show() if self.currentIndex() else None)

    def _go(self, index: int) -> None:
        self._index = min(max(index, 0), len(self._decisions) - 1)
        self._show()
        self.text.setFocus()

    def _next_open(self) -> None:
        waiting = [index for index, decision in enumerate(self._decisions) if decision is None]
        self._go(min(waiting, key=lambda index: index <= self._index, default=self._index))

    def _choose(self, level: int) -> None:
        self._level = level
        for own, each in self.levels.items():
            each.setChecked(own == level)
        self.reason.setFocus()

    def _settle(self) -> None:
        if self._level == UNREAD:
            self._desk.say("Choose the label first, with its key.")
            return
        if Decision(self._level, self.reason.text().strip()) != self._decisions[self._index]:
            settle(self._study, self._dispute, self._level, self.reason.text())
        self._next_open()

    def _list(self) -> None:
        intro = "With each coder’s blind label, and what was decided."
        ListingDialog(self, self._desk, "Disagreements", intro, self._work.table()).open()

    def _show(self) -> None:
        own, decision, rows = self._dispute, self._decisions[self._index], self._work.layout
        document, left = int(rows.documents[own.row]), self._decisions.count(None)
        self.text.show_segments(segments(self._study, document))
        self.text.highlight(own.row - rows.spans[document].start)
        self._rubric.show_item(items(self._study).get(int(rows.items[own.row])))
        self.place.setText(
            f"Disagreement {self._index + 1:,} of {len(self._decisions):,}, in "
            f"{documents(self._study)[document].name}  ·  "
            + (f"{left:,} open" if left else "all are settled")
        )
        self.name.setText(f"{own.code.name}: {'settled' if decision else 'open'}")
        self._about.setText(own.code.wording.definition or own.code.wording.summary)
        self._level = decision.level if decision else UNREAD
        self.reason.setText(decision.reason if decision else "")
        clear(self._said)
        remarks = self._work.remarks()
        for coder in coders(self._study).values():
            said = own.code.levels[own.said[coder]] if coder in own.said else "not coded"
            remark = remarks.get((own.segment, coder.id), "")
            if remark or coder in own.said:
                lines = [label(f"{coder.name}: {said}"), *([label(remark, "muted")] * bool(remark))]
                self._said.addWidget(panel(column(*lines), "card", 8))
        keys = {x: key for key, x in level_keys(own.code, self._work.choices(own)).items()}
        self.levels = {}
        for level in self._work.choices(own):
            self.levels[level] = made = button(own.code.levels[level], partial(self._choose, level))
            made.setCheckable(True)
            made.setChecked(level == self._level)
            key = label(keys.get(level, "–").upper(), "key", wrap=False)
            self._said.addWidget(panel(row(key, made, grow=made)))
