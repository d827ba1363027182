"""Guitar Pro 6, 7 and 8, whose scores are XML (GPIF): in a .gpx container, or zipped as .gp.

Bars, voices, beats, notes and rhythms stand in flat lists, and name one another by id.
"""

from collections.abc import Iterator
from typing import NamedTuple

from genredesk.errors import UnreadableError
from genredesk.piece import Piece
from genredesk.readers import limits
from genredesk.readers.guitarpro.gpx import score_file
from genredesk.readers.guitarpro.words import sung_text
from genredesk.readers.notation.builder import Score
from genredesk.readers.notation.chord_symbols import parse_symbol, placed
from genredesk.readers.notation.staves import SNARE_DRUM, TABLATURE_CLEF
from genredesk.readers.notation.xml import Element, parse_score, refusing_bad_values, text_of

_LENGTHS = {"Long": 16.0, "DoubleWhole": 8.0, "Whole": 4.0, "Half": 2.0, "Quarter": 1.0}
_LENGTHS |= {"Eighth": 0.5, "32nd": 4 / 32} | {f"{n}th": 4 / n for n in (16, 64, 128, 256)}
_TEMPO_UNITS = {"1": 0.5, "2": 1.0, "3": 1.5, "4": 2.0, "5": 3.0}
_BAR_REPEATS = {"Simple": 1, "FirstOfDouble": 2, "SecondOfDouble": 2}
# Version 6 numbers the pieces of a kit, and the ways to strike each. These are General MIDI's.
_KIT = [(36,), (38, 40, 37), (56,), (56,), (56,), (43,), (45,), (47,), (48,), (50,)]
_KIT += [(42, 46, 46), (44,), (57,), (49,), (55,), (51, 51, 53), (52,)]
_MOST_VOICES, _LARGEST_CHORD = 4, 24


class _Beat(NamedTuple):
    length: float
    notes: list[tuple[int, bool]]  # each pitch, and whether it is tied to the next
    chord: str
    syllable: str


def read(data: bytes) -> list[Piece]:
    root = parse_score(score_file(data) if data.startswith(b"BCF") else data, (".gpif",))
    if root.tag != "GPIF":
        raise UnreadableError("the Guitar Pro file holds no score")
    title, artist, album, music, both = (
        text_of(root.find(f"Score/{name}"))
        for name in ("Title", "Artist", "Album", "Music", "WordsAndMusic")
    )
    score = Score(title, music or both, album, artist)
    lines = root.iterfind("Tracks/Track/Lyrics/Line/Text")
    score.lyrics = sung_text("\n".join(line.text for line in lines if line.text))
    with refusing_bad_values(score):
        _read_bars(root, score)
        return [score.to_piece()]


def _read_bars(root: Element, score: Score) -> None:
    lists = {
        name: {item.get("id", ""): item for item in root.iterfind(f"{name}s/{name}")}
        for name in ("Bar", "Voice", "Beat", "Note", "Rhythm")
    }
    readers = [
        _StaffReader(score, lists, track, staff)
        for track in root.iterfind("Tracks/Track")
        for staff in _staves(track)
    ]
    bars = root.findall("MasterBars/MasterBar")
    limits.GUITAR_PRO_BARS.check(len(bars))
    limits.GUITAR_PRO_CELLS.check(len(bars) * len(readers))
    starts = [0.0]
    ending = ""
    played = 0
    for bar in bars:
        start = starts[-1]
        count, unit = map(int, bar.findtext("Time", "4/4").split("/"))
        score.set_metre(start, count, unit)
        mode = bar.findtext("Key/Mode", "")
        score.set_key(int(bar.findtext("Key/AccidentalCount") or 0), mode * (mode != "Major"))
        filled = 0.0
        for reader, name in zip(readers, bar.findtext("Bars", "").split(), strict=False):
            beats, events = reader.read_bar(lists["Bar"].get(name), start)
            filled, played = max(filled, beats), played + events
            limits.NOTES.check(played)
        is_pickup = not start and filled and root.find("MasterTrack/Anacrusis") is not None
        starts.append(start + (filled if is_pickup else max(4 * count / unit, 0)))
        score.bar_line(starts[-1])
        ending = _read_repeats(score, bar, start, starts[-1], ending)
    for change in root.iterfind("MasterTrack/Automations/Automation[Type='Tempo']"):
        rate, _, unit_name = change.findtext("Value", "").partition(" ")
        if 0 <= (place := int(change.findtext("Bar") or 0)) < len(bars):
            into = float(change.findtext("Position") or 0) * (starts[place + 1] - starts[place])
            score.set_tempo(starts[place] + into, float(rate) * _TEMPO_UNITS.get(unit_name, 1.0))


def _read_repeats(score: Score, bar: Element, start: float, end: float, before: str) -> str:
    """Gives the bar's ending, which each bar of an ending may bear."""
    ending = bar.findtext("AlternateEndings", "")
    if ending != before:
        score.repeats.ending(start, ",".join(ending.split()))
    if (sign := bar.find("Repeat")) is not None:
        if sign.get("start") == "true":
            score.repeats.start(start)
        if sign.get("end") == "true":
            score.repeats.end(end, int(sign.get("count") or 2))
    return ending


def _staves(track: Element) -> list[Element]:
    """Version 6 has a staff's settings on its track, and marks a piano's two by a name."""
    names = (instrument.get("ref", "") for instrument in track.iterfind("Instrument"))
    has_two = any(name.endswith(("-gs", "GrandStaff")) for name in names)
    return track.findall("Staves/Staff") or [track] * (2 if has_two else 1)


def _setting(element: Element, name: str) -> str:
    return element.findtext(f"Properties/Property[@name='{name}']/*") or ""


class _StaffReader:
    def __init__(
        self, score: Score, lists: dict[str, dict[str, Element]], track: Element, staff: Element
    ) -> None:
        self.score, self.lists = score, lists
        program = track.findtext("Sounds/Sound/MIDI/Program") or track.findtext(
            "GeneralMidi/Program"
        )
        is_drum = (
            track.findtext("*/PrimaryChannel") == "9"
            or track.findtext("InstrumentSet/Type") == "drumKit"
        )
        self.staff = score.add_staff(text_of(track.find("Name")), int(program or 0), is_drum)
        self.staff.clef = TABLATURE_CLEF
        self.capo = 0 if is_drum else int(_setting(staff, "CapoFret") or 0)
        self.tuning = [int(pitch) for pitch in _setting(staff, "Tuning").split()[:_LARGEST_CHORD]]
        self.kit = [int(key.text or 0) for key in track.iter("OutputMidiNumber")]
        diagrams = staff.iterfind("Properties/Property/Items/Item[@id]")
        self.chords = {item.get("id"): item.get("name", "") for item in diagrams}
        self.beats: dict[str, _Beat] = {}

    def read_bar(self, bar: Element | None, start: float) -> tuple[float, int]:
        """Gives the beats that its content fills, and how many notes and rests that is."""
        self.staff.begin_bar(start)
        if bar is None:
            return 0.0, 0
        if 0 < (span := _BAR_REPEATS.get(bar.findtext("SimileMark", ""), 0)) < len(self.staff.bars):
            self.score.repeat_bar(self.staff, span)
            return 0.0, 0
        filled, events = 0.0, 0
        for voice in self._named(bar, "Voice", _MOST_VOICES):
            names = voice.findtext("Beats", "").split(maxsplit=limits.GUITAR_PRO_BEATS.most)
            limits.GUITAR_PRO_BEATS.check(len(names))
            now = 0.0
            for name in names:
                beat = self.beats.get(name) or self._read_beat(name)
                self._play(beat, start + now)
                now += beat.length
                events += len(beat.notes) or 1
            filled = max(filled, now)
        return filled, events

    def _named(self, parent: Element, kind: str, most: int) -> Iterator[Element]:
        names = parent.findtext(f"{kind}s", "").split(maxsplit=most)[:most]
        return (self.lists[kind][name] for name in names if name != "-1")

    def _play(self, beat: _Beat, onset: float) -> None:
        for pitch, tied in beat.notes:
            self.staff.add_note(onset, beat.length, pitch, tied)
        if beat.chord and (chord := parse_symbol(beat.chord)):
            self.staff.chords.append(placed(chord, onset, self.capo))
        if beat.syllable:
            self.staff.add_syllable("1", beat.syllable)

    def _read_beat(self, name: str) -> _Beat:
        beat = self.lists["Beat"][name]
        rhythm = self.lists["Rhythm"][next((r.get("ref", "") for r in beat.iter("Rhythm")), "")]
        length = _LENGTHS[rhythm.findtext("NoteValue", "")] * (beat.find("GraceNotes") is None)
        for mark in rhythm:
            if mark.tag == "AugmentationDot":
                length *= 2 - 0.5 ** int(mark.get("count", 1))
            elif mark.tag in ("PrimaryTuplet", "SecondaryTuplet"):
                length *= int(mark.get("den", 1)) / int(mark.get("num", 1))
        notes = [
            (self._pitch(note), note.find("Tie[@origin='true']") is not None)
            for note in self._named(beat, "Note", _LARGEST_CHORD)
            if self.staff.is_drum or note.find("Properties/Property[@name='Muted']") is None
        ]
        chord = self.chords.get(beat.findtext("Chord", "none"), "")
        self.beats[name] = _Beat(length, notes, chord, text_of(beat.find("Lyrics/Line"))[:100])
        return self.beats[name]

    def _pitch(self, note: Element) -> int:
        stroke = int(note.findtext("InstrumentArticulation") or -1)
        if self.staff.is_drum and 0 <= stroke < len(self.kit):
            return self.kit[stroke]
        if key := _setting(note, "Midi"):
            return int(key)
        if piece := _setting(note, "Element"):
            strokes = _KIT[int(piece)] if 0 <= int(piece) < len(_KIT) else (SNARE_DRUM,)
            return strokes[int(_setting(note, "Variation") or 0) % len(strokes)]
        if octave := _setting(note, "Octave"):
            return 12 * int(octave) + int(_setting(note, "Tone") or 0)
        string, fret = int(_setting(note, "String") or 0), int(_setting(note, "Fret") or 0)
        return self.tuning[string] + fret + self.capo if 0 <= string < len(self.tuning) else -1
