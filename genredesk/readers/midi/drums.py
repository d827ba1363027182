"""Which channels of a MIDI file play drums, under General MIDI 1 and 2, GS and XG."""

import re

from genredesk.readers.midi.chunks import SYSEX

DRUM_CHANNEL = 9
_GS_PART_MODE = re.compile(rb"\x42\x12\x40([\x10-\x1f])\x15([\x00-\x02])")
_GS_PART_CHANNELS = (9, *range(9), *range(10, 16))
_XG_PART_MODE = re.compile(rb"\x43[\x10-\x1f]\x4c\x08([\x00-\x0f])\x07([\x00-\x05])")
_XG_ON = b"\x4c\x00\x00\x7e\x00\xf7"
_GM2_ON = b"\x09\x03\xf7"
_GM2_DRUMS, _GM2_MELODY = 120, 121
_XG_KITS = (126, 127)
# A control change, and those that follow it under its running status, with their delta times.
_CONTROLS = re.compile(
    rb"([\xb0-\xbf])(?<=[\x00-\x7f].)((?:[\x00-\x7f]{2}[\x81-\xff]?[\x00-\x7f]){1,64})", re.DOTALL
)
_BANK_SELECT = re.compile(rb"(?:[\x00-\x7f]{2}[\x81-\xff]?[\x00-\x7f])*?\x00([\x78\x79\x7e\x7f])")


def drum_channels(tracks: list[bytes]) -> set[int]:
    """A channel's mode may be set in any track. Banks mean drums only in the mode that says so."""
    exclusive = b"".join(track for track in tracks if SYSEX in track)
    is_drum = {DRUM_CHANNEL: True}
    for part, mode in _GS_PART_MODE.findall(exclusive):
        is_drum[_GS_PART_CHANNELS[part[0] & 0x0F]] = bool(mode[0])
    for part, mode in _XG_PART_MODE.findall(exclusive):
        is_drum[part[0]] = bool(mode[0])
    banks = dict.fromkeys(_XG_KITS, True) if _XG_ON in exclusive else {}
    if _GM2_ON in exclusive:
        banks |= {_GM2_DRUMS: True, _GM2_MELODY: False}
    for status, controls in _CONTROLS.findall(b"".join(tracks)) if banks else ():
        if (bank := _BANK_SELECT.match(controls)) and bank[1][0] in banks:
            is_drum[status[0] & 0x0F] = banks[bank[1][0]]
    return {channel for channel, drums in is_drum.items() if drums}
