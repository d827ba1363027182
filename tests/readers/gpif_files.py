"""Writes the XML and the container of Guitar Pro 6 and later."""

import struct

TUNING = "40 45 50 55 59 64"
SECTOR = 4096


def properties(**values):
    each = (f'<Property name="{name}"><V>{value}</V></Property>' for name, value in values.items())
    return f"<Properties>{''.join(each)}</Properties>"


def fretted(pitch):
    return properties(String=4, Fret=pitch - 59)


def beat(notes, rhythm="<NoteValue>Quarter</NoteValue>", more=""):
    return notes, rhythm, more


def score(bars, head="", track=""):
    """Each bar is the content of its <MasterBar>, and its beats."""
    lists = {name: [] for name in ("Bar", "Voice", "Beat", "Note", "Rhythm")}

    def listed(name, content):
        lists[name].append(f'<{name} id="{len(lists[name])}">{content}</{name}>')
        return str(len(lists[name]) - 1)

    def named(name, contents):
        return f"<{name}s>{' '.join(listed(name, each) for each in contents)}</{name}s>"

    def written(notes, rhythm, more):
        return f'<Rhythm ref="{listed("Rhythm", rhythm)}"/>{more}{named("Note", notes)}'

    masters = ""
    for master, beats in bars:
        voice = named("Beat", [written(*each) for each in beats])
        masters += f"<MasterBar>{master}{named('Bar', [named('Voice', [voice])])}</MasterBar>"
    body = "".join(f"<{name}s>{''.join(items)}</{name}s>" for name, items in lists.items())
    tracks = f"<Tracks><Track>{track}{properties(Tuning=TUNING)}</Track></Tracks>"
    return f"<GPIF>{head}{tracks}<MasterBars>{masters}</MasterBars>{body}</GPIF>"


def gpx(xml):
    data = xml.encode()
    sectors = range(2, 3 + len(data) // SECTOR)
    entry = struct.pack(f"<I127s9xI4x{len(sectors)}I", 2, b"score.gpif", len(data), *sectors)
    disk = b"BCFS" + bytes(SECTOR) + entry.ljust(SECTOR, b"\0") + data
    bits, at = "", 0
    while at < len(disk):
        if (found := disk.rfind(disk[at : at + 12], max(at - 4000, 0), at)) >= 0:
            bits += "11100" + f"{at - found:012b}"[::-1] + f"{len(disk[at : at + 12]):012b}"[::-1]
            at += 12
        else:
            bits += f"010{disk[at]:08b}"
            at += 1
    bits += "0" * (-len(bits) % 8)
    return b"BCFZ" + struct.pack("<I", len(disk)) + int(bits, 2).to_bytes(len(bits) // 8, "big")
