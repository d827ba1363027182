"""Short views of a piece, for assertions."""

from genredesk.piece import NOTE_NAMES, QUALITIES


def notes_of(piece, part=0):
    """As (onset, duration, pitch)."""
    found = piece.parts[part]
    rows = zip(found.onsets, found.durations, found.pitches, strict=True)
    return [(round(float(at), 3), round(float(beats), 3), int(key)) for at, beats, key in rows]


def pitches_of(piece, part=0):
    return piece.parts[part].pitches.tolist()


def name_of(chord):
    if chord.root is None:
        return "N.C."
    bass = "" if chord.bass is None else "/" + NOTE_NAMES[chord.bass]
    return NOTE_NAMES[chord.root] + QUALITIES[chord.quality].suffix + bass


def chords_of(piece):
    return " ".join(map(name_of, piece.chords))


def timed_chords_of(piece):
    return [(chord.beat, name_of(chord)) for chord in piece.chords]
