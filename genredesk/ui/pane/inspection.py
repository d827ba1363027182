"""What the pane asks of a file. This runs in a worker, and so imports no Qt."""

import traceback
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from genredesk.errors import GenreDeskError
from genredesk.models.active import ModelChoice
from genredesk.models.prediction import Reason

if TYPE_CHECKING:
    from genredesk.analysis.pipeline import ScoreAnalysis


class Inspection(NamedTuple):
    genre: str | None  # that the reasons speak of
    reasons: list[Reason]
    analysis: "ScoreAnalysis | None"
    peaks: NDArray[np.float32] | None
    seconds: float
    start: float | None = None  # of a track in its disc image


def inspect(path: Path, number: int, model: ModelChoice) -> Inspection:
    from genredesk.workers.explain import explain_piece

    insight = explain_piece(path, number, model)
    peaks = None
    if insight.piece.sound is not None:
        from genredesk.readers.audio.decode import waveform_peaks

        peaks = waveform_peaks(path, track=insight.piece.track)
    genre, seconds = insight.prediction.genre, insight.piece.seconds or 0
    return Inspection(genre, insight.reasons, insight.analysis, peaks, seconds, insight.piece.start)


def call_each(calls: Sequence[Callable[[], Any]], heartbeat: Callable[[int], None]) -> list[Any]:
    """Each call's result, or its error in a form that can be sent back."""
    results = []
    for place, call in enumerate(calls):
        heartbeat(place)
        try:
            results.append(call())
        except GenreDeskError as error:
            results.append(GenreDeskError(str(error)))
        except Exception:
            results.append(RuntimeError(traceback.format_exc()))
    return results
