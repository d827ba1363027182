"""One module for each kind of tag block that can hold a genre."""
