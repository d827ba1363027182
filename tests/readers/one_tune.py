"""One tune written out in every format: a pickup, a tie, a triplet, a repeat with two endings."""

import io
import zipfile
from urllib.parse import quote

import guitarpro as gp
import mido

from tests.readers import gpif_files

TITLE = "The Ferry Road"
COMPOSER = "A. Walker"
SURNAME_FIRST = "Walker A."
WORDS = "Down the ferry road"
SYLLABLES = [
    ("Down", "single"),
    ("the", "single"),
    ("fer", "begin"),
    ("ry", "end"),
    ("road", "single"),
]
THIRD = 1 / 3

# Each bar: its chord, and notes as (pitch, beats) or (pitch, beats, "tied"); None is a rest.
BARS = [
    (None, [(62, 1)]),
    ("G", [(67, 1.5), (69, 0.5), (71, 1), (74, 1, "tied")]),
    ("Em7", [(74, 1), (76, THIRD), (74, THIRD), (71, THIRD), (67, 2)]),
    ("C", [(72, 1), (76, 1), (74, 0.5), (72, 0.5), (71, 1)]),
    ("D7", [(69, 2), (66, 1), (None, 1)]),  # first ending
    ("A7", [(69, 1), (73, 1), (76, 1), (73, 1)]),  # second ending
    ("D7", [(74, 1), (72, 1), (69, 1), (66, 1)]),
    ("G", [(67, 4)]),
]
PLAYED = [BARS[number] for number in (0, 1, 2, 3, 4, 1, 2, 3, 5, 6, 7)]
CHORDS = [chord for chord, _ in PLAYED if chord]

SPELLED = {0: "C", 1: "C#", 2: "D", 4: "E", 6: "F#", 7: "G", 9: "A", 11: "B"}
KINDS = {"": "major", "m7": "minor-seventh", "7": "dominant"}
# By beats: the note value, its dots, and whether it is in a triplet.
VALUES = {
    4: (1, 0, 0),
    2: (2, 0, 0),
    1.5: (4, 1, 0),
    1: (4, 0, 0),
    0.5: (8, 0, 0),
    THIRD: (8, 0, 1),
}
TYPES = {1: "whole", 2: "half", 4: "quarter", 8: "eighth"}


def played_notes():
    """As (onset, duration, pitch)."""
    notes, now, held = [], 0, False
    for pitch, beats, *tied in (note for _, bar in PLAYED for note in bar):
        if held:
            notes[-1][1] += beats
        elif pitch:
            notes.append([now, beats, pitch])
        now, held = now + beats, bool(tied)
    return [(round(onset, 3), round(beats, 3), pitch) for onset, beats, pitch in notes]


def zipped(members):
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, data in members.items():
            archive.writestr(name, data)
    return packed.getvalue()


def container(*names):
    files = "".join(f'<rootfile full-path="{name}"/>' for name in names)
    return f"<container><rootfiles>{files}</rootfiles></container>"


ABC = f"""X:1
T:{TITLE}
C:{COMPOSER}
M:4/4
L:1/8
Q:1/4=120
K:G
D2 |: "G"G3A B2d2- | "Em7"d2 (3edB G4 | "C"c2e2 dcB2 |1 "D7"A4 F2z2 :|
w: Down the fer-ry road
[2 "A7"A2^c2 e2c2 || "D7"d2c2 A2F2 | "G"G8 |]
"""

KERN = f"""!!!COM: {COMPOSER}
!!!OTL: {TITLE}
**kern **text **harm
*M4/4 * *
*MM120 * *
*G: * *G:
*>A *>A *>A
4d Down .
=1!|: =1!|: =1!|:
4.g the I
8a fer- .
4b -ry .
[4dd road .
=2 =2 =2
4dd] . vi7
12ee . .
12dd . .
12b . .
2g . .
=3 =3 =3
4cc . IV
4ee . .
8dd . .
8cc . .
4b . .
=4 =4 =4
*>A1 *>A1 *>A1
2a . V7
4f# . .
4r . .
=5:|! =5:|! =5:|!
*>A2 *>A2 *>A2
4a . V7/V
4cc# . .
4ee . .
4cc# . .
=6 =6 =6
*>B *>B *>B
4dd . V7
4cc . .
4a . .
4f# . .
=7 =7 =7
1g . I
== == ==
*- *- *-
"""
KERN = "\n".join(
    line if line.startswith("!") else line.replace(" ", "\t") for line in KERN.split("\n")
)

CHORDPRO = f"""{{title: {TITLE}}}
{{composer: {COMPOSER}}}
{{key: G}}
Down [G]the ferry road [Em7] [C] [D7]
[G] [Em7] [C] [A7] [D7] [G]
"""

CHORDPRO_GRID = f"""{{title: {TITLE}}}
{{composer: {COMPOSER}}}
{{key: G}}
{{start_of_grid}}
|: G . . . | Em7 . . . | C . . . |1 D7 . . . :|2 A7 . . . |
| D7 . . . | G . . . |.
{{end_of_grid}}
"""

IREAL_CHART = "{*AT44G   |E-7   |C   |N1D7   }            |N2A7   ][*BD7   |G   Z "
IREALBOOK = "irealbook://" + quote(f"{TITLE}={SURNAME_FIRST}=Folk=G=n={IREAL_CHART}")


def ireal_song(title=TITLE, chart=IREAL_CHART):
    scrambled = ""
    while len(chart) > 51:
        block, chart = chart[:50], chart[50:]
        back = block[::-1]
        scrambled += back[:5] + block[5:10] + back[10:24] + block[24:26]
        scrambled += back[26:40] + block[40:45] + back[45:]
    return f"{title}={SURNAME_FIRST}==Folk=G==1r34LbKcu7{scrambled}{chart}==120=3"


def musicxml_bars():
    syllables = iter(SYLLABLES)
    for number, (chord, notes) in enumerate(BARS):
        bar = {
            0: "<attributes><divisions>6</divisions><key><fifths>1</fifths></key><time><beats>4"
            '</beats><beat-type>4</beat-type></time></attributes><sound tempo="120"/>',
            1: '<barline location="left"><repeat direction="forward"/></barline>',
            4: '<barline location="left"><ending number="1" type="start"/></barline>',
            5: '<barline location="left"><ending number="2" type="start"/></barline>',
        }.get(number, "")
        if chord:
            bar += f"<harmony><root><root-step>{chord[0]}</root-step></root>"
            bar += f"<kind>{KINDS[chord[1:]]}</kind></harmony>\n"
        for pitch, beats, *tied in notes:
            sound = "<rest/>"
            if pitch:
                name = SPELLED[pitch % 12]
                sound = f"<pitch><step>{name[0]}</step><alter>{len(name) - 1}</alter>"
                sound += f"<octave>{pitch // 12 - 1}</octave></pitch>"
            bar += f"<note>{sound}<duration>{round(6 * beats)}</duration>"
            bar += '<tie type="start"/>' * len(tied)
            if sung := next(syllables, None):
                bar += f"<lyric><syllabic>{sung[1]}</syllabic><text>{sung[0]}</text></lyric>"
            bar += "</note>\n"
        yield bar + {
            4: '<barline><ending number="1" type="stop"/><repeat direction="backward"/></barline>',
            5: '<barline><ending number="2" type="discontinue"/></barline>',
        }.get(number, "")


def musicxml(layout="partwise"):
    if layout == "partwise":
        body = "".join(f"<measure>{bar}</measure>\n" for bar in musicxml_bars())
        body = f'<part id="P1">{body}</part>'
    else:
        body = "".join(f'<measure><part id="P1">{bar}</part></measure>' for bar in musicxml_bars())
    return (
        f'<?xml version="1.0" encoding="UTF-8"?>\n<score-{layout}>\n'
        f"<work><work-title>{TITLE}</work-title></work>\n"
        f'<identification><creator type="composer">{COMPOSER}</creator></identification>\n'
        f'<part-list><score-part id="P1"/></part-list>\n{body}</score-{layout}>\n'
    )


def musescore_notes(notes, version, syllables):
    written = ""
    in_triplet = False
    for pitch, beats, *tied in notes:
        value, dots, triplet = VALUES[beats]
        if triplet and not in_triplet:
            written += '<Tuplet id="1">' if version == 2 else "<Tuplet>"
            written += "<normalNotes>2</normalNotes><actualNotes>3</actualNotes></Tuplet>"
        written += "<endTuplet/>" * (version > 2 and in_triplet and not triplet)
        in_triplet = triplet
        inside = "<Tuplet>1</Tuplet>" * (version == 2 and triplet) + "<dots>1</dots>" * dots
        inside += f"<durationType>{TYPES[value]}</durationType>"
        if sung := next(syllables, None):
            inside += f"<Lyrics><syllabic>{sung[1]}</syllabic><text>{sung[0]}</text></Lyrics>"
        tie = '<Tie id="9"/>' if version == 2 else '<Spanner type="Tie"><Tie/><next/></Spanner>'
        note = f"<Note>{tie * len(tied)}<pitch>{pitch}</pitch></Note>"
        written += f"<Chord>{inside}{note}</Chord>\n" if pitch else f"<Rest>{inside}</Rest>\n"
    return written


def musescore(version):
    def volta(number):
        if version == 2:
            return f'<Volta id="{number}"><endings>{number}</endings></Volta>'
        return f'<Spanner type="Volta"><Volta><endings>{number}</endings></Volta><next/></Spanner>'

    def volta_end(number):
        closed = '<Spanner type="Volta"><prev/></Spanner>'
        return f'<endSpanner id="{number}"/>' if version == 2 else closed

    key = "concertKey" if version == 4 else "accidental"
    syllables = iter(SYLLABLES)
    bars = ""
    for number, (chord, notes) in enumerate(BARS):
        voice = {
            0: f"<KeySig><{key}>1</{key}></KeySig><TimeSig><sigN>4</sigN><sigD>4</sigD></TimeSig>"
            "<Tempo><tempo>2</tempo></Tempo>",
            4: volta(1),
            5: volta_end(1) + volta(2),
            6: volta_end(2),
        }.get(number, "")
        if chord:
            name = f"<root>{13 + 'FCGDAEB'.index(chord[0])}</root><name>{chord[1:]}</name>"
            name = f"<harmonyInfo>{name}</harmonyInfo>" if version == 4 else name
            voice += f"<Harmony>{name}</Harmony>"
        voice += musescore_notes(notes, version, syllables)
        bars += "<Measure>" if number else '<Measure len="1/4">'
        bars += {1: "<startRepeat/>", 4: "<endRepeat>2</endRepeat>"}.get(number, "")
        bars += (voice if version == 2 else f"<voice>{voice}</voice>") + "</Measure>\n"
    return (
        f'<museScore version="{version}.00"><Score><Division>480</Division>'
        f'<metaTag name="workTitle">{TITLE}</metaTag><metaTag name="composer">{COMPOSER}</metaTag>'
        f'<Part><Staff id="1"/></Part><Staff id="1">{bars}</Staff></Score></museScore>'
    )


def mei():
    syllables = iter(SYLLABLES)
    bars = ""
    for number, (chord, notes) in enumerate(BARS):
        layer = ""
        for pitch, beats, *tied in notes:
            value, dots, triplet = VALUES[beats]
            event = f'<rest dur="{value}"/>'
            if pitch:
                event = f'<note pname="{SPELLED[pitch % 12][0].lower()}" oct="{pitch // 12 - 1}"'
                event += f' dur="{value}" dots="{dots}"' + ' tie="i"' * len(tied)
                event += ' accid="s">' if pitch == 73 and "accid" not in layer else ">"
                if sung := next(syllables, None):
                    place = {"begin": "i", "end": "t", "single": "s"}[sung[1]]
                    event += f'<verse n="1"><syl wordpos="{place}">{sung[0]}</syl></verse>'
                event += "</note>\n"
            layer += f'<tuplet num="3" numbase="2">{event}</tuplet>' if triplet else event
        signs = {1: ' left="rptstart"', 4: ' right="rptend"'}.get(number, "")
        bar = f'<measure{signs}><staff n="1"><layer>{layer}</layer></staff>'
        bar += f'<harm staff="1" tstamp="1">{chord or ""}</harm></measure>'
        bars += f'<ending n="{number - 3}">{bar}</ending>' if number in (4, 5) else bar
    return (
        '<mei xmlns="http://www.music-encoding.org/ns/mei"><meiHead><fileDesc><titleStmt>'
        f"<title>{TITLE}</title><composer>{COMPOSER}</composer></titleStmt></fileDesc></meiHead>"
        '<music><body><mdiv><score><scoreDef keysig="1s" meter.count="4" meter.unit="4"'
        ' midi.bpm="120"><staffGrp><staffDef n="1"/></staffGrp></scoreDef>'
        f"<section>{bars}</section></score></mdiv></body></music></mei>"
    )


def guitar_pro(version):
    song = gp.Song(title=TITLE, music=COMPOSER, key=gp.KeySignature.GMajor, measureHeaders=[])
    song.lyrics.lines[0].lyrics = "Down the fer-ry road"
    track = song.tracks[0]
    track.measures.clear()
    held = False
    for number, (chord, notes) in enumerate(BARS):
        header = gp.MeasureHeader(number=number + 1, keySignature=song.key)
        header.timeSignature.numerator = 4 if number else 1
        header.isRepeatOpen, header.repeatClose = number == 1, 1 if number == 4 else -1
        header.repeatAlternative = {4: 1, 5: 2}.get(number, 0)
        song.addMeasureHeader(header)
        track.measures.append(gp.Measure(track, header))
        voice = track.measures[-1].voices[0]
        for pitch, beats, *tied in notes:
            value, dots, triplet = VALUES[beats]
            duration = gp.Duration(value, bool(dots), gp.Tuplet(3, 2) if triplet else gp.Tuplet())
            status = gp.BeatStatus.normal if pitch else gp.BeatStatus.rest
            beat = gp.Beat(voice, duration=duration, status=status)
            if chord and not voice.beats:
                beat.effect.chord = gp.Chord(6, name=chord, firstFret=0, newFormat=False)
                if version > 3:
                    beat.effect.chord.newFormat = True
            if pitch:
                kind = gp.NoteType.tie if held else gp.NoteType.normal
                beat.notes.append(gp.Note(beat, value=pitch - 59, string=2, type=kind))
            voice.beats.append(beat)
            held = bool(tied)
    written = io.BytesIO()
    gp.write(song, written, version={3: (3, 0, 0), 4: (4, 0, 6), 5: (5, 1, 0)}[version])
    return written.getvalue()


def gpif():
    signs = {1: '<Repeat start="true"/>', 5: "<AlternateEndings>2</AlternateEndings>"}
    signs[4] = '<AlternateEndings>1</AlternateEndings><Repeat end="true" count="2"/>'
    bars = []
    for number, (chord, notes) in enumerate(BARS):
        beats = []
        for pitch, length, *tied in notes:
            value, dots, triplet = VALUES[length]
            rhythm = f"<NoteValue>{TYPES[value].title()}</NoteValue>"
            rhythm += '<AugmentationDot count="1"/>' * dots
            rhythm += '<PrimaryTuplet num="3" den="2"/>' * triplet
            played = (
                [gpif_files.fretted(pitch) + '<Tie origin="true"/>' * len(tied)] if pitch else []
            )
            symbol = f"<Chord>{chord}</Chord>" if chord and not beats else ""
            beats.append(gpif_files.beat(played, rhythm, symbol))
        key = "<Key><AccidentalCount>1</AccidentalCount><Mode>Major</Mode></Key>"
        bars.append((f"{key}<Time>4/4</Time>{signs.get(number, '')}", beats))
    tempo = (
        "<Automations><Automation><Type>Tempo</Type><Value>60 4</Value></Automation></Automations>"
    )
    head = f"<Score><Title>{TITLE}</Title><Music>{COMPOSER}</Music></Score>"
    head += f"<MasterTrack><Anacrusis/>{tempo}</MasterTrack>"
    diagrams = "".join(f'<Item id="{chord}" name="{chord}"/>' for chord in CHORDS)
    track = f"<Properties><Property><Items>{diagrams}</Items></Property></Properties>"
    track += "<Lyrics><Line><Text>Down the fer-ry road</Text></Line></Lyrics>"
    return gpif_files.score(bars, head, track)


def midi():
    """The melody over block chords, after the silence that fills out the pickup's bar."""
    voicings = {"G": (43, 47, 50), "Em7": (40, 43, 47, 50), "C": (48, 52, 55)}
    voicings |= {"D7": (38, 42, 45, 48), "A7": (45, 49, 52, 55)}
    melody = [(3 + onset, beats, pitch) for onset, beats, pitch in played_notes()]
    harmony = [(4 + 4 * bar, 4, tone) for bar, name in enumerate(CHORDS) for tone in voicings[name]]
    file = mido.MidiFile(ticks_per_beat=12)
    for channel, notes in enumerate((melody, harmony)):
        events = [(round(12 * onset), 80, pitch) for onset, _, pitch in notes]
        events += [(round(12 * (onset + beats)), 0, pitch) for onset, beats, pitch in notes]
        track, now = file.add_track(), 0
        for tick, velocity, pitch in sorted(events):
            message = mido.Message("note_on", channel=channel, note=pitch, velocity=velocity)
            track.append(message.copy(time=tick - now))
            now = tick
    written = io.BytesIO()
    file.save(file=written)
    return written.getvalue()


def _as_bytes(files):
    return {name: data.encode() if isinstance(data, str) else data for name, data in files.items()}


SCORES = _as_bytes(
    {
        "tune.abc": ABC,
        "tune.krn": KERN,
        "tune.musicxml": musicxml(),
        "timewise.xml": musicxml("timewise"),
        "tune.mxl": zipped({"META-INF/container.xml": container("s.xml"), "s.xml": musicxml()}),
        "version2.mscx": musescore(2),
        "version3.mscx": musescore(3),
        "version4.mscz": zipped(
            {
                "META-INF/container.xml": container("score_style.mss", "tune.mscx"),
                "score_style.mss": "<museScore><Style/></museScore>",
                "Excerpts/Part/Part.mscx": "<museScore><Score/></museScore>",
                "tune.mscx": musescore(4),
            }
        ),
        "tune.mei": mei(),
        "tune.gp": zipped({"Content/score.gpif": gpif()}),
        "tune.gpx": gpif_files.gpx(gpif()),
        **{f"tune.gp{version}": guitar_pro(version) for version in (3, 4, 5)},
    }
)
CHARTS = _as_bytes(
    {
        "tune.cho": CHORDPRO,
        "grid.cho": CHORDPRO_GRID,
        "book.txt": IREALBOOK,
        "link.txt": "irealb://" + quote(ireal_song()),
        "page.html": f'<html><a href="irealb://{quote(ireal_song())}">{TITLE}</a></html>',
    }
)
