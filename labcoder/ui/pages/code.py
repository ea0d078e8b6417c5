"""The Code page: read a document, and code it by keyboard."""

from collections.abc import Callable
from functools import partial

from PySide6.QtCore import QEvent, QObject, Qt
from PySide6.QtGui import QKeyEvent, QKeySequence, QShortcut

from labcoder.domain.codings import NoteKind
from labcoder.study.coders import coders
from labcoder.study.documents import documents
from labcoder.study.handouts import home_study
from labcoder.ui.desk import Desk, Step
from labcoder.ui.dialogs.notes import SentenceNotes
from labcoder.ui.dialogs.packets import send_back
from labcoder.ui.dialogs.split import SplitDialog, join
from labcoder.ui.dialogs.study import add_coder, switch_coder
from labcoder.ui.messages import attempt, later
from labcoder.ui.pages.code_filter import FilterBar
from labcoder.ui.pages.code_help import HelpMenu
from labcoder.ui.pages.code_reader import Reader
from labcoder.ui.pages.code_side import Side
from labcoder.ui.pages.page import Page
from labcoder.ui.widgets import Choice, Notice, button, column, label, named, row
from labcoder.workflows.route import Scope

Key = Qt.Key
_KEYS = "← → {unit}  ·  PgUp PgDn {group}  ·  N next uncoded  ·  {undo} undo  ·  {find} search"


class CodePage(Page):
    step = Step.CODE

    def __init__(self, desk: Desk) -> None:
        super().__init__(desk, "Code")
        self._session = session = desk.session
        self._acting = False
        self._coders: object = None
        self.coder = Choice("Coder", self._switch_coder)
        self.model = HelpMenu(self, self._resume, self._answered)
        self.header.addWidget(self.model)
        self._is_packet = bool(home_study(self.study))
        if self._is_packet:
            self.send = button(
                "Send my labels back…", lambda: send_back(self, desk), "export-variant"
            )
            self.header.addWidget(self.send)
        self.header.addWidget(label("Coding as", wrap=False))
        self.header.addWidget(self.coder)
        self.filters, self.reader = FilterBar(session, self._filtered), Reader(session)
        QShortcut(QKeySequence.StandardKey.Find, self, self.filters.search.setFocus)
        self.name, self._about = label(role="heading", wrap=False), label(role="muted", wrap=False)
        self.remark, self.notice = Notice("info"), Notice("info")
        self.text = self.reader.text
        self.text.installEventFilter(self)
        self.reader.rubric.installEventFilter(self)
        self.text.clicked.connect(lambda index: attempt(self, partial(self._click, index)))
        self.side = Side(session, self.model.help, self._act, self._move_on)
        self.panel, self.sentence, self._keys = (
            self.side.panel,
            self.side.sentence,
            label(role="muted"),
        )
        turns = [
            button(text, partial(self._act, partial(session.step_document, direction)), icon)
            for text, direction, icon in (
                ("Previous", -1, "chevron-left"),
                ("Next", 1, "chevron-right"),
            )
        ]
        self.tools = {
            key: named(
                button(f"{text} ({key.name[-1]})", partial(self._act, then), role="link"), text
            )
            for key, text, then in (
                (Key.Key_F, "Flag", lambda: self._notes().flag()),
                (Key.Key_M, "Memo", lambda: self._notes().memo()),
                (Key.Key_E, "Example", self._example),
                (Key.Key_S, "Split", self._split),
                (Key.Key_J, "Join with the next", self._join),
            )
        }
        for long in (self.name, self._about):
            long.setMinimumWidth(40)
        left = column(
            row(self.name, self._about, *turns, grow=self._about),
            self.reader,
            self.remark,
            self.notice,
            row(*self.tools.values(), None),
            self._keys,
            grow=self.reader,
        )
        middle = row(left, self.side, grow=left)
        middle.setSpacing(14)
        self.set_body(column(self.filters, middle, grow=middle))

    def state(self) -> str:
        done, total = self._session.progress()
        verb = "reviewed" if self._session.queue else "coded"
        return f"{done:,} of {total:,} {verb}" if total else "nothing to code"

    def enter(self) -> None:
        self._resume()
        # Until the page is laid out, the view cannot tell where to scroll.
        later(self, self.refresh)

    def refresh(self) -> None:
        session, everyone = self._session, coders(self.study)
        if self._acting:
            return
        if self._coders is not everyone:
            self._coders = everyone
            self.coder.offer([*((c.name, c.id) for c in everyone.values()), ("Add a coder…", None)])
        self.coder.choose(session.coder.id)
        if session.row is None:
            text = "Import the writing first."
            self.show_empty("Nothing to code yet", text, "Go to Documents", Step.DOCUMENTS)
        elif not session.codes:
            text = "Say what you are looking for."
            self.show_empty("No codes yet", text, "Go to Codebook", Step.CODEBOOK)
        else:
            self.show_body()
            for part in (self.filters, self.reader):
                part.refresh()
            self.side.refresh(self.reader.rows)
            self._show_place()

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if isinstance(event, QKeyEvent) and event.type() == QEvent.Type.KeyPress:
            scrolling = watched is self.reader.rubric and not event.text()
            if not scrolling and (action := self._action(event)):
                attempt(self, action)
                return True
        return False

    def _action(self, event: QKeyEvent) -> Callable[[], object] | None:
        session, modifier, key = self._session, Qt.KeyboardModifier, event.key()
        if event.modifiers() & (modifier.ControlModifier | modifier.MetaModifier):
            return None
        alt = bool(event.modifiers() & modifier.AltModifier)
        moves: dict[int, Callable[[], bool]] = {
            **dict.fromkeys((Key.Key_Left, Key.Key_Up), partial(session.step, -1)),
            **dict.fromkeys((Key.Key_Right, Key.Key_Down), partial(session.step, 1)),
            Key.Key_PageUp: partial(session.step_document, -1),
            Key.Key_PageDown: partial(session.step_document, 1),
            Key.Key_N: session.next_uncoded,
        }
        if key in moves and not alt:
            return partial(self._act, moves[key])
        # A key that is held down must not code sentences that nobody has read.
        if event.isAutoRepeat():
            return lambda: None
        if alt or not session.scale:
            for code in session.codes:
                if code.key and key == ord(code.key):
                    return partial(self._act, partial(session.toggle, code))
        if alt:
            return None
        if (scale := session.scale) and event.text().lower() in (keys := session.level_keys(scale)):
            return partial(self._move_on, partial(session.score, scale, keys[event.text().lower()]))
        if key in (Key.Key_Space, Key.Key_Return, Key.Key_Enter):
            return partial(self._move_on, session.accept)
        if key == Key.Key_0 and not session.scale:
            return partial(self._move_on, session.none_of_these)
        if key == Key.Key_A and self.side.take.isVisible():
            return self.side.take.click
        if key == Key.Key_H:
            return self.model.open
        if key == Key.Key_Escape and session.queue:
            return self.filters.apply
        return next(
            (x.click for own, x in self.tools.items() if own == key and x.isVisible()), None
        )

    def _act(self, action: Callable[[], object]) -> None:
        """The page is drawn once, after the action, whether or not that changed the study."""
        self.notice.say()
        self._acting = True
        try:
            action()
        finally:
            self._acting = False
            self._resume()

    def _move_on(self, action: Callable[[], object]) -> None:
        def go_on() -> None:
            if not action():
                done, total = self._session.progress()
                unit = "answer" if self._session.item else "sentence"
                rest = "Press N for one that is not coded yet."
                if done == total:
                    rest = f"All are coded. {self._what_next()}"
                self.notice.say(f"That was the last {unit} here. {rest}")

        self._act(go_on)

    def _what_next(self) -> str:
        if self._is_packet:
            return "Now send your labels back."
        if self._session.queue:
            return "Esc goes back to the documents."
        if self._session.filter.scope is Scope.ROUNDS:
            return "Agreement shows how the round went."
        return "Next, check agreement with a colleague, or train a model."

    def _click(self, index: int) -> None:
        self._act(partial(self._session.go_to, self.reader.rows[index]))

    def _resume(self) -> None:
        self.refresh()
        self.text.setFocus()

    def _answered(self) -> None:
        self.stale = not self.isVisible()
        if not self.stale:
            self.refresh()

    def _filtered(self, done: bool) -> None:
        self.notice.say()
        self.refresh()
        if done:
            self.text.setFocus()
            self.desk.states_changed.emit()

    def _notes(self) -> SentenceNotes:
        return SentenceNotes(self, self.study, self._session.coder, self._session.segment)

    def _example(self) -> None:
        levels = self._session.labels[self._session.row or 0].tolist()
        self._notes().example(dict(zip(self._session.codes, levels, strict=True)))

    def _split(self) -> None:
        SplitDialog(self, self.study, self.reader.segment).open()

    def _join(self) -> None:
        join(self, self.study, self._session.segment)

    def _switch_coder(self) -> None:
        if self.coder.value is None:
            add_coder(self, self.study, self.enter)
        elif self.coder.value != self._session.coder.id:
            switch_coder(self, self.study, coders(self.study)[self.coder.value])
        self._resume()

    def _show_place(self) -> None:
        session, document = self._session, self._session.document or 0
        # No attributes: they can hold another coder's notes, and a known group sways a coder.
        self.name.setText(documents(self.study)[document].name)
        number = 0 if session.queue or session.item else session.documents.index(document) + 1
        self._about.setText(f"document {number:,} of {len(session.documents):,}" if number else "")
        # A packet's sentences and codebook must stay as they are in the study that sent it.
        self.tools[Key.Key_E].setHidden(self._is_packet)
        for key in (Key.Key_S, Key.Key_J):
            self.tools[key].setHidden(self._is_packet or bool(session.item))
        memo = session.own_note(NoteKind.MEMO)
        self.remark.say(session.hint, memo and f"Your memo: {memo}")
        native = QKeySequence.SequenceFormat.NativeText
        undo, find = (QKeySequence(f"Ctrl+{letter}").toString(native) for letter in "ZF")
        unit, group = ("answer", "item") if session.item else ("sentence", "document")
        self._keys.setText(_KEYS.format(unit=unit, group=group, undo=undo, find=find))
