"""MuseScore's own files, .mscx and zipped .mscz, in the layouts of versions 2, 3 and 4.

Version 2 lists a bar's voices one after another, going back with <tick> or <move>, and pairs
tuplets and spanners by id. Later versions have a <voice> for each, relative <location> steps,
<endTuplet> and <Spanner>. Version 4 differs in the key signature and the chord symbol.
"""

from bisect import bisect_right

from genredesk.errors import NotMusicError, UnreadableError
from genredesk.piece import Piece
from genredesk.readers.musicxml.harmony import degrees_of
from genredesk.readers.notation.builder import Score
from genredesk.readers.notation.chord_symbols import NO_CHORD, make_chord, parse_symbol, placed
from genredesk.readers.notation.staves import PERCUSSION_CLEF, TABLATURE_CLEF
from genredesk.readers.notation.titles import choose_composer, choose_title
from genredesk.readers.notation.xml import (
    Element,
    parse_score,
    refusing_bad_values,
    text_of,
    typed,
)

_LENGTHS = {"long": 16.0, "breve": 8.0, "whole": 4.0, "half": 2.0, "quarter": 1.0, "eighth": 0.5}
_LENGTHS |= {"32nd": 4 / 32} | {f"{part}th": 4 / part for part in (16, 64, 128, 256, 512, 1024)}
_GRACE_NOTES = {"acciaccatura", "appoggiatura", "grace4", "grace16", "grace32"}
_GRACE_NOTES |= {"grace8after", "grace16after", "grace32after"}
_OTTAVAS = {"8va": 12, "8vb": -12, "15ma": 24, "15mb": -24, "22ma": 36, "22mb": -36}
_OTTAVAS |= {str(number): shift for number, shift in enumerate(_OTTAVAS.values())}
_STAFF_CLEFS = {"tablature": TABLATURE_CLEF, "percussion": PERCUSSION_CLEF}


def read(data: bytes) -> list[Piece]:
    root = parse_score(data, (".mscx",))
    if root.tag != "museScore":
        raise NotMusicError("this XML is not a MuseScore score")
    music = root.find("Score")
    if music is None:
        raise UnreadableError("a MuseScore 1 file: open it in a newer MuseScore and save it again")
    tags = {tag.get("name"): typed(tag) for tag in music.iterfind("metaTag")}
    shown = {
        (text.findtext("style") or "").lower(): typed(text.find("text"))
        for text in reversed(music.findall("Staff/VBox/Text"))
    }
    work, movement = tags.get("workTitle", ""), tags.get("movementTitle", "")
    score = Score(
        choose_title(work, movement, shown.get("title", "")),
        choose_composer(tags.get("composer", ""), shown.get("composer", "")),
    )
    score.forms = [tags.get("subtitle", ""), shown.get("subtitle", "")]
    with refusing_bad_values(score):
        division = float(music.findtext("Division") or 480)
        at_concert_pitch = music.findtext("Style/concertPitch") == "1"
        readers = []
        for part in music.iterfind("Part"):
            instrument = _Instrument(part, at_concert_pitch)
            for definition in part.iterfind("Staff"):
                readers.append(_StaffReader(score, instrument, definition, division))
        for reader, staff in zip(readers, music.iterfind("Staff"), strict=False):
            reader.read(staff)
        score.set_key(0)  # an empty signature is not written down
        return [score.to_piece()]


class _Instrument:
    def __init__(self, part: Element, at_concert_pitch: bool) -> None:
        self.name = text_of(part.find("Instrument/longName")) or text_of(part.find("trackName"))
        self.sound = text_of(part.find("Instrument/instrumentId"))
        program = part.find("Instrument/Channel/program")
        self.program = None if program is None else int(program.get("value", 0))
        self.is_drum = part.findtext("Instrument/useDrumset") == "1"
        # Notes are stored at sounding pitch, but keys and chord symbols as they are shown.
        semitones = int(part.findtext("Instrument/transposeChromatic") or 0)
        self.transposition = 0 if at_concert_pitch else semitones


class _StaffReader:
    def __init__(
        self, score: Score, instrument: _Instrument, definition: Element, division: float
    ) -> None:
        self.score, self.division = score, division
        self.staff = score.add_staff(instrument.name, instrument.program, instrument.is_drum)
        self.staff.instrument = instrument.sound
        if (kind := definition.find("StaffType")) is not None:
            self.staff.clef = _STAFF_CLEFS.get(kind.get("group", ""), "")
        self.staff.is_alternate = definition.find("linkedTo") is not None
        self.transposition = instrument.transposition
        self.start = self.now = 0.0
        self.bar_beats = 4.0
        self.scales = [1.0]  # of the open tuplets
        self.scale_by_id: dict[str | None, float] = {None: 1.0}
        self.open_spanners: dict[str | None, str] = {}
        self.octave_shifts: dict[float, int] = {}
        self.repeating = (0, 0)  # a bar repeat sign's span, and the bars that it has left to fill
        self.handlers = {
            "Chord": self._chord,
            "Rest": self._rest,
            "location": self._location,
            "tick": self._tick,
            "move": self._move,
            "Tuplet": self._tuplet,
            "endTuplet": self._end_tuplet,
            "Harmony": self._harmony,
            "FretDiagram": self._harmony,
            "TimeSig": self._time,
            "KeySig": self._key,
            "Tempo": self._tempo,
            "Spanner": self._spanner,
            "Volta": self._begin_spanner,
            "Ottava": self._begin_spanner,
            "endSpanner": self._end_spanner,
            "RepeatMeasure": self._bar_repeat,
            "MeasureRepeat": self._bar_repeat,
        }

    def read(self, staff: Element) -> None:
        for bar in staff.iterfind("Measure"):
            if bar.find("multiMeasureRest") is None:  # that only shows other bars as one
                self._bar(bar)
        if self.octave_shifts:
            beats = sorted(self.octave_shifts)
            notes = self.staff.notes
            for place in range(0, len(notes), 4):
                if after := bisect_right(beats, notes[place] + 1e-4):
                    notes[place + 2] += self.octave_shifts[beats[after - 1]]

    def _bar(self, bar: Element) -> None:
        self.staff.begin_bar(self.start)
        if bar.find("startRepeat") is not None:
            self.score.repeats.start(self.start)
        for voice in bar.findall("voice") or [bar]:
            self.now, self.scales = self.start, [1.0]
            for element in voice:
                if handler := self.handlers.get(str(element.tag)):
                    handler(element)
        self._fill_repeated_bar()
        self.start += max(_beats(bar.get("len")), 0.0) or self.bar_beats
        self.score.bar_line(self.start)
        if (end := bar.find("endRepeat")) is not None:
            self.score.repeats.end(self.start, int(end.text or 2))

    def _length(self, fields: dict[object, str | None]) -> float:
        kind = fields.get("durationType") or "measure"
        if kind == "measure":
            return _beats(fields.get("duration")) or self.bar_beats
        dotted = 2 - 0.5 ** int(fields.get("dots") or 0)
        scale = self.scales[-1] * self.scale_by_id.get(fields.get("Tuplet"), 1.0)
        return _LENGTHS[kind] * dotted * scale

    def _chord(self, chord: Element) -> None:
        fields: dict[object, str | None] = {child.tag: child.text for child in chord}
        for lyric in chord.iterfind("Lyrics") if "Lyrics" in fields else ():
            goes_on = lyric.findtext("syllabic") in ("begin", "middle")
            self.staff.add_syllable(
                lyric.findtext("no") or "0", text_of(lyric.find("text")), goes_on
            )
        if not _GRACE_NOTES.isdisjoint(fields):
            return
        length = self._length(fields)
        for note in chord.iterchildren("Note"):
            found = {part.tag: part.text for part in note.iter("pitch", "Tie", "head")}
            if found.get("head") not in ("slash", "5"):  # a slash is a rhythm to strum
                self.staff.add_note(self.now, length, int(found.get("pitch") or ""), "Tie" in found)
        self.now += length

    def _rest(self, rest: Element) -> None:
        self.now += self._length({child.tag: child.text for child in rest})

    def _location(self, element: Element) -> None:
        self.now += _beats(element.findtext("fractions"))

    def _tick(self, element: Element) -> None:
        self.now = float(element.text or 0) / self.division

    def _move(self, element: Element) -> None:
        self.now = self.start + _beats(element.text)

    def _tuplet(self, tuplet: Element) -> None:
        scale = int(tuplet.findtext("normalNotes") or 1) / int(tuplet.findtext("actualNotes") or 1)
        if name := tuplet.get("id"):
            self.scale_by_id[name] = scale * self.scale_by_id.get(tuplet.findtext("Tuplet"), 1.0)
        else:
            self.scales.append(scale * self.scales[-1])

    def _end_tuplet(self, _element: Element) -> None:
        if len(self.scales) > 1:
            self.scales.pop()

    def _harmony(self, element: Element) -> None:
        # From version 4.6 these stand in a <harmonyInfo>, and "base" is spelled "bass".
        fields = {part.tag: part.text for part in element.iter("root", "name", "base", "bass")}
        name, bass = fields.get("name") or "", fields.get("bass") or fields.get("base")
        if root := fields.get("root"):
            suffix = name.lstrip("=").replace("t", "^", name.startswith("t"))
            suffix += degrees_of(element)
            chord = make_chord(_pitch_class(root), suffix, _pitch_class(bass) if bass else None)
        else:  # an analysis in Roman numerals, or other text
            chord = NO_CHORD if parse_symbol(name) is NO_CHORD else None
        if chord:
            self.staff.chords.append(placed(chord, self.now, self.transposition))

    def _time(self, element: Element) -> None:
        count, unit = int(element.findtext("sigN") or 4), int(element.findtext("sigD") or 4)
        if self.now == self.start and count > 0 < unit:  # at a bar's end it is only a courtesy
            self.bar_beats = 4 * count / unit
            self.score.set_metre(self.start, count, unit)

    def _key(self, element: Element) -> None:
        concert = element.findtext("concertKey")
        if concert and element.find("actualKey") is None:  # version 4 keeps its style elsewhere
            self.transposition = 0
        if self.now == 0 and not self.staff.is_drum:
            shown = int(element.findtext("accidental") or 0) + 7 * self.transposition
            self.score.set_key(int(concert or shown), element.findtext("mode") or "")

    def _tempo(self, element: Element) -> None:
        self.score.set_tempo(self.now, round(60 * float(element.findtext("tempo") or 0), 2))

    def _spanner(self, element: Element) -> None:
        if element.find("prev") is not None:
            self._close(element.get("type", ""))
        for begun in element.iterchildren("Volta", "Ottava"):
            self._begin_spanner(begun)

    def _begin_spanner(self, element: Element) -> None:
        self.open_spanners[element.get("id")] = str(element.tag)
        if element.tag == "Volta":
            self.score.repeats.ending(self.start, element.findtext("endings") or "")
        else:
            shift = _OTTAVAS.get(element.findtext("subtype") or "8va", 0)
            self.octave_shifts[round(self.now, 5)] = shift

    def _end_spanner(self, element: Element) -> None:
        self._close(self.open_spanners.pop(element.get("id"), ""))

    def _close(self, kind: str) -> None:
        if kind == "Volta":
            self.score.repeats.divide(self.now)
        elif kind == "Ottava":
            self.octave_shifts.setdefault(round(self.now, 5), 0)

    def _bar_repeat(self, element: Element) -> None:
        """The sign for two bars stands in the first of them, and that for four in the second."""
        span = int(element.findtext("subtype") or 1)
        if span == 4 and len(self.staff.bars) > 5:
            self.score.repeat_bar(self.staff, span, -2)
            self.staff.bars[-1] = (len(self.staff.notes), self.start)
        self.repeating = (span, min(span, 3))

    def _fill_repeated_bar(self) -> None:
        span, left = self.repeating
        if left > 0:
            self.score.repeat_bar(self.staff, span)
        self.repeating = (span, left - 1)


def _beats(fraction: str | None) -> float:
    """Of a share of a whole note, such as "3/8"."""
    top, _, low = (fraction or "0").partition("/")
    return 4 * int(top) / int(low or 1)


def _pitch_class(place_in_fifths: str) -> int:
    return 7 * (int(place_in_fifths) - 14) % 12
