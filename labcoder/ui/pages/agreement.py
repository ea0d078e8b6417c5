"""The Agreement page."""

from PySide6.QtWidgets import QTabWidget

from labcoder.domain.phrases import count
from labcoder.domain.sampling import Round
from labcoder.study.coders import coders
from labcoder.study.handouts import home_study
from labcoder.study.samples import rounds
from labcoder.study.store import Study
from labcoder.ui import explanations
from labcoder.ui.desk import Desk, Menu, Step
from labcoder.ui.dialogs.listing import ListingDialog, show_history
from labcoder.ui.dialogs.new_round import NewRoundDialog
from labcoder.ui.dialogs.packets import merge_files, send_back
from labcoder.ui.pages.agreement_figures import ByItem, Pairs, Together
from labcoder.ui.pages.agreement_rounds import Rounds
from labcoder.ui.pages.agreement_settle import Settle
from labcoder.ui.pages.page import Page
from labcoder.ui.widgets import Choice, button, column, named
from labcoder.workflows.notes import read_notes
from labcoder.workflows.reliability import ByRound, Reliability, by_round, reliability
from labcoder.workflows.rounds import Assignment, assignments
from labcoder.workflows.settling import Settling

_Disputes = tuple[Settling, bool] | None


class AgreementPage(Page):
    step = Step.AGREEMENT

    def __init__(self, desk: Desk) -> None:
        super().__init__(desk, "How well the coders agree", explanations.AGREEMENT)
        self.scope = Choice("What to compare", self.refresh)
        self.scope.setMinimumContentsLength(20)
        self.start = button("Start a round…", self._start, "plus")
        self.header.addWidget(self.scope)
        self.header.addWidget(self.start)
        self.pairs, self.together, self.items = Pairs(desk), Together(), ByItem(desk)
        self.settle, self.rounds = Settle(desk), Rounds(desk)
        self.table, self.note, self.pair = self.pairs.table, self.pairs.note, self.pairs.pair
        self.tabs = named(QTabWidget(), "Agreement")
        for title, tab in {
            "Pairs of coders": self.pairs,
            "All coders": self.together,
            "By item": self.items,
            "Settle disagreements": self.settle,
            "Rounds and packets": self.rounds,
        }.items():
            self.tabs.addTab(tab, title)
        self._refreshing = False
        self.tabs.currentChanged.connect(self._turn)
        self.set_body(column(self.tabs))
        if home_study(self.study):
            desk.add_command(Menu.EXPORT, "Send my labels &back…", lambda: send_back(self, desk))
        else:
            desk.add_command(Menu.EXPORT, "Send documents to a co&der…", self.rounds.send_documents)
            desk.add_command(Menu.IMPORT, "&Merge a coder’s work…", lambda: merge_files(self, desk))
        desk.add_command(Menu.STUDY, "&Memos and flags…", self._list_notes)
        desk.add_command(Menu.STUDY, "&History…", lambda: show_history(self, desk))

    def state(self) -> str:
        said, number = count(len(coders(self.study)), "coder"), len(rounds(self.study))
        return f"{said}, {count(number, 'round')}" if number else said

    def enter(self) -> None:
        if self.tabs.currentWidget() is self.settle:
            self._turn()

    def refresh(self) -> None:
        every = rounds(self.study)
        scopes = [("Everything coded twice", ()), *((own.name, (own.id,)) for own in every)]
        scopes += [("All rounds together", tuple(own.id for own in every))] if every[1:] else []
        self.scope.offer(scopes)
        self.scope.setVisible(bool(every))
        self.start.setVisible(not home_study(self.study))
        if home_study(self.study):
            self.show_empty(
                "Agreement is worked out in the study that sent this packet",
                "When you have finished coding, send your labels back. The file holds your labels "
                "and memos, and none of the students’ text.",
                "Send my labels back…",
                lambda: send_back(self, self.desk),
            )
            return
        if len(coders(self.study)) < 2:
            self.show_empty(
                "Agreement needs a second coder",
                "A colleague codes some of the same documents without seeing your labels, at this "
                "computer or another. This page then shows how well the two of you agree.",
                "Start a round…",
                self._start,
            )
            return
        self.show_body()
        chosen = [own for own in every if own.id in self.scope.value]
        if self.tabs.currentWidget() is self.settle and self.settle.is_under_way(chosen):
            self.settle.refresh()
            return

        settling = self.tabs.currentWidget() is self.settle

        def work(study: Study) -> tuple[list[Reliability], list[Assignment], ByRound, _Disputes]:
            found = Settling(study, chosen) if settling else None
            disputes = (found, found.is_open) if found else None
            return reliability(study, chosen), assignments(study), by_round(study), disputes

        self.think(work, lambda found: self._show_tab(chosen, *found))

    def _show_tab(
        self,
        chosen: list[Round],
        results: list[Reliability],
        assigned: list[Assignment],
        each: ByRound,
        disputes: _Disputes,
    ) -> None:
        compared = any(own.sentences for own in results)
        wanted = {
            self.pairs: any(own.by_pair.pairs for own in results),
            self.together: compared,
            self.items: any(own.by_item for own in results),
            self.settle: compared,
        }
        self._refreshing = True
        for tab, shown in wanted.items():
            self.tabs.setTabVisible(self.tabs.indexOf(tab), shown)
        self._refreshing = False
        current = self.tabs.currentWidget()
        if isinstance(current, Pairs | Together | ByItem):
            current.show_results(results)
        elif current is self.rounds:
            self.rounds.show_rounds(assigned, each)
        elif disputes:
            self.settle.begin(chosen, assigned, *disputes)
        else:
            self.refresh()  # Hiding a tab has brought this one forward.

    def _turn(self) -> None:
        if not self._refreshing:
            self.settle.end()
            self.refresh()

    def _start(self) -> None:
        NewRoundDialog(self, self.desk, lambda: self.tabs.setCurrentWidget(self.rounds)).open()

    def _list_notes(self) -> None:
        intro = (
            "Others’ notes on sentences that wait for you in a round are left out. Where you have "
            "read another’s memo, your later labels do not count as blind."
        )
        table = read_notes(self.study, self.desk.session.coder)
        self.desk.states_changed.emit()
        ListingDialog(self, self.desk, "Memos and flags", intro, table).open()
