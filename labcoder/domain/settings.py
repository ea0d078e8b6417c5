"""Choices that hold for a whole study."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from labcoder.domain.documents import Language, Origin
from labcoder.domain.prompts import PromptChoice
from labcoder.domain.questions import GroupLook


@dataclass(frozen=True)
class StudySettings:
    language: Language = Language.ENGLISH
    left_out: tuple[Origin, ...] = (Origin.TABLE,)
    """Origins that count nowhere: not for coding, agreement, training or fractions."""
    primary_coder: int | None = None
    """None stands for the first coder."""
    team_attribute: str | None = None
    prompts: Mapping[int, PromptChoice] = field(default_factory=dict)
    """By code."""
    imported_at_random: bool = True
    """Whether documents that came with labels are a random sample of each reported group."""
    groups: Mapping[str, tuple[GroupLook, ...]] = field(default_factory=dict)
    """By attribute."""
    left_out_texts: tuple[str, ...] = ()
    """Sentences that count nowhere, such as a handout's, in each spelling that was found."""
