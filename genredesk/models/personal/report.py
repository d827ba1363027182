"""How a personal model did on the decisions, each judged without its album or artist."""

from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

from genredesk.models.prediction import Prediction
from genredesk.taxonomy.tree import Taxonomy, bundled_taxonomy

ENOUGH_EXAMPLES = 30
ENOUGH_GROUPS = 5
_WELL_KNOWN = 0.7  # the recall from which a bundled genre needs no more examples
_SLIP_CONFIDENCE = 0.6
_SLIP_ODDS = 20  # of the model's answer against the label


class HeldOutResult(NamedTuple):
    """One decided piece. A guess that agrees with any of its labels is given as `label`."""

    id: int
    label: str
    group: str
    before: str
    after: str
    confidence: float  # in `after`
    label_share: float  # the probability of all its labels

    @classmethod
    def of(
        cls,
        id: int,
        labels: Sequence[str],
        group: str,
        predictions: tuple[Prediction, Prediction],
        taxonomy: Taxonomy,
    ) -> "HeldOutResult":
        def agrees(answer: str) -> bool:
            return answer in labels or taxonomy.domain_of(answer) in labels

        label, after = labels[0], predictions[1]
        guesses = (one.genre or "" for one in predictions)
        old, new = (label if guess and agrees(guess) else guess for guess in guesses)
        share = sum(p for answer, p in after.probabilities.items() if agrees(answer))
        return cls(id, label, group, old, new, after.confidence, share)


class Tally(NamedTuple):
    genre: str
    examples: int
    groups: int  # albums or artists
    before: float  # the share of them that is right
    after: float

    @property
    def needs_more(self) -> bool:
        is_few = self.examples < ENOUGH_EXAMPLES or self.groups < ENOUGH_GROUPS
        return is_few and (self.genre not in bundled_taxonomy() or self.after < _WELL_KNOWN)


def tally(trials: Sequence[HeldOutResult], genre: str = "") -> Tally:
    return Tally(
        genre,
        len(trials),
        len({trial.group for trial in trials}),
        sum(trial.before == trial.label for trial in trials) / len(trials),
        sum(trial.after == trial.label for trial in trials) / len(trials),
    )


def by_genre(trials: Sequence[HeldOutResult]) -> list[Tally]:
    """The genre with most examples first."""
    counts = Counter(trial.label for trial in trials)
    return [
        tally([trial for trial in trials if trial.label == genre], genre)
        for genre, _ in counts.most_common()
    ]


def confusion(trials: Sequence[HeldOutResult], *, after: bool) -> Counter[tuple[str, str]]:
    """Pieces by label and guess."""
    return Counter((t.label, t.after if after else t.before) for t in trials)


def slips(trials: Sequence[HeldOutResult]) -> list[HeldOutResult]:
    """Labels that a fairly sure model all but rules out, the least likely first.

    Where it gets most of a label's pieces wrong, the fault is taken to be its own, unless it
    knew that genre before and the label is rare.
    """
    learned = {
        one.genre
        for one in by_genre(trials)
        if one.after >= 0.5 or (one.genre in bundled_taxonomy() and one.examples < 10)
    }
    doubted = [
        trial
        for trial in trials
        if trial.label in learned
        and trial.confidence >= max(_SLIP_CONFIDENCE, _SLIP_ODDS * trial.label_share)
    ]
    return sorted(doubted, key=lambda trial: trial.label_share / trial.confidence)
