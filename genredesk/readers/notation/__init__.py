"""What the readers of written music share."""
