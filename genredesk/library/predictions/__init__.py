"""Predictions as stored, and the suggestions made from them and their context."""
