"""The table of pieces."""
