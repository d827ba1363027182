"""Guitar Pro 3 to 5, parsed by PyGuitarPro."""

import io
from typing import Any

from guitarpro import BeatStatus, NoteType
from guitarpro.io import getVersionAndGPFile
from guitarpro.iobase import GPFileBase

from genredesk.errors import UnreadableError
from genredesk.piece import Piece
from genredesk.readers import limits
from genredesk.readers.guitarpro.words import sung_text
from genredesk.readers.notation.builder import Score, Staff
from genredesk.readers.notation.chord_symbols import parse_symbol, placed
from genredesk.readers.notation.staves import TABLATURE_CLEF
from genredesk.text import decode_text

_BYTES = "latin-1"  # keeps every byte, for `decode_text` to decode
_TICKS = 960  # to a quarter note


def read(data: bytes) -> list[Piece]:
    score = Score()
    try:
        song = _parse(data, score)
        _read_bar_lines(song, score)
    except Exception as error:  # PyGuitarPro lets through whatever a damaged file leads to
        for refusal in (error, error.__cause__):
            if isinstance(refusal, UnreadableError):
                raise refusal from None
        raise UnreadableError(f"damaged, or not Guitar Pro 3, 4 or 5: {error!s:.150}") from error
    words = "\n".join(line.lyrics for line in song.lyrics.lines) if song.lyrics else ""
    # Decoded together, since a longer text tells its encoding better.
    names = [song.title, song.artist, song.music, song.album, *(s.name for s in score.staves)]
    text = "\n".join([*(" ".join(name.split("\n")) for name in names), words])
    *decoded, words = (decode_text(text.encode(_BYTES)) + "\n" * len(names)).split("\n", len(names))
    score.title, score.performer, score.composer, score.album, *staff_names = decoded
    for staff, name in zip(score.staves, staff_names, strict=True):
        staff.name = name
    score.lyrics = sung_text(words)
    return [score.to_piece()]


def _parse(data: bytes, score: Score) -> Any:
    stream = io.BytesIO(data)
    version = GPFileBase(stream, _BYTES).readVersion()
    number, parser = getVersionAndGPFile(version)
    tracks: dict[int, _TrackReader] = {}

    class BoundedParser(parser):  # type: ignore[misc, valid-type]
        """Takes each bar as it comes and lets it go, and cuts out searches through the past."""

        def readMeasureHeaders(self, song: Any, count: int, *more: Any) -> None:
            limits.GUITAR_PRO_BARS.check(count)
            super().readMeasureHeaders(song, count, *more)

        def readTracks(self, song: Any, count: int, *more: Any) -> None:
            limits.PARTS.check(count)
            limits.GUITAR_PRO_CELLS.check(count * len(song.measureHeaders))
            super().readTracks(song, count, *more)
            score.set_tempo(0.0, song.tempo)
            tracks.update((id(track), _TrackReader(score, track)) for track in song.tracks)

        def readMeasure(self, bar: Any) -> None:
            super().readMeasure(bar)
            tracks[id(bar.track)].read_bar(bar)
            bar.track.measures.clear()

        def getBeat(self, voice: Any, start: int) -> Any:
            limits.GUITAR_PRO_BEATS.check(len(voice.beats))
            return super().getBeat(voice, start)

        def getTiedNoteValue(self, _note: Any) -> int:
            return 0

    return BoundedParser(stream, _BYTES, version=version, versionTuple=number).readSong()


def _read_bar_lines(song: Any, score: Score) -> None:
    if song.measureHeaders:
        fifths, minor = song.measureHeaders[0].keySignature.value
        score.set_key(fifths or song.key.value[0], "minor" if minor else "")
    previous_ending = 0
    for header in song.measureHeaders:
        start = header.start / _TICKS - 1
        end = start + header.length / _TICKS
        time = header.timeSignature
        score.set_metre(start, time.numerator, time.denominator.value)
        score.bar_line(end)
        if header.isRepeatOpen:
            score.repeats.start(start)
        if header.repeatAlternative != previous_ending:  # each bar of an ending may bear its mark
            plays = [str(bit + 1) for bit in range(8) if header.repeatAlternative >> bit & 1]
            score.repeats.ending(start, ",".join(plays))
        previous_ending = header.repeatAlternative
        if header.repeatClose > 0:
            score.repeats.end(end, header.repeatClose + 1)


class _TrackReader:
    def __init__(self, score: Score, track: Any) -> None:
        self.score = score
        self.staff: Staff = score.add_staff(track.name, track.channel.instrument)
        self.staff.is_drum = track.isPercussionTrack
        self.staff.clef = TABLATURE_CLEF
        self.capo = 0 if track.isPercussionTrack else track.offset
        self.ringing: dict[tuple[int, int], int] = {}  # each voice and string's place in the notes

    def read_bar(self, bar: Any) -> None:
        for number, voice in enumerate(bar.voices):
            for beat in voice.beats:
                onset = beat.start / _TICKS - 1
                self._marks(beat.effect, onset)
                for note in beat.notes if beat.status is BeatStatus.normal else ():
                    self._note(note, (number, note.string), onset, beat.duration.time / _TICKS)

    def _marks(self, effect: Any, onset: float) -> None:
        if effect.chord and (chord := parse_symbol(effect.chord.name)):
            self.staff.chords.append(placed(chord, onset, self.capo))
        if effect.mixTableChange and effect.mixTableChange.tempo:
            self.score.set_tempo(onset, effect.mixTableChange.tempo.value)

    def _note(self, note: Any, string: tuple[int, int], onset: float, length: float) -> None:
        notes = self.staff.notes
        if note.type is NoteType.tie and string in self.ringing:
            notes[self.ringing[string] + 3] = 1
            pitch = int(notes[self.ringing[string] + 2])
        elif note.type is NoteType.normal or (note.type is NoteType.dead and self.staff.is_drum):
            pitch = note.value if self.staff.is_drum else note.realValue + self.capo
        else:
            return
        self.ringing[string] = len(notes)
        self.staff.add_note(onset, length, pitch)
