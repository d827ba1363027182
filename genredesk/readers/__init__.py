"""Files in, pieces out: one module a format. Readers know no genre."""
