from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from genredesk.analysis.facets.notation import key_in_words
from genredesk.features.extract import extract
from genredesk.library.fields.registry import read_fields, to_columns
from genredesk.piece import Key, Kind, Metre, Part, Piece, Tempo
from genredesk.readers import read_pieces

G_MINOR = [67, 70, 74, 70, 69, 66, 69, 72, 70, 69, 67, 66, 67, 62, 67, 67] * 3


def line(name="", pitches=G_MINOR, shift=0, **more):
    count = len(pitches)
    notes = np.arange(count, dtype=float), np.ones(count), np.array(pitches) + shift
    return Part(*notes, np.full(count, 80), name, **more)


def fields_of(kind=Kind.SCORE, stem="", **given):
    piece = Piece(kind, **given)
    extract(piece)
    return read_fields(piece, stem)


def test_what_an_abc_tune_states_comes_before_what_is_heard(tmp_path):
    text = "X:1\nT:Off She Goes\nC:Words: A. Poet, 1850.\nC:Music: 'Ely' Ann Lee, 1861.\nR:Slip Jig"
    (tmp_path / "a.abc").write_text(f"{text}\nM:9/8\nL:1/8\nQ:1/4=120\nK:Em\n{'GAB dBG G3|' * 8}")
    [piece] = read_pieces(tmp_path / "a.abc")
    extract(piece)
    assert read_fields(piece).items() >= {
        "key": "E minor", "metre": "9/8", "tempo": 120, "seconds": 18, "form": ["slip jig"],
        "composer": "Ann Lee", "year": 1861, "heard": [],
    }.items()  # fmt: skip


@pytest.mark.parametrize(
    ("given", "is_heard"),
    [
        ({"key": Key(10)}, True),
        ({"key": Key(10), "title": "Menuett g-Moll"}, False),
        ({"key": Key(10), "title": "Sonata in D major: II"}, True),
        ({"kind": Kind.MIDI, "key": Key(10)}, True),
    ],
)
def test_a_signature_leaves_the_mode_to_be_heard(given, is_heard):
    fields = fields_of(parts=[line()], length=48, **given)
    assert (fields["key"], "key" in fields["heard"]) == ("G minor", is_heard)


@pytest.mark.parametrize(
    ("text", "key"),
    [
        ("Prelude in C-sharp minor", "C# minor"),
        ("Messe h-Moll", "B minor"),
        ("Sinfonie Es-Dur", "Eb major"),
        ("Sonate en si bémol majeur", "Bb major"),
        ("Adagio in sol minore", "G minor"),
        ("Minor Swing", "None"),
    ],
)
def test_keys_in_titles(text, key):
    assert str(key_in_words(text)) == key


def test_an_upbeat_s_time_signature_is_passed_over():
    metres = [Metre(0, 1, 4), Metre(1, 3, 4)]
    assert fields_of(parts=[line()], length=48, metres=metres)["metre"] == "3/4"


SATB = ["mixed chorus", "soprano voice", "alto voice", "tenor voice", "bass voice"]
QUARTET = ["string quartet", "violin", "viola", "cello"]


@pytest.mark.parametrize(
    ("kind", "parts", "medium"),
    [
        (Kind.SCORE, [line(n) for n in ("CANTVS.", "Alt", "Tenore I", "Baſso")], SATB),
        (Kind.SCORE, [line(n) for n in "SATB"], SATB),
        (Kind.SCORE, [line(n) for n in ("Violino I", "Vl. 2", "Bratsche", "Vc.")], QUARTET),
        (Kind.MIDI, [line(program=p) for p in (40, 40, 41, 42)], QUARTET),
        (Kind.SCORE, [line(sung=True, program=73), line(), line(clef="F")], ["voice", "piano"]),
        (Kind.SCORE, [line(sung=True), *(line(shift=-s) for s in (5, 12, 19))],
         ["mixed chorus", "voice"]),
        (Kind.MIDI, [line("Tenor", program=66), line("Bass", program=33)],
         ["tenor saxophone", "bass guitar"]),
        (Kind.SCORE, [line("Cembalo"), line("Cembalo")], ["harpsichord"]),
        (Kind.MIDI, [line(program=0)], []),
    ],
)  # fmt: skip
def test_medium(kind, parts, medium):
    assert read_fields(Piece(kind, parts=parts))["medium"] == medium


@pytest.mark.parametrize(
    ("title", "form", "medium"),
    [
        ("Präludium und Fuge für Orgel", ["prelude", "fugue"], ["organ"]),
        ("Piano Sonata No. 14", ["sonata"], ["piano"]),
        ("String Quartet No. 2: III. Scherzo", ["scherzo"], QUARTET),
        ("Mass in B minor", ["mass"], []),
        ("Radetzky March", ["march"], []),
        ("Вальс цветов", ["waltz"], []),
        ("Piano Man", [], []),
        ("Mass Destruction", [], []),
        ("Bitter Sweet Symphony", [], []),
        ("Love Is in the Air", [], []),
        ("Immigrant Song", [], []),
        ("song171", [], []),
    ],
)
def test_a_recording_s_title_names_its_form_and_medium(title, form, medium):
    fields = fields_of(Kind.RECORDING, title=title)
    assert (fields["form"], fields["medium"]) == (form, medium)


def test_a_recording_gets_what_its_tags_state():
    tags = {"key": Key(9, True), "mode_stated": True, "tempos": [Tempo(0, 127.6)]}
    fields = fields_of(Kind.RECORDING, scoring=["cello, piano"], **tags)
    wanted = {"key": "A minor", "tempo": 128, "metre": None, "medium": ["cello", "piano"]}
    assert fields.items() >= (wanted | {"heard": []}).items()


@pytest.mark.parametrize(
    "title",
    [
        "Pad",
        "Conduct",
        "Electric Guitar 2",
        "Latin Template",
        "ab12.mid",
        "Seq by Al",
        "Seq and Kar - Al",
        "Acoustic Grand Piano",
    ],
)
def test_a_track_s_name_is_no_title(title):
    fields = fields_of(Kind.MIDI, "nocturne_op9", title=title)
    assert (fields["title"], fields["form"]) == ("", ["nocturne"])


@pytest.mark.parametrize("title", ["Piano Man", "Guitar Town", "1999", "If", "春の海", "BWV 846"])
def test_a_title_is_kept(title):
    assert fields_of(Kind.MIDI, title=title)["title"] == title


@pytest.mark.parametrize(
    ("credit", "performer", "composer"),
    [
        ("Sequenced by Al Jones", "", ""),
        ("Kar - Bo Smith. May 2000.", "", ""),
        ("al@example.com", "", ""),
        ("Cliff Richard. Seq - Al", "Cliff Richard", ""),
        ("by Zed Quillfeather", "", ""),
        ("by Elton John", "Elton John", ""),
        ("Queen (midi by Al)", "Queen", ""),
        ("Words & Music by Carole King", "", "Carole King"),
        ("Stand By Me Singers", "Stand By Me Singers", ""),
    ],
)
def test_a_sequencer_is_no_artist(credit, performer, composer):
    fields = fields_of(Kind.MIDI, performer=credit)
    assert (fields["performer"], fields["composer"]) == (performer, composer)


@given(st.text(max_size=40), st.sampled_from(Kind))
def test_any_text_can_be_described(text, kind):
    piece = Piece(kind, text, text, composer=text, forms=[text], parts=[line(text)])
    for each in piece, replace(piece, scoring=[text], parts=[]):
        assert to_columns(read_fields(each, text))["kind"] == kind
