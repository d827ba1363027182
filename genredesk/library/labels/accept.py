"""Turning sure suggestions into decisions in bulk."""

from dataclasses import dataclass

from genredesk.library.db import history
from genredesk.library.db.connection import Library
from genredesk.library.db.values import Ids, id_list
from genredesk.library.identity import doubts
from genredesk.library.labels.decisions import Origin
from genredesk.library.predictions import suggestions
from genredesk.library.search.lists import contradicts_tag, disagrees
from genredesk.wording import ACCEPT_CAUSES

_LEAST = "iif(s.is_backed, min(?2, ?3), ?2)"
_ANSWER = f"iif(s.confidence >= {_LEAST}, s.genre, s.domain)"
_CONFIDENCE = f"iif(s.confidence >= {_LEAST}, s.confidence, s.domain_confidence)"
_IS_STYLED = "?4 AND s.style > '' AND s.style_confidence >= ?2"
_DECIDED = f"iif({_IS_STYLED}, s.style, {_ANSWER})"
_CHANCE = f"iif({_IS_STYLED}, s.style_confidence, {_CONFIDENCE})"
_UNDECIDED = (
    "decisions t CROSS JOIN suggestions s ON s.id = t.id CROSS JOIN pieces p ON p.id = t.id"
    " WHERE t.id IN (SELECT value FROM json_each(?1)) AND +t.genres = '' AND NOT p.removed"
    " AND p.error ISNULL"
)


@dataclass(frozen=True)
class Preview:
    count: int
    expected_wrong: float  # the sum of each accepted answer's chance of being wrong
    by_genre: dict[str, int]
    # Those left for review, by cause:
    unsure: int
    too_broad: int  # sure only of a domain that says too little as a tag
    disagreeing: int
    unknown_tag: int  # the file names a genre that the library does not know

    @property
    def left(self) -> int:
        return self.unsure + self.too_broad + self.disagreeing + self.unknown_tag


def preview(
    library: Library,
    ids: Ids,
    min_confidence: float | None = None,
    styles: bool = False,
    backed: float | None = None,
) -> Preview:
    """What `accept` would do."""
    suggestions.refresh(library)
    least = _least(library, min_confidence, backed)
    groups = library.rows(
        f"SELECT {_verdict(library)}, {_DECIDED}, count(*), total(1 - {_CHANCE})"
        f" FROM {_UNDECIDED} GROUP BY 1, 2 ORDER BY 3 DESC",
        [id_list(ids), *least, styles],
    )
    accepted = {answer: count for verdict, answer, count, _ in groups if verdict == "accept"}
    left = {
        cause: sum(count for verdict, _, count, _ in groups if verdict == cause)
        for cause in ACCEPT_CAUSES
    }
    wrong = sum(wrong for verdict, _, _, wrong in groups if verdict == "accept")
    return Preview(sum(accepted.values()), wrong, accepted, **left)


def accept(
    library: Library,
    ids: Ids,
    min_confidence: float | None = None,
    styles: bool = False,
    backed: float | None = None,
) -> int:
    """Accepts in one batch, and counts the pieces. No decision is ever replaced.

    With `styles`, a piece whose style is as sure is decided as that, and not as its genre.
    `backed` stands for `min_confidence` where a well-known name or the tag backs the answer. With
    neither, the library's thresholds hold.
    """
    suggestions.refresh(library)
    least = _least(library, min_confidence, backed)
    lower = f" ({least[1]:.0%} if backed)" * (least[1] < least[0])
    with history.batch(library, "accept", f"Accept suggestions from {least[0]:.0%}{lower}"):
        return history.change(
            library,
            "decisions",
            {"genres": f"',' || {_DECIDED} || ','", "origin": f"'{Origin.ACCEPTED}'"},
            f"{_UNDECIDED} AND {_verdict(library)} = 'accept'",
            [id_list(ids), *least, styles],
        )


def _least(library: Library, least: float | None, backed: float | None) -> tuple[float, float]:
    if least is None:
        return library.threshold, suggestions.backed_threshold(library)
    return least, least if backed is None else backed


def _verdict(library: Library) -> str:
    everything = library.genre_state.all
    library.define("domain_of", everything.domain_of)
    library.define("is_too_broad", lambda slug: everything.nodes[slug].too_broad)
    return f"""CASE
        WHEN {disagrees(library.threshold)} THEN 'disagreeing'
        WHEN s.genre = '' OR {_CONFIDENCE} < {_LEAST} OR {doubts.IN_DOUBT} THEN 'unsure'
        -- A tag needs a second witness: a name, a decision, or the sound once it is analysed.
        WHEN p.tag_slugs > '' AND p.analysis = '' AND NOT s.tag_support THEN 'unsure'
        WHEN p.tag_unknown THEN 'unknown_tag'
        WHEN is_too_broad({_ANSWER}) THEN 'too_broad'
        WHEN p.tag_slugs > '' AND {contradicts_tag(_ANSWER, "domain_of(" + _ANSWER + ")")}
            THEN 'disagreeing'
        ELSE 'accept' END"""
