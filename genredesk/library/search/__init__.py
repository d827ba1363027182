"""Queries, and the rows that they select."""
