"""The features of MIDI files, scores and charts."""
