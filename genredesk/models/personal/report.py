"""How a personal model did on the decisions, each judged without its album or artist."""

from collections import Counter
from collections.abc import Collection, Sequence
from typing import NamedTuple

from genredesk.models.prediction import Prediction
from genredesk.taxonomy.tree import Taxonomy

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
    is_novel: bool = False  # the bundled model does not know the label

    @classmethod
    def of(
        cls,
        id: int,
        labels: Sequence[str],
        group: str,
        predictions: tuple[Prediction, Prediction],
        taxonomy: Taxonomy,
        novel: Collection[str],
    ) -> "HeldOutResult":
        def agrees(answer: str) -> bool:
            return any(taxonomy.is_within(answer, label) for label in labels)

        def guess(one: Prediction) -> str:
            """A style counts only against a label that is one."""
            wants_style = one.style and any(label in taxonomy.styles for label in labels)
            is_likely = one.style_confidence > one.confidence / 2
            return (one.style if wants_style and is_likely else one.genre) or ""

        label, after = labels[0], predictions[1]
        old, new = (label if one and agrees(one) else one for one in map(guess, predictions))
        share = sum(p for answer, p in after.by_node.items() if agrees(answer))
        return cls(id, label, group, old, new, after.class_probability, share, label in novel)


class Tally(NamedTuple):
    genre: str
    examples: int
    groups: int  # albums or artists
    before: float  # the share of them that is right
    after: float
    is_novel: bool = False  # the bundled model does not know the genre

    @property
    def needs_more(self) -> bool:
        is_few = self.examples < ENOUGH_EXAMPLES or self.groups < ENOUGH_GROUPS
        return is_few and (self.is_novel or self.after < _WELL_KNOWN)


def tally(results: Sequence[HeldOutResult], genre: str = "") -> Tally:
    return Tally(
        genre,
        len(results),
        len({result.group for result in results}),
        sum(result.before == result.label for result in results) / len(results),
        sum(result.after == result.label for result in results) / len(results),
        bool(genre) and any(result.is_novel for result in results),
    )


def by_genre(results: Sequence[HeldOutResult]) -> list[Tally]:
    """The genre with most examples first."""
    of_label: dict[str, list[HeldOutResult]] = {}
    for result in results:
        of_label.setdefault(result.label, []).append(result)
    tallies = [tally(some, genre) for genre, some in of_label.items()]
    return sorted(tallies, key=lambda one: -one.examples)


def confusion(results: Sequence[HeldOutResult], *, after: bool) -> Counter[tuple[str, str]]:
    """Pieces by label and guess."""
    return Counter((t.label, t.after if after else t.before) for t in results)


def suspect_labels(results: Sequence[HeldOutResult]) -> list[HeldOutResult]:
    """Labels that a fairly sure model all but rules out, the least likely first.

    Where it gets most of a label's pieces wrong, the fault is taken to be its own, unless it
    knew that genre before and the label is rare.
    """
    learned = {
        one.genre
        for one in by_genre(results)
        if one.after >= 0.5 or (not one.is_novel and one.examples < 10)
    }
    doubted = [
        result
        for result in results
        if result.label in learned
        and result.confidence >= max(_SLIP_CONFIDENCE, _SLIP_ODDS * result.label_share)
    ]
    return sorted(doubted, key=lambda result: result.label_share / result.confidence)
