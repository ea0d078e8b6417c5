"""The Code page: read a document, and code it by keyboard."""

from collections.abc import Callable
from functools import partial

from PySide6.QtCore import QEvent, QObject, Qt
from PySide6.QtGui import QKeyEvent, QKeySequence, QShortcut

from labcoder.domain.codes import UNREAD, CodeKind
from labcoder.domain.codings import NoteKind
from labcoder.domain.phrases import count
from labcoder.study.coders import coders
from labcoder.study.documents import documents
from labcoder.ui.desk import Desk, Step
from labcoder.ui.dialogs.notes import SentenceNotes
from labcoder.ui.dialogs.study import add_coder
from labcoder.ui.messages import attempt, later
from labcoder.ui.pages.code_filter import FilterBar, tag
from labcoder.ui.pages.code_panel import CodePanel
from labcoder.ui.pages.code_reader import Reader
from labcoder.ui.pages.page import Page
from labcoder.ui.widgets import Bar, Choice, Notice, button, column, label, named, panel, row
from labcoder.workflows.studies import switch_coder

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
        self.panel = CodePanel(session, self._act, self._move_on)
        self.sentence, self._keys = label(role="heading"), label(role="muted")
        self.next = button("", partial(self._move_on, session.accept), role="primary")
        self.none = button(
            "Clear the ticks and go on  (0)", partial(self._move_on, session.none_of_these)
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
            )
        }
        self.bar, self.progress = Bar("Progress"), label(wrap=False)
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
        parts = (self.sentence, self.panel, self.next, self.none, self.progress, self.bar)
        right = panel(column(*parts, grow=self.panel))
        right.setFixedWidth(290)
        middle = row(left, right, grow=left)
        middle.setSpacing(14)
        self.set_body(column(self.filters, middle, grow=middle))

    def state(self) -> str:
        done, total = self._session.progress()
        return f"{done:,} of {total:,} coded" if total else "nothing to code"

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
            for part in (self.filters, self.reader, self.panel):
                part.refresh()
            self._show_sentence(session.row)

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
        if key == Key.Key_Escape and session.queue:
            return self.filters.apply
        return next((tool.click for own, tool in self.tools.items() if own == key), None)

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
                rest = "Press N for a sentence that is not coded yet."
                rest = "All are coded." if done == total else rest
                self.notice.say(f"That was the last sentence here. {rest}")

        self._act(go_on)

    def _click(self, index: int) -> None:
        self._act(partial(self._session.go_to, self.reader.rows[index]))

    def _resume(self) -> None:
        self.refresh()
        self.text.setFocus()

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

    def _switch_coder(self) -> None:
        if self.coder.value is None:
            add_coder(self, self.study, self.enter)
        elif self.coder.value != self._session.coder.id:
            switch_coder(self.study, coders(self.study)[self.coder.value])
        self._resume()

    def _show_sentence(self, current: int) -> None:
        session, document = self._session, self._session.document or 0
        item, levels = session.item, session.labels[current].tolist()
        # No attributes: they can hold another coder's notes, and a known group sways a coder.
        self.name.setText(documents(self.study)[document].name)
        self._about.setText(
            ""
            if session.queue
            else f"document {session.documents.index(document) + 1:,} of {len(session.documents):,}"
        )
        unread = levels.count(UNREAD)
        state = "not coded" if unread == len(levels) else "partly coded" if unread else "coded"
        counted = [each for each in self.reader.rows if session.layout.counted[each]]
        place = f"Sentence {counted.index(current) + 1} of {len(counted)}"
        if item and len(counted) == 1:
            place, state = f"Answer to {item.name}", state.replace("coded", "scored")
        self.sentence.setText(f"{place}: {state}")
        ticked = any(map(tag, session.codes, levels))
        ticks = any(code.kind is CodeKind.PRESENCE for code in session.codes)
        verb = "Keep and go" if ticked else "None of these, and go" if ticks else "Skip and go"
        self.next.setText(f"{verb} on  (Space)")
        self.none.setVisible(ticks and not session.scale)
        memo = session.own_note(NoteKind.MEMO)
        self.remark.say(session.hint, memo and f"Your memo: {memo}")
        if item and not session.queue:
            done, total = session.item_progress()
            self.progress.setText(f"{done:,} of {count(total, 'answer')} to {item.name} scored")
        else:
            done, total = session.progress()
            noun = "sentence" if session.queue else "document"
            self.progress.setText(f"{done:,} of {count(total, noun)} coded")
        self.bar.show_share(done / total)
        native = QKeySequence.SequenceFormat.NativeText
        undo, find = (QKeySequence(f"Ctrl+{letter}").toString(native) for letter in "ZF")
        unit, group = ("answer", "item") if item else ("sentence", "document")
        self._keys.setText(_KEYS.format(unit=unit, group=group, undo=undo, find=find))
