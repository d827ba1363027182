"""The tags of a recording, whatever its container."""

from genredesk.readers.tags.fields import Tags, read_tags
from genredesk.readers.tags.fingerprint import sound_hash

__all__ = ["Tags", "read_tags", "sound_hash"]
