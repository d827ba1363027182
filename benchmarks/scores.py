"""Measures the score model on groups that its training never saw.

python -m benchmarks.scores CORPORA [folds] [forms] [lyrics] [genres] [sources]
"""

import sys
import tempfile
import warnings
from pathlib import Path
from random import Random

import numpy as np

from genredesk.features.lyrics import lyrics_features
from genredesk.features.score.extract import score_features
from genredesk.models.active import ModelChoice
from genredesk.models.baselines.score import PaperScoreModel, qbwwv, vote
from genredesk.models.examples import assign_folds, split, splits
from genredesk.models.fusion import fuse
from genredesk.models.medium_model import predict_batch
from genredesk.models.prediction import DEFAULT_THRESHOLD, Prediction
from genredesk.models.score.ensemble import score_ensemble
from genredesk.readers import read_pieces
from genredesk.readers.midi import smf as midi
from genredesk.taxonomy.tree import bundled_taxonomy
from genredesk.training.corpora import read_corpora
from genredesk.training.evaluate import cross_validate, report
from genredesk.training.manifests import read_manifest
from tests.midi_export import as_midi

FOLDS = 5  # the last was kept out of all tuning


def show(title, outcomes, *, details=False):
    for corpus in sorted({example.corpus for example, _ in outcomes}):
        found = report([outcome for outcome in outcomes if outcome[0].corpus == corpus])
        print(f"\n{title}, {Path(corpus).parent.name}: {found.pieces} pieces")
        rows = list(found.figures.items())
        if details:
            shares = found.per_genre | found.per_source
            rows += [(f"{name} ({count})", share) for name, (count, share) in shares.items()]
        print(", ".join(f"{name} {100 * (share or 0):.1f}" for name, share in rows), flush=True)


def trained(examples, rows):
    judge = score_ensemble()
    pieces = [examples[i] for i in rows if examples[i].features]
    held_out = judge.fit_members(pieces)
    judge.fit_combiners(pieces, held_out)
    return judge, pieces, held_out


def predictions(judge, pieces):
    answers = iter(predict_batch(judge, [piece for piece in pieces if piece]))
    return [next(answers) if piece else Prediction() for piece in pieces]


def voted(judge, taught, held_out, pieces):
    """The same members under the paper's QBWWV, at the root and then within the domain."""
    hierarchy, answers = judge.hierarchy, len(judge.classes)
    truth = hierarchy.targets([example.label for example in taught])
    scores = judge.scores(pieces)

    def winners(columns):
        rows = truth[:, columns].max(axis=1) > 0.99
        wrong = (
            held_out[rows][:, :, columns].argmax(2) != truth[rows][:, columns].argmax(1)[:, None]
        )
        present = held_out[rows].any(axis=2)
        errors = (wrong & present).sum(axis=0) / np.maximum(present.sum(axis=0), 1)
        return [
            vote(row[None, seen][:, :, columns], qbwwv(errors[seen]))[0][0]
            for row, seen in zip(scores, scores.any(axis=2), strict=True)
        ]

    within = [winners(columns) for columns in hierarchy.columns]
    domains = winners(np.arange(answers, truth.shape[1]))
    genres = [judge.classes[hierarchy.columns[d][within[d][i]]] for i, d in enumerate(domains)]
    return [Prediction.of({genre: 1.0}, bundled_taxonomy()) for genre in genres]


def measure_folds(examples, _):
    stacked, votes = [], []
    for train, test in splits(examples, FOLDS):
        judge, taught, held_out = trained(examples, train)
        tested = [examples[i] for i in test]
        last = list(zip(tested, predictions(judge, [e.features for e in tested]), strict=True))
        stacked += last
        heard = [example for example in tested if example.features]
        votes += zip(
            heard, voted(judge, taught, held_out, [e.features for e in heard]), strict=True
        )
    show("best", stacked, details=True)
    show("best, the fold kept out of tuning", last)
    show("the same members under QBWWV", votes)
    show("paper", cross_validate(PaperScoreModel, examples, splits(examples, FOLDS)), details=True)


def exported_by_music21(path):
    import music21

    with tempfile.TemporaryDirectory() as folder, warnings.catch_warnings(action="ignore"):
        try:
            return music21.converter.parse(path).write("midi", Path(folder) / "a.mid").read_bytes()
        except music21.exceptions21.Music21Exception:
            return None


def measure_forms(examples, manifests):
    """Whether a piece keeps its genre when it is saved in another way."""
    train, test = split(examples, assign_folds(examples, FOLDS) == FOLDS - 1)
    judge = trained(examples, train)[0]
    real = [i for i, example in enumerate(examples) if not example.derived]
    entries = dict(zip(real, (e for m in manifests for e in read_manifest(m)), strict=True))
    random, agreed = Random(0), {}
    for index in random.sample(test.tolist(), 700):
        path = entries[index].path
        piece = read_pieces(path)[0]
        if path.suffix == ".mid":
            shift = random.choice([-5, -4, -3, -2, -1, 1, 2, 3, 4, 5, 6])
            forms = {
                "MIDI at 960 ticks, without text": as_midi(piece, ticks=960),
                "MIDI at 96 ticks, without text": as_midi(piece, ticks=96),
                "MIDI transposed": as_midi(piece, ticks=960, semitones=shift),
            }
        else:
            forms = {"score as MIDI": as_midi(piece)}
            if piece.parts and piece.chords:
                forms["lead sheet as MIDI, chords left out"] = as_midi(piece, chords=False)
            if random.random() < 0.4:
                forms["score as MIDI, by music21"] = exported_by_music21(path)
        forms = {name: score_features(midi.read(data)[0]) for name, data in forms.items() if data}
        before, *after = predictions(judge, [examples[index].features, *forms.values()])
        for name, prediction in zip(forms, after, strict=True):
            agreed.setdefault(name, []).append(prediction.genre == before.genre)
    for name, same in sorted(agreed.items()):
        print(f"{name}: the same genre for {np.mean(same):.1%} of {len(same)}", flush=True)


def measure_lyrics(examples, manifests):
    """Pieces with words: each group left out of the score model, with the bundled lyrics model."""
    real = [example for example in examples if not example.derived]
    entries = [entry for manifest in manifests for entry in read_manifest(manifest)]
    paths = [entry.path for entry, e in zip(entries, real, strict=True) if e.features]
    judge, taught, held_out = trained(real, range(len(real)))
    shares = judge.combine([example.features for example in taught], held_out)
    alone, fused, taxonomy = [], [], bundled_taxonomy()
    for example, path, row in zip(taught, paths, shares.tolist(), strict=True):
        if words := lyrics_features(read_pieces(path)[0].lyrics):
            music = Prediction.of(dict(zip(judge.classes, row, strict=True)), taxonomy)
            [lyrics] = ModelChoice().load().predict([words])
            alone.append((example, music))
            fused.append((example, fuse({"score": music, "lyrics": lyrics}, taxonomy)))
    show("the music alone", alone)
    show("with its lyrics", fused)


def left_out(examples, key):
    """Derived examples are not used, which makes each of the many trainings five times quicker."""
    real = [example for example in examples if not example.derived]
    for value in sorted(set(map(key, real)) - {None}):
        train, test = split(real, np.array([key(example) == value for example in real]))
        found = predictions(trained(real, train)[0], [real[i].features for i in test])
        yield value, [(real[i], prediction) for i, prediction in zip(test, found, strict=True)]


def measure_genres(examples, _):
    shares = []
    genres = bundled_taxonomy().genres
    for genre, outcomes in left_out(examples, lambda e: e.label if e.label in genres else None):
        shares.append(np.mean([p.confidence >= DEFAULT_THRESHOLD for _, p in outcomes]))
        print(f"{genre} left out: {shares[-1]:.1%} get a genre suggestion", flush=True)
    print(f"mean: {np.mean(shares):.1%}")


def measure_sources(examples, _):
    for (corpus, source), outcomes in left_out(examples, lambda e: (e.corpus, e.source)):
        figures = report(outcomes).figures
        names = "accuracy", "domain_accuracy", "genre_suggested", "genre_suggestions_right"
        shares = ", ".join(f"{name} {100 * (figures[name] or 0):.0f}" for name in names)
        print(
            f"{Path(corpus).parent.name}, {source} ({len(outcomes)}) left out: {shares}", flush=True
        )


MEASURES = {
    "folds": measure_folds,
    "forms": measure_forms,
    "lyrics": measure_lyrics,
    "genres": measure_genres,
    "sources": measure_sources,
}

if __name__ == "__main__":
    manifests = [Path(sys.argv[1]) / name / "manifest.csv" for name in ("midi", "sheets")]
    corpus = read_corpora(manifests, for_training=True)
    for name in sys.argv[2:] or MEASURES:
        MEASURES[name](corpus.examples, manifests)
