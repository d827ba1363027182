import json
from collections import Counter

import numpy as np
import pytest

from genredesk.errors import GenreDeskError
from genredesk.features.extract import extract
from genredesk.features.lyrics import lyrics_features
from genredesk.features.sound.descriptors import DESCRIPTORS
from genredesk.features.sound.extract import LAYOUTS
from genredesk.models.active import ModelChoice
from genredesk.models.baselines.lyrics import PaperLyricsModel
from genredesk.models.baselines.sound import entropy_cuts
from genredesk.models.classifier import Classifier
from genredesk.models.examples import Example
from genredesk.models.fusion import fuse
from genredesk.models.hierarchy import Hierarchy
from genredesk.models.prediction import Prediction
from genredesk.models.sound.confidence import CLIP, SHORT_CLIP, WHOLE_TRACK, SuggestionCurve
from genredesk.models.sound.reasons import reasons
from genredesk.models.sound.weights import teachable
from genredesk.models.stacking import HeldOut
from genredesk.piece import Kind, Piece, Sound
from genredesk.taxonomy.tree import bundled_taxonomy
from genredesk.training.lyrics_examples import lyrics_examples
from genredesk.training.recording_examples import recording_variants
from genredesk.training.train import train
from genredesk.workers.explain import explain
from tests import verses
from tests.sounds import band, save

SIZES = {
    **{name: sum(parts.values()) for name, parts in LAYOUTS.items()},
    "descriptors": len(DESCRIPTORS),
    "sound_paper": 20,
}
LABELS = ("jazz", "metal", "reggae")


def clip(label, seed, names=SIZES):
    genre, own = np.random.default_rng(LABELS.index(label)), np.random.default_rng(seed + 10)
    drawn = {n: 2 * genre.normal(size=size) + own.normal(size=size) for n, size in SIZES.items()}
    return {name: drawn[name].astype(np.float16) for name in names} | {"sound_heard": np.ones(2)}


def opinion(**probabilities):
    return Prediction.of(probabilities, bundled_taxonomy())


def explained(**content):
    return explain(Piece(Kind.RECORDING, **content), ModelChoice().load())


@pytest.mark.parametrize("method", ["best", "paper"])
def test_trained_models_know_new_clips_and_come_out_the_same_each_time(tmp_path, method):
    examples = [
        Example(clip(label, 100 * place + seed), label, f"{label}{seed // 4}", derived=seed % 2 > 0)
        for place, label in enumerate(LABELS)
        for seed in range(32)
    ]
    once, again = (
        [
            path.read_bytes()
            for path, _ in train(examples, method, tmp_path / name, bundled_taxonomy())
        ]
        for name in "ab"
    )
    assert once == again
    for names in (SIZES, ("sound", "embedding", "tags", "sound_paper")):
        new = [clip(label, 999, names) for label in LABELS]
        predictions = Classifier(tmp_path / "a", method).predict(new)
        assert tuple(prediction.genre for prediction in predictions) == LABELS
        assert sum(predictions[0].probabilities.values()) == pytest.approx(1)


def test_entropy_cuts_fall_between_classes_and_nowhere_in_noise():
    values = np.arange(90.0)
    assert entropy_cuts(values, np.eye(3)[np.arange(90) // 30]) == [29.5, 59.5]
    assert entropy_cuts(values, np.eye(3)[np.arange(90) % 3]) == []


def test_smoothing_keeps_a_wordy_genre_from_taking_every_song():
    songs = {"country": verses.COUNTRY, "metal": f"{verses.METAL} the truck " * 4}
    judge = PaperLyricsModel()
    judge.fit(
        [Example(lyrics_features(songs[g]), g, f"{g}{n}") for g in songs for n in range(5)],
        bundled_taxonomy(),
    )
    [votes] = judge.predict([lyrics_features(verses.COUNTRY + " fire")]).votes
    assert [vote.answer for vote in votes.values()] == ["country"] * 3


@pytest.mark.parametrize(
    ("text", "genre", "word"),
    [
        (verses.COUNTRY, "country", "truck"),
        (verses.METAL, "metal", "death"),
        (verses.REGGAETON, "latin", "mami"),
    ],
)
def test_the_bundled_model_reads_lyrics_and_names_the_telling_words(text, genre, word):
    insight = explained(lyrics=text)
    assert insight.prediction.votes["lyrics"].answer == insight.prediction.genre == genre
    assert word in insight.reasons[0].text


@pytest.mark.parametrize("text", [verses.SPANISH, f"{verses.COUNTRY}\n{verses.SPANISH}"])
def test_spanish_words_alone_say_nothing_of_genre(text):
    assert explained(lyrics=text).prediction.genre is None


def test_sound_and_lyrics_both_vote_and_give_reasons():
    sound = Sound([band()], 16_000)
    alone, both = explained(sound=sound), explained(sound=sound, lyrics=verses.METAL)
    assert set(both.prediction.votes) == {"sound", "lyrics"}
    assert both.prediction.probabilities["metal"] > alone.prediction.probabilities["metal"]
    assert {reason.view for reason in alone.reasons} == {"sound"}
    foreign = explained(sound=sound, lyrics=verses.UNREADABLE["German"])
    assert foreign.prediction.probabilities == alone.prediction.probabilities


def test_fusion_sharpens_agreement_and_leaves_the_untaught_alone():
    taxonomy, words = bundled_taxonomy(), opinion(jazz=0.1, rock=0.8, pop=0.1)
    heard = opinion(academic=0.3, jazz=0.1, rock=0.4, pop=0.2)
    fused = fuse({"lyrics": words, "sound": heard}, taxonomy)
    assert list(fused.probabilities) == list(heard.probabilities)
    assert sum(fused.probabilities.values()) == pytest.approx(1)
    assert (fused.genre, fused.confidence > 0.5) == ("rock", True)
    song = opinion(romantic=0.9, bop=0.04, bossa=0.02, rock=0.04)
    fused = fuse({"score": song, "lyrics": words}, taxonomy)
    assert fused.probabilities["romantic"] > 0.85
    assert fused.probabilities["bop"] == pytest.approx(2 * fused.probabilities["bossa"])


def test_a_damaged_copy_differs_from_its_recording_but_repeats_exactly(tmp_path, monkeypatch):
    monkeypatch.setattr("genredesk.training.recording_examples._COPIED", 1)
    path = save(tmp_path / "a.flac", band())
    once, again = ([v["sound"].tobytes() for v in recording_variants(path)] for _ in "ab")
    assert once == again
    assert len(set(once)) == 2


def test_the_suggestion_curve_is_boldest_where_left_out_sources_were_right():
    random, count = np.random.default_rng(0), 6000
    hierarchy = Hierarchy(["jazz", "bop", "rock", "punk", "metal"], bundled_taxonomy())
    true, extents = random.dirichlet(np.full(5, 0.15), count), np.arange(count) % 3
    noise = np.array([0.15, 0.05, 0])[extents, None]
    truth = random.multinomial(1, true * (1 - noise) + noise / 5)
    scores, every = np.pad(true - 0.2, ((0, 0), (0, 1)))[:, None], np.ones(count, bool)
    rows = HeldOut(extents, extents, every, every, scores, true[:, :0], truth, np.ones(count))
    curve = SuggestionCurve.fit(hierarchy, rows, extents)
    assert curve.knees[SHORT_CLIP] >= curve.knees[CLIP] > curve.knees[WHOLE_TRACK]

    calibrated = SuggestionCurve.restored(curve.state())(true, scores, extents)
    np.testing.assert_allclose(calibrated.sum(axis=1), 1, atol=1e-5)
    split = true[:, :2].min(axis=1) > 0.01
    ratios = [table[split, 0] / table[split, 1] for table in (calibrated, true)]
    np.testing.assert_allclose(*ratios, rtol=1e-3)  # within jazz
    sure, right = calibrated @ curve.membership >= 0.9, truth @ curve.membership
    assert sure[extents == WHOLE_TRACK].sum() > 1.2 * sure[extents == SHORT_CLIP].sum()
    assert right[sure].mean() > 0.9


def test_a_genre_weighs_less_in_a_source_that_is_full_of_it():
    counts = {
        ("dance", "house"): 90,
        ("dance", "rock"): 10,
        ("all", "techno"): 20,
        ("all", "rock"): 80,
    }
    examples = [Example({}, genre, "", source) for source, genre in Counter(counts).elements()]
    weighed = teachable(examples, bundled_taxonomy())
    weights = {(example.source, example.label): example.weight for example in weighed}
    assert weights["dance", "house"] < 1 < weights["all", "techno"]
    assert sum(e.weight for e in weighed if e.label == "rock") == pytest.approx(90)


def test_reasons_for_a_recording_are_true_of_it_and_typical_of_the_genre():
    model, piece = ModelChoice().load(), Piece(Kind.RECORDING, sound=Sound([band()], 16_000))
    features = extract(piece)
    dance, concert = (
        {r.text: r.weight for r in reasons(model.ensemble("sound"), features, genre, piece)}
        for genre in ("electronic", "academic")
    )
    assert dance["A strong, steady beat"] > 0
    assert concert.get("A strong, steady beat", -1) < 0
    assert "A loose or free pulse" not in concert


def test_a_genre_of_few_readable_songs_is_not_taught(tmp_path):
    texts = [("latin", verses.SPANISH)] * 2 + [("latin", verses.METAL), ("metal", verses.METAL)]
    songs = [{"domain": "popular", "subgenre": g, "words": Counter(t.split())} for g, t in texts]
    (tmp_path / "songs.jsonl").write_text("\n".join(map(json.dumps, songs)))
    assert [e.label for e in lyrics_examples(tmp_path / "songs.jsonl") if e.features] == ["metal"]


@pytest.mark.parametrize("line", ["{", "[]", json.dumps({"words": {}, "domain": "polka"})])
def test_a_bad_song_is_named_by_its_line(tmp_path, line):
    (tmp_path / "songs.jsonl").write_text(f"\n{line}\n")
    with pytest.raises(GenreDeskError, match="line 2"):
        lyrics_examples(tmp_path / "songs.jsonl")
