"""What can be said of a recording in a musician's words, beside the training set's recordings."""

import numpy as np

from genredesk.array_types import Floats, Mask
from genredesk.features.sound.descriptors import DESCRIPTORS

# For each descriptor: when it is low, and when it is high.
_PHRASES = {
    "brightness": ("A dark, mellow sound", "A bright sound"),
    "bass": ("Little deep bass", "Heavy bass"),
    "dynamics": ("A dense, evenly loud texture", "An open texture, with space between the notes"),
    "attacks": ("Soft attacks", "Sharp, percussive attacks"),
    "pulse": ("A loose or free pulse", "A strong, steady beat"),
    "swing": ("Straight sixteenths", "A swung or triplet feel"),
    "pattern": ("", "A repeating figure in the bass and drums"),
    "tone": ("A noisy tone, from drums or distortion", "Clear, ringing tones"),
    "sustain": ("Few held notes", "Long, held notes"),
    "tuning": ("Bent, spoken or unpitched sounds", "Notes at exact pitches"),
    "harmony": ("", "Clear changes of chord"),
}
# Beats a minute. Beyond these a listener may well count half or twice as many.
_TEMPOS = ((88, 104), (112, 132), (132, 150))
_TEMPO_PHRASE = "A steady tempo of about {tempo:.0f} beats a minute"

FACTS = (
    *(low for low, _ in _PHRASES.values()),
    *(high for _, high in _PHRASES.values()),
    *[_TEMPO_PHRASE] * len(_TEMPOS),
)
_COLUMNS = [DESCRIPTORS.index(name) for name in _PHRASES]
_PULSE, _TEMPO = DESCRIPTORS.index("pulse"), DESCRIPTORS.index("tempo")
_NEEDS_A_BEAT = np.isin(FACTS, [*_PHRASES["swing"], _TEMPO_PHRASE])


def quartiles(descriptors: Floats) -> Floats:
    """(3, DESCRIPTORS): what counts as low, as usual and as high."""
    return np.quantile(descriptors, [0.25, 0.5, 0.75], axis=0)


def facts(descriptors: Floats, limits: Floats) -> Mask:
    """From (recordings, DESCRIPTORS) and `quartiles` to (recordings, FACTS)."""
    low, usual, high = limits
    tempo, (slowest, fastest) = descriptors[:, [_TEMPO]], np.transpose(_TEMPOS)
    found = np.hstack(
        [
            (descriptors < low)[:, _COLUMNS],
            (descriptors > high)[:, _COLUMNS],
            (tempo >= slowest) & (tempo < fastest),
        ]
    )
    has_beat = descriptors[:, [_PULSE]] > usual[_PULSE]
    return found & (has_beat | ~_NEEDS_A_BEAT) & (np.array(FACTS) != "")


def phrase(fact: int, descriptors: Floats) -> str:
    return FACTS[fact].format(tempo=descriptors[_TEMPO])
