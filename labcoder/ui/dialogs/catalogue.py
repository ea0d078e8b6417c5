"""The model catalogue: what there is, whether it fits, and getting it."""

from collections.abc import Callable

from PySide6.QtCore import Qt, QUrl
from PySide6.QtGui import QDesktopServices
from PySide6.QtWidgets import QDialog, QLineEdit, QWidget

from labcoder.domain.errors import UserError
from labcoder.domain.phrases import size, time_left
from labcoder.models import catalogue
from labcoder.models.computer import known_computer
from labcoder.ui.dialogs.form import FormDialog
from labcoder.ui.messages import confirm
from labcoder.ui.tables import TableView
from labcoder.ui.watcher import Watcher
from labcoder.ui.widgets import Bar, Notice, button, column, disable, label, row
from labcoder.workflows.shelf import Shelved, shelf, shelf_table
from labcoder.workflows.tasks import start_download, start_measuring

_HUB = "https://huggingface.co"
_TOKEN_HINT = "hf_…"


def begin_download(parent: QWidget, watcher: Watcher, name: str) -> None:
    model = catalogue.listed(name)
    if model and model.gated:
        AccessDialog(parent, watcher, model).open()
    else:
        _download(watcher, name)


class CatalogueDialog(QDialog):
    """A download goes on after this is closed."""

    def __init__(
        self, parent: QWidget, downloading: Watcher, measuring: Watcher, use: Callable[[str], None]
    ) -> None:
        super().__init__(parent.window())
        self.setWindowTitle("Model catalogue")
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self._downloading, self._measuring, self._use = downloading, measuring, use
        self._models: list[Shelved] = []
        self.table, self.problem = TableView("Pretrained models"), Notice()
        self.table.selectionModel().currentRowChanged.connect(self._show_state)
        self.computer, self.status, self.bar = label(role="muted"), label(), Bar("Download")
        self.again = button("Measure again", self._measure, role="link")
        self.download = button("Download", self._download, "download")
        self.pause = button("Pause", downloading.stop, "pause")
        self.delete = button("Delete", self._delete, "trash-can-outline")
        self.other = button("Another model…", lambda: OtherDialog(self, downloading).open())
        self.use = button("Use it", self._choose, role="primary")
        self.done_ = button("Close", self.accept)
        intro = "Models come from huggingface.co, once for all your studies. No study data is sent."
        layout = column(
            label("Pretrained models", "heading"),
            label(intro, "muted"),
            self.table,
            row(self.computer, self.again, grow=self.computer),
            self.problem,
            row(self.status, self.pause, grow=self.status),
            self.bar,
            row(self.download, self.delete, self.other, None, self.done_, self.use),
            grow=self.table,
        )
        layout.setContentsMargins(18, 16, 18, 16)
        self.setLayout(layout)
        self.resize(960, 620)
        for watcher in (downloading, measuring):
            watcher.changed.connect(self._show_state)
            watcher.ended.connect(self._list)
        self._list()
        if not (known_computer() or measuring.work):
            self._measure()

    @property
    def _selected(self) -> Shelved:
        return self._models[max(self.table.currentIndex().row(), 0)]

    def _list(self) -> None:
        self._models = shelf(known_computer())
        self.table.show_table(shelf_table(self._models))
        self._show_state()

    def _show_state(self) -> None:
        own, computer, busy = self._selected, known_computer(), bool(self._downloading.work)
        about = "Measuring this computer…" if self._measuring.work else ""
        if computer and not about:
            about = (
                f"This computer trains on: {computer.description}, with {size(computer.memory)}."
            )
        self.computer.setText(about)
        news = self._downloading.progress
        self.status.setText(f"{news.stage}: {news.share:.0%}{time_left(news.seconds_left)}")
        self.bar.show_share(news.share)
        for part in (self.status, self.bar, self.pause):
            part.setVisible(busy)
        self.problem.say(self._downloading.problem, self._measuring.problem)
        waiting = "Wait for the download, or pause it." if busy else ""
        self.download.setText("Resume" if own.bytes_here and not own.downloaded else "Download")
        disable(self.download, "It is on this computer." if own.downloaded else waiting)
        disable(self.delete, waiting if own.bytes_here else "It is not on this computer.")
        disable(self.other, waiting)
        disable(self.use, "It is too large for this computer." if own.fits == "no" else "")

    def _measure(self) -> None:
        self._measuring.start("Measuring this computer", start_measuring)

    def _download(self) -> None:
        begin_download(self, self._downloading, self._selected.model.name)

    def _delete(self) -> None:
        own = self._selected
        question = (
            f"Delete {own.model.name} ({size(own.bytes_here)})? Other programs may share this "
            "copy. Your runs keep their results, but a LLaMA run needs it again to code new "
            "documents."
        )
        if confirm(self, question, "Delete", "Cancel"):
            catalogue.delete(own.model.name)
            self._list()

    def _choose(self) -> None:
        self._use(self._selected.model.name)
        self.accept()


class AccessDialog(FormDialog):
    def __init__(self, parent: QWidget, watcher: Watcher, model: catalogue.Pretrained) -> None:
        intro = (
            f"Its makers give {model.title} only to those who accept the {model.licence} licence. "
            "That is free, but their approval can take a day. Models that are not marked “needs "
            "access” come without these steps."
        )
        super().__init__(parent, "Ask for access", intro, "Download")
        self._watcher, self._name = watcher, model.name
        for text, action, page in (
            ("1. Make an account at huggingface.co.", "Sign up", "join"),
            ("2. Accept the licence, and wait for the e-mail.", "The model’s page", model.name),
            ("3. Create a token of the type “Read”.", "Your tokens", "settings/tokens"),
        ):
            link = button(action, _opener(page), "open-in-new")
            self.form.addRow(row(label(text, wrap=False), None, link))
        self.token = self.add_line("4. Paste the token", hint=_TOKEN_HINT)
        self.token.setEchoMode(QLineEdit.EchoMode.Password)
        self.form.addRow(label("It is used for this download and stored nowhere.", "muted"))

    def commit(self) -> None:
        if not self.token.text().strip():
            raise UserError("Paste the token from step 3.")
        _download(self._watcher, self._name, self.token.text())


class OtherDialog(FormDialog):
    def __init__(self, parent: QWidget, watcher: Watcher) -> None:
        intro = "Any BERT-like or Llama-family model on huggingface.co with safetensors weights."
        super().__init__(parent, "Download another model", intro, "Download")
        self._watcher = watcher
        self.name = self.add_line("Name", hint="owner/model")
        self.token = self.add_line("Token", hint="only if the model needs access")
        self.token.setEchoMode(QLineEdit.EchoMode.Password)

    def commit(self) -> None:
        name = self.name.text().strip().removeprefix(_HUB).strip("/")
        _download(self._watcher, name, self.token.text())


def _download(watcher: Watcher, name: str, token: str = "") -> None:
    watcher.start(f"Downloading {name}", lambda: start_download(name, token))


def _opener(page: str) -> Callable[[], bool]:
    return lambda: QDesktopServices.openUrl(QUrl(f"{_HUB}/{page}"))
