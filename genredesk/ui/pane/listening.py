"""The piece to see and hear: its piano roll or waveform, and the play button."""

from functools import partial

from PySide6.QtWidgets import QWidget

from genredesk.analysis.lead_sheet import save_lead_sheet
from genredesk.errors import GenreDeskError
from genredesk.library.search.browse import Row
from genredesk.piece import Kind
from genredesk.ui.dialogs.base import pick_new_file
from genredesk.ui.pane import synth
from genredesk.ui.pane.inspection import Inspection
from genredesk.ui.pane.piano_roll import PianoRoll
from genredesk.ui.pane.player import Player
from genredesk.ui.pane.timeline import Timeline
from genredesk.ui.pane.waveform import Waveform
from genredesk.ui.pane.worker import Worker
from genredesk.ui.tasks import Failed
from genredesk.ui.widgets.plain import STRETCH, Label, column, icon_button, relabel, row
from genredesk.wording import clock


class Listening(QWidget):
    def __init__(self, worker: Worker, failed: Failed) -> None:
        super().__init__()
        self._worker, self._failed = worker, failed
        self._piece: Row | None = None
        self._inspection: Inspection | None = None
        self._is_about_to_play = False
        self.roll, self.waveform = PianoRoll(), Waveform()
        self.play = icon_button("play", "Play", self.play_or_pause)
        self.save = icon_button("save", "Save melody and chords as MIDI…", self._save_lead_sheet)
        self._clock = Label(role="hint", wrap=False)
        self.trouble = Label(role="warning")
        self.trouble.hide()
        self.player = Player(self)
        self.player.moved.connect(self._move_playhead)
        self.player.playing_changed.connect(self._show_state)
        self.player.failed.connect(self.trouble.say)
        for timeline in (self.roll, self.waveform):
            timeline.sought.connect(self._seek)
            timeline.play_asked.connect(self.play_or_pause)
        controls = row(self.play, self._clock, STRETCH, self.save, spacing=2)
        self.setLayout(column(self.roll, self.waveform, controls, self.trouble, spacing=2))

    @property
    def _timeline(self) -> Timeline:
        return self.waveform if self._piece and self._piece.kind == Kind.RECORDING else self.roll

    @property
    def _offset(self) -> float:
        return (self._inspection and self._inspection.start) or 0

    def show_piece(self, piece: Row | None) -> None:
        """Shows an empty frame until the inspection comes."""
        self.stop()
        self._piece, self._inspection = piece, None
        for timeline in (self.roll, self.waveform):
            timeline.clear()
            timeline.setVisible(timeline is self._timeline)
        self._clock.setText("")
        self.trouble.say("")
        self.save.hide()
        can_sound = piece is not None and piece.kind not in ("", Kind.LYRICS)
        self.setVisible(can_sound and piece is not None and not (piece.offline or piece.error))

    def show_domain(self, domain: str | None) -> None:
        self._timeline.domain = domain
        self._timeline.update()

    def show_inspection(self, inspection: Inspection) -> None:
        if not self.player.is_loaded:
            self._draw(inspection)
        self._inspection = inspection
        if self._is_about_to_play:
            self._start()

    def _draw(self, inspection: Inspection) -> None:
        if analysis := inspection.analysis:
            self.roll.show_analysis(analysis)
            self.save.setVisible(bool(analysis.melody or analysis.chords))
        elif inspection.peaks is not None:
            self.waveform.show_peaks(inspection.peaks, inspection.seconds)
        else:
            self.hide()
        self._show_clock()

    def _save_lead_sheet(self) -> None:
        piece, analysis = self._piece, self._inspection and self._inspection.analysis
        path = pick_new_file(self, "Save a lead sheet", "Lead sheet", [("MIDI", "mid")])
        if piece and analysis and path:
            try:
                save_lead_sheet(analysis, piece.title, path)
            except GenreDeskError as error:
                self.trouble.say(str(error))

    def play_or_pause(self) -> None:
        if self.player.is_loaded:
            self.player.pause_or_resume()
        elif self._is_about_to_play:
            self.stop()
        elif not self.isHidden():
            self._start()

    def stop(self) -> None:
        self._is_about_to_play = False
        self.player.unload()

    def _start(self) -> None:
        self.trouble.say("")
        if self._piece and self._piece.kind == Kind.RECORDING:
            # Where a later track of a disc image begins is known only from the inspection.
            self._is_about_to_play = bool(self._piece.number) and not self._inspection
            if not self._is_about_to_play:
                self.player.play(self._piece.path, self._offset + self.waveform.playhead)
            return
        self._is_about_to_play = True
        if self._inspection and self._inspection.analysis:
            render = partial(synth.as_wav, self._inspection.analysis)
            self._worker.call(render, self._play_rendered, self._failed)

    def _play_rendered(self, wav: bytes) -> None:
        if self._is_about_to_play:
            self._is_about_to_play = False
            self.player.play(wav, self.roll.playhead or self.roll.start)

    def _seek(self, seconds: float) -> None:
        self.player.seek(self._offset + seconds)
        self._show_clock()

    def _move_playhead(self, seconds: float) -> None:
        seconds = max(seconds - self._offset, 0)
        track = self._inspection
        if track and track.start is not None and seconds > track.seconds:
            self.stop()
            seconds = 0
        self._timeline.move_playhead(seconds)
        self._show_clock()

    def _show_clock(self) -> None:
        self._clock.setText(f"{clock(self._timeline.playhead)} / {clock(self._timeline.seconds)}")

    def _show_state(self, is_playing: bool) -> None:
        relabel(self.play, *(("pause", "Pause") if is_playing else ("play", "Play")))
