"""Writes decisions into files' genre tags."""
