"""From a piece to its features."""

from genredesk.analysis.stepping import Steps, finish
from genredesk.features.storage import Features
from genredesk.piece import Piece


def extract(piece: Piece) -> Features:
    return finish(extraction_steps(piece))


def extraction_steps(piece: Piece) -> Steps[Features]:
    """Everything the piece offers as evidence; empty if there is too little music to judge."""
    features: Features = {}
    if piece.sound is not None:
        from genredesk.features.sound.extract import sound_features

        features |= sound_features(piece.sound)
    if piece.parts or piece.chords:
        from genredesk.features.score.extract import score_steps

        features |= yield from score_steps(piece)
        yield
    if piece.lyrics:
        from genredesk.features.lyrics import lyrics_features

        features |= lyrics_features(piece.lyrics)
    return features
