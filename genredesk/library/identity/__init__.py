"""A piece is its music, and its path only a clue: which row a file's music belongs to."""
