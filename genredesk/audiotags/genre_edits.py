"""Works out the edits that give a file its new genres, or its old ones back."""

import re
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from typing import NamedTuple

from genredesk.audiotags import layout
from genredesk.audiotags.blocks import APE_TAGGED, Recording, load_recording
from genredesk.audiotags.formats.ape import Ape
from genredesk.audiotags.formats.asf import Attributes
from genredesk.audiotags.formats.id3 import DsfId3, Id3v1, Id3v2, fits_id3v1
from genredesk.audiotags.formats.mp4 import ItemList
from genredesk.audiotags.formats.riff import chunk_homes
from genredesk.audiotags.formats.vorbis import FlacComments, OggComments
from genredesk.audiotags.layout import Container, Source
from genredesk.audiotags.read import genres_by_block
from genredesk.audiotags.tag_block import Edit, Size, TagBlock, UnwritableError, damaged

DEFAULT_SEPARATOR = ";"

_OWN_HOMES: dict[Container, Callable[[Source], TagBlock]] = {
    Container.FLAC: FlacComments,
    Container.OGG: OggComments,
    Container.MP4: ItemList,
    Container.ASF: Attributes,
    Container.DSF: DsfId3,
}
_LONGEST_FRAME = 1729  # bytes of MPEG audio
# Other containers begin with a word, or as Matroska or an MPEG program stream does.
_SIGNATURE = re.compile(rb"[.A-Za-z]{2}[0-9A-Za-z]|\x1aE\xdf\xa3|\x00\x00\x01")
_STREAMS = {Container.MPEG, Container.TRUE_AUDIO, Container.AAC, Container.AC3}

# A home's genre fields, each with its place among all fields; None where the file lacks the home.
Placed = list[tuple[int, bytes]] | None


class Snapshot(NamedTuple):
    """A file's genre, exactly."""

    texts: dict[str, list[str]]  # by kind of block, the most trusted first; none is empty
    fields: dict[str, Placed]  # by home

    @property
    def genres(self) -> list[str]:
        return next(iter(self.texts.values()), [])

    @property
    def blocks(self) -> list[str]:
        """The blocks of tags that the file has, such as "ID3v2.3" and "APE"."""
        return [home.partition("#")[0] for home, found in self.fields.items() if found is not None]


class TaggedFile:
    def __init__(self, source: Source) -> None:
        self.source = source
        self.recording = load_recording(source)
        self._homes: dict[str, TagBlock] = {}
        seen: Counter[str] = Counter()
        for home in _homes(source, self.recording):
            seen[home.kind] += 1
            self._homes[f"{home.kind}{home.version}#{seen[home.kind]}"] = home
        self.snapshot = Snapshot(
            genres_by_block(self.recording),
            {name: _placed(home) for name, home in self._homes.items()},
        )

    def edits_to_set(self, genres: Sequence[str], separator: str) -> list[Edit]:
        homes = list(self._homes.values())
        present = [home for home in homes if home.fields is not None]
        if [home.kind for home in present] == ["ID3v1"] and self._keeps_to_id3v1(genres):
            homes = present
        return self._edits((home, self._with_genres(home, genres, separator)) for home in homes)

    def _keeps_to_id3v1(self, genres: Sequence[str]) -> bool:
        in_use = "ID3v1" in self.recording.blocks
        return in_use and self.recording.container is Container.MPEG and fits_id3v1(genres)

    def edits_to_restore(self, old: Snapshot, leave: set[str]) -> list[Edit]:
        """Puts the old fields back, but for the kinds of block to leave alone."""
        changes = []
        for name, home in self._homes.items():
            if home.kind in leave:
                continue
            if name in old.fields:
                changes.append((home, _with_fields(home, old.fields[name])))
            else:  # another program has added or converted the block since
                genres = old.texts.get(home.kind, old.genres)
                changes.append((home, self._with_genres(home, genres, DEFAULT_SEPARATOR)))
        return self._edits(changes)

    def _with_genres(
        self, home: TagBlock, genres: Sequence[str], separator: str
    ) -> list[bytes] | None:
        old = _placed(home)
        if not old and (home.foreign or not genres):
            return home.fields
        place = old[0][0] if old else len(home.seed if home.fields is None else home.fields)
        fields = home.encode(genres, separator) if genres else []
        return _with_fields(home, list(enumerate(fields, place)))

    def _edits(self, changes: Iterable[tuple[TagBlock, list[bytes] | None]]) -> list[Edit]:
        edits: list[Edit] = []
        growth: Counter[Size] = Counter()
        for home, fields in changes:
            if fields != home.fields:
                own = home.edits(fields)
                edits += own
                growth.update(dict.fromkeys(home.sizes, sum(edit.growth for edit in own)))
        for size, more in growth.items():
            number = (self.source.number(*size) + more).to_bytes(size.width, size.order)
            edits.append(Edit(size.at, size.at + size.width, number))
        return sorted(edits, key=lambda edit: edit[:2])


def _placed(home: TagBlock) -> Placed:
    if home.fields is None:
        return None
    return [(place, field) for place, field in enumerate(home.fields) if home.is_genre(field)]


def _with_fields(home: TagBlock, genre: Placed) -> list[bytes] | None:
    others = home.seed if home.fields is None else home.fields
    fields = [field for field in others if not home.is_genre(field)]
    # A block that was made for the genre goes with it, unless it has gained other tags.
    if not genre and (home.fields is None or (genre is None and fields == list(home.seed))):
        return None
    for place, field in genre or ():
        fields.insert(place, field)
    return fields


def _homes(source: Source, recording: Recording) -> list[TagBlock]:
    """Every block that holds a genre or should, the format's own first."""
    container = recording.container
    leading, trailer = layout.leading_id3_tags(source), layout.trailer_of(source)
    id3v1 = None if trailer.id3v1 is None else Id3v1(source, trailer.id3v1)
    homes: list[TagBlock] = []
    if container in _STREAMS:
        if not leading:
            _check_takes_id3(source, recording)
        homes.append(tag := Id3v2(source, 0, leading.pop(0) if leading else None))
        if id3v1 and trailer.id3v1 == source.size - layout.ID3V1_SIZE:
            tag.seed = id3v1.as_frames(tag)
    elif leading and container not in (Container.FLAC, *APE_TAGGED):
        raise damaged("beginning")
    elif container in layout.CHUNK_STYLES:
        homes += chunk_homes(source, recording)
    elif container in _OWN_HOMES:
        homes.append(_OWN_HOMES[container](source))
    if container not in (Container.FLAC, *_STREAMS, *APE_TAGGED):
        # What looks like a trailing tag may lie within these containers' own data.
        return [*homes, id3v1] if id3v1 else homes
    if trailer.ape or container in APE_TAGGED:
        homes.append(Ape(source, trailer))
    for stray in filter(None, [*leading, trailer.id3v2]):
        homes.append(Id3v2(source, stray.start, stray))
        homes[-1].foreign = True
    return [*homes, id3v1] if id3v1 else homes


def _check_takes_id3(source: Source, recording: Recording) -> None:
    container, info = recording.container, recording.info
    if container in (Container.AAC, Container.AC3):
        raise UnwritableError(f"raw {container.name} takes no tags")
    if container is Container.MPEG:
        # mutagen finds MPEG frames inside other containers too, which a tag in front would break.
        # Zeros may come first, or the end of a frame, as in a recording of a stream.
        before = source.read(0, info.frame_offset)
        is_cut = len(before) < _LONGEST_FRAME and not info.sketchy and not _SIGNATURE.match(before)
        if before.strip(b"\0") and not is_cut:
            raise UnwritableError("GenreDesk cannot write tags to this kind of file")
