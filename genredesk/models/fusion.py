"""One answer from the models of several media."""

import numpy as np

from genredesk.array_types import Floats
from genredesk.models.media import MEDIA
from genredesk.models.prediction import Prediction
from genredesk.taxonomy.tree import Taxonomy

# The power to which a supporting model's odds are raised. At 1 the media would be independent
# evidence, but a song that sounds unlike its genre often reads unlike it too.
SUPPORT = 0.8


def fuse(
    by_medium: dict[str, Prediction], taxonomy: Taxonomy, support: float = SUPPORT
) -> Prediction:
    """The model of the music leads and sets the possible answers; the others shift its odds."""
    leader, *supporters = (by_medium[name] for name in sorted(by_medium, key=[*MEDIA].index))
    answers = list(leader.by_node)
    shares = np.array(list(leader.by_node.values()))
    votes = dict(leader.votes)
    for supporter in supporters:
        shares = _shifted(shares, _odds(supporter, answers, taxonomy) ** support)
        votes |= supporter.votes
    shares /= shares.sum()
    return Prediction.of(dict(zip(answers, shares.tolist(), strict=True)), taxonomy, votes)


def _odds(supporter: Prediction, answers: list[str], taxonomy: Taxonomy) -> Floats:
    """Its word on a node holds for all that is under it. NaN where it was never taught one."""
    known = supporter.probabilities
    said = [next((known[n] for n in taxonomy.lineage(a) if n in known), np.nan) for a in answers]
    return np.array(said) + 1e-4


def _shifted(shares: Floats, odds: Floats) -> Floats:
    """Probability moves only among the answers that the supporter knows.

    Lyrics that know nothing of hymns or art song must not turn a Schubert score into pop.
    """
    taught, shifted = ~np.isnan(odds), shares.copy()
    if shares[taught].any():
        shifted[taught] *= odds[taught] / np.average(odds[taught], weights=shares[taught])
    return shifted
