"""Dialogs. They open without blocking, and act through the session."""
