"""Makes resources/analysis/networks.npz from the tuning half of the corpora, the same each time.

python -m tools.train_analysis.train CORPORA
"""

import re
import sys
from collections.abc import Iterator
from dataclasses import replace
from functools import cached_property
from pathlib import Path
from random import Random

import numpy as np

from genredesk.analysis import key, melody, networks, pipeline
from genredesk.analysis.beats import grid as beats
from genredesk.analysis.beats import tracking
from genredesk.analysis.chords import changes, recognition
from genredesk.analysis.chords.chroma import Chroma
from genredesk.analysis.networks import Network
from genredesk.array_types import Floats, Integers
from genredesk.piece import Key, Kind, Piece
from tools.train_analysis.arranging import arrange, random_style
from tools.train_analysis.fitting import Examples, fit
from tools.train_analysis.matching import matched_songs, with_chroma
from tools.train_analysis.truth import (
    KEYED_SOURCES,
    Half,
    Listed,
    Song,
    analysed_scores,
    chords_at,
    key_in_title,
    played_live,
    simplified,
    sung_part,
)

_MOST_VOICES = 16
_SAMPLES = 4  # of the true chord, in each pulse
_SUNG = re.compile(r"(?i)melod|vocal|\bvoice\b|\bvox\b|canto|gesang|\bvoz\b|singer")
_BACKING = re.compile(r"(?i)back|harm|choir|chor|counter|bg|bk|[2-9]|ii|ooh|aah|synth|echo")


class Trainer:
    """Each method named in STAGES fits the network of that name, using those before it."""

    def __init__(self, half: Half) -> None:
        self.half = half

    @cached_property
    def sheets(self) -> list[Listed]:
        return self.half.listed("sheets/manifest.csv")

    @cached_property
    def midi(self) -> list[Listed]:
        return self.half.listed("midi/manifest.csv")

    @cached_property
    def pop_songs(self) -> list[Song]:
        return self.half.pop_songs()

    @cached_property
    def arrangements(self) -> list[tuple[Listed, Song]]:
        random = Random(0)
        return [
            (listed, arrange(listed.piece, random_style(listed.row["domain"], random), random))
            for listed in self.sheets
            if listed.piece.timed and len(listed.piece.chords) > 8
            for _ in range(4 if listed.row["domain"] == "jazz" else 1)
        ]

    @cached_property
    def pulses(self) -> list[tuple[Chroma, Integers, float]]:
        """For each song its chroma, its true chord labels (pulses by samples) and its weight."""
        songs = [(song, 2.0) for song in self.pop_songs]
        songs += [(song, 4.0) for song in analysed_scores(self.sheets)]
        songs += [(song, 2.0) for _, song in matched_songs(self.midi, self.sheets)]
        songs += [(song, 1.0) for _, song in self.arrangements]
        found = []
        for song, weight in songs:
            state = with_chroma(song.piece)
            if chroma := state.chroma:
                musical = (np.arange(chroma.bass.shape[1] * _SAMPLES) + 0.5) / _SAMPLES
                times = np.interp(musical * state.pulse, state.grid.musical, state.grid.file)
                labels = [_label(c.root, c.quality) for c in chords_at(song.chords, times)]
                found.append((chroma, np.reshape(labels, (-1, _SAMPLES)), weight))
        return found

    def tempo(self) -> Network:
        random = np.random.default_rng(0)
        inputs, right = [], []
        for _, piece in self.midi:
            grid = beats.written_grid(piece, piece.length)
            onsets = np.concatenate([part.onsets for part in piece.parts])
            on_grid = beats.is_on_grid(onsets, beats.phases_of(onsets, grid))
            if not on_grid or grid.tempo is None or not 32 < piece.length < 1200:
                continue
            tempo = grid.tempo * random.uniform(0.95, 1.05)
            period = 60 / tempo * beats.pulse_of(grid.metre)
            near = abs(np.log2(tracking.BEAT_PERIODS / period)) < 0.025
            if near.any():
                live, _ = played_live(piece, tempo, random.choice([0, 0.02, 0.05]), random)
                accents, _, seconds = beats.accents_in_seconds(
                    live, *pipeline.notes_and_drums(live)
                )
                tempogram = tracking.find_tempogram(accents, seconds[-1])
                inputs.append(tracking.tempo_features(tempogram, accents))
                right.append(near)
        examples = Examples(np.array(inputs), np.array(right), np.ones(len(right)))
        return fit(examples, units=24, steps=1500, batch=32, noise=0.1)

    def melody(self) -> Network:
        inputs, right, offered, weights = [], [], [], []
        for piece, place, weight in self._melodies():
            notes = pipeline.run_stages(piece, pipeline.place_notes).notes
            places = [(source.track, source.channel) for source in notes.sources]
            if place in places and 1 < len(places) <= _MOST_VOICES:
                features = melody.voice_features(notes, melody.find_onset_groups(notes))
                inputs.append(features[np.arange(_MOST_VOICES) % len(places)])
                right.append(np.arange(_MOST_VOICES) == places.index(place))
                offered.append(np.arange(_MOST_VOICES) < len(places))
                weights.append(weight)
        examples = Examples(np.array(inputs), np.array(right), np.array(weights), np.array(offered))
        return fit(examples, units=64, steps=2500, batch=128, decay=0.5, noise=0.35)

    def _melodies(self) -> Iterator[tuple[Piece, tuple[int | None, int | None], float]]:
        """The marked melodies; parts sung, by their words or name; concert music's top part."""
        for row, piece in self.half.listed("midi/truth/melody.csv"):
            yield piece, (int(row["track"]), int(row["channel"])), 3
        unseen = Half(self.half.corpora, tuning=False).listed("midi/truth/melody.csv")
        kept_back = {opening for _, piece in unseen for opening in _openings(piece)}
        for row, piece in self.midi + self.sheets:
            if kept_back & _openings(piece):
                continue
            parts = [part for part in piece.parts if not part.is_drum and len(part) > 40]
            sung = [p for p in parts if _SUNG.search(p.name) and not _BACKING.search(p.name)]
            path = self.half.corpora / "midi" / row["path"]
            if piece.kind == Kind.MIDI and piece.lyrics and (timed := sung_part(path, piece)):
                sung = [timed]
            if len({(part.track, part.channel) for part in sung}) == 1:
                # Folk tunes are passed from one instrument to another, whatever their names.
                yield (
                    piece,
                    (sung[0].track, sung[0].channel),
                    0.3 if row["subgenre"] == "celtic" else 1,
                )
            elif parts and (row["domain"] == "academic" or row["source"] == "nottingham"):
                busy = [part for part in parts if 4 * len(part) > max(map(len, parts))]
                top = max(busy, key=lambda part: part.pitches.mean())
                if row["source"] != "wir-scores":  # songs, where the piano may lie higher
                    yield piece, (top.track, top.channel), 0.25

    def change(self) -> Network:
        return self._fit_changes([changes.novelty(c) for c, _, _ in self.pulses], 32)

    def change_in_context(self) -> Network:
        looks = (changes.local_probabilities(chroma) for chroma, _, _ in self.pulses)
        return self._fit_changes([changes.change_context(look) for look in looks], 16)

    def _fit_changes(self, inputs: list[Floats], units: int) -> Network:
        changed = np.concatenate([np.diff(t[:, 2], prepend=-1) != 0 for _, t, _ in self.pulses])
        weights = np.concatenate([(t[:, 2] >= 0) * weight for _, t, weight in self.pulses])
        right = np.column_stack([~changed, changed])
        examples = Examples(np.concatenate(inputs)[:, None], right, weights)
        return fit(examples, units=units, steps=4000, batch=512, decay=0.02)

    def chord(self) -> Network:
        inputs, labels, weights = [], [], []
        for chroma, truth, weight in self.pulses:
            starts, _ = recognition.segment_starts(chroma, changes.change_probabilities(chroma))
            features = recognition.segment_features(chroma, starts)
            for row, segment in zip(features, np.split(truth + 1, starts[1:]), strict=True):
                times = np.bincount(segment.ravel())
                if label := times.argmax():
                    inputs.append(row)
                    labels.append(label - 1)
                    weights.append(weight * min(times[label], 4 * _SAMPLES))
        right = np.eye(12 * len(recognition.RECOGNISED), dtype=bool)[labels]
        rotations = networks.rotations(recognition.SEGMENT_PROFILES, len(inputs[0]))
        examples = Examples(np.array(inputs), right, np.array(weights))
        return fit(examples, units=48, steps=20000, rotations=rotations, decay=0.03)

    def key(self) -> Network:
        inputs, right, weights = [], [], []
        for piece, end, answers, weight in self._keys():
            state = pipeline.run_stages(piece, *pipeline.STAGES[1:-1])
            evidence = state.key_evidence
            if len(evidence.everything.beats):
                starts = key.scale_changes(evidence, state.grid.musical[-1])
                inputs.append(key.key_features(evidence.between(0, min([end, *starts[1:]]))))
                right.append(np.isin(np.arange(24), [2 * k.tonic + k.minor for k in answers]))
                weights.append(weight)
        rotations = networks.rotations(key.KEY_PROFILES, len(inputs[0]))
        examples = Examples(np.array(inputs), np.array(right), np.array(weights))
        return fit(examples, units=32, steps=3000, rotations=rotations, decay=1.3, noise=0.8)

    def _keys(self) -> Iterator[tuple[Piece, float, list[Key], float]]:
        """A piece, the beat up to which its key holds, the keys that would be right, a weight."""
        for piece, _, keys in self.pop_songs:
            yield piece, keys[1][0] if keys[1:] else np.inf, [keys[0][1]], 35
        for row, piece in self.sheets:
            if row["source"] in KEYED_SOURCES and piece.key:
                yield piece, np.inf, [piece.key], 1
                if piece.parts and piece.chords:
                    yield replace(piece, chords=[]), np.inf, [piece.key], 0.5
        for (row, _), (piece, _, keys) in self.arrangements:
            if row["source"] in KEYED_SOURCES and keys:
                yield piece, np.inf, [keys[0][1]], 0.3
        for row, piece in self.midi + self.sheets:
            if named := key_in_title(row["title"]):
                yield piece, np.inf, [named], 1
            elif piece.key and piece.key != Key(0) and row["source"] not in KEYED_SOURCES:
                major = piece.key.relative_major  # signatures rarely tell the mode
                yield piece, np.inf, [Key(major), Key((major + 9) % 12, minor=True)], 0.3


STAGES = ("tempo", "melody", "change", "change_in_context", "chord", "key")


def _label(root: int | None, quality: str) -> int:
    if root is None:
        return -1
    return root * len(recognition.RECOGNISED) + recognition.RECOGNISED.index(simplified(quality))


def _openings(piece: Piece) -> set[bytes]:
    """Two copies of one sequence share some of these."""
    steps = (np.diff(part.pitches[:40]) for part in piece.parts if not part.is_drum)
    return {opening.tobytes() for opening in steps if len(set(opening.tolist())) > 6}


def save(name: str, net: Network) -> None:
    arrays = dict(np.load(networks.WEIGHTS)) if networks.WEIGHTS.exists() else {}
    arrays.update({f"{name}.{field}": array for field, array in net._asdict().items()})
    draft = networks.WEIGHTS.with_name("draft.npz")
    np.savez(draft, **arrays)
    draft.replace(networks.WEIGHTS)
    networks.network.cache_clear()
    networks.rotating_network.cache_clear()


if __name__ == "__main__":
    trainer = Trainer(Half(Path(sys.argv[1]), tuning=True))
    for stage in STAGES:
        save(stage, getattr(trainer, stage)())
        print(stage)
