"""The title, artist and words of a MIDI or karaoke file."""

import re
from typing import NamedTuple

from genredesk.text import decode_text

_TEXT, _NAME, _LYRIC = b"\x01", b"\x03", b"\x05"
# A meta event follows the last byte of a delta time, which tells it from 0xFF in other data.
_TEXT_EVENT = re.compile(rb"\xff(?<=[\x00-\x7f]\xff)([\x01\x03\x05])([\x01-\x7f])")
_CONTROL_BYTES = bytes(set(range(32)) - set(b"\t\n\r"))
_LINE_BREAK = re.compile(rb"[/\\\r\n]+")
_NO_TITLE = re.compile(
    rb"(?i)\W*(untitled|unnamed|no ?name|new song|song|seq(uence)?|winjammer demo|soft karaoke|"
    rb"melody|piano|staff|instrument|unknown|sample custom template|"
    rb"(tempo|control|conductor|master)? ?(track)?|midi( export)?)[\W\d]*"
)
_CREDIT = re.compile(rb"(?i)copyright|(^|[ \xc2])\xa9|\(c\)|\w@\w|www\.|http|(sequenced|edited) by")
# Text events are words, even without a karaoke header, if one track has this many short ones.
_FEWEST_SYLLABLES = 60
_LONGEST_MEAN_SYLLABLE = 8


class Texts(NamedTuple):
    title: str
    artist: str
    lyrics: str


def read_texts(tracks: list[bytes], *, first_name_is_title: bool) -> Texts:
    found = [_texts_by_type(track) for track in tracks]
    titles = [text[2:] for track in found for text in track[_TEXT] if text.startswith(b"@T")]
    if not titles and found and first_name_is_title:
        names = found[0][_NAME][:1]
        titles = [name for name in names if not (_NO_TITLE.fullmatch(name) or _CREDIT.search(name))]
    versions = [track[_LYRIC] for track in found]
    for track in found:
        syllables = [text for text in track[_TEXT] if not text.startswith(b"@")]
        if any(text.startswith(b"@T") for text in track[_TEXT]) or _are_sung(syllables):
            versions.append(syllables)
    words = _LINE_BREAK.sub(b"\n", _join_syllables(max(versions, key=len, default=[])))
    # Decoded together, as a title alone is too short to tell its encoding.
    lines = [b" ".join(line.split()) for line in [*titles, b"", b""][:2]]
    raw = b"\n".join([*lines, words]).translate(None, _CONTROL_BYTES)
    title, artist, lyrics = [*(decode_text(raw) if raw.strip() else "").split("\n", 2), "", ""][:3]
    return Texts(title, artist, lyrics.strip())


def _texts_by_type(track: bytes) -> dict[bytes, list[bytes]]:
    texts: dict[bytes, list[bytes]] = {_TEXT: [], _NAME: [], _LYRIC: []}
    for match in _TEXT_EVENT.finditer(track):
        start = match.end()
        texts[match[1]].append(track[start : start + track[start - 1]])
    return texts


def _are_sung(texts: list[bytes]) -> bool:
    return _FEWEST_SYLLABLES <= len(texts) >= sum(map(len, texts)) / _LONGEST_MEAN_SYLLABLE


def _join_syllables(syllables: list[bytes]) -> bytes:
    """Most files space their words; the others end a syllable with a hyphen to go on."""
    joined = b"".join(syllables)
    if joined.count(b" ") * 10 < len(syllables) and joined.isascii():
        return b" ".join(syllables).replace(b"- ", b"")
    return joined
