"""Fingerprints: small summaries that stay alike when a piece is edited or saved in another form."""
