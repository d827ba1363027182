"""Made-up tunes in a few styles, and a library stocked with them by the real bundled model."""

import random

from genredesk.library.active_model import active_model
from genredesk.library.catalogue import folders
from genredesk.library.catalogue.ingest import Writer
from genredesk.library.predictions import suggestions
from genredesk.library.search import browse
from genredesk.stored_paths import absolute
from genredesk.workers.extraction import Source
from genredesk.workers.tasks import Read

SCALE = ["D", "E", "F", "G", "A", "B", "c", "d", "e", "f", "g", "a"]


def _walk(chance, steps):
    place = 5
    while True:
        place = min(max(place + chance.choice(steps), 0), len(SCALE) - 1)
        yield SCALE[place]


def _jig(chance):
    notes = _walk(chance, [-2, -1, -1, 1, 1, 2])
    bars = ["".join(next(notes) for _ in range(6)) for _ in range(14)]
    parts = ("|".join(bars[start : start + 7]) for start in (0, 7))
    return "M:6/8\nL:1/8\nK:D\n" + "".join(f"|:{part}|d3 d2A:|" for part in parts)


def _lament(chance):
    notes, chords = _walk(chance, [-4, -3, 0, 3, 5]), ["Dm", "Eb", "Gm", "Bbm", "Adim"]
    bars = (
        f'"{chance.choice(chords)}"{next(notes)}3 _{next(notes)} z {next(notes)}5'
        for _ in range(32)
    )
    return "M:5/4\nL:1/8\nK:Dm\n" + "|".join(bars)


def _standard(chance):
    notes = _walk(chance, [-2, -1, 1, 3])
    turns = [["Dm7", "G7", "Cmaj7", "A7"], ["Em7", "A7", "Dm7", "G7"], ["Gm7", "C7", "F6", "Fm6"]]
    chords = [chord for _ in range(8) for chord in chance.choice(turns)]
    bars = (f'"{chord}"{next(notes)}2 {next(notes)}2 {next(notes)}4' for chord in chords)
    return "M:4/4\nL:1/8\nK:C\n" + "|".join(bars)


STYLES = {"jig": _jig, "lament": _lament, "standard": _standard}


def write_tunes(folder, style, count):
    folder.mkdir(parents=True, exist_ok=True)
    paths = [folder / f"{style}-{number:02}.abc" for number in range(count)]
    for path in paths:
        path.write_text(f"X:1\nT:{path.stem}\n{STYLES[style](random.Random(path.name))}\n")
    return paths


def read_all(model, paths):
    """A work hands back what it had no time for, so it is asked until it has done them all."""
    sources, readings = [Source(absolute(path), True, "stamp") for path in paths], []
    while len(readings) < len(sources):
        readings += Read(model)(sources[len(readings) :], lambda _: None)
    return readings


def add_tunes(library, style, count, **fields):
    """Adds tunes to the library without a pool, and gives their ids. `fields` stand for tags."""
    paths = write_tunes(library.path.parent / "music", style, count)
    readings = read_all(active_model(library.path), paths)
    for reading in readings:
        for name, value in fields.items():
            if name in reading.pieces[0].fields:
                reading.pieces[0].fields[name] = value
            else:
                setattr(reading.pieces[0], name, value)
    Writer(library).store(readings)
    suggestions.refresh(library)
    return [int(folders.ids_at(library, path)[0]) for path in paths]


def guesses(library, ids):
    return [row.genre for row in browse.rows(library, ids)]
