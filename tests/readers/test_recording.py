import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from genredesk.errors import UnreadableError
from genredesk.features.extract import extract
from genredesk.readers import read_pieces
from genredesk.readers.audio.decode import SAMPLE_RATE, read_sound, waveform_peaks
from tests import tagged
from tests.sounds import band, save, silence


def seconds_of(sound):
    return [round(len(excerpt) / SAMPLE_RATE) for excerpt in sound.excerpts]


@pytest.mark.parametrize("extension", tagged.FORMATS)
def test_every_format_gives_its_tags_and_its_sound(tmp_path, extension):
    path = tagged.recording(tmp_path / f"a.{extension}", "Blues", "Title", "Artist", pitch=500)
    [piece] = read_pieces(path)
    assert (piece.title, piece.artist, piece.file_genres) == ("Title", "Artist", ["Blues"])
    [samples] = piece.sound.excerpts
    loudest = np.abs(np.fft.rfft(samples, SAMPLE_RATE)).argmax()
    assert loudest == pytest.approx(500, abs=2)
    assert read_pieces(path, sound=False)[0].sound is None


def test_a_short_recording_is_heard_whole_from_its_first_sound(tmp_path):
    [heard] = read_sound(save(tmp_path / "a.flac", silence(10), band())).excerpts
    np.testing.assert_allclose(heard[:-10], band()[: len(heard) - 10], atol=1e-4)
    assert len(heard) == len(band())


def test_a_long_recording_is_sampled_at_each_fifth(tmp_path):
    louder_and_louder = [band() * level for level in np.linspace(0.1, 1, 10, dtype=np.float32)]
    sound = read_sound(save(tmp_path / "a.flac", *louder_and_louder))
    assert seconds_of(sound) == [6] * 4
    levels = [excerpt.std() / band().std() for excerpt in sound.excerpts]
    assert levels == pytest.approx([0.25, 0.45, 0.65, 0.85], abs=0.06)


@pytest.mark.parametrize("before", [0, 150, 300])
def test_music_is_found_amid_long_silence(tmp_path, before):
    path = save(tmp_path / "a.flac", silence(before), band(), band(), silence(300 - before))
    assert "sound" in extract(read_pieces(path)[0])


def test_silence_has_no_excerpts(tmp_path):
    assert read_sound(save(tmp_path / "a.flac", silence(60))).excerpts == []


def test_a_file_cut_short_gives_what_it_has(tmp_path):
    path = save(tmp_path / "a.flac", *[band()] * 20)
    path.write_bytes(path.read_bytes()[: path.stat().st_size // 20])
    assert sum(seconds_of(read_sound(path))) >= 6


def test_undecodable_sound_keeps_the_tags(tmp_path):
    path = tagged.recording(tmp_path / "a.flac", "Blues")
    data = path.read_bytes()
    path.write_bytes(data[: data.index(b"\xff\xf8", 100)])
    [piece] = read_pieces(path)
    assert (piece.file_genres, piece.sound) == (["Blues"], None)
    assert "cannot be decoded" in piece.warnings[0]


def test_a_playlist_named_like_a_recording_is_not_followed(tmp_path):
    save(tmp_path / "real.flac", band())
    (tmp_path / "list.mp3").write_text("ffconcat version 1.0\nfile real.flac\n")
    with pytest.raises(UnreadableError):
        read_pieces(tmp_path / "list.mp3")


def test_a_name_with_a_colon_is_a_file(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    try:
        save(tmp_path / "a.flac", band()).rename("Live: 100%d.flac")
    except OSError:
        pytest.skip("this file system has no such names")
    assert seconds_of(read_pieces("Live: 100%d.flac")[0].sound) == [12]


@settings(max_examples=100)
@given(
    st.sampled_from(list(tagged.FORMATS)),
    st.lists(st.tuples(st.integers(0, 400), st.integers(0, 255)), max_size=6),
    st.integers(1, 100),
)
def test_damage_gives_sound_or_a_clear_error(tmp_path_factory, extension, changes, percent):
    data = bytearray(tagged.encoded(extension))
    for place, byte in changes:
        data[place] = byte
    path = tmp_path_factory.mktemp("damaged") / f"a.{extension}"
    path.write_bytes(data[: len(data) * percent // 100])
    try:
        sound = read_sound(path)
    except UnreadableError as error:
        assert str(error)
    else:
        assert all(np.isfinite(excerpt).all() for excerpt in sound.excerpts)


@pytest.mark.parametrize("repeats", [1, 5])
def test_the_waveform_shows_where_it_is_loud(tmp_path, repeats):
    peaks = waveform_peaks(
        save(tmp_path / "a.flac", silence(12 * repeats), *[band()] * repeats), 40
    )
    assert peaks[:20].max() < 0.01 < peaks[21:].min()


def test_public_recordings_are_read_or_say_why_not(corpus):
    paths = sorted((corpus("formats") / "audio").glob("*/*"))
    undecodable = set()
    for path in paths:
        if path.name == "emptyfile.mp3":
            with pytest.raises(UnreadableError, match="empty"):
                read_pieces(path)
            continue
        [piece] = read_pieces(path)
        assert bool(piece.warnings) == (piece.sound is None), path.name
        if piece.sound is None:
            undecodable.add(path.suffix)
        else:
            assert len(waveform_peaks(path)) == 400
        if (piece.seconds or 0) < 4:
            assert extract(piece) == {} or path.name == "mpeglayer3.wav", path.name
    assert len(paths) == 108
    assert undecodable <= {".aac", ".ape", ".dsf", ".flac", ".ofr", ".wma"}
