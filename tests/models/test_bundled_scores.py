"""The bundled score model, on pieces written for the project."""

from dataclasses import replace

import numpy as np
import pytest

from genredesk.features.extract import extract
from genredesk.models.active import BUNDLED_MODELS, ModelChoice
from genredesk.models.ensemble import LEAST_VOTE
from genredesk.models.score.reasons import _instruments
from genredesk.paths import RESOURCES
from genredesk.piece import Kind, Part, Piece
from genredesk.readers import read_pieces
from genredesk.readers.abc import tunes as abc
from genredesk.readers.midi import smf as midi
from genredesk.taxonomy.tree import bundled_taxonomy
from genredesk.workers.explain import explain
from tests.midi_export import as_midi

BEBOP_HEAD = b"""X:1
T:The Jolly Ploughboy's Reel
R:reel
M:4/4
L:1/8
K:F
|:"Fmaj7"z c (3ege dc AF|"Em7b5"G_B de "A7b9"^c_B AG|"Dm7"FA ce "G7"d=B z A|
"Cm7"_BG _ED "F7"^FD _Ec|"Bbmaj7"A2 z F (3DFA cB|"Bbm7"_Ac _ec "Eb7"_dF G=B|
"Am7"c2 z A "D7"^F_E Dc|"Abm7"_B_G _E_C "Db7"F_B z2|"Gm7"z A (3Bdf a_a gf|
"C7"e_d cB A_A G^G|"Fmaj7"AF z e "D7"_e^F z d|"Gm7"z B DF "C7"E_A z2:|
"""


def predict(piece, method="best"):
    return ModelChoice(method=method).load().predict([extract(piece)])[0]


def sample(name):
    return read_pieces(RESOURCES / "samples" / name)[0]


@pytest.mark.parametrize("method", ["best", "paper"])
def test_a_bebop_head_typed_in_abc_is_jazz_whatever_its_title_says(method):
    prediction = predict(abc.read(BEBOP_HEAD)[0], method)
    assert prediction.domain == "jazz"
    assert prediction.probabilities.keys() <= bundled_taxonomy().genres.keys()
    assert sum(prediction.probabilities.values()) == pytest.approx(1)


def test_it_is_jazz_without_its_chords_too():
    assert predict(replace(abc.read(BEBOP_HEAD)[0], chords=[])).domain == "jazz"


@pytest.mark.parametrize(
    ("name", "genre"),
    [
        ("Iron Stacks.mid", "metal"),
        ("Invention in G minor.mxl", "baroque"),
        ("Overdue Notice.mxl", "bop"),
        ("Two dance tunes.abc", "celtic"),
    ],
)
def test_the_genre_survives_saving_as_midi_in_another_key(name, genre):
    piece = sample(name)
    moved = midi.read(as_midi(piece, ticks=96, semitones=-3))[0]
    assert predict(piece).genre == predict(moved).genre == genre


def explained(piece):
    return explain(piece, ModelChoice().load())


def test_reasons_name_progressions_and_where_they_are_played():
    insight = explained(sample("Late Fee Blues.mid"))
    assert insight.prediction.genre == "blues"
    assert "twelve-bar blues form" in [r.text for r in insight.reasons if r.weight > 0]
    progression = next(r for r in insight.reasons if r.spans and r.view == "harmony")
    assert progression.text.endswith(f"{len(progression.spans)} times")
    assert {start for start, _ in progression.spans} <= {c.beat for c in insight.analysis.chords}


@pytest.mark.parametrize(
    "path", sorted((RESOURCES / "samples").glob("*.m[ix][dl]")), ids=lambda path: path.name
)
def test_reasons_are_few_and_on_different_subjects(path):
    insight = explained(read_pieces(path)[0])
    subjects = [
        r.view for r in insight.reasons if r.weight > 0 and not r.spans and r.view != "lyrics"
    ]
    assert 1 <= len(subjects) == len(set(subjects)) <= 3
    assert all(
        vote.confidence >= LEAST_VOTE
        for view, vote in insight.prediction.votes.items()
        if view != "lyrics"
    )


def test_a_part_is_known_by_its_name_before_its_patch():
    piece, model = sample("Iron Stacks.mid"), ModelChoice().load().ensemble("score")
    guitar = max((part for part in piece.parts if not part.is_drum), key=len)

    def instruments(name):
        alone = replace(piece, parts=[replace(guitar, name=name, program=30)])
        return [r.text for r in _instruments(model.profile, "metal", alone)]

    assert instruments("") == instruments("Guitar") == ["distorted guitar"]
    assert instruments("Vocals") == []


def test_a_lone_melody_is_given_no_harmony_or_tempo_that_it_does_not_state():
    tune = replace(sample("Two dance tunes.abc"), chords=[], tempos=[])
    found = explained(tune).reasons
    assert found
    assert {reason.view for reason in found} <= {"melody", "rhythm"}
    assert not any("tempo" in reason.text or "fast" in reason.text for reason in found)


@pytest.mark.parametrize("seed", range(4))
def test_random_notes_get_no_genre(seed):
    random = np.random.default_rng(seed)
    parts = [
        Part(
            np.sort(random.integers(0, 512, 300)) / 4,
            random.uniform(0.1, 2, 300),
            random.integers(36, 96, 300),
            random.integers(40, 120, 300),
            program=int(random.integers(128)),
        )
        for _ in range(seed + 1)
    ]
    assert predict(Piece(Kind.MIDI, parts=parts, length=130)).confidence < 0.6


def test_the_bundled_models_total_under_45_megabytes():
    assert sum(path.stat().st_size for path in BUNDLED_MODELS.iterdir()) < 45e6
