"""What the context says of a piece or of a group of pieces, in sentences and as one guess."""

from collections import Counter

from genredesk.context import sentences
from genredesk.library.db.connection import Library
from genredesk.library.db.values import IN_IDS, Ids, id_list
from genredesk.library.predictions import related
from genredesk.library.predictions.store import content_by_node, decode
from genredesk.models.prediction import Prediction

MOST_READ = 200  # pieces of a group


def explain(library: Library, id: int) -> list[str]:
    """A line for each thing that is known of the piece beside its content; the names' first."""
    state = library.genre_state
    own = decode(library.value("SELECT own FROM predictions WHERE id = ?", [int(id)]), state)
    evidence = related.gather(library, [id]).get(int(id))
    return sentences.describe(own, evidence, state) if evidence else []


def name_says(library: Library, ids: Ids) -> str:
    """What the names of most of these pieces say, and the music beside them; "" if none is known.

    "Brahms, 1833 to 1897: Romantic. The music alone says Baroque."
    """
    state, ids = library.genre_state, list(ids)[:MOST_READ]
    said = Counter(sentences.of_names(one, state) for one in related.gather(library, ids).values())
    names = max(said, key=said.__getitem__, default="")
    return names and sentences.beside_content(names, _mean(library, ids, "own"), state)


def pooled_guess(library: Library, ids: Ids) -> Prediction:
    """The mean of the pieces' shown predictions: its confidence is the share expected to fit."""
    return _mean(library, list(ids)[:MOST_READ], "coalesce(shown, own)")


def _mean(library: Library, ids: Ids, column: str) -> Prediction:
    state, sums = library.genre_state, Counter[str]()
    sql = f"SELECT {column} FROM predictions WHERE id {IN_IDS}"
    for (text,) in library.rows(sql, [id_list(ids)]):
        sums.update(content_by_node(text, state))
    if not (total := sum(sums.values())):
        return Prediction()
    return Prediction.of({slug: share / total for slug, share in sums.items()}, state.taxonomy)
