"""The pane's opening lines: what GenreDesk says of a piece, and what is amiss with it."""

from genredesk.library.search.browse import Row
from genredesk.taxonomy.tree import Taxonomy
from genredesk.wording import percent


def verdict(piece: Row, taxonomy: Taxonomy) -> tuple[str, str]:
    """A headline, and a sentence on how far to trust it."""
    if piece.error:
        return "Unreadable", ""
    if piece.genre is None:
        if piece.waiting:
            return "Waiting to be analysed", ""
        return "Too little music to judge", "You can still give it a genre below."
    guess = f"The best guess is {taxonomy.name(piece.genre)}, at {percent(piece.confidence)}."
    if piece.suggestion is None or taxonomy.nodes[piece.suggestion].too_broad:
        return "Not sure", guess
    headline = f"{taxonomy.name(piece.suggestion)}, {percent(piece.suggestion_confidence)} sure"
    return headline, "" if piece.suggestion == piece.genre else guess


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
