"""MusicXML, plain or compressed, partwise or timewise."""

from collections.abc import Generator
from contextlib import suppress
from itertools import islice

from lxml import etree

from genredesk.errors import NotMusicError, UnreadableError
from genredesk.piece import Key, Piece
from genredesk.readers import limits
from genredesk.readers.musicxml.credits import printed_credits
from genredesk.readers.musicxml.harmony import read_harmony
from genredesk.readers.notation.builder import Score, Staff
from genredesk.readers.notation.chord_symbols import placed
from genredesk.readers.notation.pitches import STEPS, key_of
from genredesk.readers.notation.staves import PERCUSSION_CLEF, SNARE_DRUM
from genredesk.readers.notation.titles import choose_composer, choose_title
from genredesk.readers.notation.xml import (
    Element,
    parse_score,
    refusing_bad_values,
    text_of,
    typed,
)

_BEAT_UNITS = {"whole": 4, "half": 2, "quarter": 1, "eighth": 0.5, "16th": 0.25}
_SILENT = -1
_MOST_CREATORS = 20


def read(data: bytes) -> list[Piece]:
    root = parse_score(data, (".xml", ".musicxml"))
    if root.tag not in ("score-partwise", "score-timewise"):
        raise NotMusicError("this XML is not a MusicXML score")
    score = _described(root)
    listed = {entry.get("id"): entry for entry in root.iterfind("part-list/score-part")}
    parts = root.findall("part") if root.tag == "score-partwise" else _partwise(root)
    limits.PARTS.check(len(parts))
    if not parts:
        raise UnreadableError("the MusicXML score has no parts")
    with refusing_bad_values(score):
        _read_bars(
            score, [_PartReader(score, part, listed.pop(part.get("id"), None)) for part in parts]
        )
        return [score.to_piece()]


def _described(root: Element) -> Score:
    printed = printed_credits(root)
    work, movement = typed(root.find("work/work-title")), typed(root.find("movement-title"))
    composer = _creators(root, "composer") or _creators(root, None)
    return Score(
        choose_title(work, movement, printed.get("title", "")) or printed.get("untyped title", ""),
        choose_composer(composer, printed.get("composer", "")),
        performer=_creators(root, "artist") or _creators(root, "performer"),
        forms=[printed.get("subtitle", ""), *_labelled_forms(root)],
    )


def _labelled_forms(root: Element) -> list[str]:
    """From a field called form or genre, and from "Form: Reel" over the first bar."""
    fields = root.iterfind("identification/miscellaneous/miscellaneous-field")
    forms = [text_of(one) for one in fields if one.get("name", "").lower() in ("form", "genre")]
    first_bar = root.find("part/measure")
    for words in [] if first_bar is None else first_bar.iter("words"):
        forms.append(text_of(words).partition("Form:")[2].partition(",")[0])
    return forms


def _creators(root: Element, kind: str | None) -> str:
    creators = root.iterfind("identification/creator")
    names = (typed(each) for each in creators if each.get("type") == kind)
    return "; ".join(dict.fromkeys(filter(None, islice(names, _MOST_CREATORS))))


def _partwise(root: Element) -> list[Element]:
    parts: dict[str | None, Element] = {}
    for bar in root.findall("measure/part"):
        name = bar.get("id")
        if name not in parts:
            parts[name] = etree.Element("part", id=name or "")
        bar.tag = "measure"
        parts[name].append(bar)
    return list(parts.values())


def _read_bars(score: Score, readers: "list[_PartReader]") -> None:
    """Reads the parts a bar at a time, so that one part's short bar does not put it out of step."""
    walks = [(reader, reader.bars()) for reader in readers]
    start = 0.0
    while True:
        lengths = [next(walk, None) for _, walk in walks]
        if None in lengths:
            walks = [pair for pair, got in zip(walks, lengths, strict=True) if got is not None]
            if not walks:
                return
        length = max(filter(None, lengths), default=0.0)
        full = walks[0][0].bar_beats
        # Rounded tuplets miss the bar line by a hair.
        start += full if not length or abs(length - full) < 0.06 else length
        score.bar_line(start)
        for reader, _ in walks:
            reader.start = start
            if reader.closing:
                reader.close_bar()


class _PartReader:
    def __init__(self, score: Score, part: Element, entry: Element | None) -> None:
        self.score, self.part = score, part
        self.start = 0.0  # of the bar being read
        self.bar_beats = 4.0
        self.divisions = 1.0
        self.transposition = 0
        self.staff_transpositions: dict[str | None, int] = {}  # where a staff has its own
        self.key = Key(0)  # as written
        self.closing: list[Element] = []  # signs that wait for the end of the bar
        entry = etree.Element("score-part") if entry is None else entry
        program = (entry.findtext("midi-instrument/midi-program") or "").strip()
        self.first = score.add_staff(
            text_of(entry.find("part-name")),
            int(program) - 1 if program.isdecimal() else None,
            (entry.findtext("midi-instrument/midi-channel") or "").strip() == "10",
        )
        sound = entry.find("score-instrument/instrument-sound")
        self.first.instrument = text_of(sound) or text_of(entry.find(".//instrument-name"))
        self.staves = {"1": self.first}
        count = (part.findtext("measure/attributes/staves") or "").strip()
        for number in range(2, int(count) + 1 if count.isdecimal() else 0):
            self._staff(str(number))
        self.drums = {
            instrument.get("id"): int(key) - 1
            for instrument in entry.iter("midi-instrument")
            if (key := (instrument.findtext("midi-unpitched") or "").strip()).isdecimal()
        }
        self.handlers = {
            "harmony": self._harmony,
            "lyric": self._lyric,
            "attributes": self._attributes,
            "sound": self._sound,
            "metronome": self._metronome,
            "barline": self._barline,
        }

    def bars(self) -> Generator[float, None, None]:  # noqa: C901
        """Reads a bar and gives the length of its content, again and again.

        Most of the time spent on a score is spent here. So this is one flat loop over only the
        elements that matter, in order of how common they are. A note is complete at its
        <duration>; the elements after that amend it.
        """
        for grace in list(self.part.iter("grace")):
            if (note := grace.getparent()) is not None and note.tag == "note":
                note[:] = note.findall("lyric")
        tags = ["duration", "step", "octave", "alter", "measure", "chord", "tie", "tied", "backup"]
        tags += ["cue", "unpitched", "figured-bass", "notehead", *self.handlers]
        tags += ["staff"] * (len(self.staves) > 1) + ["instrument"] * bool(self.drums)
        top = self.first.notes
        last: list[float] | None = None  # the notes that the latest one was added to
        step = alter = shift = 0
        pitch = _SILENT
        now = onset = longest = start = 0.0
        divisions = 1.0
        role = ""
        in_chord = begun = False
        for element in self.part.iter(tags):
            tag = element.tag
            if tag == "duration":
                length = float(element.text or "") / divisions
                if in_chord:
                    in_chord = False
                elif role == "backup":
                    longest = max(longest, now)
                    now = max(now - length, 0.0)
                elif role != "figured-bass":
                    onset = now
                    now += length
                last = None
                if role:
                    if role == "unpitched":
                        last = self._staff("drums").notes
                        last += (start + onset, length, SNARE_DRUM, 0)
                    role = ""
                elif pitch != _SILENT:
                    last = top
                    last += (start + onset, length, pitch, 0)
                pitch = _SILENT
            elif tag == "step":
                step = STEPS[(element.text or "").strip()]
                alter = 0
            elif tag == "octave":
                pitch = 12 * int(element.text or "") + 12 + step + alter + shift
            elif tag == "staff":
                if last is top and (number := element.text) != "1" and _in_note(element):
                    last = self.staves.get(number or "", self.first).notes
                    moved = top[-4:]
                    del top[-4:]
                    if number in self.staff_transpositions:
                        moved[2] += self.staff_transpositions[number] - shift
                    last += moved
            elif tag == "alter":
                alter = int(float(element.text or 0))
            elif tag == "measure":
                if begun:
                    yield max(longest, now)
                start, now, onset, longest, begun = self.start, 0.0, 0.0, 0.0, True
            elif tag == "chord":
                in_chord = True
            elif tag == "tie" or tag == "tied":
                if last and element.get("type") in ("start", "continue"):
                    last[-1] = 1
            elif tag in self.handlers:
                self.handlers[tag](element, start + now)
                divisions, shift = self.divisions, self.transposition
            elif tag == "notehead":
                if last and element.text == "slash":  # a rhythm to strum, not a tune
                    last[-2] = _SILENT
            elif tag == "instrument":
                if last and element.get("id") in self.drums:
                    last[-2] = self.drums[element.get("id")]
            elif tag != "figured-bass" or element.find("duration") is not None:
                role = str(tag)
        if begun:
            yield max(longest, now)

    def close_bar(self) -> None:
        for sign in self.closing:
            if sign.tag == "repeat":
                plays = sign.get("times", "")
                self.score.repeats.end(self.start, int(plays) if plays.isdecimal() else 2)
            else:
                self.score.repeats.divide(self.start)
        self.closing.clear()

    def _staff(self, number: str) -> Staff:
        if number not in self.staves:
            is_drum = self.first.is_drum or number == "drums"
            self.staves[number] = self.score.add_staff(self.first.name, self.first.program, is_drum)
            self.staves[number].instrument = self.first.instrument
        return self.staves[number]

    def _attributes(self, element: Element, beat: float) -> None:
        if divisions := element.findtext("divisions"):
            self.divisions = float(divisions)
        for transpose in element.iterfind("transpose"):
            self._transpose(transpose)
        for clef in element.iterfind("clef"):
            staff = self.staves.get(clef.get("number", "1"), self.first)
            staff.clef = staff.clef or text_of(clef.find("sign"))
        for details in element.iterfind("staff-details[staff-type='alternate']"):
            self.staves.get(details.get("number", "1"), self.first).is_alternate = True
        if fifths := element.findtext("key/fifths"):
            mode = element.findtext("key/mode") or ""
            self.key = key_of(int(fifths), mode)
            if not self.first.is_drum and self.first.clef != PERCUSSION_CLEF:
                self.score.set_key(int(fifths) + 7 * self.transposition, mode)
        if (time := element.find("time")) is not None:
            with suppress(ValueError, ZeroDivisionError):  # free time, or a sign of its own
                self._time(time, beat)

    def _transpose(self, transpose: Element) -> None:
        octaves = int(transpose.findtext("octave-change") or 0)
        semitones = int(float(transpose.findtext("chromatic") or 0)) + 12 * octaves
        number = transpose.get("number")
        if number is None:
            self.transposition, self.staff_transpositions = semitones, {}
            return
        for other in self.staves:
            self.staff_transpositions.setdefault(other, self.transposition)
        self.staff_transpositions[number] = semitones
        self.transposition = self.staff_transpositions["1"]

    def _time(self, time: Element, beat: float) -> None:
        counts = [sum(map(int, text_of(beats).split("+"))) for beats in time.iterfind("beats")]
        units = [int(text_of(unit)) for unit in time.iterfind("beat-type")]
        unit = max(units)
        count = sum(count * unit // each for count, each in zip(counts, units, strict=True))
        self.score.set_metre(beat, count, unit)
        if count > 0 and unit > 0:
            self.bar_beats = 4 * count / unit

    def _harmony(self, element: Element, beat: float) -> None:
        chord, offset = read_harmony(element, self.key)
        if chord:
            beat = max(beat + offset / self.divisions, 0.0)
            self.first.chords.append(placed(chord, beat, self.transposition))
        elif element.find("root") is not None or element.find("numeral") is not None:
            self.score.warn("a chord symbol of an unknown kind was left out")

    def _lyric(self, element: Element, _beat: float) -> None:
        verse = element.get("number") or element.get("name") or "1"
        goes_on = False
        for child in element:
            if child.tag == "syllabic":
                goes_on = child.text in ("begin", "middle")
            elif child.tag == "text":
                self.first.add_syllable(verse, child.text or "", goes_on)

    def _sound(self, element: Element, beat: float) -> None:
        if tempo := element.get("tempo"):
            with suppress(ValueError):
                self.score.set_tempo(beat, float(tempo))

    def _metronome(self, element: Element, beat: float) -> None:
        unit = _BEAT_UNITS.get(element.findtext("beat-unit") or "", 0)
        dotted = element.find("beat-unit-dot") is not None
        with suppress(ValueError):  # words, such as "c. 60"
            count = float(element.findtext("per-minute") or 0)
            self.score.set_tempo(beat, count * unit * (1.5 if dotted else 1))

    def _barline(self, element: Element, beat: float) -> None:
        for sign in element.iterchildren("repeat", "ending"):
            if sign.get("direction") == "forward":
                self.score.repeats.start(beat)
            elif sign.get("type") == "start":
                self.score.repeats.ending(self.start, sign.get("number") or text_of(sign))
            elif element.get("location") in ("left", "middle") and sign.tag == "repeat":
                self.score.repeats.end(beat)
            else:
                self.closing.append(sign)


def _in_note(element: Element) -> bool:
    parent = element.getparent()
    return parent is not None and parent.tag == "note"
