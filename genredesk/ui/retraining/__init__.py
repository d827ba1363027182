"""Retraining in the window: its commands, its report and the list of models."""
