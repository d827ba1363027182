"""The features of recordings."""
