"""The formats there are, and how a file's name and first bytes tell them apart."""

import re
from typing import NamedTuple

from genredesk.readers import limits

HEAD_BYTES = 8192
_CHORD = r"[A-G][#b]?(?:m|maj|dim|sus|add)?\d?(?:/[A-G][#b]?)?"


class Format(NamedTuple):
    module: str  # in this package; it has `read(data)`
    extensions: str
    size: limits.Limit
    magic: bytes = b""  # a pattern for the first bytes
    sign: str = ""  # a pattern found near the start of the text


MIDI = Format("midi", "mid midi kar rmi smf midi2", limits.FILE_BYTES, rb"MThd|RIFF....RMID")
LYRICS = Format("lyrics", "lrc", limits.TEXT_BYTES)
RECORDING = Format(
    "recording",
    "mp3 mp2 flac ogg oga opus spx m4a m4b mp4 aac alac wav aif aiff aifc wma asf ape wv mpc"
    " tak tta ofr ofs dsf dff ac3 eac3 mka au caf",
    limits.FILE_BYTES,
    rb"ID3[\2-\4]|fLaC|OggS|RIFF....WAVE|FORM....AIF|....ftyp",
)
MUSICXML = Format(
    "musicxml", "musicxml mxl", limits.FILE_BYTES, sign=r"<(?:\w{1,20}:)?score-(?:part|time)wise\b"
)
MUSESCORE = Format("musescore", "mscz mscx", limits.FILE_BYTES, sign=r"<museScore\b")
FORMATS = (
    MIDI,
    RECORDING,
    LYRICS,
    MUSICXML,
    MUSESCORE,
    Format("mei", "mei", limits.FILE_BYTES, sign=r"<(?:mei:)?mei(?:Corpus)?[\s>]"),
    Format("guitarpro", "gp3 gp4 gp5", limits.GUITAR_PRO_BYTES, rb".FICHIER GUITAR"),
    Format("ireal", "irealb irealbook", limits.TEXT_BYTES, sign=r"irealb(?:ook)?://"),
    Format("kern", "krn kern", limits.TEXT_BYTES, sign=r"^(?:\*\*\S{1,40}\s{1,8})*\*\*kern\b"),
    Format("abc", "abc", limits.TEXT_BYTES, sign=r"^%abc|^X: ?\d+[^\0]{0,2000}?^K:"),
    Format(
        "chordpro",
        "cho crd chopro chord chordpro",
        limits.TEXT_BYTES,
        sign=r"^ ?\{(?i:title|t|start_of_\w+|soc)[:} ]"
        rf"|(?:\[{_CHORD}\][^\[]{{1,200}}){{4}}"
        rf"|(?:^ {{0,80}}{_CHORD}(?: {{1,80}}{_CHORD}){{1,20}} {{0,80}}\n.{{0,200}}\n\n?){{2}}",
    ),
)
BY_EXTENSION = {extension: known for known in FORMATS for extension in known.extensions.split()}

# Most files with these extensions are not music: their content decides.
SHARED_EXTENSIONS = frozenset({"xml", "html", "htm", "txt", "pro"})

_TO_MUSICXML = "open it in {0} and export it as MusicXML or MIDI"
_UNREAD = {
    "sib": ("Sibelius", _TO_MUSICXML),
    "mus musx": ("Finale", _TO_MUSICXML),
    "dorico": ("Dorico", _TO_MUSICXML),
    "cap capx": ("Capella", _TO_MUSICXML),
    "nwc": ("NoteWorthy Composer", "open it in {0} and export it as MIDI"),
    "gp gpx": ("Guitar Pro 6 and later", "export it as Guitar Pro 5, MusicXML or MIDI"),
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
    return next((f for f in FORMATS if f.magic and re.match(f.magic, head, re.DOTALL)), None)


def by_text(head: bytes) -> Format | None:
    # Every sign is ASCII, which reads alike in all encodings once UTF-16's zeros are gone.
    text = re.sub(r"\r\n?", "\n", head.replace(b"\0", b"").decode("ascii", "ignore"))
    found = ((f.sign and re.search(f.sign, text, re.MULTILINE), f) for f in FORMATS)
    # The earliest sign decides, since one format may quote another.
    return min(((sign.start(), f) for sign, f in found if sign), default=(0, None))[1]
