"""The Code page's right side: the codes, a suggestion, the ways to go on, and the progress."""

from collections.abc import Sequence
from functools import partial

from PySide6.QtWidgets import QWidget

from labcoder.domain.codes import UNREAD, CodeKind
from labcoder.domain.phrases import count
from labcoder.ui.pages.code_filter import tag
from labcoder.ui.pages.code_panel import Act, CodePanel
from labcoder.ui.widgets import Bar, Notice, button, column, label
from labcoder.workflows.coding import CodingSession
from labcoder.workflows.helped_coding import Help


class Side(QWidget):
    def __init__(self, session: CodingSession, help_: Help, act: Act, move_on: Act) -> None:
        super().__init__()
        self._session, self._help = session, help_
        self.sentence, self.panel = label(role="heading"), CodePanel(session, act, move_on)
        self.suggested = Notice("info")
        self.take = button("Take the suggestion  (A)", partial(move_on, session.accept_suggestion))
        self.next = button("", partial(move_on, session.accept), role="primary")
        self.none = button(
            "Clear the ticks and go on  (0)", partial(move_on, session.none_of_these)
        )
        self.progress, self.bar = label(), Bar("Progress")
        ways = (self.suggested, self.take, self.next, self.none)
        self.setLayout(
            column(self.sentence, self.panel, *ways, self.progress, self.bar, grow=self.panel)
        )
        self.setFixedWidth(290)

    def refresh(self, in_view: Sequence[int]) -> None:
        session, current = self._session, self._session.row or 0
        item, levels = session.item, session.labels[current].tolist()
        self.panel.refresh()
        unread = levels.count(UNREAD)
        state = "not coded" if unread == len(levels) else "partly coded" if unread else "coded"
        counted = [row for row in in_view if session.layout.counted[row]]
        place = f"Sentence {counted.index(current) + 1} of {len(counted)}"
        if item and len(counted) == 1:
            place, state = f"Answer to {item.name}", state.replace("coded", "scored")
        self.sentence.setText(f"{place}: {state}")
        ticked = any(map(tag, session.codes, levels))
        ticks = any(code.kind is CodeKind.PRESENCE for code in session.codes)
        verb = "Keep and go" if ticked else "None of these, and go" if ticks else "Skip and go"
        self.next.setText(f"{verb} on  (Space)")
        self.none.setVisible(ticks and not session.scale)
        offered = session.suggestion()
        tags = ", ".join(filter(None, map(tag, offered, offered.values()))) or "none of these"
        barred = self._help.suggesting and session.blind[current] and unread
        self.suggested.say(
            f"The model suggests: {tags}" if offered else "",
            "No suggestions in the sample, a round or the hold-out." if barred else "",
        )
        self.take.setVisible(bool(offered))
        if item and not session.queue:
            done, total = session.item_progress()
            self.progress.setText(f"{done:,} of {count(total, 'answer')} to {item.name} scored")
        else:
            done, total = session.progress()
            whole = (
                f"{total:,} in the queue done"
                if session.queue
                else f"{count(total, 'document')} coded"
            )
            self.progress.setText(f"{done:,} of {whole}")
        # A progress bar would otherwise draw the window at once, and then again with the text.
        self.bar.setUpdatesEnabled(False)
        self.bar.show_share(done / total)
        self.bar.setUpdatesEnabled(True)
