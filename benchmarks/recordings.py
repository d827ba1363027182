"""The accuracy of the sound and lyrics models, and of the two together, on what they never saw.

    python -m benchmarks.recordings CORPORA [sound] [lyrics] [fusion] [stability] [paper]

Install the encoder first. `stability` needs the ffmpeg program. With `--cache FOLDER`, features
and outcomes are kept there (empty it when a model changes), and `sound` also writes the bundled
model's held-out probabilities to heldout.jsonl and heldout-by-source.jsonl.
"""

import argparse
import json
import pickle
import subprocess
import tempfile
from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from functools import cache, partial
from pathlib import Path

import numpy as np

from benchmarks.results import record
from genredesk.features.sound.extract import sound_features
from genredesk.models.baselines.lyrics import METHODS, PaperLyricsModel
from genredesk.models.baselines.sound import BoostedBayesNet
from genredesk.models.examples import Example, Fold, source_splits, splits
from genredesk.models.fusion import SUPPORT, fuse
from genredesk.models.medium_model import predict_batch
from genredesk.models.sound.confidence import WHOLE_TRACK, broadest_tag, extents_of
from genredesk.readers.audio.decode import read_sound
from genredesk.taxonomy.tree import bundled_taxonomy
from genredesk.training import metrics
from genredesk.training.corpora import read_corpora
from genredesk.training.evaluate import Outcome, cross_validate
from genredesk.training.train import new_model

TAXONOMY = bundled_taxonomy()
MODELS = {"sound": "bundled", "encoder": "with the encoder"}
SOURCE_FOLDS = 9
HEARD = "sound_heard"
FIGURES = ("right", "calibration error", "given a suggestion", "of which right")
EIGHT = ("blues", "country", "disco", "hiphop", "metal", "pop", "reggae", "rock")
COPIES = {
    "128k.mp3": ("as 128 kbit/s MP3", "-ar 44100 -b:a 128k"),
    "24k.opus": ("as 24 kbit/s Opus", "-ar 16000 -b:a 24k -compression_level 2"),
    "quiet.wav": ("12 dB quieter, after 10 s of silence", "-af volume=-12dB,adelay=10000:all=1"),
    "8k.wav": ("at 8 kHz", "-ar 8000"),
}


@cache
def examples_of(medium: str) -> list[Example]:
    names = ("audio/manifest.csv", "recordings/manifest.csv")
    manifests = [
        OPTIONS.corpora / n for n in (["lyrics/songs.jsonl"] if medium == "lyrics" else names)
    ]
    kept = OPTIONS.cache and OPTIONS.cache / "features"
    return read_corpora(manifests, for_training=True, cache=kept, jobs=OPTIONS.jobs).examples


@cache
def outcomes_of(name: str, by_source: bool = False) -> list[Outcome]:
    """The whole model, with its calibration, is fitted anew in each fold."""
    kept = OPTIONS.cache and OPTIONS.cache / f"{name}-{by_source}.pickle"
    if kept and kept.exists():
        return pickle.loads(kept.read_bytes())
    examples = examples_of("lyrics" if name == "lyrics" else "sound")
    folds = source_splits(examples, SOURCE_FOLDS) if by_source else splits(examples, 5)
    outcomes = cross_validate(partial(new_model, "best", name), examples, folds, TAXONOMY)
    outcomes = [
        (replace(example, features={k: v for k, v in example.features.items() if k == HEARD}), p)
        for example, p in outcomes
    ]
    if kept:
        kept.write_bytes(pickle.dumps(outcomes))
    return outcomes


def tag(slug: str | None) -> str | None:
    """By genre within Popular, and else by domain. None for a suggestion too broad to accept."""
    if slug is None or TAXONOMY.nodes[slug].too_broad:
        return None
    return broadest_tag(slug, TAXONOMY)


def percent(values: Iterable[bool]) -> str:
    return "" if (share := metrics.mean(list(values))) is None else f"{share:.1%}"


def figures(outcomes: Sequence[Outcome]) -> list[str]:
    """As FIGURES. A piece that is turned away counts as wrong."""
    right = [tag(p.genre) == tag(example.label) for example, p in outcomes]
    confidences = [TAXONOMY.totals(p.by_node).get(tag(p.genre), 0) for _, p in outcomes]
    suggested = [s == tag(e.label) for e, p in outcomes if (s := tag(p.suggestion()))]
    error = metrics.calibration_error(confidences, right)
    given = f"{len(suggested) / len(outcomes):.1%}"
    return [percent(right), f"{error:.3f}", given, percent(suggested)]


def sound() -> None:
    parts: dict[str, tuple[bool, Callable[[Example], bool]]] = {
        "unseen collections": (True, lambda _: True),
        "the same, but for game music": (True, lambda e: e.source != "game-music"),
        "their whole tracks": (True, is_whole),
        "those, but for game music": (True, lambda e: is_whole(e) and e.source != "game-music"),
        "unseen artists, `recordings`": (False, lambda e: corpus_of(e) == "recordings"),
        "unseen artists, `audio`": (False, lambda e: corpus_of(e) == "audio"),
    }
    rows = []
    for title, (by_source, is_wanted) in parts.items():
        for name, model in MODELS.items():
            chosen = [(e, p) for e, p in outcomes_of(name, by_source) if is_wanted(e)]
            styles = [e.label == style for e, p in chosen if (style := p.sure_style())]
            right = f"{sum(styles)} of {len(styles)}"
            rows.append([f"{title} ({len(chosen):,})", model, *figures(chosen), right])
    record("sound", ["clips", "model", *FIGURES, "styles right"], rows)

    sources: dict[str, dict[str, list[Outcome]]] = defaultdict(lambda: defaultdict(list))
    for name in MODELS:
        for outcome in outcomes_of(name, True):
            sources[outcome[0].source][name].append(outcome)
    rows = []
    for source, of in sorted(sources.items()):
        right, _, *suggestions = figures(of["sound"])
        rows.append([source, len(of["sound"]), right, figures(of["encoder"])[0], *suggestions])
    headings = ["left out", "clips", "right, bundled", "with the encoder", *FIGURES[2:]]
    record("sound-sources", headings, rows)
    if OPTIONS.cache:
        write_held_out(outcomes_of("sound"), OPTIONS.cache / "heldout.jsonl")
        write_held_out(outcomes_of("sound", True), OPTIONS.cache / "heldout-by-source.jsonl")


def is_whole(example: Example) -> bool:
    return bool(example.features and extents_of([example.features])[0] == WHOLE_TRACK)


def corpus_of(example: Example) -> str:
    return example.path.relative_to(OPTIONS.corpora).parts[0]


def write_held_out(outcomes: Sequence[Outcome], path: Path) -> None:
    with path.open("w", encoding="utf-8") as file:
        for example, prediction in outcomes:
            corpus, *rest = example.path.relative_to(OPTIONS.corpora).parts
            if shares := {node: round(share, 6) for node, share in prediction.by_node.items()}:
                line = {"corpus": corpus, "path": "/".join(rest), "probabilities": shares}
                print(json.dumps(line), file=file)


def lyrics() -> None:
    read = [(song, p) for song, p in outcomes_of("lyrics") if p.genre]
    balanced = metrics.balanced_accuracy([s.label for s, _ in read], [p.genre for _, p in read])
    title = f"{len(read):,} of {len(outcomes_of('lyrics')):,}"
    rows = [[title, f"{balanced:.1%}", *figures(read)]]
    record("lyrics", ["songs read", "balanced accuracy", *FIGURES], rows)


def fusion() -> None:
    """No song has both, so a clip borrows the lyrics of other songs by its artist."""
    random, songs = np.random.default_rng(0), defaultdict(list)

    def artist(example: Example) -> frozenset[str]:
        return frozenset(example.group.replace("-", " ").split()) - {"the", "and"}

    for song, prediction in outcomes_of("lyrics"):
        songs[artist(song)] += [prediction] if prediction.genre else []
    pairs = [
        (clip, {"sound": heard, "lyrics": songs[artist(clip)][place]})
        for clip, heard in outcomes_of("sound")
        if heard.genre and songs[artist(clip)]
        for place in random.integers(len(songs[artist(clip)]), size=5)
    ]
    rows = [
        [power, *figures([(clip, fuse(both, TAXONOMY, power)) for clip, both in pairs])]
        for power in (0, 0.5, SUPPORT, 1)
    ]
    record("sound-with-lyrics", [f"power ({len(pairs) // 5} clips)", *FIGURES], rows)


def stability() -> None:
    """Each clip is judged by a model that never heard its artist: a known clip cannot waver."""
    examples = [example for example in examples_of("sound") if example.features]
    train, test = next(splits(examples, 5))
    model = new_model("best", "sound")
    model.fit([examples[i] for i in train], TAXONOMY)
    clips = [examples[i] for i in test if examples[i].source == "mirex-mood"][:50]
    kept = defaultdict(list)
    with tempfile.TemporaryDirectory() as folder:
        outputs = [word for name, (_, how) in COPIES.items() for word in (*how.split(), name)]
        for clip in clips:
            command = ["ffmpeg", "-v", "error", "-y", "-i", clip.path.resolve(), *outputs]
            subprocess.run(command, cwd=folder, check=True)
            for name, (title, _) in COPIES.items():
                features = sound_features(read_sound(Path(folder, name)))
                both = features and predict_batch(model, [clip.features, features])
                kept[title].append(bool(both) and both[0].genre == both[1].genre)
    rows = [[title, percent(same)] for title, same in kept.items()]
    record("sound-stability", [f"{len(clips)} clips of unseen artists", "keep their genre"], rows)


def random_folds(count: int) -> list[Fold]:
    folds = np.random.default_rng(0).permutation(count) % 10
    return [Fold(np.flatnonzero(folds != f), np.flatnonzero(folds == f)) for f in range(10)]


def paper() -> None:
    gtzan = (e for e in examples_of("sound") if e.source == "gtzan" and not e.derived)
    clips = [clip for clip in gtzan if clip.label in EIGHT]
    rows = []
    for title, published, rounds in (("Bayes net", "61.1%", 1), ("with AdaBoost", "64.75%", 10)):
        model = partial(BoostedBayesNet, rounds)
        outcomes = cross_validate(model, clips, random_folds(len(clips)), TAXONOMY)
        rows.append([title, published, figures(outcomes)[0]])
    songs = [song for song in examples_of("lyrics") if song.label in EIGHT and song.features]
    shuffled = [songs[i] for i in np.random.default_rng(0).permutation(len(songs))]
    few = [song for genre in EIGHT for song in [s for s in shuffled if s.label == genre][:68]]
    outcomes = cross_validate(PaperLyricsModel, few, random_folds(len(few)), TAXONOMY)
    for method, published in zip(METHODS, ("12.75%", "below chance", "23.25%"), strict=True):
        right = percent(p.votes[method].answer == song.label for song, p in outcomes)
        rows.append([f"lyrics: {method}", published, right])
    record("gellner", ["the paper's eight genres, ten random folds", "published", "here"], rows)


if __name__ == "__main__":
    parts = {part.__name__: part for part in (sound, lyrics, fusion, stability, paper)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpora", type=Path)
    parser.add_argument("parts", nargs="*", default=list(parts))
    parser.add_argument("--cache", type=Path)
    parser.add_argument("--jobs", type=int)
    OPTIONS = parser.parse_intermixed_args()
    for part in OPTIONS.parts:
        parts[part]()
