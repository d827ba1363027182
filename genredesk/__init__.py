"""GenreDesk: genres, with an honest confidence and its reasons, for music libraries."""

# Imports and scans make many lasting objects, and Python's own threshold collects again and again.
GC_THRESHOLD = 20_000
