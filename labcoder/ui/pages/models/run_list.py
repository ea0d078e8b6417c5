"""All runs: what each took, and renaming, applying and deleting them."""

from labcoder.domain.runs import Run
from labcoder.domain.tables import Table
from labcoder.figures.performance import resources_table
from labcoder.study.runs import runs
from labcoder.ui.desk import Desk
from labcoder.ui.dialogs.form import NameDialog
from labcoder.ui.messages import confirm
from labcoder.ui.pages.models.questions import Tab
from labcoder.ui.tables import TableView
from labcoder.ui.widgets import button, column, row
from labcoder.workflows.runs import remove_run, rename_run


class RunList(Tab):
    def __init__(self, desk: Desk) -> None:
        super().__init__(desk)
        self.table = TableView("Runs")
        self.rename = button("Rename…", self._rename, "pencil-outline")
        self.apply = button(
            "Apply to new documents", lambda: desk.apply(self._run), "playlist-check"
        )
        self.delete = button("Delete", self._delete, "trash-can-outline")
        self.setLayout(column(self.table, row(self.rename, self.apply, None, self.delete)))

    def redraw(self) -> None:
        table = resources_table(runs(self.study))
        self.table.show_table(
            Table([name[0].upper() + name[1:] for name in table.header], table.rows)
        )

    @property
    def _run(self) -> Run:
        return runs(self.study)[max(self.table.currentIndex().row(), 0)]

    def _rename(self) -> None:
        run, intro = self._run, "Figures show this name. Leave it empty for the model’s own."
        NameDialog(
            self,
            f"Rename {run.name}",
            intro,
            lambda name: rename_run(self.study, run, name),
            run.label,
        ).open()

    def _delete(self) -> None:
        run = self._run
        question = f"Delete {run.title}? Its files are erased when the study is closed."
        if confirm(self, question, "Delete", "Cancel"):
            remove_run(self.study, run)
