"""`genredesk words`."""

from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from genredesk.cli import output
from genredesk.errors import UnreadableError
from genredesk.paths import display_path

if TYPE_CHECKING:
    from genredesk.analysis.pipeline import ScoreAnalysis
    from genredesk.piece import Piece

_SHOWN_MELODY_WORDS = 48


@click.command("words")
@click.argument("files", nargs=-1, required=True, type=click.Path(readable=False, path_type=Path))
@output.json_option
def words_command(files: tuple[Path, ...], as_json: bool) -> None:
    """Show the key, chord words and melody words heard in scores."""
    failed = False
    for path in files:
        pieces = list(_pieces(path))
        for number, piece in enumerate(pieces):
            label = output.piece_label(path, number, len(pieces) > 1)
            fields = {"path": display_path(path), "piece": number, **piece}
            if fields["error"]:
                failed = True
                output.tell(f"{label}: {fields['error']}")
            if as_json:
                output.say_json(fields)
            elif not fields["error"]:
                _show(label, fields)
    raise SystemExit(int(failed))


def _pieces(path: Path) -> Iterator[dict[str, Any]]:
    from genredesk.piece import Kind
    from genredesk.readers import read_pieces

    try:
        pieces = read_pieces(path, sound=False)
    except UnreadableError as error:
        yield {"error": str(error)}
        return
    for piece in pieces:
        if piece.error:
            yield {"error": piece.error}
        elif piece.kind in (Kind.RECORDING, Kind.LYRICS):
            yield {"error": "chord words and melody words come only from scores and MIDI files"}
        else:
            yield _fields(piece)


def _fields(piece: "Piece") -> dict[str, Any]:
    import numpy as np

    from genredesk.analysis.pipeline import analyse
    from genredesk.features.score.words import melody_word_name, melody_words

    analysis = analyse(piece)
    melody = analysis.melody
    keys = analysis.keys if melody or analysis.chords else []
    key_beats = analysis.file_beats(np.array([beat for beat, _ in keys])).round(4).tolist()
    return {
        "title": piece.title,
        "key": str(analysis.key) if keys else None,
        "keys": [{"beat": b, "key": str(key)} for b, (_, key) in zip(key_beats, keys, strict=True)],
        "metre": f"{analysis.metre.numerator}/{analysis.metre.denominator}"
        if piece.timed
        else None,
        "tempo": analysis.tempo and round(analysis.tempo, 1),
        "chords": _chords(analysis),
        "chords_written": analysis.chords_written,
        "melody_track": melody.track if melody else None,
        "melody_channel": melody.channel if melody else None,
        "melody_words": list(map(melody_word_name, melody_words(melody))) if melody else [],
        "lyrics": piece.lyrics,
        "warnings": piece.warnings,
        "error": None,
    }


def _chords(analysis: "ScoreAnalysis") -> list[dict[str, Any]]:
    import numpy as np

    from genredesk.features.score.words import chord_name, chord_word_name, chord_words

    chords = [chord for chord in analysis.chords if chord.root is not None]
    beats = analysis.file_beats(np.array([chord.beat for chord in chords])).round(4).tolist()
    return [
        {
            "beat": beat,
            "name": chord_name(chord, analysis.key_at(chord.beat)),
            "root": chord.root,
            "quality": chord.quality,
            "bass": chord.bass,
            "word": chord_word_name(code),
        }
        for beat, chord, code in zip(beats, chords, chord_words(analysis), strict=True)
    ]


def _show(label: str, fields: dict[str, Any]) -> None:
    import shutil
    import textwrap

    keys = [
        f"{key['key']} from beat {key['beat']:g}" if place else key["key"]
        for place, key in enumerate(fields["keys"])
    ]
    source = [
        f"{name} {number}"
        for name in ("track", "channel")
        if (number := fields[f"melody_{name}"]) is not None
    ]
    melody = fields["melody_words"]
    if (more := len(melody) - _SHOWN_MELODY_WORDS) > 0:
        melody = [*melody[:_SHOWN_MELODY_WORDS], f"and {more:,} more"]
    lines = {
        "key": ", ".join(keys),
        "metre": fields["metre"],
        "tempo": fields["tempo"] and f"{fields['tempo']:.0f}",
        "chords": " ".join(chord["name"] for chord in fields["chords"]) or "none",
        "chord words": " ".join(chord["word"] for chord in fields["chords"]),
        "melody": ", ".join(source),
        "melody words": " ".join(melody) or "none",
        "warnings": "; ".join(fields["warnings"]),
    }
    output.say(f"{label}  {fields['title']}".rstrip())
    width = max(shutil.get_terminal_size().columns - 16, 30)
    for name, text in lines.items():
        for place, line in enumerate(textwrap.wrap(text or "", width, break_on_hyphens=False)):
            output.say(f"  {'' if place else name:14}{line}")
