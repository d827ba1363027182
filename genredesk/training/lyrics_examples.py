"""Labelled lyrics as training examples."""

import json
from collections import Counter
from dataclasses import replace
from pathlib import Path

from genredesk.errors import GenreDeskError
from genredesk.features.lyrics import lyrics_features
from genredesk.models.examples import Example
from genredesk.paths import display_path
from genredesk.taxonomy.tree import Taxonomy, bundled_taxonomy


def lyrics_examples(path: Path, taxonomy: Taxonomy | None = None) -> list[Example]:
    """Reads one JSON object a line: `words` (word to count), `domain`, `subgenre` and `group`.

    A genre that is mostly sung in a language that is not read is not taught: its few readable
    songs are untypical, and would be known by their foreign words.
    """
    examples = []
    for number, line in enumerate(path.read_bytes().splitlines(), 1):
        if not line.strip():
            continue
        where = f"{display_path(path)}, line {number}"
        try:
            song = json.loads(line)
            label = song.get("subgenre") or song["domain"]
            text = " ".join(f"{word} " * min(count, 1500) for word, count in song["words"].items())
        except (ValueError, KeyError, TypeError, AttributeError) as error:
            raise GenreDeskError(f"{where}: not a song with `words` and a `domain`") from error
        if label not in (taxonomy or bundled_taxonomy()):
            raise GenreDeskError(f"{where}: {label!r} is not a genre or a domain")
        group, source = str(song.get("group") or where), str(song.get("source", ""))
        examples.append(Example(lyrics_features(text), label, group, source, "lyrics"))
    readable = Counter(example.label for example in examples if example.features)
    songs = Counter(example.label for example in examples)
    return [
        e if 2 * readable[e.label] >= songs[e.label] else replace(e, features={}) for e in examples
    ]
