"""The formats there are, and how a file's name and first bytes tell them apart."""

import re
from typing import NamedTuple

from genredesk.readers import limits

HEAD_BYTES = 32_768
_USUAL_SIGN_BYTES = 1024


class Format(NamedTuple):
    module: str  # in this package; it has `read(data)`
    extensions: str
    size: limits.Limit
    magic: bytes = b""  # a pattern for the first bytes
    sign: str = ""  # a pattern found near the start of the text


MIDI = Format("midi.smf", "mid midi kar rmi smf midi2", limits.MIDI_BYTES, rb"MThd|RIFF....RMID")
LYRICS = Format("lyrics", "lrc", limits.TEXT_BYTES)
RECORDING = Format(
    "audio.recording",
    "mp3 mp2 flac ogg oga opus spx m4a m4b mp4 aac alac wav aif aiff aifc wma asf ape wv mpc"
    " tak tta ofr ofs dsf dff ac3 eac3 mka au caf"
    " webm weba m4p m4r aax rf64 w64 bwf",
    limits.FILE_BYTES,
    rb"ID3[\2-\4]|fLaC|OggS|(?:RIFF|RF64|BW64)....WAVE|caff\0\x01|FORM....AIF|....ftyp",
)
MUSICXML = Format(
    "musicxml.score",
    "musicxml mxl",
    limits.FILE_BYTES,
    sign=r"<(?:\w{1,20}:)?score-(?:part|time)wise\b",
)
MUSESCORE = Format("musescore", "mscz mscx", limits.FILE_BYTES, sign=r"<museScore\b")
CHORDPRO = Format(
    "chordpro",
    "cho crd chopro chord chordpro",
    limits.TEXT_BYTES,
    sign=r"^ ?\{(?i:title|t|start_of_\w+|soc)[:} ]",
)
GPIF = Format(
    "guitarpro.gpif", "gp gpx", limits.FILE_BYTES, rb"BCF[SZ]|PK\x03\x04.{26}Content/", r"<GPIF\b"
)
FORMATS = (
    MIDI,
    RECORDING,
    LYRICS,
    MUSICXML,
    MUSESCORE,
    Format("mei", "mei", limits.FILE_BYTES, sign=r"<(?:mei:)?mei(?:Corpus)?[\s>]"),
    Format("guitarpro.binary", "gp3 gp4 gp5", limits.GUITAR_PRO_BYTES, rb".FICHIER GUITAR"),
    GPIF,
    Format("ireal", "irealb irealbook", limits.TEXT_BYTES, sign=r"irealb(?:ook)?://"),
    Format("kern", "krn kern", limits.TEXT_BYTES, sign=r"^(?:\*\*\S{1,40}\s{1,8})*\*\*kern\b"),
    Format(
        "abc.tunes",
        "abc",
        limits.TEXT_BYTES,
        sign=r"^%abc|^ {0,8}X: {0,4}\d.*\n(?:.*\n){0,40}? {0,8}K:",
    ),
    CHORDPRO,
)
BY_EXTENSION = {extension: known for known in FORMATS for extension in known.extensions.split()}
_BY_MAGIC = [(re.compile(known.magic, re.DOTALL), known) for known in FORMATS if known.magic]

# Most files with these extensions are not music: their content decides.
SHARED_EXTENSIONS = frozenset({"xml", "html", "htm", "txt", "pro"})

_TO_MUSICXML = "open it in {0} and export it as MusicXML or MIDI"
_UNREAD = {
    "sib": ("Sibelius", _TO_MUSICXML),
    "mus musx": ("Finale", _TO_MUSICXML),
    "dorico": ("Dorico", _TO_MUSICXML),
    "cap capx": ("Capella", _TO_MUSICXML),
    "nwc": ("NoteWorthy Composer", "open it in {0} and export it as MIDI"),
    "ly": ("LilyPond", "add a \\midi block and use the MIDI file that {0} then writes"),
    "sgu mgu sg1 sg2 sg3 sg4 mg1 mg2 mg3 mg4": ("Band-in-a-Box", _TO_MUSICXML),
    "pdf": (
        "PDF",
        "export the score as MusicXML from the program that made it, or scan it with music"
        " recognition software such as Audiveris",
    ),
}
HOW_TO_EXPORT = {
    extension: f"{name} files are not read: {advice.format(name)}"
    for extensions, (name, advice) in _UNREAD.items()
    for extension in extensions.split()
}


def by_magic(head: bytes) -> Format | None:
    return next((known for magic, known in _BY_MAGIC if magic.match(head)), None)


def by_text(head: bytes, expected: Format | None = None) -> Format | None:
    if expected and _find_sign(expected, _plain(head[:_USUAL_SIGN_BYTES])):
        return expected
    text = _plain(head)
    # The earliest sign decides, since one format may quote another.
    found = [(sign.start(), known) for known in FORMATS if (sign := _find_sign(known, text))]
    if found:
        return min(found)[1]
    from genredesk.readers.notation.chord_lines import is_chord_sheet  # it brings in numpy

    lines = head.replace(b"\0", b"").decode("utf-8-sig", "ignore").splitlines()
    return CHORDPRO if is_chord_sheet(lines) else None


def _plain(head: bytes) -> str:
    """Every sign is ASCII, which reads alike in all encodings once UTF-16's zeros are gone."""
    text = head.replace(b"\0", b"").decode("ascii", "ignore")
    return text.replace("\r\n", "\n").replace("\r", "\n").replace("\t", " ")


def _find_sign(known: Format, text: str) -> re.Match[str] | None:
    return re.search(known.sign, text, re.MULTILINE) if known.sign else None
