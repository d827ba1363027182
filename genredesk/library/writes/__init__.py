"""The journal of writes to files, which makes them undoable and safe from crashes."""
