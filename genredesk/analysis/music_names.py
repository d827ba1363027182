"""What musicians call things. Each tuple is indexed by the number that features store."""

import numpy as np

from genredesk.piece import QUALITIES

INTERVALS = (
    *("unison", "minor second", "major second", "minor third", "major third", "fourth"),
    *("tritone", "fifth", "minor sixth", "major sixth", "minor seventh", "major seventh", "octave"),
)
SOLFA = ("do", "di", "re", "me", "mi", "fa", "fi", "sol", "le", "la", "te", "ti")
CHORD_TONES = (
    *("root", "flat ninth", "ninth", "minor third", "major third", "eleventh"),
    *("flat fifth", "fifth", "flat thirteenth", "sixth", "minor seventh", "major seventh"),
)
SIXTEENTHS = tuple(
    f"{part}beat {beat}"
    for beat in range(1, 5)
    for part in ("", "the 'e' of ", "the 'and' of ", "the 'a' of ")
)
NOTE_VALUES = {
    "thirty-second notes": 1 / 8,
    "sixteenth triplets": 1 / 6,
    "sixteenth notes": 1 / 4,
    "eighth triplets": 1 / 3,
    "eighth notes": 1 / 2,
    "quarter triplets": 2 / 3,
    "dotted eighths": 3 / 4,
    "quarter notes": 1,
    "dotted quarters": 3 / 2,
    "half notes": 2,
    "dotted halves": 3,
    "whole notes": 4,
    "notes held past the bar": 8,
}
_values = np.array(list(NOTE_VALUES.values()))
NOTE_VALUE_EDGES = np.sqrt(_values[1:] * _values[:-1])

# Transcribers differ most in extensions, so chords are also counted by family and by triad.
CHORD_FAMILIES = {
    "major triads": ("maj", "sus2"),
    "minor triads": ("min",),
    "dominant sevenths": ("7", "aug7", "9", "13"),
    "major sevenths and sixths": ("maj7", "maj6", "maj9"),
    "minor sevenths and sixths": ("min7", "min6", "minmaj7", "min9", "min11"),
    "half-diminished chords": ("hdim7",),
    "diminished chords": ("dim", "dim7"),
    "suspended chords": ("sus4", "7sus4", "11"),
    "augmented chords": ("aug",),
    "power chords": ("5",),
}
FAMILY_OF_QUALITY = np.array(
    [[q in family for family in CHORD_FAMILIES.values()].index(True) for q in QUALITIES]
)
# 0 is major, 1 minor and 2 diminished.
TRIAD_OF_QUALITY = np.array(
    [(3 in quality.intervals) + (6 in quality.intervals) for quality in QUALITIES.values()]
)

# General MIDI programs that sound alike, by the first program of each run.
_INSTRUMENT_RUNS = {
    0: "piano",
    4: "electric piano",
    6: "harpsichord",
    7: "clavinet",
    8: "bells and mallets",
    11: "vibraphone",
    12: "bells and mallets",
    16: "electric organ",
    19: "church organ",
    21: "accordion",
    22: "harmonica",
    23: "accordion",
    24: "nylon guitar",
    25: "steel guitar",
    26: "jazz guitar",
    27: "clean electric guitar",
    28: "muted guitar",
    29: "overdriven guitar",
    30: "distorted guitar",
    32: "double bass",
    33: "electric bass",
    35: "fretless bass",
    36: "slap bass",
    38: "synth bass",
    40: "violin",
    41: "low strings",
    44: "string section",
    45: "pizzicato strings",
    46: "harp",
    47: "timpani",
    48: "string section",
    50: "synth strings",
    52: "voices",
    55: "orchestra hits",
    56: "trumpet",
    57: "trombone and tuba",
    59: "trumpet",
    60: "horn",
    61: "brass section",
    62: "synth brass",
    64: "saxophone",
    68: "oboe and bassoon",
    71: "clarinet",
    72: "flute",
    74: "recorder and whistle",
    80: "synth lead",
    88: "synth pad",
    96: "synth effects",
    104: "folk instruments",
    105: "banjo",
    106: "folk instruments",
    110: "violin",
    111: "folk instruments",
    112: "tuned percussion",
    119: "sound effects",
}
INSTRUMENTS = tuple(dict.fromkeys(_INSTRUMENT_RUNS.values()))
INSTRUMENT_OF_PROGRAM = np.repeat(
    [INSTRUMENTS.index(name) for name in _INSTRUMENT_RUNS.values()],
    np.diff([*_INSTRUMENT_RUNS, 128]),
)
