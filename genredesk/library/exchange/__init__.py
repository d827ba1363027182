"""Decisions out to other programs, and in from spreadsheets."""
