import json

import numpy as np
import pytest

from genredesk.errors import GenreDeskError
from genredesk.features.lyrics import lyrics_features
from genredesk.features.sound.extract import ENCODER_SIZES, TRAIT_SIZES
from genredesk.models.active import ModelChoice
from genredesk.models.baselines.lyrics import PaperLyricsModel
from genredesk.models.baselines.sound import entropy_cuts
from genredesk.models.classifier import Classifier
from genredesk.models.examples import Example
from genredesk.models.fusion import fuse
from genredesk.models.prediction import Prediction
from genredesk.piece import Kind, Piece, Sound
from genredesk.taxonomy.tree import bundled_taxonomy
from genredesk.training.lyrics_examples import lyrics_examples
from genredesk.training.recording_examples import recording_variants
from genredesk.training.train import train
from genredesk.workers.explain import explain
from tests import verses
from tests.sounds import band, save

SIZES = {
    "sound": sum(TRAIT_SIZES.values()),
    "encoder": sum(ENCODER_SIZES.values()),
    "sound_paper": 20,
}
LABELS = ("jazz", "metal", "reggae")


def clip(label, seed, names=SIZES):
    genre, own = np.random.default_rng(LABELS.index(label)), np.random.default_rng(seed + 10)
    drawn = {n: 2 * genre.normal(size=size) + own.normal(size=size) for n, size in SIZES.items()}
    return {name: drawn[name].astype(np.float16) for name in names}


def opinion(**probabilities):
    return Prediction.of(probabilities, bundled_taxonomy())


def explained(**content):
    return explain(Piece(Kind.RECORDING, **content), ModelChoice().load())


@pytest.mark.parametrize("method", ["best", "paper"])
def test_trained_judges_know_new_clips_and_come_out_the_same_each_time(tmp_path, method):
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
    for names in (SIZES, ("sound", "sound_paper")):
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
    [(verses.COUNTRY, "country", "truck"), (verses.METAL, "metal", "death")],
)
def test_the_bundled_model_reads_lyrics_and_names_the_telling_words(text, genre, word):
    insight = explained(lyrics=text)
    assert insight.prediction.votes["lyrics"].answer == insight.prediction.genre == genre
    assert word in insight.reasons[0].text


@pytest.mark.parametrize("text", [verses.SPANISH, f"{verses.COUNTRY}\n{verses.SPANISH}"])
def test_spanish_words_say_nothing_of_genre(text):
    assert explained(lyrics=text).prediction.genre is None
    assert "latin" not in explained(lyrics=verses.COUNTRY).prediction.probabilities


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


def test_codec_copies_differ_from_their_recording_but_repeat_exactly(tmp_path):
    path = save(tmp_path / "a.flac", band())
    once, again = ([v["sound"].tobytes() for v in recording_variants(path, True)] for _ in "ab")
    assert once == again
    assert len(set(once)) == 4


@pytest.mark.parametrize("line", ["{", "[]", json.dumps({"words": {}, "domain": "polka"})])
def test_a_bad_song_is_named_by_its_line(tmp_path, line):
    (tmp_path / "songs.jsonl").write_text(f"\n{line}\n")
    with pytest.raises(GenreDeskError, match="line 2"):
        lyrics_examples(tmp_path / "songs.jsonl")
