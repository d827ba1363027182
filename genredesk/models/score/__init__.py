"""The models of MIDI files, scores and charts."""
