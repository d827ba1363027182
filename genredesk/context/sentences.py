"""A piece's context in plain words."""

from genredesk.context.evidence import Evidence, Related
from genredesk.context.nodes import genres_of
from genredesk.context.sources import NAMES, SOURCES
from genredesk.models.prediction import Prediction
from genredesk.taxonomy.genre_state import GenreState
from genredesk.taxonomy.tree import Taxonomy
from genredesk.wording import counted


def describe(own: Prediction, evidence: Evidence, state: GenreState) -> list[str]:
    """The first line sets the strongest context beside the content, so that a dispute shows."""
    genres = genres_of(state)
    others = (source for source in SOURCES if source is not NAMES)
    lines = [
        of_names(evidence, state),
        *(line for source in others for line in source.sentences(evidence, genres)),
        _pooled(evidence.artist, "by this artist", state.taxonomy),
        _pooled(evidence.album, "of its album", state.taxonomy),
    ]
    lines = [line for line in lines if line]
    return [beside_content(lines[0], own, state), *lines[1:]] if lines else []


def of_names(evidence: Evidence, state: GenreState) -> str:
    return " ".join(NAMES.sentences(evidence, genres_of(state)))


def beside_content(line: str, own: Prediction, state: GenreState) -> str:
    if not own.genre:
        return line
    genre = state.taxonomy.name(own.genre)
    agrees = line.endswith((f": {genre}.", f" means {genre}."))
    return f"{line} The music agrees." if agrees else f"{line} The music alone says {genre}."


def _pooled(related: Related, whose: str, taxonomy: Taxonomy) -> str:
    if not related.analysed:
        return ""
    by_node = dict(zip(*related.content, strict=True))
    genre = taxonomy.name(Prediction.of(by_node, taxonomy).genre or "")
    sound = "sounds" if related.analysed == 1 else "sound"
    return f"{counted(related.analysed, 'other piece')} {whose} {sound} most like {genre}."
