import pytest

from genredesk.errors import UnreadableError
from genredesk.piece import Key
from genredesk.readers import musescore
from tests.readers.reading import chords_of, notes_of, pitches_of


def chord(pitch, length="whole", more=""):
    note = f"<Note><pitch>{pitch}</pitch></Note>"
    return f"<Chord><durationType>{length}</durationType>{more}{note}</Chord>"


def score(*bars, instrument=""):
    part = f"<Part><Staff/><Instrument>{instrument}</Instrument></Part>"
    staff = "".join(f"<Measure>{bar}</Measure>" for bar in bars)
    text = f"<museScore><Score>{part}<Staff>{staff}</Staff></Score></museScore>"
    return musescore.read(text.encode())[0]


@pytest.mark.parametrize(
    "bar",
    [
        chord(72) + "<tick>2880</tick>" + chord(60, "half"),
        chord(72) + "<move>1/2</move>" + chord(60, "half"),
        f"<voice>{chord(72)}</voice>"
        f"<voice><location><fractions>1/2</fractions></location>{chord(60, 'half')}</voice>",
    ],
    ids=["tick", "move", "voice"],
)
def test_a_second_voice_in_each_layout(bar):
    assert notes_of(score("", bar)) == [(4, 4, 72), (6, 2, 60)]


def test_grace_notes_and_multi_bar_rests_take_no_time():
    bars = chord(62, more="<acciaccatura/>") + chord(60), "<multiMeasureRest>2</multiMeasureRest>"
    assert notes_of(score(*bars, chord(64))) == [(0, 4, 60), (4, 4, 64)]


def test_an_octave_line_moves_the_notes_under_it():
    begin = '<Spanner type="Ottava"><Ottava><subtype>8va</subtype></Ottava><next/></Spanner>'
    end = '<Spanner type="Ottava"><prev/></Spanner>'
    assert pitches_of(score(chord(60), begin + chord(60), end + chord(60))) == [60, 72, 60]


def test_bar_repeat_signs():
    def sign(bars):
        return f"<MeasureRepeat><subtype>{bars}</subtype></MeasureRepeat>"

    piece = score(
        chord(60), "<RepeatMeasure/>", chord(62), chord(64), "", sign(4), "", "", sign(2), ""
    )
    assert pitches_of(piece) == [60, 60, 62, 64, 60, 60, 62, 64, 62, 64]
    assert piece.parts[0].onsets.tolist() == list(range(0, 40, 4))


@pytest.mark.parametrize(
    ("key", "root"),
    [
        ("<accidental>2</accidental>", 16),
        ("<concertKey>0</concertKey><actualKey>2</actualKey>", 16),
        ("<concertKey>0</concertKey>", 14),
    ],
)
def test_a_transposing_part_is_read_as_it_sounds(key, root):
    bar = f"<KeySig>{key}</KeySig><Harmony><root>{root}</root><name>t7</name></Harmony>{chord(60)}"
    piece = score(bar, instrument="<transposeChromatic>-2</transposeChromatic>")
    assert (piece.key, chords_of(piece), pitches_of(piece)) == (Key(0), "Cmaj7", [60])


def test_version_1_says_what_to_do():
    with pytest.raises(UnreadableError, match="save it again"):
        musescore.read(b'<museScore version="1.14"><Staff/></museScore>')


@pytest.mark.parametrize("second", ["<linkedTo>1</linkedTo>", '<StaffType group="tablature"/>'])
def test_a_staff_that_shows_another_is_not_played_twice(second):
    staves = f"<Staff><Measure>{chord(60)}</Measure></Staff>" * 2
    part = f"<Part><Staff/><Staff>{second}</Staff></Part>"
    text = f"<museScore><Score>{part}{staves}</Score></museScore>"
    assert len(musescore.read(text.encode())[0].parts) == 1


@pytest.mark.parametrize(
    ("title", "composer"),
    [
        ("Partition sans titre", "Compositeur / Arrangeur"),
        ("Партитура без названия", "Композитор / аранжировщик"),
        ("Skor tanpa judul", "Komposer / penata"),
    ],
)
def test_the_printed_title_beats_a_default(title, composer):
    tags = (
        f'<metaTag name="workTitle">{title}</metaTag><metaTag name="composer">{composer}</metaTag>'
    )
    page = "<Text><style>title</style><text>Ferry</text></Text>"
    page += "<Text><style>composer</style><text>Walker</text></Text>"
    text = f"<museScore><Score>{tags}<Staff><VBox>{page}</VBox></Staff></Score></museScore>"
    (piece,) = musescore.read(text.encode())
    assert (piece.title, piece.composer) == ("Ferry", "Walker")
