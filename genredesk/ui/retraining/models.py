"""The library's models, any of which can be switched to."""

from pathlib import Path

from genredesk.jobs.retrain import model_store
from genredesk.jobs.retrain.summary import VERSION_HEADINGS, version_cells
from genredesk.models.active import BUNDLED, MODEL_SUFFIX
from genredesk.paths import display_path
from genredesk.ui.dialogs.base import Dialog, pick_file, pick_new_file
from genredesk.ui.retraining.jobs import is_free, switch_model
from genredesk.ui.session import Job
from genredesk.ui.widgets.grid import Grid
from genredesk.ui.widgets.plain import Label
from genredesk.ui.window import MainWindow

WORDS = (
    "Every retraining is kept. Switching changes the suggestions, and never a decision."
    " An exported model holds the titles and features of its examples, and no music."
)


class ModelsDialog(Dialog):
    def __init__(self, window: MainWindow) -> None:
        super().__init__(window, "Models")
        self._session = session = window.session
        widths = dict(zip(VERSION_HEADINGS, (15, 9, 18, 12, 8, 0), strict=True))
        self.models: Grid[model_store.ModelVersion] = Grid("Models", widths, version_cells)
        self.use = self.add_button("&Use this model", self._use)
        self.export = self.add_button("&Export…", self._export)
        self.import_ = self.add_button("&Import…", self._import)
        self.set_body(Label(WORDS, "muted"), self.models)
        self.resize(760, 400)
        self.models.selectionModel().selectionChanged.connect(self._enable)
        self.models.doubleClicked.connect(self.use.click)
        session.jobs_changed.connect(self._refresh)
        self.finished.connect(self._stop_following)
        self._refresh()
        self.models.setFocus()

    def _refresh(self) -> None:
        self._enable()
        self._session.read(model_store.versions, self._show, latest=self)

    def _stop_following(self) -> None:
        self._session.jobs_changed.disconnect(self._refresh)
        self._session.forget(self)

    def _show(self, listed: list[model_store.ModelVersion]) -> None:
        self.models.show_records(listed[::-1])
        self._enable()

    def _enable(self) -> None:
        chosen = self.models.current
        usable = chosen if chosen and not chosen.problem else None
        self.use.setEnabled(bool(usable and not usable.is_active and is_free(self._session)))
        self.export.setEnabled(bool(usable and usable.number != BUNDLED))

    def _use(self) -> None:
        if chosen := self.models.current:
            switch_model(self._session, chosen.number)

    def _export(self) -> None:
        chosen, session = self.models.current, self._session
        kinds = [("GenreDesk model", MODEL_SUFFIX[1:])]
        if chosen and (
            file := pick_new_file(self, f"Export model {chosen.number}", "Model", kinds)
        ):
            session.edit(
                lambda library: model_store.export(library, chosen.number, file),
                lambda _: session.status_message.emit(
                    f"Exported model {chosen.number} to {display_path(file)}"
                ),
            )

    def _import(self) -> None:
        kinds = f"GenreDesk models (*{MODEL_SUFFIX});;All files (*)"
        if file := pick_file(self, "Import a model", kinds):
            self._add(file)

    def _add(self, file: Path) -> None:
        session = self._session
        session.start(
            Job("Importing a model", can_stop=False),
            lambda library: model_store.import_model(library, file),
            lambda number: session.status_message.emit(f"Imported as model {number}"),
        )
