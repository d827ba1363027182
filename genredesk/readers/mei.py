"""MEI 3 to 5, in common notation. The movements of a file make one piece."""

from contextlib import suppress
from dataclasses import dataclass, field

from lxml import etree

from genredesk.errors import NotMusicError, UnreadableError
from genredesk.piece import Piece, year_in
from genredesk.readers.notation.builder import Score, Staff
from genredesk.readers.notation.chord_symbols import parse_symbol, placed
from genredesk.readers.notation.pitches import STEPS, signature
from genredesk.readers.notation.staves import SNARE_DRUM
from genredesk.readers.notation.xml import Element, parse_score, refusing_bad_values, text_of, typed

_ID = "{http://www.w3.org/XML/1998/namespace}id"
_ACCIDENTALS = {"s": 1, "f": -1, "ss": 2, "x": 2, "ff": -2, "n": 0, "ns": 1, "nf": -1}
_LONG_NOTES = {"maxima": 32.0, "long": 16.0, "breve": 8.0}
_BAR_REPEATS = {"mRpt": 1, "mRpt2": 2, "multiRpt": None}  # the last says how many
_EDITORS_CHOICE = ("lem", "corr", "reg", "expan", "add")


def read(data: bytes) -> list[Piece]:
    root = parse_score(data, (".mei",))
    if root.tag not in ("mei", "meiCorpus"):
        raise NotMusicError("this XML is not an MEI score")
    body = root.find(".//music//body")
    if body is None or body.find(".//measure") is None:
        raise UnreadableError("the MEI file has no bars of common notation")
    score = Score(_title(root), _composer(root), year=_year(root))
    score.forms = [text_of(term) for term in root.iterfind("meiHead//classification//term")]
    score.scoring = [text_of(player) for player in root.iterfind("meiHead//perfMedium//perfRes")]
    _keep_one_reading(body)
    with refusing_bad_values(score):
        _Reader(score, body).walk(body)
        return [score.to_piece()]


def _title(root: Element) -> str:
    title = root.find(".//titleStmt/title")
    return "" if title is None or not typed(title) else (title.text or "").strip() or typed(title)


def _composer(root: Element) -> str:
    places = ("composer", "persName[@role='composer']", "persName[@role='creator']")
    return next(filter(None, (typed(root.find(f"meiHead//{place}")) for place in places)), "")


def _year(root: Element) -> int | None:
    """Of the work, not of its encoding."""
    date = root.find("meiHead//creation/date")
    return None if date is None else year_in(f"{text_of(date)} {' '.join(date.values())}")


def _keep_one_reading(body: Element) -> None:
    for choice in list(body.iter("app", "choice", "subst")):
        choice[:] = [each for each in choice if each.tag in _EDITORS_CHOICE][:1] or choice[:1]
    etree.strip_tags(body, "app", "choice", "subst", "rdg", "supplied", "ossia", *_EDITORS_CHOICE)


@dataclass(slots=True)
class _StaffState:
    staff: Staff
    altered: dict[str, int]
    transposition: int = 0
    length: float = 1.0  # of the latest note, which one with no @dur shares
    default_length: float | None = None
    repeating: int = 0  # bars that a repeat sign has left to fill
    repeat_span: int = 1
    in_bar: dict[int, int] = field(default_factory=dict)  # accidentals, by natural pitch
    held: dict[int, int] = field(default_factory=dict)


class _Reader:
    def __init__(self, score: Score, body: Element) -> None:
        self.score = score
        self.staves: dict[str, _StaffState] = {}
        self.altered = signature(0)
        self.staff_keys: dict[str, dict[str, int]] = {}  # where they differ from the score's
        self.start = self.now = 0.0
        self.count, self.unit = 4, 4
        self.default_length: float | None = None
        self.onsets: dict[str | None, float] = {}
        self.tied = {_target(tie, "startid") for tie in body.iter("tie")}
        self.tuplets = {_target(span, "startid"): span for span in body.iter("tupletSpan")}
        self.staff_number, self.layer_start = "1", 0  # of the layer being read
        self.open_tuplet: tuple[str, float] = ("", 1.0)  # where it ends, and its scale

    def walk(self, parent: Element) -> None:
        first_beat, has_score = self.start, parent.find("score") is not None
        for element in parent:
            if element.tag == "measure":
                self._bar(element)
            elif element.tag in ("scoreDef", "staffDef"):
                self._define(element)
            elif element.tag == "ending":
                self.score.repeats.ending(self.start, element.get("n") or element.get("label", ""))
                self.walk(element)
                self.score.repeats.divide(self.start)
            elif element.tag != "parts" or not has_score:
                self.start = first_beat if element.tag == "part" else self.start
                self.walk(element)

    def _state(self, number: str) -> _StaffState:
        if number not in self.staves:
            self.staves[number] = _StaffState(self.score.add_staff(), self.altered)
        return self.staves[number]

    def _define(self, element: Element) -> None:
        self._metre(element)
        if element.tag == "staffDef":
            self._define_staff(element)
            return
        self.default_length = _default_length(element) or self.default_length
        if (fifths := self._key(element, 0)) is not None:
            self.altered = signature(fifths)
            self.staff_keys.clear()
        self._tempo(element, self.start)
        for staff in element.iter("staffDef"):
            self._define(staff)

    def _define_staff(self, element: Element) -> None:
        state = self._state(element.get("n", "1"))
        staff = state.staff
        staff.name = element.get("label") or text_of(element.find("label")) or staff.name
        clef = _setting(element, "clef", "shape")
        staff.clef = staff.clef or clef
        staff.is_drum |= clef == "perc"
        staff.is_alternate |= element.get("notationtype", "").startswith("tab")
        state.default_length = _default_length(element) or state.default_length
        state.transposition = int(element.get("trans.semi", state.transposition))
        if (instrument := element.find("instrDef[@midi.instrnum]")) is not None:
            staff.program = int(instrument.get("midi.instrnum", 0))
        if (fifths := self._key(element, state.transposition)) is not None:
            self.staff_keys[element.get("n", "1")] = signature(fifths)

    def _key(self, element: Element, transposition: int) -> int | None:
        written = element.get("keysig") or _setting(element, "key", "sig")
        if not written[:1].isdecimal():
            return None
        fifths = int(written.rstrip("sf")) * (-1 if written.endswith("f") else 1)
        self.score.set_key(fifths + 7 * transposition, _setting(element, "key", "mode"))
        return fifths

    def _metre(self, element: Element) -> None:
        by_sign = {"common": "4", "cut": "2"}.get(_setting(element, "meter", "sym"), "")
        with suppress(ValueError):  # none is given
            count = sum(map(int, (_setting(element, "meter", "count") or by_sign).split("+")))
            unit = int(_setting(element, "meter", "unit") or by_sign)
            if count > 0 < unit:
                self.count, self.unit = count, unit
                self.score.set_metre(self.start, count, unit)

    def _tempo(self, element: Element, beat: float) -> None:
        if quarters := element.get("midi.bpm"):
            self.score.set_tempo(beat, float(quarters))
        elif count := element.get("mm"):
            unit = _length(element.get("mm.unit", str(self.unit)), element.get("mm.dots"))
            self.score.set_tempo(beat, float(count) * unit)

    def _bar(self, bar: Element) -> None:
        self._repeat_sign(bar.get("left"))
        end = self.start
        for definition in bar.iterchildren("staffDef"):
            self._define(definition)
        for place, staff in enumerate(bar.iterchildren("staff"), 1):
            number = staff.get("n", str(place))
            state = self._state(number)
            state.altered = self.staff_keys.get(number, self.altered)
            self.staff_number = number
            state.in_bar.clear()
            state.staff.begin_bar(self.start)
            for layer in staff.iterchildren("layer"):
                self.now, self.open_tuplet = self.start, ("", 1.0)
                self.layer_start = len(state.staff.notes)
                self._events(layer, state, 1.0)
                end = max(end, self.now)
            self._fill_repeated_bar(state)
        for mark in bar.iterchildren("harm", "tempo"):
            self._mark(mark)
        self.start = end if end > self.start else self.start + 4 * self.count / self.unit
        self.score.bar_line(self.start)
        self._repeat_sign(bar.get("right"))

    def _repeat_sign(self, sign: str | None) -> None:
        if sign in ("rptend", "rptboth"):
            self.score.repeats.end(self.start)
        if sign in ("rptstart", "rptboth"):
            self.score.repeats.start(self.start)

    def _mark(self, mark: Element) -> None:
        in_bar = max(float(mark.get("tstamp", 1)) - 1, 0) * 4 / self.unit
        beat = self.onsets.get(_target(mark, "startid"), self.start + in_bar)
        if mark.tag == "tempo":
            self._tempo(mark, beat)
        elif chord := parse_symbol(text_of(mark)):
            state = self._state((mark.get("staff", "").split() or ["1"])[0])
            state.staff.chords.append(placed(chord, beat, state.transposition))

    def _events(self, parent: Element, state: _StaffState, scale: float) -> None:
        for element in parent:
            tag = element.tag
            if element.get("copyof"):
                self.score.warn("music given only as a copy of other music was left out")
            if tag in ("note", "chord", "rest", "space"):
                self._event(element, state, scale)
            elif tag == "multiRest":
                self.now += int(element.get("num", 1)) * 4 * self.count / self.unit
            elif tag in _BAR_REPEATS:
                state.repeating = state.repeat_span = _BAR_REPEATS[tag] or max(
                    int(element.get("num", 1)), 1
                )
            elif tag in ("beatRpt", "halfmRpt"):
                self._repeat_in_bar(element, state)
            elif tag == "meterSig":
                self._metre(element)
            elif (
                tag == "keySig" and (fifths := self._key(element, state.transposition)) is not None
            ):
                state.altered = self.staff_keys[self.staff_number] = signature(fifths)
            elif tag == "tuplet":
                self._events(element, state, scale * _ratio(element))
            elif tag not in ("graceGrp", "del"):
                # Both notes of a fingered tremolo are written with the length of the whole.
                self._events(element, state, scale / 2 if tag == "fTrem" else scale)

    def _fill_repeated_bar(self, state: _StaffState) -> None:
        if state.repeating > 0:
            self.score.repeat_bar(state.staff, state.repeat_span)
        state.repeating -= 1

    def _repeat_in_bar(self, sign: Element, state: _StaffState) -> None:
        if sign.tag == "halfmRpt":
            length = 2 * self.count / self.unit
        else:
            compound = self.count > 3 and self.count % 3 == 0
            length = float(sign.get("beatdef", 3 if compound else 1)) * 4 / self.unit
        notes = state.staff.notes
        first = len(notes)
        floor = self.layer_start if self.now > self.start else 0
        while first > floor and self.now - length - 1e-6 <= notes[first - 4] < self.now:
            first -= 4
        self.score.copy_bar(state.staff, first, len(notes), length)
        self.now += length

    def _event(self, element: Element, state: _StaffState, scale: float) -> None:
        notes = list(element.iter("note"))
        names = {each.get(_ID) for each in (element, *notes)} - {None}
        self.onsets.update(dict.fromkeys(names, self.now))
        _sing(element, state.staff)
        if element.get("grace"):
            return
        timed = next((each for each in (element, *notes) if each.get("dur")), None)
        if timed is not None:
            state.length = _length(timed.get("dur", ""), timed.get("dots"))
        else:
            state.length = state.default_length or self.default_length or state.length
        for name in names & self.tuplets.keys() if scale == 1 else ():
            span = self.tuplets[name or ""]
            self.open_tuplet = (_target(span, "endid"), _ratio(span))
        length = state.length * scale * self.open_tuplet[1]
        if self.open_tuplet[0] in names:
            self.open_tuplet = ("", 1.0)
        for note in notes:
            if "true" in (element.get("cue"), note.get("cue")):
                continue
            tied = any(
                each.get(_ID) in self.tied or each.get("tie", "t") != "t"
                for each in (element, note)
            )
            state.staff.add_note(self.now, length, _pitch(note, state, tied), tied)
        self.now += length


def _pitch(note: Element, state: _StaffState, tied: bool) -> int:
    letter = note.get("pname", "").upper()
    if not letter or state.staff.is_drum:
        return int(note.get("pnum", SNARE_DRUM if state.staff.is_drum else -1))
    natural = 12 * int(note.get("oct.ges") or note.get("oct") or 4) + 12 + STEPS[letter]
    signs = dict(note.items())
    for accidental in note.iter("accid"):
        signs.update(accidental.items())
    if signs.get("accid") in _ACCIDENTALS:
        state.in_bar[natural] = _ACCIDENTALS[signs["accid"]]
    implied = state.held.pop(natural, state.in_bar.get(natural, state.altered[letter]))
    alteration = _ACCIDENTALS.get(signs.get("accid.ges") or signs.get("accid", ""), implied)
    if tied:
        state.held[natural] = alteration
    return natural + alteration + state.transposition


def _sing(element: Element, staff: Staff) -> None:
    staff.add_syllable("1", element.get("syl", ""))
    for syllable in element.iter("syl"):
        verse = next(syllable.iterancestors("verse"), syllable).get("n", "1")
        goes_on = syllable.get("wordpos") in ("i", "m") or syllable.get("con") == "d"
        staff.add_syllable(verse, text_of(syllable), goes_on)


def _setting(definition: Element, group: str, name: str) -> str:
    """MEI gives a setting either as an attribute or in a child: key.sig="2s" or <keySig sig=…>."""
    tag = group if group == "clef" else f"{group}Sig"
    child = definition if definition.tag == tag else definition.find(tag)
    return definition.get(f"{group}.{name}") or ("" if child is None else child.get(name, ""))


def _default_length(definition: Element) -> float | None:
    value = definition.get("dur.default")
    return _length(value, None) if value else None


def _target(element: Element, attribute: str) -> str:
    return element.get(attribute, "").lstrip("#")


def _length(value: str, dots: str | None) -> float:
    return float((_LONG_NOTES.get(value) or 4 / float(value)) * (2 - 0.5 ** int(dots or 0)))


def _ratio(tuplet: Element) -> float:
    return int(tuplet.get("numbase", 2)) / int(tuplet.get("num", 3))
