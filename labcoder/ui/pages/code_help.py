"""The Code page's menu for the model's help."""

from collections.abc import Callable
from functools import partial

from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QMenu, QWidget

from labcoder.domain.assistance import Aim
from labcoder.ui.messages import attempt
from labcoder.ui.pages.page import Page
from labcoder.ui.widgets import Bar, button, disable, label, literal, named, panel, row
from labcoder.workflows.assistance import new_sides, pool, set_hold_out_aside, title, why_no_help
from labcoder.workflows.helped_coding import Help


class HelpMenu(QWidget):
    def __init__(
        self, page: Page, chosen: Callable[[], object], changed: Callable[[], object]
    ) -> None:
        """`chosen` follows a choice in the menu, and `changed` an answer of the model."""
        super().__init__()
        self._page, desk = page, page.desk
        self._desk, self._chosen, self._changed = desk, chosen, changed
        self.help = Help(desk.session)
        desk.study.on_close.callback(self.help.stop)
        self.menu = QMenu(self)
        self.menu.aboutToShow.connect(self._fill)
        self.button = named(button("The model’s help (H)   ", bool, "auto-fix"), "The model’s help")
        self.button.setMenu(self.menu)
        disable(self.button, why_no_help(desk.study))
        self._title, bar = label(role="muted", wrap=False), Bar("The model is learning")
        bar.setRange(0, 0)
        bar.setFixedWidth(70)
        self.cancel = button("Cancel", partial(self._do, self.help.stop), role="link")
        self._waiting = panel(row(self._title, bar, self.cancel))
        self._waiting.hide()
        self.setLayout(row(self._waiting, self.button))
        self._timer = QTimer(self, interval=200)
        self._timer.timeout.connect(lambda: attempt(self, self._poll))

    def open(self) -> None:
        if self.button.isEnabled():
            self.menu.popup(self.button.mapToGlobal(self.button.rect().bottomLeft()))
            self.menu.setActiveAction(self.menu.actions()[0])

    def _fill(self) -> None:
        self.menu.clear()
        codes = self._desk.session.codes
        for aim, ask in ((Aim.TEACH, self.help.find_more), (Aim.CHECK, self.help.check)):
            for code in codes:
                self.menu.addAction(
                    literal(title(aim, code)), partial(self._choose, partial(ask, code))
                )
            self.menu.addSeparator()
        on = self.help.suggesting
        turn = partial(self._do if on else self._choose, partial(self.help.suggest, not on))
        suggest = self.menu.addAction("&Suggest labels", turn)
        suggest.setCheckable(True)
        suggest.setChecked(on)
        if self.help.waiting:
            self.menu.addAction("&Cancel", self.cancel.click)

    def _choose(self, action: Callable[[], object]) -> None:
        """In a large study the sides and the texts take a moment, so both are read on a thread."""

        def set_aside(_: object) -> None:
            set_hold_out_aside(self._desk.study)
            self._page.think(pool, lambda _: self._do(action))

        self._page.think(new_sides, set_aside)

    def _do(self, action: Callable[[], object]) -> None:
        try:
            action()
        finally:
            self._show()
            self._chosen()

    def _poll(self) -> None:
        if self._desk.study.lent_to:
            return
        answered = True
        try:
            answered = self.help.poll()
        finally:
            self._show()
            if answered:
                self._changed()
                self._desk.states_changed.emit()

    def _show(self) -> None:
        self._title.setText(f"{self.help.waiting}: the model is learning")
        self._waiting.setVisible(bool(self.help.waiting))
        if not self.help.active:
            self._timer.stop()
        elif not self._timer.isActive():
            self._timer.start()
