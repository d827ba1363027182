"""`genredesk words`."""

from itertools import chain, count
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from genredesk.cli.support import output
from genredesk.errors import GenreDeskError, UnreadableError
from genredesk.paths import display_path

if TYPE_CHECKING:
    from genredesk.analysis.pipeline import ScoreAnalysis
    from genredesk.piece import Piece

_SHOWN_MELODY_WORDS = 48


@click.command("words")
@click.argument("files", nargs=-1, required=True, type=click.Path(readable=False, path_type=Path))
@click.option(
    "--midi",
    type=click.Path(path_type=Path),
    help="Also save the melody and chords as a MIDI lead sheet: in this file, or in this folder.",
)
@output.json_option
def words_command(files: tuple[Path, ...], midi: Path | None, as_json: bool) -> None:
    """Show the key, chord words and melody words heard in scores."""
    failed = False
    saved: set[Path] = set()
    for path in files:
        pieces = _pieces(path)
        for number, piece in enumerate(pieces):
            label = output.piece_label(path, number, len(pieces) > 1)
            fields: dict[str, Any] = {"path": display_path(path), "piece": number}
            try:
                analysis = _analysis(piece)
                fields |= _fields(piece, analysis)
                if midi:
                    name = f"{path.stem} {number}" if len(pieces) > 1 else path.stem
                    alone = len(files) == len(pieces) == 1
                    _save(piece, analysis, _target(midi, name, alone, saved))
            except GenreDeskError as error:
                failed, fields["error"] = True, str(error)
                output.tell(f"{label}: {error}")
            if as_json:
                output.say_json(fields)
            elif not fields["error"]:
                _show(label, fields)
    raise SystemExit(int(failed))


def _pieces(path: Path) -> "list[Piece]":
    from genredesk.piece import Kind, Piece
    from genredesk.readers import read_pieces

    try:
        return read_pieces(path, sound=False)
    except UnreadableError as error:
        return [Piece(Kind.SCORE, error=str(error))]


def _analysis(piece: "Piece") -> "ScoreAnalysis":
    from genredesk.analysis.pipeline import analyse
    from genredesk.piece import Kind

    if piece.error:
        raise UnreadableError(piece.error)
    if piece.kind in (Kind.RECORDING, Kind.LYRICS):
        raise GenreDeskError("chord words and melody words come only from scores and MIDI files")
    return analyse(piece)


def _target(midi: Path, name: str, alone: bool, saved: set[Path]) -> Path:
    """In a folder, pieces of one name are numbered."""
    if not midi.is_dir():
        if not alone:
            raise click.UsageError("With several pieces, --midi takes a folder that exists.")
        return midi
    marks = chain([""], (f" {copy}" for copy in count(2)))
    target = next(t for mark in marks if (t := midi / f"{name} lead sheet{mark}.mid") not in saved)
    saved.add(target)
    return target


def _save(piece: "Piece", analysis: "ScoreAnalysis", target: Path) -> None:
    from genredesk.analysis.lead_sheet import is_lead_sheet, save_lead_sheet

    if target.exists() and not is_lead_sheet(target):
        raise GenreDeskError(f"{display_path(target)} is another file, so it was not replaced")
    save_lead_sheet(analysis, piece.title, target)


def _fields(piece: "Piece", analysis: "ScoreAnalysis") -> dict[str, Any]:
    import numpy as np

    from genredesk.features.score.words import melody_word_name, melody_words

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
