"""The tags of a recording: reading them, and changing the genre and no other byte."""
