"""The JSON fields of a piece, as `classify`, `list` and `export` give them."""

from typing import TYPE_CHECKING, Any

from genredesk.models.prediction import Prediction
from genredesk.paths import display_path

if TYPE_CHECKING:  # `classify` opens no library, and should not wait for one to be imported
    from genredesk.library.search.browse import Row


def prediction_fields(
    prediction: Prediction, suggestion: str | None, style: str | None = None
) -> dict[str, Any]:
    """`style` is the prediction's, if it is sure."""
    ranked = sorted(prediction.probabilities.items(), key=lambda pair: -pair[1])
    return {
        "domain": prediction.domain,
        "domain_confidence": round(prediction.domain_confidence, 6),
        "genre": prediction.genre,
        "confidence": round(prediction.confidence, 6),
        "suggestion": suggestion,
        "style": style,
        "style_confidence": round(prediction.style_confidence, 6) if style else None,
        "probabilities": {slug: round(probability, 9) for slug, probability in ranked},
    }


def piece_fields(row: "Row", prediction: Prediction | None) -> dict[str, Any]:
    return {
        "path": display_path(row.path),
        "piece": row.number,
        **row.fields,
        **prediction_fields(prediction or Prediction(), row.suggestion, row.style),
        "file_genres": row.file_genres,
        "genres": row.genres,
        "origin": row.origin,
        "tags": row.tags,
        "note": row.note,
        "offline": row.offline,
        "copy_group": row.copy_group,
        "warnings": row.warnings,
        "write_error": row.write_error,
        "error": row.error,
    }
