"""The pane's opening lines: what GenreDesk says of a piece, and what is amiss with it."""

from genredesk.library.labels.decisions import Origin
from genredesk.library.search.browse import Row
from genredesk.taxonomy.tree import Taxonomy
from genredesk.ui.table.columns import genre_names
from genredesk.wording import percent


def verdict(piece: Row, taxonomy: Taxonomy) -> tuple[str, str]:
    """A headline, and a sentence on how far to trust it."""
    if piece.error:
        return "Unreadable", ""
    if piece.genres and piece.origin != Origin.ACCEPTED:
        return _decided(piece, taxonomy)
    if piece.genre is None:
        if piece.waiting:
            return "Waiting to be analysed", ""
        return "Too little music to judge", "You can still give it a genre below."
    guess = _best_guess(piece.genre, piece.confidence, taxonomy)
    if piece.suggestion is None or taxonomy.nodes[piece.suggestion].too_broad:
        return "Not sure", guess
    headline = f"{taxonomy.name(piece.suggestion)}, {percent(piece.suggestion_confidence)} sure"
    return headline, "" if piece.suggestion == piece.genre else guess


def _decided(piece: Row, taxonomy: Taxonomy) -> tuple[str, str]:
    headline = f"{', '.join(genre_names(piece.genres, taxonomy))}, as you decided"
    return headline, _best_guess(piece.genre, piece.confidence, taxonomy) if piece.genre else ""


def _best_guess(genre: str, confidence: float, taxonomy: Taxonomy) -> str:
    return f"The best guess is {taxonomy.name(genre)}, at {percent(confidence)}."


def troubles(piece: Row) -> list[str]:
    lines = [f"This file could not be read: {piece.error}."] if piece.error else []
    if piece.offline:
        lines.append(
            "The file is not where it was. Connect its drive and rescan, or relocate its folder "
            "from the Library menu. Your decision is kept."
        )
    if piece.write_error:
        lines.append(f"Its genre was not written: {piece.write_error}.")
    return lines
