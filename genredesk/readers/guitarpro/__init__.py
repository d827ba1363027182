"""Guitar Pro: the binary files of versions 3 to 5, and the XML of later ones."""
