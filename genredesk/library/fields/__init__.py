"""The fields that describe a piece, each declared once."""
