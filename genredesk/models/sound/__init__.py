"""The judges of recordings."""
