import wave

import mutagen
import pytest
from hypothesis import given
from hypothesis import strategies as st
from mutagen import apev2, id3

from genredesk.audiotags.code_pages import code_page_of, decode_tag
from genredesk.audiotags.fingerprint import sound_hash
from genredesk.audiotags.read import read_tags
from genredesk.errors import UnreadableError
from genredesk.readers import is_candidate, read_pieces
from tests import tagged
from tests.tagged import FORMATS, encoded, id3_frame, id3_tag, recording, retag, riff_chunk


@pytest.mark.parametrize("extension", FORMATS)
def test_reads_every_container_by_its_content(tmp_path, extension):
    path = recording(tmp_path / f"a.{extension}", ["Bop", "Soul"], "Né", "Monk")
    tags = read_tags(path.rename(tmp_path / "misnamed.mp3"))
    assert (tags.title, tags.performer, tags.genres) == ("Né", "Monk", ["Bop", "Soul"])
    assert tags.seconds == pytest.approx(0.3, abs=0.1)


@pytest.mark.parametrize("extension", FORMATS)
def test_the_hash_follows_the_sound_and_not_the_tags(tmp_path, extension):
    path = recording(tmp_path / f"a.{extension}")
    plain = sound_hash(path)
    retag(path, "Bop", "long " * 6000, "artist " * 4000)
    assert sound_hash(path) == plain
    assert sound_hash(recording(path, pitch=500)) != plain


@pytest.mark.parametrize(
    ("stored", "genres"),
    [
        (b"(32)", ["Classical"]),
        (b"17", ["Rock"]),
        (b"(17)Rock", ["Rock"]),
        (b"(9)(138)Viking Metal", ["Metal", "Black Metal", "Viking Metal"]),
        (b"Duo Cello/Klavier", ["Duo Cello/Klavier"]),
        (b"Folk, World, & Country", ["Folk, World, & Country"]),
        (b"Bop; Soul;bop", ["Bop", "Soul"]),
    ],
)
def test_numbers_become_names_and_only_semicolons_separate(tmp_path, stored, genres):
    path = tmp_path / "a.mp3"
    path.write_bytes(id3_tag(id3_frame(b"TCON", b"\0" + stored)) + encoded("mp3"))
    assert read_tags(path).genres == genres


def test_id3v2_comes_before_ape_and_ape_before_id3v1(tmp_path):
    path = recording(tmp_path / "a.mp3", title="New title")
    ape = apev2.APEv2()
    ape["Genre"] = "Soul"
    ape.save(path)
    path.write_bytes(path.read_bytes() + tagged.id3v1(genre=17))
    tags = read_tags(path)
    assert (tags.title, tags.performer, tags.genres) == ("New title", "Old artist", ["Soul"])


def test_a_blank_id3v1_block_is_not_blues(tmp_path):
    path = tmp_path / "a.mp3"
    path.write_bytes(encoded("mp3") + b"TAG" + bytes(125))
    assert read_tags(path).genres == []


def test_reads_riff_info(tmp_path):
    fields = riff_chunk(b"INAM", b"Tune\0") + riff_chunk(b"IGNR", b"Reggae\0")
    path = tmp_path / "a.wav"
    path.write_bytes(tagged.wav_with(riff_chunk(b"LIST", b"INFO" + fields)))
    tags = read_tags(path)
    assert (tags.title, tags.performer, tags.genres) == ("Tune", "", ["Reggae"])


@pytest.mark.parametrize(
    ("extension", "key", "value"),
    [
        ("mp3", "USLT", id3.USLT(text="hello\nworld")),
        ("mp3", "SYLT", id3.SYLT(text=[("hello", 0), ("world", 9)])),
        ("mp3", "SYLT", id3.SYLT(text=[("hel", 0), ("lo", 5), ("\nworld", 9)])),
        ("flac", "LYRICS", "hello\nworld"),
        ("m4a", "©lyr", "hello\nworld"),
        ("wv", "Lyrics", "hello\nworld"),
    ],
)
def test_reads_lyrics(tmp_path, extension, key, value):
    audio = mutagen.File(recording(tmp_path / f"a.{extension}", title="t"))
    audio[key] = value
    audio.save()
    assert read_tags(audio.filename).lyrics == "hello\nworld"


@given(st.sampled_from(sorted(FORMATS)), st.integers(0, 400), st.binary(max_size=4), st.booleans())
def test_a_damaged_file_is_read_or_refused(tmp_path_factory, extension, at, noise, cut):
    data = encoded(extension)
    path = tmp_path_factory.getbasetemp() / "damaged"
    path.write_bytes(data[:at] + noise + (b"" if cut else data[at + len(noise) :]))
    try:
        assert isinstance(read_tags(path).genres, list)
        assert len(sound_hash(path)) == 32
    except UnreadableError as error:
        assert str(error)


def test_reads_the_public_test_files(corpus):
    for path in sorted((corpus("formats") / "audio").glob("*/*")):
        if path.name == "emptyfile.mp3":
            with pytest.raises(UnreadableError, match="empty"):
                read_tags(path)
            continue
        tags = read_tags(path)
        if path.stem.startswith("full"):
            assert (tags.title, tags.album, tags.genres) == ("full", "the album", ["the genre"])
            assert tags.performer == "the artist", path
            if path.suffix != ".wav":  # that sample has fewer tags
                assert (tags.composer, tags.date[:4], tags.tempo) == ("the composer", "2001", "6")


@pytest.mark.parametrize(
    ("code_page", "texts"),
    [
        ("cp1251", ("Тихая река", "Южный хор", "Романс")),
        ("koi8-r", ("Тихая река", "Южный хор", "Романс")),
        ("cp932", ("静かな川", "南の合唱団", "ポップス")),
        ("gbk", ("安静的河流", "南方合唱团", "民歌")),
        ("big5", ("安靜的河流", "南方合唱團", "民歌")),
        ("cp949", ("조용한 강", "남쪽 합창단", "가요")),
        ("utf-8", ("Déjà", "Южный хор", "民歌")),
        ("cp1252", ("L’œil – «Été»", "Þórður Ægisson", "Variété")),
        ("latin-1", ("Hääyö ½", "ÆØÅ", "Forró")),
    ],
)
@pytest.mark.parametrize("block", ["ID3v2", "ID3v1", "INFO"])
def test_text_marked_latin1_is_read_in_its_real_code_page(tmp_path, block, code_page, texts):
    stored = [text.encode(code_page) for text in texts]
    if block == "ID3v2":
        frames = map(id3_frame, (b"TIT2", b"TPE1", b"TCON"), (b"\0" + text for text in stored))
        data = id3_tag(b"".join(frames)) + encoded("mp3")
    elif block == "ID3v1":
        fields = b"".join(text.ljust(30, b"\0") for text in stored[:2])
        data, texts = encoded("mp3") + b"TAG" + fields.ljust(124, b"\0") + b"\xff", texts[:2]
    else:
        fields = b"".join(map(riff_chunk, (b"INAM", b"IART", b"IGNR"), stored))
        data = tagged.wav_with(riff_chunk(b"LIST", b"INFO" + fields))
    (tmp_path / "a").write_bytes(data)
    tags = read_tags(tmp_path / "a")
    assert (tags.title, tags.performer, *tags.genres) == texts


@given(st.lists(st.binary(max_size=40), min_size=1, max_size=3))
def test_any_bytes_have_a_code_page(texts):
    code_page = code_page_of(texts)
    assert all(len(decode_tag(text, code_page)) <= len(text) for text in texts)


@pytest.mark.parametrize("extension", tagged.READ_ONLY_FORMATS)
def test_containers_that_only_ffmpeg_knows_are_scanned_with_their_tags(tmp_path, extension):
    tags = (("title", "Né"), ("artist", "Monk"), ("album", "Live"), ("genre", "Bop"))
    path = tmp_path / f"a.{extension}"
    path.write_bytes(
        encoded(extension, tags=tags, **{"rf64": "always"} if "rf" in extension else {})
    )
    [piece] = read_pieces(path)
    assert is_candidate(path.name) and piece.sound.excerpts and not piece.warnings
    assert (piece.title, piece.performer, piece.album) == ("Né", "Monk", "Live")
    assert (piece.file_genres, round(piece.seconds, 1)) == (["Bop"], 0.3)


def test_reads_aiffs_own_name_and_author(tmp_path):
    chunks = encoded("aiff")[8:] + b"NAME\0\0\0\4Tune" + b"AUTH\0\0\0\4Monk"
    (tmp_path / "a.aiff").write_bytes(b"FORM" + len(chunks).to_bytes(4) + chunks)
    assert read_tags(tmp_path / "a.aiff")[:2] == ("Tune", "Monk")


def test_a_protected_file_is_listed_by_its_tags_and_not_heard(tmp_path):
    data = recording(tmp_path / "a.m4a", "Pop", "Bought").read_bytes()
    (path := tmp_path / "a.m4p").write_bytes(data.replace(b"mp4a", b"drms"))
    [piece] = read_pieces(path)
    assert is_candidate(path.name) and (piece.title, piece.sound) == ("Bought", None)
    assert piece.warnings == ["it is copy-protected, so its sound cannot be heard"]


@pytest.mark.parametrize("channels", [9, 13, 32])
def test_any_number_of_channels_is_heard(tmp_path, channels):
    with wave.open(str(tmp_path / "a.wav"), "wb") as file:
        file.setparams((channels, 2, 8000, 0, "NONE", ""))
        file.writeframes(b"\0\x10" * channels * 8000)
    [piece] = read_pieces(tmp_path / "a.wav")
    assert piece.sound.excerpts[0].mean() == pytest.approx(1 / 8, abs=0.01)
