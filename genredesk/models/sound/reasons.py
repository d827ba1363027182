"""Why a recording got its answer, in a listener's words."""

from typing import cast

from genredesk.features.storage import Features
from genredesk.models.ensemble import Ensemble
from genredesk.models.prediction import Reason
from genredesk.models.sound.member import SoundMember
from genredesk.piece import Piece
from genredesk.taxonomy.tree import bundled_taxonomy

_NEIGHBOURS = 10
_MARKED = 0.6  # standard deviations from the average recording

# For each trait: when it is low, when it is ordinary, and when it is high.
_WORDS = {
    "brightness": ("A dark, mellow sound", "The balance of bass and treble", "A bright sound"),
    "colours": ("One even colour of sound", "The mix of sound colours", "Many colours of sound"),
    "movement": ("Smooth, slowly changing tones", "How the tones move", "Busy, restless tones"),
    "dynamics": (
        "A dense, evenly loud texture",
        "The range from loud to soft",
        "An open texture, with space between the notes",
    ),
    "attacks": ("Soft attacks", "How the notes are struck", "Sharp, percussive attacks"),
    "unison": (
        "High and low parts that move apart",
        "How high and low parts move together",
        "Hits that span bass and treble",
    ),
    "pulse": ("A loose or free pulse", "The steadiness of the beat", "A strong, steady beat"),
    "swing": ("Straight sixteenths", "The tempo and how the beat divides", "A swung, triplet feel"),
    "pattern": (
        "A bass that seldom repeats itself",
        "The rhythmic pattern",
        "A repeating figure in the bass and drums",
    ),
    "tone": ("A noisy or distorted tone", "The mix of tone and noise", "Clear, ringing tones"),
    "sustain": ("Short or sliding notes", "How long the notes ring", "Long, held notes"),
    "tuning": ("Bent, spoken or unpitched sounds", "The intonation", "Notes at exact pitches"),
    "harmony": ("Harmony that stays in one place", "The harmonies", "Clear changes of chord"),
}


def reasons(model: Ensemble, features: Features, answer: str, piece: Piece) -> list[Reason]:
    member = cast(SoundMember, model.members["sound"])
    traits, levels, weights = model.contributions(features, answer)["sound"]
    found, encoder = [], 0.0
    for trait, level, weight in zip(traits, levels.tolist(), weights.tolist(), strict=True):
        if trait in _WORDS:
            words = _WORDS[trait][1 + (level > _MARKED) - (level < -_MARKED)]
            found.append(Reason(member.view, words, weight))
        else:
            encoder += weight
    if "encoder" in member.hears:
        found.append(Reason(member.view, "The encoder's impression of the whole", encoder))
    alike = member.neighbours(features, _NEIGHBOURS)
    if (agreeing := alike.count(model.classes.index(answer))) > len(alike) / 2:
        name = bundled_taxonomy().name(answer)
        text = f"{agreeing} of the {len(alike)} most similar recordings it knows are {name}"
        # This sums up all the traits, so it ranks with the strongest of them.
        found.append(Reason(member.view, text, max(abs(reason.weight) for reason in found)))
    return found
