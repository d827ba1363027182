"""Which pieces the library holds, and where their files are."""
