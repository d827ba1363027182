"""Guitar Pro 6 and later, beyond the tune that every format holds."""

import pytest

from genredesk.errors import UnreadableError
from genredesk.readers.guitarpro import gpif
from tests.readers import gpif_files
from tests.readers.gpif_files import beat, fretted, properties
from tests.readers.reading import notes_of, pitches_of


def read(*bars, track=""):
    return gpif.read(gpif_files.score([("", bar) for bar in bars], track=track).encode())[0]


def test_a_capo_raises_the_frets():
    capo = properties(CapoFret=2, Tuning="40 45 50 55 59 64")
    assert pitches_of(read([beat([fretted(60)])], track=capo)) == [62]


def test_grace_notes_and_dead_notes_are_left_out():
    grace = beat([fretted(62)], more="<GraceNotes>BeforeBeat</GraceNotes>")
    dead = beat([properties(String=0, Fret=3, Muted="")])
    assert notes_of(read([grace, dead, beat([fretted(60)])])) == [(1, 1, 60)]


@pytest.mark.parametrize(
    ("track", "note"),
    [
        (
            "<GeneralMidi><PrimaryChannel>9</PrimaryChannel></GeneralMidi>",
            properties(Element=10, Variation=2),
        ),
        (
            "<InstrumentSet><Type>drumKit</Type><OutputMidiNumber>38</OutputMidiNumber>"
            "<OutputMidiNumber>46</OutputMidiNumber></InstrumentSet>",
            "<InstrumentArticulation>1</InstrumentArticulation>" + properties(Midi=92),
        ),
    ],
    ids=["version 6", "version 7"],
)
def test_an_open_hi_hat(track, note):
    (part,) = read([beat([note])], track=track).parts
    assert (part.is_drum, part.pitches.tolist()) == (True, [46])


def test_a_container_without_a_score_is_refused():
    with pytest.raises(UnreadableError, match="holds no score"):
        gpif.read(b"BCFZ" + (9000).to_bytes(4, "little") + bytes(200))
