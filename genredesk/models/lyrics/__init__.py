"""The judges of lyrics."""
