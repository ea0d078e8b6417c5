"""The Code page: read a document, and code it by keyboard."""

from collections.abc import Callable
from functools import partial

from PySide6.QtCore import QEvent, QObject, Qt, QTimer
from PySide6.QtGui import QKeyEvent, QKeySequence, QShortcut
from PySide6.QtWidgets import QLineEdit

from labcoder.domain.codes import UNREAD, YES, Code, CodeKind
from labcoder.domain.phrases import count
from labcoder.study.coders import coders
from labcoder.study.documents import documents, segments
from labcoder.study.settings import settings
from labcoder.ui import theme
from labcoder.ui.desk import Desk, Step
from labcoder.ui.dialogs.study import add_coder
from labcoder.ui.messages import attempt, later
from labcoder.ui.pages.code_panel import CodePanel
from labcoder.ui.pages.page import Page
from labcoder.ui.text_view import Look, TextView
from labcoder.ui.widgets import Bar, Choice, Notice, button, column, label, panel, row
from labcoder.workflows.coding import Filter, Scope, Show
from labcoder.workflows.studies import switch_coder

Key = Qt.Key
_KEYS = "← → sentence  ·  PgUp PgDn document  ·  N next uncoded  ·  {undo} undo  ·  {find} search"


class CodePage(Page):
    step = Step.CODE

    def __init__(self, desk: Desk) -> None:
        super().__init__(desk, "Code")
        self._session = session = desk.session
        self._drawn: object = None
        self._offered: object = None
        self.coder = Choice("Coder", self._switch_coder)
        self.header.addWidget(label("Coding as", wrap=False))
        self.header.addWidget(self.coder)
        self.scope, self.shown = (
            Choice("Documents", self._filter),
            Choice("Sentences", self._filter),
        )
        self.scope.setMinimumContentsLength(18)
        self.search = QLineEdit(placeholderText="Search the text", clearButtonEnabled=True)
        self.search.setAccessibleName("Search")
        self._typing = QTimer(self, singleShot=True, interval=250)
        self._typing.timeout.connect(self._search)
        self.search.textEdited.connect(lambda: self._typing.start())
        self.search.returnPressed.connect(self._filter)
        QShortcut(QKeySequence.StandardKey.Find, self, self.search.setFocus)
        self.found = label(role="muted", wrap=False)
        self.name, self._about = label(role="heading", wrap=False), label(role="muted", wrap=False)
        self.task, self.notice = Notice("info"), Notice("info")
        self.text = TextView("The document", points=2.5)
        self.text.installEventFilter(self)
        self.text.clicked.connect(lambda index: attempt(self, partial(self._click, index)))
        self.panel = CodePanel(session, self._resume)
        self.sentence = label(role="heading")
        self.next = button("", partial(self._move_on, session.accept), role="primary")
        self.none = button(
            "Clear the ticks and go on  (0)", partial(self._move_on, session.none_of_these)
        )
        turns = [
            button(text, partial(self._navigate, partial(session.step_document, direction)), icon)
            for text, direction, icon in (
                ("Previous", -1, "chevron-left"),
                ("Next", 1, "chevron-right"),
            )
        ]
        self.bar, self.progress = Bar("Documents coded"), label(wrap=False)
        native = QKeySequence.SequenceFormat.NativeText
        undo, find = (QKeySequence(f"Ctrl+{letter}").toString(native) for letter in "ZF")
        keys = label(_KEYS.format(undo=undo, find=find), "muted")
        for long in (self.name, self._about):
            long.setMinimumWidth(40)
        left = column(
            row(self.name, self._about, *turns, grow=self._about),
            self.task,
            self.text,
            self.notice,
            keys,
            grow=self.text,
        )
        right = panel(
            column(
                self.sentence,
                self.panel,
                self.next,
                self.none,
                self.progress,
                self.bar,
                grow=self.panel,
            )
        )
        right.setFixedWidth(290)
        middle = row(left, right, grow=left)
        middle.setSpacing(14)
        self.set_body(
            column(
                row(self.scope, self.shown, self.search, self.found, grow=self.search),
                middle,
                grow=middle,
            )
        )

    def state(self) -> str:
        done, total = self._session.progress()
        return f"{done:,} of {total:,} coded" if total else "nothing to code"

    def enter(self) -> None:
        self._resume()
        # Until the page is laid out, the view cannot tell where to scroll.
        later(self, self.refresh)

    def refresh(self) -> None:
        session = self._session
        self.coder.offer(
            [*((c.name, c.id) for c in coders(self.study).values()), ("Add a coder…", None)]
        )
        self.coder.choose(session.coder.id)
        if session.row is None:
            self.show_empty(
                "Nothing to code yet",
                "Import the writing first.",
                "Go to Documents",
                Step.DOCUMENTS,
            )
        elif not session.codes:
            self.show_empty(
                "No codes yet", "Say what you are looking for.", "Go to Codebook", Step.CODEBOOK
            )
        else:
            self.show_body()
            self._show_filter()
            self._show_sentence(session.row)

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if isinstance(event, QKeyEvent) and event.type() == QEvent.Type.KeyPress:
            action = self._action(event)
            if action:
                attempt(self, action)
                return True
        return False

    def _action(self, event: QKeyEvent) -> Callable[[], object] | None:
        session, modifier = self._session, Qt.KeyboardModifier
        if event.modifiers() & (
            modifier.ControlModifier | modifier.AltModifier | modifier.MetaModifier
        ):
            return None
        moves: dict[int, Callable[[], bool]] = {
            **dict.fromkeys((Key.Key_Left, Key.Key_Up), partial(session.step, -1)),
            **dict.fromkeys((Key.Key_Right, Key.Key_Down), partial(session.step, 1)),
            Key.Key_PageUp: partial(session.step_document, -1),
            Key.Key_PageDown: partial(session.step_document, 1),
            Key.Key_N: session.next_uncoded,
        }
        if event.key() in moves:
            return partial(self._navigate, moves[event.key()])
        # A key that is held down must not code sentences that nobody has read.
        if event.isAutoRepeat():
            return lambda: None
        if event.key() in (Key.Key_Space, Key.Key_Return, Key.Key_Enter):
            return partial(self._move_on, session.accept)
        if event.text() == "0":
            return partial(self._move_on, session.none_of_these)
        toggled = (code for code in session.codes if code.key and code.key == event.text())
        return next(
            (partial(self._navigate, partial(session.toggle, code)) for code in toggled), None
        )

    def _navigate(self, action: Callable[[], object]) -> None:
        self.notice.say()
        action()
        self._resume()

    def _move_on(self, action: Callable[[], bool]) -> None:
        if action():
            self.notice.say()
        else:
            done, total = self._session.progress()
            rest = (
                "All are coded."
                if done == total
                else "Press N for a sentence that is not coded yet."
            )
            self.notice.say(f"That was the last sentence here. {rest}")
        self._resume()

    def _click(self, index: int) -> None:
        first = self._session.layout.spans[self._session.document or 0].start
        self._navigate(partial(self._session.go_to, first + index))

    def _resume(self) -> None:
        self.refresh()
        self.text.setFocus()

    def _search(self) -> None:
        self._typing.stop()
        self.notice.say()
        self._session.set_filter(Filter(self.scope.value, self.shown.value, self.search.text()))
        self.refresh()

    def _filter(self) -> None:
        self._search()
        self.text.setFocus()
        self.desk.states_changed.emit()

    def _switch_coder(self) -> None:
        if self.coder.value is None:
            add_coder(self, self.study, self.enter)
        elif self.coder.value != self._session.coder.id:
            switch_coder(self.study, coders(self.study)[self.coder.value])
        self._resume()

    def _show_filter(self) -> None:
        session = self._session
        if self._offered is not session.codes:
            self._offered = session.codes
            self.scope.offer((scope.value, scope) for scope in Scope if session.documents_in(scope))
            coded = [
                (tag, (code.id, level))
                for code in session.codes
                for level in range(len(code.levels))
                if (tag := _tag(code, level))
            ]
            self.shown.offer([*((show.value, show) for show in Show), *coded])
        self.scope.choose(session.filter.scope)
        self.shown.choose(session.filter.show)
        if self.search.text() != session.filter.search and not self._typing.isActive():
            self.search.setText(session.filter.search)
        self.found.setText(self._found() if session.filter != Filter(session.filter.scope) else "")

    def _found(self) -> str:
        number, total = self._session.match_number, count(self._session.matches, "sentence")
        return f"{number:,} of {total}" if number else total

    def _show_sentence(self, current: int) -> None:
        session = self._session
        document = documents(self.study)[session.document or 0]
        rows, left_out = session.layout.spans[document.id], settings(self.study).left_out
        if self._drawn != (document.id, left_out, theme.colours()):
            self._drawn = (document.id, left_out, theme.colours())
            self.text.show_segments(segments(self.study, document.id), left_out)
        self.text.show_looks([self._look(levels) for levels in session.labels[rows].tolist()])
        self.text.highlight(current - rows.start)
        self.name.setText(document.name)
        # No attributes: they can hold another coder's notes, and a known group sways a coder.
        number = session.documents.index(document.id) + 1
        self._about.setText(f"document {number:,} of {len(session.documents):,}")
        self.task.say(session.item.task or session.item.name if session.item else "")
        levels = session.labels[current].tolist()
        look, counted = self._look(levels), session.layout.counted
        state = (
            "coded" if look.judged else "not coded" if set(levels) == {UNREAD} else "partly coded"
        )
        place = f"{counted[rows.start : current + 1].sum()} of {counted[rows].sum()}"
        self.sentence.setText(f"Sentence {place}: {state}")
        self.next.setText(f"{'Keep' if look.tags else 'None of these,'} and go on  (Space)")
        self.panel.refresh()
        done, total = session.progress()
        self.progress.setText(f"{done:,} of {count(total, 'document')} coded")
        self.bar.show_share(done / total)

    def _look(self, levels: list[int]) -> Look:
        pairs = zip(self._session.codes, levels, strict=True)
        tags = ((tag, code.colour) for code, level in pairs if (tag := _tag(code, level)))
        return Look(UNREAD not in levels, tuple(tags))


def _tag(code: Code, level: int) -> str:
    """What a label is called in the text and in the filter. Unread and "no" have no tag."""
    if code.kind is CodeKind.PRESENCE:
        return code.name if level == YES else ""
    return "" if level == UNREAD else f"{code.name}: {code.levels[level]}"
