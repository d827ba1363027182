"""The library at a glance. Each bar is a search."""

from collections.abc import Sequence

from PySide6.QtCore import Signal
from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QFrame, QSizePolicy

from genredesk.library.search.lists import SmartList
from genredesk.ui.session import LibrarySession
from genredesk.ui.widgets.bars import Bar, BarList
from genredesk.ui.widgets.plain import Label, column, row

ROWS = 6
# Label, search term, number of pieces, colour.
_BarRow = tuple[str, str, int, str | None]


class Overview(QFrame):
    chosen = Signal(str)

    def __init__(self, session: LibrarySession) -> None:
        super().__init__()
        self.setProperty("role", "strip")
        self._session = session
        self._terms: dict[BarList, list[str]] = {}
        layout = row(margin=10, spacing=18)
        self.genres, self.confidence, self.progress = charts = [
            BarList(name, bar_share=0.3, scrolls=True)
            for name in ("Genres", "Confidence, while undecided", "Review")
        ]
        for chart in charts:
            chart.setFixedHeight(ROWS * chart.row_height)
            chart.setSelectionMode(chart.SelectionMode.NoSelection)
            chart.chosen.connect(lambda at, chart=chart: self.chosen.emit(self._terms[chart][at]))
            heading = Label(chart.accessibleName(), "heading", wrap=False)
            heading.setIndent(4)
            layout.addLayout(column(heading, chart, spacing=2), 1)
        self.setLayout(layout)
        self.setSizePolicy(QSizePolicy.Policy.Preferred, QSizePolicy.Policy.Fixed)
        session.counted.connect(self._show_counts)

    def showEvent(self, event: QShowEvent) -> None:
        self._show_counts()

    def _show_counts(self) -> None:
        counts = self._session.counts
        if counts is None or not self.isVisible():
            return
        genres = [
            (genre.name, f"genre:{slug}", counts.genres[slug], counts.taxonomy.domain_of(slug))
            for slug, genre in counts.taxonomy.genres.items()
            if counts.genres.get(slug)
        ]
        self._fill(self.genres, sorted(genres, key=lambda entry: -entry[2]))
        steps = [(9, 10), (8, 9), (7, 8), (6, 7), (4, 6), (0, 4)]
        self._fill(
            self.confidence,
            [
                (
                    f"{10 * low}–{10 * high}%",
                    f"confidence:{10 * low}%..{10 * high}% -has:decision",
                    sum(counts.confidence[low:high]),
                    "link",
                )
                for low, high in steps
            ],
        )
        lists = [one for one in SmartList if one not in (SmartList.ALL, SmartList.COPIES)]
        self._fill(
            self.progress,
            [
                (smart_list.label, f"list:{smart_list}", counts.lists[smart_list], "link")
                for smart_list in lists
            ],
            whole=counts.lists[SmartList.ALL],
        )

    def _fill(self, chart: BarList, entries: Sequence[_BarRow], whole: int = 0) -> None:
        whole = whole or max([1, *(count for _, _, count, _ in entries)])
        self._terms[chart] = [term for _, term, _, _ in entries]
        chart.show_bars(
            [
                Bar(label, count / whole, f"{count:,}", colour, hint=f"Search for {term}")
                for label, term, count, colour in entries
            ]
        )
