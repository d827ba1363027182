"""The accuracy of the sound and lyrics models, and of the two together, on unseen artists.

    python -m benchmarks.recordings CORPORA [sound] [paper] [lyrics] [fusion] [stability]

Install the encoder first: it teaches the bundled model. `stability` needs the ffmpeg program.
"""

import argparse
import pickle
import subprocess
import tempfile
from collections import Counter, defaultdict
from functools import cache, partial
from pathlib import Path

import numpy as np

from genredesk.features.sound.extract import sound_features
from genredesk.models.baselines.lyrics import METHODS, PaperLyricsModel
from genredesk.models.baselines.sound import BoostedBayesNet
from genredesk.models.examples import split, splits
from genredesk.models.fusion import fuse
from genredesk.models.medium_model import predict_batch
from genredesk.readers.audio.decode import read_sound
from genredesk.taxonomy.tree import bundled_taxonomy
from genredesk.training import metrics
from genredesk.training.corpora import read_corpora
from genredesk.training.evaluate import cross_validate, report
from genredesk.training.manifests import read_manifest
from genredesk.training.train import new_model

EIGHT = ("blues", "country", "disco", "hiphop", "metal", "pop", "reggae", "rock")
MANIFESTS = {"audio": "manifest.csv", "lyrics": "songs.jsonl"}
FIGURES = (
    *("accuracy", "balanced_accuracy", "domain_accuracy", "calibration_error"),
    *("genre_suggested", "genre_suggestions_right"),
)
COPIES = {
    "flac.flac": "-ar 44100 -sample_fmt s16",
    "128k.mp3": "-ar 44100 -b:a 128k",
    "128k.m4a": "-ar 44100 -b:a 128k -aac_coder fast",
    "24k.opus": "-ar 16000 -b:a 24k",
    "quiet.wav": "-af volume=-12dB",
    "stereo.wav": "-ac 2",
    "after-silence.flac": "-af adelay=10000 -sample_fmt s16",
}


@cache
def examples_of(corpus):
    kept = OPTIONS.cache and OPTIONS.cache / f"{corpus}.pickle"
    if kept and kept.exists():
        return pickle.loads(kept.read_bytes())
    manifest = OPTIONS.corpora / corpus / MANIFESTS[corpus]
    examples = read_corpora([manifest], for_training=True, jobs=OPTIONS.jobs).examples
    if kept:
        kept.write_bytes(pickle.dumps(examples))
    return examples


@cache
def outcomes_of(name):
    examples = examples_of("lyrics" if name == "lyrics" else "audio")
    return cross_validate(partial(new_model, "best", name), examples, splits(examples, 5))


def show(title, outcomes):
    figures = report(outcomes).figures
    cells = (f"{name} {figures[name] or 0:.3f}" for name in FIGURES)
    print(f"{title} ({len(outcomes)}):", ", ".join(cells), flush=True)


def taught_split(examples, held_out, fewest):
    """Tests only on the genres of which the rest has `fewest` clips."""
    train, test = split(examples, held_out)
    taught = Counter(examples[i].label for i in train if not examples[i].derived)
    return train, [i for i in test if taught[examples[i].label] >= fewest]


def sound():
    examples = examples_of("audio")
    sources = np.array([example.source for example in examples])
    from_gtzan = [taught_split(examples, sources != "gtzan", 1)]
    left_out = [taught_split(examples, sources == source, 15) for source in np.unique(sources)]
    for method, name in (("paper", "sound"), ("best", "sound"), ("best", "encoder")):
        measure = partial(cross_validate, partial(new_model, method, name), examples)
        folded = outcomes_of(name) if method == "best" else measure(splits(examples, 5))
        show(f"{method} {name}, five folds", folded)
        print("   ", {s: round(share, 3) for s, (_, share) in report(folded).per_source.items()})
        show(f"{method} {name}, GTZAN to the others", measure(from_gtzan))
        show(f"{method} {name}, each source left out", measure(left_out))


def random_folds(count):
    folds = np.random.default_rng(0).permutation(count) % 10
    return [(np.flatnonzero(folds != f), np.flatnonzero(folds == f)) for f in range(10)]


def paper():
    clips = [
        example
        for example in examples_of("audio")
        if example.source == "gtzan" and example.label in EIGHT and not example.derived
    ]
    for rounds in (1, 10):
        outcomes = cross_validate(partial(BoostedBayesNet, rounds), clips, random_folds(len(clips)))
        show(f"Bayes net, {rounds} rounds", outcomes)
    songs = [song for song in examples_of("lyrics") if song.label in EIGHT and song.features]
    shuffled = [songs[i] for i in np.random.default_rng(0).permutation(len(songs))]
    few = [song for genre in EIGHT for song in [s for s in shuffled if s.label == genre][:68]]
    for title, chosen, folds in (
        ("68 songs a genre, ten random folds", few, random_folds(len(few))),
        ("all songs, five folds by artist", songs, splits(songs, 5)),
    ):
        outcomes = cross_validate(PaperLyricsModel, chosen, folds)
        truth = [song.label for song, _ in outcomes]
        guesses = {method: [p.votes[method].answer for _, p in outcomes] for method in METHODS}
        guesses["their vote"] = [prediction.genre for _, prediction in outcomes]
        print(title, {m: round(metrics.balanced_accuracy(truth, g), 3) for m, g in guesses.items()})


def lyrics():
    outcomes = outcomes_of("lyrics")
    show("lyrics, five folds", outcomes)
    show("of which readable", [(song, p) for song, p in outcomes if p.genre])
    print("   ", {g: round(share, 2) for g, (_, share) in report(outcomes).per_genre.items()})
    eight = [(song.label, p) for song, p in outcomes if song.label in EIGHT]
    guesses = [p.genre and max(EIGHT, key=p.probabilities.get) for _, p in eight]
    balanced = metrics.balanced_accuracy([label for label, _ in eight], guesses)
    print(f"the paper's eight ({len(eight)}): balanced_accuracy {balanced:.3f}")


def fusion():
    """No song has both, so a clip borrows the lyrics of another song by its artist or genre."""
    random, taxonomy = np.random.default_rng(0), bundled_taxonomy()
    for kin in ("artist", "genre"):

        def key(example, kin=kin):
            words = example.group.replace("-", " ").split()
            return example.label if kin == "genre" else frozenset(words) - {"the", "and"}

        songs = defaultdict(list)
        for song, prediction in outcomes_of("lyrics"):
            songs[key(song)] += [prediction] if prediction.genre else []
        for name in ("sound", "encoder"):
            pairs = [
                (clip, {name: heard, "lyrics": songs[key(clip)][place]})
                for clip, heard in outcomes_of(name)
                if heard.genre and songs[key(clip)]
                for place in random.integers(len(songs[key(clip)]), size=5)
            ]
            for support in (0, 0.4, 0.6, 0.8, 1):
                fused = [(clip, fuse(judged, taxonomy, support)) for clip, judged in pairs]
                show(f"{name} and lyrics of the same {kin}, support {support}", fused)


def stability():
    """Each clip is judged by a model that never heard its artist: a known clip cannot waver."""
    examples = examples_of("audio")
    real = np.flatnonzero([not example.derived for example in examples])
    paths = dict(zip(real, read_manifest(OPTIONS.corpora / "audio/manifest.csv"), strict=True))
    train, test = next(splits(examples, 5))
    judges = {name: new_model("best", name) for name in ("sound", "encoder")}
    for judge in judges.values():
        judge.fit([examples[i] for i in train if examples[i].features])
    kept = defaultdict(list)
    with tempfile.TemporaryDirectory() as folder:
        outputs = [word for name, how in COPIES.items() for word in (*how.split(), name)]
        for index in [i for i in test if examples[i].features][::2]:
            command = ["ffmpeg", "-v", "error", "-y", "-i", paths[index].path.resolve(), *outputs]
            subprocess.run(command, cwd=folder, check=True)
            for copy in COPIES:
                features = sound_features(read_sound(Path(folder, copy)))
                for name, judge in judges.items():
                    both = features and predict_batch(judge, [examples[index].features, features])
                    kept[name, copy].append(bool(both) and both[0].genre == both[1].genre)
    for (name, copy), same in sorted(kept.items()):
        print(f"{name}, {copy} ({len(same)}): {np.mean(same):.3f} keep their genre")


if __name__ == "__main__":
    parts = {part.__name__: part for part in (sound, paper, lyrics, fusion, stability)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpora", type=Path)
    parser.add_argument("parts", nargs="*", default=list(parts))
    parser.add_argument("--cache", type=Path, help="a folder to keep features in between runs")
    parser.add_argument("--jobs", type=int)
    OPTIONS = parser.parse_intermixed_args()
    for part in OPTIONS.parts:
        parts[part]()
