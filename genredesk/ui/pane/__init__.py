"""The side pane: the selected piece, its probabilities, its reasons and its tags."""
