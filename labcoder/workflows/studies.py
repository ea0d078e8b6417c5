"""Making a study, and the choices that hold for all of it."""

from pathlib import Path

from labcoder.domain.codings import Coder
from labcoder.domain.documents import Language, Origin
from labcoder.domain.errors import UserError
from labcoder.domain.names import checked_name
from labcoder.domain.settings import StudySettings
from labcoder.study import coders, folder
from labcoder.study.handouts import home_study
from labcoder.study.settings import settings, store_settings
from labcoder.study.store import Change, Study
from labcoder.workflows.reading_ahead import read_ahead

FIRST_CODER = "Coder 1"


def studies_folder() -> Path:
    """In the home folder itself, since cloud services often sync Documents and the desktop."""
    return Path.home() / "labcoder studies"


def create_study(path: Path, language: Language, coder: str = "") -> Study:
    study = folder.create(path)
    with study.action("create the study", Change.ALL, undoable=False):
        store_settings(study, StudySettings(language))
        if coder.strip():
            coders.add_coder(study, checked_name(coder, (), "coder"))
    return study


def open_for_coding(path: Path) -> Study:
    """A study from the command line may have no coder yet; the window always needs one."""
    study = folder.open_study(path, read_ahead=read_ahead)
    if not coders.coders(study):
        with study.action("add a coder", Change.CODERS, undoable=False):
            coders.add_coder(study, FIRST_CODER)
    return study


def change_settings(study: Study, new: StudySettings) -> None:
    if Origin.BODY in new.left_out:
        raise UserError("A document’s ordinary text always counts.")
    old = settings(study)
    recounted = (new.left_out, new.left_out_texts) != (old.left_out, old.left_out_texts)
    if recounted and home_study(study):
        raise UserError(
            "This study came in a packet, so the sentences that count must stay as they are."
        )
    if new != old:
        with study.action("change the study’s settings", Change.SETTINGS):
            store_settings(study, new)


def add_coder(study: Study, name: str) -> Coder:
    name = checked_name(name, (coder.name for coder in coders.coders(study).values()), "coder")
    with study.action("add a coder", Change.CODERS):
        return coders.add_coder(study, name)


def rename_coder(study: Study, coder: Coder, name: str) -> None:
    others = (other.name for other in coders.coders(study).values() if other.id != coder.id)
    renamed = Coder(coder.id, checked_name(name, others, "coder"))
    with study.action("rename a coder", Change.CODERS):
        coders.store_name(study, renamed)


def switch_coder(study: Study, coder: Coder) -> None:
    with study.action("switch coder", Change.CODERS, undoable=False):
        coders.store_current_coder(study, coder.id)
    # Or the new coder could undo, and so learn, the other's labels.
    study.limit_undo()


def study_path(parent: Path, name: str) -> Path:
    """Only names that every system allows, so that the folder can be copied to any."""
    name = checked_name(name, (), "study")
    if set(name) & set('<>:"/\\|?*') or name.endswith("."):
        raise UserError('A study’s name cannot hold < > : " / \\ | ? * or end in a full stop.')
    return parent / name
