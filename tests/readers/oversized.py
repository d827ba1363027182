"""Inputs past each limit: the file's name, the limit, and what makes the file."""

import struct

from genredesk.readers import limits
from tests.readers import gpif_files, one_tune

NOTE = "<note><pitch><step>C</step><octave>4</octave></pitch><duration>1</duration></note>"
CHORD = "<Chord><durationType>64th</durationType><Note><pitch>60</pitch></Note></Chord>"


def abc(body):
    return f"X:1\nL:1/64\nK:C\n{body}\n"


def musicxml(bar, parts=1):
    return f"<score-partwise>{f'<part><measure>{bar}</measure></part>' * parts}</score-partwise>"


def musescore(bars):
    return f"<museScore><Score><Part><Staff/></Part><Staff>{bars}</Staff></Score></museScore>"


def mei(*layers):
    bars = "".join(f"<measure><staff><layer>{each}</layer></staff></measure>" for each in layers)
    return f"<mei><music><body>{bars}</body></music></mei>"


def ireal(chart):
    return f"irealbook://T=C=S=C=n={chart}"


def guitar_pro(bars, tracks):
    counts = struct.pack("<ii", len(one_tune.BARS), 1)
    head, _, rest = one_tune.SCORES["tune.gp3"].partition(counts)
    return head + struct.pack("<ii", bars, tracks) + rest[:3] + bytes(6000)


OVERSIZED = [
    ("size.musicxml", limits.FILE_BYTES, lambda: b" " * 64_000_001),
    ("size.abc", limits.TEXT_BYTES, lambda: b" " * 16_000_001),
    ("size.gp5", limits.GUITAR_PRO_BYTES, lambda: b" " * 2_000_001),
    ("zip.mxl", limits.UNPACKED_BYTES, lambda: one_tune.zipped({"a.xml": bytes(64_000_001)})),
    (
        "members.mscz",
        limits.ZIP_MEMBERS,
        lambda: one_tune.zipped(dict.fromkeys(map(str, range(10_001)), "")),
    ),
    ("nodes.musicxml", limits.XML_NODES, lambda: musicxml("<a/>" * 2_000_001)),
    ("parts.musicxml", limits.PARTS, lambda: musicxml(NOTE, parts=1001)),
    ("beats.musicxml", limits.BEATS, lambda: musicxml(NOTE.replace(">1<", ">1e9<"))),
    (
        "plays.musicxml",
        limits.PLAYS,
        lambda: musicxml(NOTE + '<barline><repeat times="999"/></barline>'),
    ),
    (
        "plays.mscx",
        limits.PLAYS,
        lambda: musescore("<Measure><endRepeat>999</endRepeat></Measure>"),
    ),
    (
        "notes.mscx",
        limits.NOTES,
        lambda: musescore(
            f"<Measure>{CHORD * 1000}</Measure>" + "<Measure><RepeatMeasure/></Measure>" * 1001
        ),
    ),
    (
        "notes.mei",
        limits.NOTES,
        lambda: mei('<note pname="c" dur="64"/>' * 1000, *["<mRpt/>"] * 1001),
    ),
    ("beats.mei", limits.BEATS, lambda: mei('<multiRest num="999999"/>')),
    ("notes.abc", limits.NOTES, lambda: abc("|:" + "C" * 11_000 + "|1-99C:|100C|]")),
    ("plays.abc", limits.PLAYS, lambda: abc("|:C|1-999D:|")),
    ("signs.abc", limits.PASSAGES, lambda: abc("C:|" * 20_001)),
    ("chords.abc", limits.MARKS, lambda: abc('"C"C' * 2100 + "|1-99C:|100C|]")),
    ("voices.abc", limits.PARTS, lambda: abc("".join(f"[V:{n}]C" for n in range(1001)))),
    ("tune.abc", limits.TUNE_CHARACTERS, lambda: abc("C" * 15_000_000)),
    ("lines.abc", limits.LINES, lambda: abc("C\n" * 7_000_000)),
    ("tunes.abc", limits.TUNES, lambda: abc("C") * 30_001),
    ("book.abc", limits.BOOK_NOTES, lambda: abc("C" * 9000 + "|1-99C:|100C|]") * 10),
    ("book-chords.abc", limits.BOOK_CHORDS, lambda: abc('"C"C' * 1900 + "|1-99C:|100C|]") * 3),
    ("fields.krn", limits.HUMDRUM_FIELDS, lambda: "**kern\n" + "4c " * 1_000_001),
    (
        "splits.krn",
        limits.PARTS,
        lambda: "**kern\n" + "".join("\t".join(["*^"] * 2**n) + "\n" for n in range(11)),
    ),
    ("song.cho", limits.TUNE_CHARACTERS, lambda: "[C]la" * 3_000_000),
    ("chorus.cho", limits.PLAYS, lambda: "{soc}\n[C]la\n{eoc}\n" + "{chorus}\n" * 101),
    ("songs.cho", limits.TUNES, lambda: "[C]la\n{ns}\n" * 30_001),
    ("chart.txt", limits.TUNE_CHARACTERS, lambda: ireal("C |" * 5_000_000)),
    ("fields.txt", limits.TUNES, lambda: ireal("=" * 15_000_000)),
    ("copies.txt", limits.MARKS, lambda: ireal("C," * 1000 + "|x" * 300)),
    ("size.gpx", limits.UNPACKED_BYTES, lambda: b"BCFZ\xff\xff\xff\x7f" + bytes(100)),
    ("bars.gp", limits.GUITAR_PRO_BARS, lambda: gpif_files.score([("", [])] * 5001)),
    (
        "beats.gp",
        limits.GUITAR_PRO_BEATS,
        lambda: gpif_files.score([("", [gpif_files.beat([])] * 257)]),
    ),
    ("bars.gp3", limits.GUITAR_PRO_BARS, lambda: guitar_pro(2**30, 1)),
    ("tracks.gp3", limits.GUITAR_PRO_CELLS, lambda: guitar_pro(1000, 500)),
]


def write(path, make):
    data = make()
    path.write_bytes(data.encode() if isinstance(data, str) else data)
    return path
