"""A piece's `analysis` names each group of features with its version, in place of one number."""

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from sqlite_utils import Database


def upgrade(db: "Database") -> None:
    db.execute(
        """UPDATE pieces SET analysis = CASE
            WHEN error NOTNULL AND kind IN ('', 'recording')
                THEN 'encoder:1 lyrics:1 score:1 sound:1'
            WHEN kind != 'recording' THEN 'lyrics:1 score:1'
            ELSE iif(analysis = '1+encoder', 'encoder:1 ', '')
                || iif(lyrics_hash, 'lyrics:1 ', '') || 'sound:1'
        END WHERE analysis IN ('1', '1+encoder')"""
    )
