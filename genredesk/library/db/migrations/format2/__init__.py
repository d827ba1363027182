"""Format 1 to format 2: one module for each topic, run in order of name, in one transaction.

A module defines `upgrade(db: sqlite_utils.Database)`. Its SQL may call `fold`. It does not import
`connection`, and it does not `transform` a table that has triggers, as that would drop them.
"""
