"""A table of results on screen."""

from typing import Any

from PySide6.QtCore import QAbstractTableModel, QModelIndex, QPersistentModelIndex, Qt
from PySide6.QtWidgets import QAbstractItemView, QTableView

from labcoder.domain.tables import Table, shown
from labcoder.ui.widgets import tip

Index = QModelIndex | QPersistentModelIndex
Role = Qt.ItemDataRole
ROOT = QModelIndex()


class TableModel(QAbstractTableModel):
    def __init__(self) -> None:
        super().__init__()
        self.table = Table([], [])

    def show(self, table: Table) -> None:
        self.beginResetModel()
        self.table = table
        self.endResetModel()

    def rowCount(self, parent: Index = ROOT) -> int:
        return 0 if parent.isValid() else len(self.table.rows)

    def columnCount(self, parent: Index = ROOT) -> int:
        return 0 if parent.isValid() else len(self.table.header)

    def headerData(self, section: int, orientation: Qt.Orientation, role: int = 0) -> Any:
        if role == Role.DisplayRole and orientation == Qt.Orientation.Horizontal:
            return self.table.header[section] if section < len(self.table.header) else None
        return None

    def data(self, index: Index, role: int = 0) -> Any:
        if not index.isValid() or role not in (Role.DisplayRole, Role.EditRole, Role.ToolTipRole):
            return None
        cell = self.table.rows[index.row()][index.column()]
        if role == Role.ToolTipRole:
            return tip(cell[:1000]) if isinstance(cell, str) and len(cell) > 30 else None
        return shown(cell)


class TableView(QTableView):
    def __init__(self, name: str, model: TableModel | None = None) -> None:
        super().__init__()
        self.source = model or TableModel()
        self.setModel(self.source)
        self.setAccessibleName(name)
        self.setWordWrap(False)
        self.setTabKeyNavigation(False)
        self.setSelectionBehavior(QAbstractItemView.SelectionBehavior.SelectRows)
        self.setSelectionMode(QAbstractItemView.SelectionMode.SingleSelection)
        self.setHorizontalScrollMode(QAbstractItemView.ScrollMode.ScrollPerPixel)
        self.verticalHeader().hide()
        self.verticalHeader().setDefaultSectionSize(28)
        header = self.horizontalHeader()
        header.setDefaultAlignment(Qt.AlignmentFlag.AlignLeft | Qt.AlignmentFlag.AlignVCenter)
        header.setHighlightSections(False)
        header.setStretchLastSection(True)
        header.setResizeContentsPrecision(50)

    def show_table(self, table: Table) -> None:
        """The selected row and the scroll position stay."""
        selected, scroll = self.currentIndex().row(), self.verticalScrollBar().value()
        self.source.show(table)
        self.resizeColumnsToContents()
        for index in range(len(table.header) - 1):
            self.setColumnWidth(index, min(self.columnWidth(index), 340))
        self.selectRow(min(max(selected, 0), len(table.rows) - 1))
        self.verticalScrollBar().setValue(scroll)
