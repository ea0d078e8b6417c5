"""What an import says about itself."""

from dataclasses import dataclass
from enum import StrEnum

from labcoder.domain.phrases import count
from labcoder.domain.tables import Table


class Outcome(StrEnum):
    FAILED = "not read"
    NO_CONSENT = "no consent"
    WITHDRAWN = "withdrawn"
    DUPLICATE = "duplicate"
    IMPORTED = "imported"


@dataclass(frozen=True)
class FileLine:
    file: str
    outcome: Outcome
    document: str = ""
    sentences: int | None = None
    note: str = ""

    @property
    def remark(self) -> str:
        """The note, as it reads beside the file's name."""
        own = self.note.removeprefix(f"{self.file} ")
        return own[:1].upper() + own[1:] if own == self.note else f"It {own}"


@dataclass(frozen=True)
class Receipt:
    """It names files, and so is shown but never stored."""

    documents: int
    segments: int
    labels: int
    notices: tuple[str, ...]
    files: tuple[FileLine, ...]
    items: int = 0
    """Added or completed."""
    noun: str = "sentence"
    repeated: int = 0
    """Sentences of the study that look like a handout's, and still count."""

    @property
    def failures(self) -> list[str]:
        return [line.note for line in self.files if line.outcome is Outcome.FAILED]

    @property
    def summary(self) -> str:
        if self.items and not (self.segments or self.labels):
            return f"Imported {count(self.items, 'item')}."
        labels = f" and {count(self.labels, 'label')}" if self.labels else ""
        return (
            f"Imported {count(self.documents, 'document')} with "
            f"{count(self.segments, self.noun)}{labels}."
        )

    @property
    def handout_notice(self) -> str:
        found = f"Found {count(self.repeated, 'sentence')} that many documents share"
        return f"{found}, as they would a handout’s." if self.repeated else ""

    @property
    def table(self) -> Table:
        """The files that need a look come first."""
        lines = sorted(self.files, key=lambda own: (list(Outcome).index(own.outcome), not own.note))
        return Table(
            ["File", "Result", "Document", "Sentences", "Note"],
            [
                [
                    x.file,
                    x.outcome.value,
                    x.document,
                    x.sentences,
                    x.remark,
                ]
                for x in lines
            ],
        )
