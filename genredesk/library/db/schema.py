"""What the library's tables hold. `migrations` makes them.

Every piece has one row, of the same id, in `pieces` (what the file says), `suggestions` (what
is shown of the prediction) and `decisions` (what the person said). These are kept narrow, since
searches scan them; bulky values live in `predictions` and `features`. A list of slugs is stored
between commas, as ",bop,bossa,", so that `instr` can test it. A `_key` column is folded text.
The columns that describe a piece follow from `library.fields.registry`.
"""

APPLICATION_ID = int.from_bytes(b"GnDk")

# The columns that history can restore, by table, in the order in which a redo sets them.
JOURNALLED = {
    "genres": ("name", "domain", "merged_into", "active", "listing"),
    "house_list": ("name", "since", "is_locked"),
    "mapped_tags": ("slugs",),
    "folders": ("is_root",),
    "pieces": ("folder_id", "removed"),
    "trusted": ("is_trusted",),
    "corrections": ("corrected",),
    "decisions": ("genres", "tags", "note", "words", "origin", "scope"),
    "albums": ("genres",),
    "artists": ("genres",),
}
