import pytest
from mutagen import File, id3

from genredesk.piece import Key, year_in
from genredesk.readers import read_pieces
from genredesk.readers.notation.pitches import key_named
from tests.tagged import recording

ID3 = [
    id3.TPE1(text="Gould"),
    id3.TPE2(text="Gould & friends"),
    id3.TCOM(text="Bach"),
    id3.TDRC(text="1955-06-10"),
    id3.TKEY(text="Gm"),
    id3.TBPM(text="96"),
]
VORBIS = {"artist": "Gould", "albumartist": "Gould & friends", "composer": "Bach"}
VORBIS |= {"date": "1955", "initialkey": "6A", "bpm": "96.0"}
MP4 = {"©ART": "Gould", "aART": "Gould & friends", "©wrt": "Bach", "©day": "1955-06-10T07:00:00Z"}
MP4 |= {"tmpo": [96], "----:com.apple.iTunes:initialkey": b"G minor"}


@pytest.mark.parametrize(
    ("name", "tags"), [("a.mp3", ID3), ("a.wav", ID3), ("a.flac", VORBIS), ("a.m4a", MP4)]
)
def test_a_recordings_credits_stay_apart(tmp_path, name, tags):
    recording(tmp_path / name)
    file = File(tmp_path / name)
    if file.tags is None:
        file.add_tags()
    if tags is ID3:
        for frame in tags:
            file.tags.add(frame)
    else:
        file.update(tags)
    file.save()
    [piece] = read_pieces(tmp_path / name, sound=False)
    assert (piece.artist, piece.album_artist, piece.composer) == (
        "Gould",
        "Gould & friends",
        "Bach",
    )
    assert (piece.year, piece.key, piece.tempos[0][1]) == (1955, Key(7, minor=True), 96)


def test_a_chart_names_its_performer_and_its_composers(tmp_path):
    path = tmp_path / "song.cho"
    path.write_text("{composer: Ann}\n{composer: Bo}\n{artist: Cy}\n{year: 1969}\n[C]La [G]la\n")
    [piece] = read_pieces(path)
    assert (piece.artist, piece.composer, piece.year) == ("Cy", "Ann; Bo", 1969)


@pytest.mark.parametrize(
    ("date", "year"),
    [("26/09/1969", 1969), ("19690926", 1969), ("c.1720", 1720), ("0000", None), ("12345", None)],
)
def test_years(date, year):
    assert year_in(date) == year


@pytest.mark.parametrize(
    ("text", "key"),
    [
        *[("bb", "Bb major"), ("bm", "B minor"), ("E-flat Major", "Eb major"), ("DM", "D major")],
        *[("f♯ min", "F# minor"), ("8A", "A minor"), ("1d", "C major"), ("o", "None")],
    ],
)
def test_keys_as_people_write_them(text, key):
    assert str(key_named(text)) == key
