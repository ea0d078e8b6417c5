"""Sending documents to a coder, opening and returning a packet, and merging what comes back."""

from collections.abc import Callable
from pathlib import Path

from PySide6.QtWidgets import QCheckBox, QWidget

from labcoder.domain.codings import Coder
from labcoder.domain.packets import PACKET_SUFFIX
from labcoder.domain.phrases import count
from labcoder.domain.sampling import Round
from labcoder.study.coders import coders
from labcoder.study.samples import rounds
from labcoder.study.store import Study
from labcoder.ui.desk import Desk
from labcoder.ui.dialogs.files import choose_destination, choose_files
from labcoder.ui.dialogs.form import FormDialog
from labcoder.ui.tables import TableView
from labcoder.ui.waiting import wait_for
from labcoder.ui.widgets import Choice, Notice, disable, label, number, row
from labcoder.workflows import merging, packets
from labcoder.workflows.route import Scope
from labcoder.workflows.studies import studies_folder

_KINDS = {PACKET_SUFFIX: "labcoder packet", packets.SHEET_SUFFIX: "Excel workbook"}
_SCOPES = {
    Scope.SAMPLE: "From the sample, with no coder yet",
    Scope.SHARED: "Coded by someone else",
    Scope.ALL: "Any with no coder yet",
}


def open_packet(parent: QWidget, then: Callable[[Path], object], path: Path | None = None) -> None:
    """`then` gets the folder of the study that the packet has become."""
    kind = (_KINDS[PACKET_SUFFIX], [PACKET_SUFFIX])
    if chosen := [path] if path else choose_files(parent, "Open a coding packet", *kind):
        then(wait_for(parent, "Opening", lambda: packets.open_packet(chosen[0], studies_folder())))


def send_back(parent: QWidget, desk: Desk) -> None:
    start = desk.export_folder / f"{desk.study.name} coded{PACKET_SUFFIX}"
    kinds = {PACKET_SUFFIX: _KINDS[PACKET_SUFFIX]}
    if path := choose_destination(parent, "Send my labels back", start, kinds):
        packets.send_back(desk.study, path)
        desk.states_changed.emit()
        done, total = desk.session.progress()
        desk.exported(path.parent, f"{path.name} ({done:,} of {total:,} coded), to send back,")


def merge_files(parent: QWidget, desk: Desk, paths: list[Path] | None = None) -> None:
    """One preview after another."""
    if paths is None:
        paths = choose_files(
            parent, "Merge a coder’s work", "Packets and sheets", merging.MERGEABLE
        )
    if not paths:
        return
    path, rest = paths[0], paths[1:]

    def read(study: Study, _: object) -> list[merging.Merge]:
        found = merging.preview(study, path)
        return [found, merging.preview(study, path, finished=True)] if found.sheet else [found]

    def show(found: list[merging.Merge]) -> None:
        MergeDialog(parent, desk, found, lambda: merge_files(parent, desk, rest)).open()

    desk.background.read(f"Reading {path.name}", read, show)


class SendDialog(FormDialog):
    def __init__(
        self, parent: QWidget, desk: Desk, coder: Coder | None = None, round_: Round | None = None
    ) -> None:
        intro = (
            "The file holds the codebook and the students’ text, but nobody’s labels and no "
            "attributes. Pass it on only in a way that your ethics approval allows."
        )
        super().__init__(parent, "Send documents to a coder", intro, "Save the file…")
        self._desk, everyone = desk, coders(desk.study).values()
        self.coder = Choice("Coder", self._offer).offer((own.name, own) for own in everyone)
        self.coder.choose(coder or next((c for c in everyone if c != desk.session.coder), None))
        self.source = Choice("Documents", self._count)
        self.most = number("At most", 1, 1, 1)
        self.kind = Choice("To code in")
        self.kind.offer(
            [("labcoder, from a packet", PACKET_SUFFIX), ("Excel", packets.SHEET_SUFFIX)]
        )
        self.form.addRow("Coder", self.coder)
        self.form.addRow("Documents", self.source)
        self.form.addRow("At most", row(self.most, None))
        self.form.addRow("To code in", self.kind)
        self._offer(round_)

    def accept(self) -> None:
        """The dialog stays open if no file is chosen."""
        source, suffix = self.source.value, self.kind.value
        parts = [self._desk.study.name, *([source.name] if isinstance(source, Round) else [])]
        name = packets.plain_name(" - ".join([*parts, self.coder.value.name])) + suffix
        start = self._desk.export_folder / name
        if path := choose_destination(self, self.windowTitle(), start, {suffix: _KINDS[suffix]}):
            self._path = path
            super().accept()

    def commit(self) -> None:
        desk, coder, path = self._desk, self.coder.value, self._path
        chosen = self._waiting[self.source.value][: self.most.value()]
        said = f"{count(len(chosen), 'document')} for {coder.name}"
        desk.background.write(
            f"Writing {path.name}",
            lambda study, _: packets.send(study, coder, chosen, path),
            lambda _: desk.exported(path.parent, said),
        )

    def _offer(self, wanted: Round | None = None) -> None:
        study, coder = self._desk.study, self.coder.value
        titles: dict[Round | Scope, str] = {
            r: r.name for r in rounds(study) if coder.id in r.coders
        }
        titles.update(_SCOPES.items())
        self._waiting = {own: packets.waiting_documents(study, coder, own) for own in titles}
        self.source.offer((f"{titles[own]} ({len(x):,})", own) for own, x in self._waiting.items())
        self.source.choose(wanted or next((own for own, x in self._waiting.items() if x), None))
        self._count()

    def _count(self) -> None:
        waiting = len(self._waiting[self.source.value])
        self.most.setRange(min(waiting, 1), waiting)
        self.most.setValue(waiting)
        reason = "" if waiting else "None of these documents is left for this coder."
        disable(self.ok, reason)
        self.problem.say(reason)


class MergeDialog(FormDialog):
    def __init__(
        self, parent: QWidget, desk: Desk, found: list[merging.Merge], then: Callable[[], object]
    ) -> None:
        """A sheet has two previews: as it stands, and taken as finished."""
        intro = "Nothing changes until you click Merge, and you can undo that."
        super().__init__(parent, "Merge a coder’s work", intro, "Merge")
        self._desk, self._found, self._then = desk, found, then
        self.summary, self.counts, self.conflicts = label(), TableView("Labels"), Notice()
        self.whole = QCheckBox("The sheet is finished: every empty yes/no cell means “no”")
        self.whole.clicked.connect(self._show)
        for part in (self.summary, self.counts, self.conflicts, self.whole):
            self.body.addWidget(part, int(part is self.counts))
        self.whole.setVisible(len({(len(own.codings), own.obstacle) for own in found}) > 1)
        self.resize(660, 460)
        self._show()

    def commit(self) -> None:
        found, desk, then = self._found[self.whole.isChecked()], self._desk, self._then

        def merged(_: None) -> None:
            desk.say(f"Merged {found.summary}")
            then()

        desk.background.write("Merging", lambda study, _: merging.merge(study, found), merged)

    def _show(self) -> None:
        found = self._found[self.whole.isChecked()]
        self.summary.setText(found.summary)
        self.counts.show_table(found.counts)
        self.conflicts.say(found.obstacle, *found.conflicts, most=8)
        disable(self.ok, found.obstacle or "There is nothing new to merge." * found.is_empty)
