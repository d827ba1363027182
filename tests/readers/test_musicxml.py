import pytest

from genredesk.errors import NotMusicError, UnreadableError
from genredesk.piece import Key
from genredesk.readers.musicxml import score as musicxml
from tests.readers import one_tune
from tests.readers.reading import notes_of, pitches_of, timed_chords_of

START = "<attributes><divisions>2</divisions></attributes>"


def note(step, beats=1, before="", after=""):
    sound = f"<pitch><step>{step}</step><octave>4</octave></pitch>" if step else "<rest/>"
    return f"<note>{before}{sound}<duration>{2 * beats}</duration>{after}</note>"


def harmony(root, kind, more=""):
    return f"<harmony><root><root-step>{root}</root-step></root><kind>{kind}</kind>{more}</harmony>"


def degree(kind, value, alter=0):
    return (
        f"<degree><degree-value>{value}</degree-value><degree-alter>{alter}</degree-alter>"
        f"<degree-type>{kind}</degree-type></degree>"
    )


def score(*parts, entry=""):
    """Each part is its bars, with | between them."""
    body = "".join(
        f'<part id="P{number}"><measure>{START}{part.replace("|", "</measure><measure>")}'
        "</measure></part>"
        for number, part in enumerate(parts)
    )
    listed = f'<part-list><score-part id="P0">{entry}</score-part></part-list>'
    return musicxml.read(f"<score-partwise>{listed}{body}</score-partwise>".encode())[0]


def test_chords_backup_and_forward():
    second_voice = (
        "<backup><duration>8</duration></backup><forward><duration>2</duration></forward>"
    )
    piece = score(
        note("C", 4) + note("E", 4, "<chord/>") + second_voice + note("G") + "|" + note("A")
    )
    assert notes_of(piece) == [(0, 4, 60), (0, 4, 64), (1, 1, 67), (4, 1, 69)]


def test_grace_cue_and_slash_notes_are_left_out():
    slash = note("F", after="<notehead>slash</notehead>")
    piece = score(note("D", before="<grace/>") + note("E", before="<cue/>") + slash + note("C"))
    assert notes_of(piece) == [(2, 1, 60)]


def test_each_staff_is_a_part():
    lower = note("C", after='<tie type="start"/><staff>2</staff>')
    piece = score("<attributes><staves>2</staves></attributes>" + note("G") + lower + lower)
    assert [notes_of(piece, 0), notes_of(piece, 1)] == [[(0, 1, 67)], [(1, 2, 60)]]


def test_a_short_bar_in_one_part_does_not_put_it_out_of_step():
    piece = score(note("C", 4) + "|" + note("C"), note("E") + "|" + note("E"))
    assert notes_of(piece, 1) == [(0, 1, 64), (4, 1, 64)]


def test_a_transposing_instrument_is_read_as_it_sounds():
    clarinet = "<key><fifths>2</fifths></key><transpose><chromatic>-2</chromatic></transpose>"
    piece = score(f"<attributes>{clarinet}</attributes>" + harmony("D", "major") + note("D"))
    assert (piece.key, pitches_of(piece), timed_chords_of(piece)) == (Key(0), [60], [(0, "C")])


def test_instruments_and_drums():
    entry = '<part-name>Kit</part-name><midi-instrument id="k"><midi-program>5</midi-program>'
    entry += "<midi-unpitched>37</midi-unpitched></midi-instrument>"
    kick = '<note><unpitched/><duration>2</duration><instrument id="k"/></note>'
    (part,) = score(kick, entry=entry).parts
    assert (part.name, part.program, part.is_drum, part.pitches[0]) == ("Kit", 4, True, 36)


def test_harmony_with_degrees_bass_and_offset():
    bass = "<bass><bass-step>B</bass-step><bass-alter>-1</bass-alter></bass><offset>4</offset>"
    piece = score(
        harmony("G", "dominant", degree("subtract", 3) + degree("add", 4))
        + harmony("D", "minor-seventh", bass + degree("alter", 5, -1) + degree("add", 9, -1))
        + note(None, 4)
    )
    assert timed_chords_of(piece) == [(0, "G7sus4"), (2, "Dm7b5/Bb")]
    assert piece.chords[1].tensions == (1,)


def test_symbols_over_one_note_share_its_time():
    piece = score(harmony("C", "major") + harmony("A", "minor") + note("E", 4))
    assert timed_chords_of(piece) == [(0, "C"), (2, "Am")]


def test_a_metronome_mark_gives_the_tempo():
    mark = "<beat-unit>quarter</beat-unit><beat-unit-dot/><per-minute>60</per-minute>"
    assert score(f"<metronome>{mark}</metronome>" + note("C")).tempos == [(0, 90)]


@pytest.mark.parametrize(
    "data",
    [
        one_tune.zipped({".xml": one_tune.musicxml()}),
        one_tune.zipped({"a.xml": one_tune.musicxml().replace("UTF-8", "UTF-16").encode("utf-16")}),
        b"\n\n" + one_tune.musicxml().encode(),
        one_tune.musicxml().replace("<score-partwise", '<score-partwise xmlns="urn:x"').encode(),
    ],
    ids=range(4),
)
def test_files_as_programs_write_them(data):
    assert notes_of(musicxml.read(data)[0]) == one_tune.played_notes()


def test_no_other_file_is_read_through_an_entity(tmp_path):
    (tmp_path / "private.txt").write_text("private")
    (tmp_path / "broken.dtd").write_text("<!not a declaration")
    doctype = f'<!DOCTYPE score-partwise SYSTEM "{(tmp_path / "broken.dtd").as_uri()}"'
    doctype += f' [<!ENTITY name SYSTEM "{(tmp_path / "private.txt").as_uri()}">]>'
    text = one_tune.musicxml().replace("?>", "?>" + doctype).replace("Ferry", "&name;")
    assert "private" not in musicxml.read(text.encode())[0].title


def test_refusals_name_the_cause():
    with pytest.raises(UnreadableError, match=r"not well-formed XML.*line 1"):
        musicxml.read(b"<score-partwise><part></score-partwise>")
    with pytest.raises(UnreadableError, match="near beat 4: 'X'"):
        score(note("C", 4) + "|" + note("X"))
    with pytest.raises(UnreadableError, match="damaged"):
        musicxml.read(one_tune.SCORES["tune.mxl"][:200])
    with pytest.raises(NotMusicError):
        musicxml.read(b"<playlist/>")


def clef(sign):
    return f"<attributes><clef><sign>{sign}</sign></clef></attributes>"


def test_tablature_is_played_unless_it_doubles_the_staff_beside_it():
    riff = note("E") + note("G") + note("A")
    assert len(score(clef("G") + riff, clef("TAB") + riff).parts) == 1
    assert len(score(clef("G") + riff, clef("TAB") + note("C") * 3).parts) == 2
    assert len(score(clef("G") + riff, clef("G") + riff).parts) == 2


def test_notes_under_a_percussion_clef_are_drums():
    assert score(clef("percussion") + note("F")).parts[0].is_drum


def test_a_staff_has_its_own_transposition():
    down = '<transpose number="2"><chromatic>-2</chromatic></transpose>'
    notes = note("D", after="<staff>1</staff>") + note("D", after="<staff>2</staff>")
    piece = score(f"<attributes><staves>2</staves>{down}</attributes>{notes}")
    assert (pitches_of(piece, 0), pitches_of(piece, 1)) == ([62], [60])


def test_inversions_numerals_and_stacked_chords():
    key = "<attributes><key><fifths>2</fifths></key></attributes>"
    numeral = (
        "<harmony><numeral><numeral-root>2</numeral-root></numeral><kind>minor</kind></harmony>"
    )
    lower = "<root><root-step>C</root-step></root><kind>dominant</kind>"
    symbols = (
        harmony("F", "major", "<inversion>2</inversion>"),
        numeral,
        harmony("D", "major", lower),
    )
    piece = score(key + "".join(symbol + note("C") for symbol in symbols))
    assert timed_chords_of(piece) == [(0, "F/C"), (1, "Em"), (2, "C7")]
    assert piece.chords[2].tensions == (2, 6, 9)


def test_untyped_credits_give_the_title_and_composer():
    def credit(text, justify, size):
        words = f'<credit-words justify="{justify}" font-size="{size}">{text}</credit-words>'
        return f"<credit>{words}</credit>"

    page = credit("for flute", "center", 12) + credit("Ferry", "center", 24)
    page += credit("arr. Smith", "right", 12) + credit("Walker", "right", 12)
    work = "<work><work-title>Partitura sin título</work-title></work>"
    (piece,) = musicxml.read(f"<score-partwise>{work}{page}<part/></score-partwise>".encode())
    assert (piece.title, piece.composer) == ("Ferry", "Walker")
