"""Weighs a piece's content with its names, tags, album and artist, and the person's decisions."""
