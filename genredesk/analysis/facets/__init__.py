"""What a librarian finds a piece by, beside its genre: credits, key, metre, medium and form."""
