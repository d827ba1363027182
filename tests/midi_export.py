"""Saves a piece as MIDI the way a notation program does: chord symbols become block chords."""

import io

import mido

from genredesk.piece import QUALITIES


def voiced(chord):
    """A bass note under a close voicing around middle C."""
    steps = {*QUALITIES[chord.quality].intervals, *chord.tensions}
    bass = 36 + (chord.root if chord.bass is None else chord.bass)
    return [bass, *sorted(53 + (chord.root + step - 53) % 12 for step in steps)]


def as_midi(piece, *, ticks=480, semitones=0, chords=True):
    def track(events):
        events.sort(key=lambda event: (round(event[0] * ticks), event[1].type == "note_on"))
        times = [round(beat * ticks) for beat, _ in events]
        return mido.MidiTrack(
            message.copy(time=now - before)
            for (_, message), now, before in zip(events, times, [0, *times], strict=False)
        )

    def notes(rows, channel, program):
        events = [(0, mido.Message("program_change", channel=channel, program=program))]
        for onset, duration, pitch, velocity in rows:
            note = {
                "channel": channel,
                "note": min(max(pitch + semitones * (channel != 9), 0), 127),
            }
            events.append((onset, mido.Message("note_on", velocity=max(velocity, 1), **note)))
            events.append((onset + max(duration, 1 / ticks), mido.Message("note_off", **note)))
        return track(events)

    conductor = [
        (beat, mido.MetaMessage("time_signature", numerator=top, denominator=bottom))
        for beat, top, bottom in piece.metres
        if top < 256 and bottom.bit_count() == 1
    ]
    conductor += [
        (beat, mido.MetaMessage("set_tempo", tempo=min(mido.bpm2tempo(tempo), 0xFFFFFF)))
        for beat, tempo in piece.tempos
    ]
    tracks = [track(conductor)]
    for place, part in enumerate(piece.parts):
        columns = part.onsets, part.durations, part.pitches, part.velocities
        rows = zip(*(column.tolist() for column in columns), strict=True)
        tracks.append(notes(rows, 9 if part.is_drum else place % 8, part.program or 0))
    if chords and piece.chords:
        ends = [*(chord.beat for chord in piece.chords[1:]), piece.length]
        rows = [
            (chord.beat, end - chord.beat, pitch, 80)
            for chord, end in zip(piece.chords, ends, strict=True)
            if chord.root is not None and end > chord.beat
            for pitch in voiced(chord)
        ]
        tracks.append(notes(rows, 8, 0))
    saved = io.BytesIO()
    mido.MidiFile(ticks_per_beat=ticks, tracks=tracks).save(file=saved)
    return saved.getvalue()
