"""Chord recognition."""
