"""The database: its connection, schema and history."""
