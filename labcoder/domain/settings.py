"""Choices that hold for a whole study."""

from dataclasses import dataclass

from labcoder.domain.documents import Language, Origin


@dataclass(frozen=True)
class StudySettings:
    language: Language = Language.ENGLISH
    left_out: tuple[Origin, ...] = (Origin.TABLE,)
    """Origins that count nowhere: not for coding, agreement, training or fractions."""
    primary_coder: int | None = None
    """None stands for the first coder."""
    team_attribute: str | None = None
