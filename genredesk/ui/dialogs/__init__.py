"""Dialogs. They open without blocking, and act through the desk."""
