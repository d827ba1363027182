"""The long work that the window and the command line share."""
