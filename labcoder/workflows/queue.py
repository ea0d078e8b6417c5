"""Trainings that run one after another, and outlive the window."""

import shutil
from dataclasses import dataclass
from pathlib import Path

from labcoder.domain.records import from_json
from labcoder.domain.runs import Run
from labcoder.jobs.crash_log import explain
from labcoder.jobs.messages import Progress
from labcoder.study.runs import queue_folder
from labcoder.study.store import Study
from labcoder.workflows.orders import Order, Plan, place_order
from labcoder.workflows.training import Training


@dataclass
class Entry:
    folder: Path
    order: Order
    problem: str = ""
    """Why it stopped. The queue passes over it until it is resumed."""

    @property
    def title(self) -> str:
        return f"{self.order.settings.title}: {', '.join(self.order.codes.values())}"

    @property
    def has_progress(self) -> bool:
        return any((self.folder / "run").rglob("*.safetensors"))


class Queue:
    """What an earlier sitting left unfinished waits for `resume`."""

    def __init__(self, study: Study) -> None:
        self._study = study
        self.entries: list[Entry] = []
        self.finished: list[Run] = []
        self.current: Entry | None = None
        self.training: Training | None = None
        self._due: list[Entry] = []
        for path in sorted(queue_folder(study).glob("[0-9]*/order.json")):
            try:
                self.entries.append(Entry(path.parent, from_json(Order, path.read_bytes())))
            except (OSError, ValueError):
                continue  # Cut short by a crash before its training began.

    @property
    def done(self) -> bool:
        return not (self.training or self._due)

    def is_due(self, entry: Entry) -> bool:
        return entry in self._due

    def add(self, planned: Plan) -> Entry:
        return self.take_up(place_order(self._study, planned))

    def take_up(self, folder: Path) -> Entry:
        """An order that has just been placed."""
        entry = Entry(folder, from_json(Order, (folder / "order.json").read_bytes()))
        self.entries.append(entry)
        self._due.append(entry)
        return entry

    def resume(self) -> None:
        self._due = [entry for entry in self.entries if entry is not self.current]
        for entry in self._due:
            entry.problem = ""

    def poll(self, wait: float = 0) -> list[Progress]:
        """A failure goes into its entry's `problem`, and the next entry starts."""
        news = []
        try:
            if not self.current and self._due:
                self.current = entry = self._due.pop(0)
                self.training = Training(self._study, entry.order, entry.folder)
            if self.training and self.current:
                news = self.training.poll(wait)
                if self.training.run:
                    self.finished.append(self.training.run)
                    self.entries.remove(self.current)
                    self._halt()
        except Exception as error:
            assert self.current
            self.current.problem = explain(error)
            self._halt()
        return news

    def stop(self) -> None:
        """Pause. The checkpoints stay."""
        self._due.clear()
        self._halt()

    def forget_erased(self) -> None:
        """A withdrawal deletes the unfinished trainings that would learn from the document."""
        for entry in [own for own in self.entries if not own.folder.exists()]:
            self.remove(entry)

    def remove(self, entry: Entry) -> None:
        if entry is self.current:
            self._halt()
        self.entries.remove(entry)
        self._due = [other for other in self._due if other is not entry]
        shutil.rmtree(entry.folder, ignore_errors=True)

    def _halt(self) -> None:
        if self.training:
            self.training.stop()
        self.current = self.training = None
