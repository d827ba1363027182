"""Performers and composers: the spellings of their names, and what music they are known for."""
