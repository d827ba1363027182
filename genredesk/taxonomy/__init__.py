"""The tree of genres, and the words that name its nodes."""
