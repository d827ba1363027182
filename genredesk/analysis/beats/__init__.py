"""Beat tracking and metre."""
