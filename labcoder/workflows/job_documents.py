"""A study's text and labels, as a worker gets them."""

from collections.abc import Iterator, Sequence

from labcoder.domain.errors import UserError
from labcoder.domain.runs import Trial
from labcoder.jobs.folders import JobDocument
from labcoder.study import documents
from labcoder.study.store import Study
from labcoder.workflows.snapshots import Snapshot


class JobDocuments:
    """Read one at a time, since all of a large study's would stall the window.

    One that has been removed since the snapshot is blank, unless a model was to learn from it.
    """

    def __init__(self, study: Study, snapshot: Snapshot, trials: Sequence[Trial]) -> None:
        self._study, self._rows, self._labels = study, snapshot.layout, snapshot.final.T
        self._taught = {d for trial in trials for d in (*trial.training, *trial.validation)}
        self._gone = gone = documents.layout(study).rows_of(self._rows.segments) < 0
        if self._taught.intersection(self._rows.documents[gone].tolist()):
            raise UserError("Documents that this run learns from have been removed. Train it anew.")

    def __iter__(self) -> Iterator[JobDocument]:
        return map(self._document, self._rows.spans)

    def taught(self) -> Iterator[JobDocument]:
        return (self._document(id_) for id_ in self._rows.spans if id_ in self._taught)

    def text(self, row: int) -> str:
        owner = int(self._rows.documents[row])
        return self._document(owner).texts[int(row - self._rows.spans[owner].start)]

    def _document(self, id_: int) -> JobDocument:
        span = self._rows.spans[id_]
        segments = self._rows.segments[span]
        today = documents.texts_of(self._study, segments[~self._gone[span]].tolist())
        return JobDocument(
            id_,
            [today.get(segment, "") for segment in segments.tolist()],
            self._labels[span].tolist() if id_ in self._taught else None,
            self._rows.items[span].tolist(),
        )
