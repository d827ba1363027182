import json

import mido
import pytest
from click.testing import CliRunner

from genredesk.cli.main import cli
from tests.features.little_band import band

IN_E_FLAT = [(3, "maj"), (0, "min"), (8, "maj"), (10, "7")] * 4 + [(3, "maj")]


def save(piece, path, resolution=480):
    file = mido.MidiFile(ticks_per_beat=resolution)
    for part in piece.parts:
        track, now = file.add_track(), 0
        track.append(
            mido.Message("program_change", channel=part.channel, program=part.program or 0)
        )
        ons = [(beat, 80, pitch) for beat, pitch in zip(part.onsets, part.pitches, strict=True)]
        offs = [(on[0] + length, 0, on[2]) for on, length in zip(ons, part.durations, strict=True)]
        for beat, velocity, pitch in sorted(ons + offs):
            wait = round(beat * resolution) - now
            note = {"channel": part.channel, "note": pitch, "velocity": velocity}
            track.append(mido.Message("note_on", **note, time=wait))
            now += wait
    file.save(path)
    return str(path)


def words(*arguments):
    result = CliRunner().invoke(cli, ["words", "--json", *arguments], catch_exceptions=False)
    return result, [json.loads(line) for line in result.stdout.splitlines()]


@pytest.fixture
def song(tmp_path):
    return save(band(IN_E_FLAT, start=1), tmp_path / "a.mid")


def test_json_fields_with_the_files_own_beats(song):
    result, (line,) = words(song)
    assert (result.exit_code, line["path"], line["piece"], line["key"]) == (0, song, 0, "Eb major")
    second = {"beat": 5.0, "name": "Cm", "root": 0, "quality": "min", "word": "VIm"}
    assert second.items() <= line["chords"][1].items()
    assert (line["melody_track"], line["melody_channel"]) == (3, 5)
    assert line["melody_words"][0] == "+0:1/2"


def test_another_resolution_gives_the_same_words(song, tmp_path):
    _, (fine, coarse) = words(song, save(band(IN_E_FLAT, start=1), tmp_path / "b.mid", 96))
    assert fine | {"path": ""} == coarse | {"path": ""}


def test_for_people(song):
    shown = CliRunner().invoke(cli, ["words", song]).stdout
    assert "Eb Cm Ab Bb7" in shown
    assert "I VIm IV V7" in shown


def test_a_bad_file_is_named_and_the_rest_go_on(song, tmp_path):
    bad = tmp_path / "bad.mid"
    bad.write_bytes(b"MThd")
    result, (first, second) = words(str(bad), song)
    assert result.exit_code == 1
    assert f"{bad}: {first['error']}" in result.stderr
    assert (second["error"], second["key"]) == (None, "Eb major")


def test_each_tune_of_a_book_has_a_line(tmp_path):
    book = tmp_path / "book.abc"
    book.write_text('X:1\nK:G\n"G"GABc "D7"d2F2|"G"G8|\n\nX:2\nK:D\nDEFG A2c2|d8|\n')
    _, (first, second) = words(str(book))
    assert [chord["word"] for chord in first["chords"]] == ["I", "V7", "I"]
    assert (second["piece"], second["chords"]) == (1, [])


def test_a_lead_sheet_is_heard_as_its_piece_was(song, tmp_path):
    sheet = str(tmp_path / "sheet.mid")
    _, (before,) = words(song, "--midi", sheet)
    result, (after,) = words(sheet)
    assert result.exit_code == 0
    assert [track.name for track in mido.MidiFile(sheet).tracks[1:]] == ["Melody", "Chords"]
    assert (after["key"], after["melody_words"]) == (before["key"], before["melody_words"])
    assert [c["name"] for c in after["chords"]] == [c["name"] for c in before["chords"]]


def test_a_lead_sheet_replaces_only_a_lead_sheet(song, tmp_path):
    before = (tmp_path / "a.mid").read_bytes()
    result, (line,) = words(song, "--midi", song)
    assert (result.exit_code, "not replaced" in line["error"]) == (1, True)
    assert (tmp_path / "a.mid").read_bytes() == before
    for _ in range(2):
        assert words(song, song, "--midi", str(tmp_path))[0].exit_code == 0
    names = {"a.mid", "a lead sheet.mid", "a lead sheet 2.mid"}
    assert {path.name for path in tmp_path.glob("*.mid")} == names
