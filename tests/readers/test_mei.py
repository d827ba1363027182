from genredesk.readers import mei
from tests.readers.reading import notes_of, pitches_of, timed_chords_of


def note(letter, more="", value=4):
    return f'<note pname="{letter}" oct="4" dur="{value}" {more}/>'


def score(*bars, staff="", marks=""):
    body = "".join(
        f'<measure><staff n="1"><layer>{bar}</layer></staff>{"" if number else marks}</measure>'
        for number, bar in enumerate(bars)
    )
    definition = f'<scoreDef><staffDef n="1" {staff}><keySig sig="1s"/></staffDef></scoreDef>'
    return mei.read(f"<mei><music><body>{definition}{body}</body></music></mei>".encode())[0]


def test_accidentals_come_from_the_key_the_bar_and_the_tie():
    first = (
        note("f") + note("c", 'accid="s"') + note("f", 'accid.ges="n"') + note("c", 'xml:id="a"')
    )
    piece = score(first, note("c") + note("c"), marks='<tie startid="#a"/>')
    assert notes_of(piece) == [(0, 1, 66), (1, 1, 61), (2, 1, 65), (3, 2, 61), (5, 1, 60)]


def test_one_reading_of_an_edition_is_taken():
    variants = f"<app><rdg>{note('d')}</rdg><lem>{note('c')}</lem></app>"
    mended = f"<choice><sic>{note('a')}</sic><corr>{note('g')}</corr></choice>"
    assert (
        pitches_of(score(variants + mended + note("b", 'grace="acc"'), "<mRpt/>")) == [60, 67] * 2
    )


def test_a_tuplet_span_and_a_symbol_tied_to_a_note():
    notes = note("c", 'xml:id="a"') + note("d") + note("e", 'xml:id="b"') + note("g", 'xml:id="c"')
    marks = '<tupletSpan startid="#a" endid="#b" num="3" numbase="2"/><harm startid="#c">D7</harm>'
    piece = score(notes, staff='trans.semi="-2"', marks=marks)
    assert (notes_of(piece)[-1], timed_chords_of(piece)) == ((2, 1, 65), [(2, "C7")])


def test_repeats_of_a_beat_half_a_bar_and_two_bars():
    beats, halves = note("c") + "<beatRpt/>" * 3, note("d") + note("e") + "<halfmRpt/>"
    piece = score(beats, halves, "<mRpt2/>", "<mSpace/>")
    assert (pitches_of(piece), piece.length) == ([60, 60, 60, 60, 62, 64, 62, 64] * 2, 16)


def test_a_default_length_cue_notes_and_signatures_in_a_layer():
    changes = '<keySig sig="1f"/><meterSig count="2" unit="4"/>'
    bar = changes + '<note pname="b" oct="4"/>' + note("c", 'cue="true"')
    piece = score(note("f", value=1), bar, staff='dur.default="8"')
    assert (notes_of(piece), piece.metres[-1]) == ([(0, 4, 66), (4, 0.5, 70)], (4, 2, 4))
