"""The segments and labels that a run was trained and tested on."""

import hashlib
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from labcoder.domain.arrays import Ints
from labcoder.domain.codes import UNREAD, Code
from labcoder.domain.codings import View
from labcoder.study.codings import labels
from labcoder.study.documents import Layout, layout
from labcoder.study.store import Study


@dataclass(frozen=True)
class Snapshot:
    layout: Layout
    final: Ints
    """A row for each code. Unread wherever a segment does not count."""
    reference: Ints

    @classmethod
    def take(cls, study: Study, codes: Sequence[Code]) -> "Snapshot":
        rows = layout(study)
        final, reference = (
            np.where(rows.counted, [labels(study, code, view) for code in codes], UNREAD)
            for view in (View.FINAL, View.REFERENCE)
        )
        return cls(rows, final, reference)

    @classmethod
    def read(cls, folder: Path) -> "Snapshot":
        with np.load(folder / "labels.npz", allow_pickle=False) as saved:
            rows = Layout(*(saved[name] for name in ("segments", "documents", "items", "counted")))
            return cls(rows, saved["final"], saved["reference"])

    def write(self, folder: Path) -> None:
        folder.mkdir(parents=True)
        rows = self.layout
        np.savez_compressed(
            folder / "labels.npz",
            segments=rows.segments,
            documents=rows.documents,
            items=rows.items,
            counted=rows.counted,
            final=self.final,
            reference=self.reference,
        )

    @property
    def fingerprint(self) -> str:
        parts = (self.layout.segments, self.final, self.reference)
        return hashlib.sha256(b"".join(part.astype("<i8").tobytes() for part in parts)).hexdigest()
