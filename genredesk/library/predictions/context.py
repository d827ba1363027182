"""What the library knows of a piece beside its content: its tag, its album and its artist.

Each kind multiplies the odds of the answers it speaks for. No corpus calibrates the factors, so
they are far below what a usually right tag would earn, and together they are capped: they settle
a doubt, and cannot make a suggestion against what the content is sure of.
"""

from collections.abc import Mapping
from typing import NamedTuple

from genredesk.models.prediction import Prediction, Vote
from genredesk.taxonomy.tree import Taxonomy

TAG_ODDS = 5.0
ALBUM_ODDS = 4.0
ALBUM_HEARD_ODDS = 1.5  # the model errs alike on the tracks of one album
ARTIST_ODDS = 5.0
MOST_ODDS = 9.0


class Evidence(NamedTuple):
    """All by slug. A tag that GenreDesk wrote from its own suggestion is in none of them."""

    tags: tuple[str, ...]  # the file's own
    album: dict[str, int]  # its other tracks, as a person decided them or else as tagged
    album_heard: dict[str, float]  # their content's best guesses, as summed confidence
    artist: dict[str, int]  # a person's decisions on the artist's other pieces


def weigh(own: Prediction, evidence: Evidence, taxonomy: Taxonomy) -> Prediction:
    """The prediction to show. With no opinion from the content, evidence alone makes none."""
    tags, album, heard, artist = (
        _support(counts, taxonomy, doubt)
        for counts, doubt in (
            (dict.fromkeys(evidence.tags, 1), 0),
            (evidence.album, 1),
            (evidence.album_heard, 2),
            (evidence.artist, 1),
        )
    )
    views = {"tag": tags, "album": album or heard, "artist": artist}
    votes = {view: _vote(support) for view, support in views.items() if support}
    if own.genre is None or not votes:
        return own
    tag_odds = _odds(tags, TAG_ODDS, own, taxonomy)
    album_odds = _odds(album, ALBUM_ODDS, own, taxonomy)
    # An album is tagged in one go, so its tags and the file's are one witness, not two.
    odds = {a: max(tag_odds.get(a, 1), album_odds.get(a, 1)) for a in tag_odds | album_odds}
    for support, most in (heard, ALBUM_HEARD_ODDS), (artist, ARTIST_ODDS):
        for answer, factor in _odds(support, most, own, taxonomy).items():
            odds[answer] = min(odds.get(answer, 1) * factor, MOST_ODDS)
    weights = {answer: p * odds.get(answer, 1) for answer, p in own.probabilities.items()}
    total = sum(weights.values())
    probabilities = {answer: weight / total for answer, weight in weights.items()}
    return Prediction.of(probabilities, taxonomy, own.votes | votes)


def describe(evidence: Evidence, taxonomy: Taxonomy) -> list[str]:
    """One sentence for each kind of evidence that the piece has."""

    def counted(counts: Mapping[str, int]) -> str:
        ranked = sorted(counts.keys() & _slugs(taxonomy), key=lambda slug: (-counts[slug], slug))
        return ", ".join(f"{taxonomy.name(slug)} ({counts[slug]})" for slug in ranked[:3])

    heard = _support(evidence.album_heard, taxonomy, 0)
    lines = {
        "Its own tag means": ", ".join(taxonomy.name(s) for s in evidence.tags if s in taxonomy),
        "Other tracks of its album are": counted(evidence.album),
        "The rest of its album sounds most like": heard and taxonomy.name(_vote(heard).answer),
        "You filed this artist under": counted(evidence.artist),
    }
    return [f"{opening} {genres}" for opening, genres in lines.items() if genres]


def _slugs(taxonomy: Taxonomy) -> set[str]:
    return set(taxonomy.nodes)


def _support(counts: Mapping[str, float], taxonomy: Taxonomy, doubt: float) -> dict[str, float]:
    """Each slug's share, from 0 to 1, as if `doubt` more pieces had said something else."""
    total = sum(counts.values()) + doubt
    return {slug: n / total for slug, n in counts.items() if n > 0 and slug in taxonomy}


def _vote(support: dict[str, float]) -> Vote:
    return Vote(*max(support.items(), key=lambda item: item[1]))


def _odds(
    support: dict[str, float], most: float, own: Prediction, taxonomy: Taxonomy
) -> dict[str, float]:
    """A domain speaks for all its genres, and a genre for its domain where answers stop there."""
    odds: dict[str, float] = {}
    for named, share in support.items():
        slug = taxonomy.genre_of(named)
        answers = [slug, *taxonomy.genres_of(slug)] if slug in taxonomy.domains else [slug]
        if slug in taxonomy.genres and slug not in own.probabilities:
            answers = [taxonomy.domain_of(slug)]
        for answer in answers:
            odds[answer] = odds.get(answer, 1) + (most - 1) * share
    return odds
