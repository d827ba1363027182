"""How far a decision reaches, and what an undecided piece inherits from its album or artist.

A decision on an album or artist is copied to its pieces, whose `decisions.scope` says so, and is
kept in `albums.genres` or `artists.genres` for the pieces that arrive later.
"""

from enum import StrEnum


class DecisionScope(StrEnum):
    """From the narrowest, which wins. A piece's own decision is stored with an empty scope."""

    PIECE = "piece"
    ALBUM = "album"
    ARTIST = "artist"


SPLIT_OFF = "apart"  # the scope of an undecided piece that is not like its album or artist
NO_GENRES = ","  # the genres of an undecided album that is not like its artist

# SQL over p (pieces) and d (decisions): a list of slugs, or empty text.
INHERITED = (
    f"iif(d.genres > '' OR d.scope = '{SPLIT_OFF}', '', coalesce(nullif(coalesce("
    "(SELECT nullif(genres, '') FROM albums WHERE id = p.album_id),"
    f" (SELECT genres FROM artists WHERE id = p.artist_id)), '{NO_GENRES}'), ''))"
)
# SQL over p: a quick test that spares most pieces the two look-ups above.
MAY_INHERIT = (
    "(+p.album_id IN (SELECT id FROM albums WHERE genres > '')"
    " OR +p.artist_id IN (SELECT id FROM artists WHERE genres > ''))"
)
