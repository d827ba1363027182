"""The SQLite library: pieces, predictions, decisions and their history."""
