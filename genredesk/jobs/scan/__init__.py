"""Keeps the library up with the disk."""
