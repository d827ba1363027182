"""Setting a genre and putting it back, one file at a time."""

import io
import json
import os
import shutil
import subprocess
import sys

import av
import mutagen
import pytest
from hypothesis import given
from hypothesis import strategies as st
from mutagen import apev2, id3, ogg

from genredesk.audiotags import safe_write
from genredesk.audiotags.genre_changes import put_back, set_genres
from genredesk.audiotags.read import read_tags
from genredesk.audiotags.tag_block import Edit, UnwritableError
from tests import tagged
from tests.tagged import (
    FORMATS,
    encoded,
    genres_in,
    id3_frame,
    id3_tag,
    other_tags,
    recording,
    retag,
    riff_chunk,
    samples,
)


def stage(path, change, keep_dates=False, split_links=False):
    copy = path.with_name("copy.tmp")
    return safe_write.stage(path, copy, change, keep_dates=keep_dates, split_links=split_links)


def write(path, genres, separator=";", **options):
    staged = stage(path, lambda file: set_genres(file, genres, separator), **options)
    safe_write.secure(staged)
    safe_write.swap(staged)
    return staged


def undo(staged):
    safe_write.swap(stage(staged.target, lambda file: put_back(file, staged.after, staged.before)))


def made(tmp_path, name, data):
    (tmp_path / name).write_bytes(data)
    return tmp_path / name


def write_and_undo(path, genres, **options):
    """Gives the written file's bytes, having checked that the undo restores every one."""
    old = path.read_bytes()
    staged = write(path, genres, **options)
    new = path.read_bytes()
    undo(staged)
    assert path.read_bytes() == old
    path.write_bytes(new)
    return new


@pytest.mark.parametrize("extension", FORMATS)
@pytest.mark.parametrize("old", [[], ["Rock", "Pop", "Soul"]])
def test_only_the_genre_changes_and_comes_back(tmp_path, extension, old):
    path = recording(tmp_path / f"a.{extension}", old, old and "Title")
    tags, sound, data = other_tags(path), samples(path), path.read_bytes()
    staged = write(path, ["Bossa nova", "Cello/Klavier, Ré & 音"])
    assert genres_in(path) == ["Bossa nova", "Cello/Klavier, Ré & 音"]
    assert (other_tags(path), samples(path)) == (tags, sound)
    undo(staged)
    assert (genres_in(path), other_tags(path), samples(path)) == (old, tags, sound)
    assert path.read_bytes() == data or extension == "wma"  # which keeps an object made for it
    assert list(tmp_path.iterdir()) == [path]


@pytest.mark.parametrize("version", [3, 4])
def test_id3_keeps_its_version_and_every_other_frame_to_the_byte(tmp_path, version):
    before = id3_frame(b"TPE1", b"\0A\0B") + id3_frame(b"TSOP", b"\0Sort")
    after = b"".join(
        id3_frame(*frame)
        for frame in [
            (b"RVAD", b"\3\x10\0\1\0\1"),
            (b"XYZW", b"unknown"),
            (b"GEOB", b"\0application/octet-stream\0\0Serato Markers2\0\1\1cues"),
            (b"PRIV", b"owner\0\xff\xfe"),
            (b"APIC", b"\0image/png\0\3\0\x89PNG"),
            (b"TBPM", b"\x09not text"),
        ]
    )
    tag = id3_tag(before + id3_frame(b"TCON", b"\0(17)") + after + bytes(40), version)
    path = made(tmp_path, "a.mp3", tag + encoded("mp3"))
    new = write_and_undo(path, ["Фолк"])
    assert new[3] == version
    assert new[10:].startswith(before)
    assert new.endswith(after + bytes(40) + encoded("mp3"))
    frame = id3.ID3(path, translate=False)["TCON"]
    assert (frame.text, frame.encoding) == (["Фолк"], 1 if version == 3 else 3)


def test_id3v22_stays_v22(tmp_path):
    path = made(tmp_path, "a.mp3", id3_tag(b"TT2\0\0\5\0Tune", 2) + encoded("mp3"))
    assert write_and_undo(path, ["Bop"])[3] == 2
    assert (genres_in(path), read_tags(path).title) == (["Bop"], "Tune")


def test_unsynchronised_and_itunes_tags(tmp_path):
    unsynchronised = id3_frame(b"PRIV", b"o\0\xff\xe0").replace(b"\xff", b"\xff\0")
    plain_sizes = id3_frame(b"TIT2", b"\0" + b"long " * 60) + id3_frame(b"TCON", b"\0Rock")
    for tag in id3_tag(unsynchronised, 3, 0x80), id3_tag(plain_sizes + bytes(20), 4):
        path = made(tmp_path, "a.mp3", tag + encoded("mp3"))
        tags = other_tags(path)
        write_and_undo(path, ["Ré"])
        assert (genres_in(path), other_tags(path)) == (["Ré"], tags)


@pytest.mark.parametrize(("separator", "stored"), [(";", "Bop;Soul"), (" / ", "Bop / Soul")])
def test_id3v23_has_no_lists_so_a_separator_joins(tmp_path, separator, stored):
    path = made(tmp_path, "a.mp3", id3_tag(id3_frame(b"TIT2", b"\0t")) + encoded("mp3"))
    write(path, ["Bop", "Soul"], separator)
    assert id3.ID3(path, translate=False)["TCON"].text == [stored]


@pytest.mark.parametrize(("genre", "byte"), [("Jazz", 8), ("Hip-hop", 7), ("Bop", 255)])
def test_id3v1_keeps_all_but_its_genre_byte(tmp_path, genre, byte):
    path = recording(tmp_path / "a.mp3", "Rock")
    path.write_bytes(path.read_bytes() + tagged.id3v1(17))
    assert write_and_undo(path, [genre]).endswith(tagged.id3v1(byte))


def test_id3v1_is_never_added(tmp_path):
    assert write_and_undo(recording(tmp_path / "a.mp3"), ["Jazz"]).endswith(encoded("mp3"))


def test_a_file_with_only_id3v1_gains_v2_only_if_it_must_and_hides_nothing(tmp_path):
    path = made(tmp_path, "a.mp3", encoded("mp3") + tagged.id3v1(17))
    assert write_and_undo(path, ["Jazz"]) == encoded("mp3") + tagged.id3v1(8)
    write_and_undo(path, ["Bop"])
    tags = id3.ID3(path, load_v1=False)
    assert [str(tags[key]) for key in ("TIT2", "TRCK", "TCON")] == ["Old title", "7", "Bop"]


def test_an_mp3_that_starts_in_mid_frame_is_tagged_but_not_one_in_a_container(tmp_path):
    sound = encoded("mp3")[1000:]
    assert write_and_undo(made(tmp_path, "a.mp3", b"\x80" + sound), ["Bop"]).startswith(b"ID3")
    with pytest.raises(UnwritableError, match="this kind of file"):
        write(made(tmp_path, "a.mp3", b"caff" + sound), ["Bop"])


def with_ape(path, **items):
    ape = apev2.APEv2()
    ape.update(items)
    ape.save(path)
    return path


def test_an_ape_tag_in_an_mp3_is_kept_and_kept_true(tmp_path):
    path = with_ape(recording(tmp_path / "a.mp3", "Rock"), GENRE="Pop", MP3GAIN_UNDO="+1")
    path.write_bytes(path.read_bytes() + tagged.id3v1())
    assert write_and_undo(path, ["Bop"]).endswith(tagged.id3v1())
    assert dict(apev2.APEv2(path)) == {"Genre": "Bop", "MP3GAIN_UNDO": "+1"}


def test_wav_gets_the_genre_in_both_homes_and_keeps_its_chunks(tmp_path):
    title, cue = riff_chunk(b"INAM", b"Tune\0"), riff_chunk(b"bext", b"odd")
    info = riff_chunk(b"LIST", b"INFO" + title + riff_chunk(b"IGNR", b"Rock\0"))
    path = made(tmp_path, "a.wav", tagged.wav_with(info, cue))
    new = write_and_undo(path, ["Bop"])
    assert title + riff_chunk(b"IGNR", b"Bop\0") + cue in new
    assert int.from_bytes(new[4:8], "little") == len(new) - 8
    assert genres_in(path) == ["Bop"]


def test_a_wav_streamed_without_sizes_gains_no_noise(tmp_path):
    data = encoded("wav")
    at = data.index(b"data") + 4
    path = made(
        tmp_path, "a.wav", b"RIFF" + b"\xff" * 4 + data[8:at] + b"\xff" * 4 + data[at + 4 :]
    )
    sound = samples(path)
    write_and_undo(path, ["Bop"])
    assert (genres_in(path), samples(path)) == (["Bop"], sound)


def test_mp4_ends_with_one_genre_atom_of_whole_names(tmp_path):
    audio = mutagen.File(recording(tmp_path / "a.m4a", "Rock"))
    audio["tmpo"] = [18]
    audio["----:com.apple.iTunes:GENRE"] = [b"Rock"]
    audio.save()
    path = made(tmp_path, "a.m4a", (tmp_path / "a.m4a").read_bytes().replace(b"tmpo", b"gnre"))
    assert read_tags(path).genres == ["Rock"]
    new = write_and_undo(path, ["Classical"])
    assert genres_in(path) == ["Classical"]
    assert (new.count(b"\xa9gen"), b"gnre" in new, b"GENRE" in new) == (1, False, False)


@pytest.mark.parametrize("flags", ["empty_moov", "empty_moov+default_base_moof", "delay_moov"])
def test_mp4_whose_sound_follows_its_tags_still_plays(tmp_path, flags):
    path = made(tmp_path, "a.m4a", encoded("m4a", movflags=flags, frag_duration="100000"))
    sound = samples(path)
    write_and_undo(path, ["Bop"])
    assert (genres_in(path), samples(path)) == (["Bop"], sound)


@given(st.integers(64_600, 65_100), st.integers(1, 300))
def test_ogg_pages_stay_whole_when_the_comment_outgrows_them(tmp_path_factory, size, length):
    path = made(tmp_path_factory.getbasetemp(), "pages.opus", encoded("opus"))
    audio = mutagen.File(path)
    audio["title"] = "x" * size
    audio.save(padding=lambda _: 0)
    comment = ogg.OggPage.to_packets(pages(path.read_bytes())[1:-1])
    full = ogg.OggPage.from_packets(comment, 1, default_size=255 * 255, wiggle_room=0)
    first, *_, last = pages(path.read_bytes())
    for number, page in enumerate(repaged := [first, *full, last]):
        page.sequence, page.serial = number, first.serial
    path.write_bytes(b"".join(page.write() for page in repaged))
    staged = write(path, ["g" * length])
    for genres in ["g" * length], []:
        found = pages(path.read_bytes())
        assert [page.sequence for page in found] == list(range(len(found)))
        assert b"".join(page.write() for page in found) == path.read_bytes()  # the checksums
        assert genres_in(path) == genres
        assert found[-1].packets == last.packets
        undo(staged)


def pages(data):
    file = io.BytesIO(data)
    return [ogg.OggPage(file) for _ in iter(lambda: file.tell() < len(data), False)]


def test_a_comment_that_is_not_utf8_survives(tmp_path):
    path = recording(tmp_path / "a.flac", title="Cafe")
    path.write_bytes(path.read_bytes().replace(b"=Cafe", b"=Caf\xe9"))
    assert b"=Caf\xe9" in write_and_undo(path, ["Bop"])


@pytest.mark.parametrize(
    ("victim", "cause"), [(b"Title", "other ID3 tags"), (b"\x55" * 5, "sound")]
)
def test_a_copy_that_differs_in_anything_else_is_refused(tmp_path, victim, cause):
    path = recording(tmp_path / "a.mp3", title="Title")
    path.write_bytes(old := path.read_bytes() + b"\x55" * 5)
    at = old.rindex(victim)

    def faulty(file):
        change = set_genres(file, ["Bop"], ";")
        [tag] = change.edits
        edits = [tag._replace(data=tag.data.replace(b"Title", b"Other"))]
        return change._replace(edits=edits if at < tag.end else [tag, Edit(at, at + 1, b"?")])

    with pytest.raises(UnwritableError, match=cause):
        stage(path, faulty)
    assert (path.read_bytes(), list(tmp_path.iterdir())) == (old, [path])


def test_a_change_between_copy_and_swap_is_not_lost(tmp_path):
    path = recording(tmp_path / "a.flac")
    staged = stage(path, lambda file: set_genres(file, ["Bop"], ";"))
    retag(path, title="Meanwhile " * 2000)
    with pytest.raises(UnwritableError, match="another program"):
        safe_write.swap(staged)
    assert (genres_in(path), list(tmp_path.iterdir())) == ([], [path])


@pytest.mark.skipif(sys.platform != "linux", reason="sets attributes as Linux does")
def test_permissions_owner_and_attributes_stay(tmp_path):
    path = recording(tmp_path / "a.flac")
    owner = (1234, 4321) if os.getuid() == 0 else (os.getuid(), os.getgid())
    os.chown(path, *owner)
    path.chmod(0o640)
    try:
        os.setxattr(path, "user.rating", b"5")
    except OSError:
        pytest.skip("this file system has no extended attributes")
    write(path, ["Bop"])
    seen = path.stat()
    assert (seen.st_uid, seen.st_gid, seen.st_mode & 0o7777) == (*owner, 0o640)
    assert os.getxattr(path, "user.rating") == b"5"


@pytest.mark.parametrize("extension", FORMATS)
def test_undo_keeps_what_another_program_added(tmp_path, extension):
    path = recording(tmp_path / f"a.{extension}")
    staged = write(path, ["Bop"])
    retag(path, title="Theirs")
    undo(staged)
    assert (read_tags(path).title, read_tags(path).genres) == ("Theirs", [])


def test_undo_after_another_program_converted_the_id3_version(tmp_path):
    path = made(tmp_path, "a.mp3", id3_tag(id3_frame(b"TCON", b"\0(17)")) + encoded("mp3"))
    staged = write(path, ["Bop"])
    retag(path, title="Theirs")
    undo(staged)
    assert (id3.ID3(path).version, genres_in(path)) == ((2, 4, 0), ["Rock"])


def test_undo_leaves_a_second_block_that_was_changed_since(tmp_path):
    path = with_ape(recording(tmp_path / "a.mp3", "Rock"), Genre="Rock")
    staged = write(path, ["Bop"])
    undo(staged._replace(target=with_ape(path, Genre="Theirs")))
    assert (genres_in(path), apev2.APEv2(path)["Genre"]) == (["Rock"], "Theirs")


@given(st.sampled_from(sorted(FORMATS)), st.integers(-300, 600), st.binary(min_size=1, max_size=4))
def test_a_damaged_file_is_written_or_left_alone(tmp_path_factory, extension, at, noise):
    path = recording(tmp_path_factory.getbasetemp() / "damage" / f"a.{extension}", "Rock", "Title")
    data = bytearray(path.read_bytes())
    data[at : at + len(noise) or None] = noise
    path.write_bytes(data)
    try:
        write(path, ["Bop"])
        assert read_tags(path).genres == ["Bop"]
    except UnwritableError:
        assert path.read_bytes() == data
    assert not path.with_name("copy.tmp").exists()


def probed_genre(path):
    """None where ffprobe is missing or cannot open the file."""
    if not shutil.which("ffprobe"):
        return None
    entries = ["-show_entries", "format_tags=genre:stream_tags=genre", "-of", "json"]
    result = subprocess.run(["ffprobe", "-v", "quiet", *entries, path], capture_output=True)
    if result.returncode:
        return None
    found = json.loads(result.stdout)
    holders = [*found.get("streams", []), found.get("format", {})]
    return "".join(value for holder in holders for value in holder.get("tags", {}).values())


def test_every_taggable_public_test_file(corpus, tmp_path):
    refused = []
    for original in sorted((corpus("formats") / "audio").glob("*/*")):
        path = made(tmp_path, original.name, original.read_bytes())
        try:
            staged = write(path, ["Bossa nova"])
        except UnwritableError:
            refused.append(path.name)
            continue
        assert genres_in(path) == ["Bossa nova"], path
        assert other_tags(path) == other_tags(original), path
        # FFmpeg does not look where DSDIFF files keep their tag.
        assert probed_genre(path) in ("Bossa nova", None) or path.suffix == ".dff", path
        assert decoded(path) == decoded(original), path
        undo(staged)
        assert (genres_in(path), other_tags(path)) == (genres_in(original), other_tags(original))
        is_identical = path.read_bytes() == original.read_bytes()
        assert is_identical or path.name in ("silence-1.wma", "silence-2.wma", "no-tags.m4a"), path
    assert refused == ["adif.aac", "empty.aac", "emptyfile.mp3"]


def decoded(path):
    try:
        return samples(path)
    except Exception as error:  # many of these files are cut short, or in a rare codec
        return type(error)


def ffmpeg_tags(path):
    with av.open(path) as container:
        return dict(container.metadata)


@pytest.mark.parametrize("old", [{"genre": "Polka"}, {}])
@pytest.mark.parametrize(
    ("extension", "flags"),
    [("m4a", "use_metadata_tags"), ("m4a", "use_metadata_tags+empty_moov"), ("mov", "delay_moov")],
)
def test_quicktime_tags_are_read_and_kept_true(tmp_path, extension, flags, old):
    tags = (("title", "Reel"), *old.items(), ("artist", "Zoë"))
    path = made(tmp_path, "a.m4a", encoded(extension, tags=tags, movflags=flags))
    found, before, sound = read_tags(path), ffmpeg_tags(path), samples(path)
    assert (found.title, found.performer, found.genres) == ("Reel", "Zoë", list(old.values()))
    write_and_undo(path, ["Bossa nova"])
    assert (ffmpeg_tags(path), samples(path)) == (before | {"genre": "Bossa nova"}, sound)
    assert b"Polka" not in path.read_bytes()


def test_a_wav_with_only_id3_gains_no_info_list(tmp_path):
    tag = id3_tag(id3_frame(b"TIT2", b"\0Air") + id3_frame(b"TCOM", b"\0Byrd"))
    path = made(tmp_path, "a.wav", tagged.wav_with(riff_chunk(b"id3 ", tag)))
    assert b"INFO" not in write_and_undo(path, ["Baroque"])
    assert ffmpeg_tags(path) == {"title": "Air", "composer": "Byrd", "genre": "Baroque"}


def test_chapters_still_point_at_the_sound(tmp_path):
    def tag(start):
        offsets = start.to_bytes(4) + b"\xff" * 4
        return id3_tag(id3_frame(b"CHAP", b"one\0" + bytes(8) + offsets))

    path = made(tmp_path, "a.mp3", tag(len(tag(0))) + encoded("mp3"))
    new = write_and_undo(path, ["Bop"])
    chapter = id3.ID3(path)["CHAP:one"]
    assert (new[chapter.start_offset :], chapter.end_offset) == (encoded("mp3"), 0xFFFFFFFF)


@pytest.mark.parametrize(("version", "stored"), [(3, "((Post) punk"), (4, "(Post) punk")])
def test_only_id3v23_escapes_a_bracket(tmp_path, version, stored):
    path = made(tmp_path, "a.mp3", id3_tag(id3_frame(b"TIT2", b"\0t"), version) + encoded("mp3"))
    write(path, ["(Post) punk"])
    assert id3.ID3(path, translate=False)["TCON"].text == [stored]


def test_a_genre_that_id3_would_take_for_a_number_is_refused_with_the_cause(tmp_path):
    with pytest.raises(UnwritableError, match="ID3 takes 45 for a genre number"):
        write(recording(tmp_path / "a.mp3"), ["45"])


def test_undo_restores_a_genre_that_its_write_had_read_otherwise(tmp_path):
    old = id3_tag(id3_frame(b"TCON", b"\0" + "Романсы".encode("cp1251"))) + encoded("mp3")
    staged = write(path := made(tmp_path, "a.mp3", old), ["Bop"])
    undo(staged._replace(before=staged.before._replace(texts={"ID3": ["Ðîìàíñû"]})))
    assert path.read_bytes() == old
