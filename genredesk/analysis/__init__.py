"""Music analysis of a score: its beats, keys, chords, melody and bass."""
