"""Learns and keeps a library's personal models."""
