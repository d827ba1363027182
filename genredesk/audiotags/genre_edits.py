"""Works out the edits that give a file its new genres, or its old ones back."""

import re
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from typing import NamedTuple

from genredesk.audiotags import layout
from genredesk.audiotags.blocks import APE_TAGGED, Recording, load_recording
from genredesk.audiotags.ffmpeg_tags import DEMUXERS
from genredesk.audiotags.formats.ape import Ape
from genredesk.audiotags.formats.asf import Attributes
from genredesk.audiotags.formats.id3 import DsfId3, Id3v1, Id3v2, fits_id3v1
from genredesk.audiotags.formats.mp4 import mp4_blocks
from genredesk.audiotags.formats.mp4_offsets import moved_offsets
from genredesk.audiotags.formats.riff import chunk_blocks
from genredesk.audiotags.formats.vorbis import FlacComments, OggComments
from genredesk.audiotags.layout import ByteSource, Container
from genredesk.audiotags.read import (
    chief_genres,
    genre_places,
    genres_by_block,
    is_placeholder,
    split_genres,
)
from genredesk.audiotags.tag_block import Edit, Size, TagBlock, UnwritableError, damaged

DEFAULT_SEPARATOR = ";"

_OWN_BLOCKS: dict[Container, Callable[[ByteSource], TagBlock]] = {
    Container.FLAC: FlacComments,
    Container.OGG: OggComments,
    Container.ASF: Attributes,
    Container.DSF: DsfId3,
}
_LONGEST_FRAME = 1729  # bytes of MPEG audio
# Other containers begin with a word, or as Matroska or an MPEG program stream does.
_SIGNATURE = re.compile(rb"[.A-Za-z]{2}[0-9A-Za-z]|\x1aE\xdf\xa3|\x00\x00\x01")
_STREAMS = {Container.MPEG, Container.TRUE_AUDIO, Container.AAC, Container.AC3}

# A block's genre fields, each with its place among all fields; None where the file lacks the block.
Placed = list[tuple[int, bytes]] | None


class Snapshot(NamedTuple):
    """A file's genre, exactly."""

    texts: dict[str, list[str]]  # by kind of block, the most trusted first; none is empty
    fields: dict[str, Placed]  # by block
    others: Sequence[str] = ()  # real genres that other places hold, and a write would replace

    @property
    def genres(self) -> list[str]:
        return chief_genres(self.texts.values())

    def agrees_with(self, other: "Snapshot") -> bool:
        """By their genres or, as one may have been read by other rules, by their bytes."""
        stored = [(self.fields.get(name), placed) for name, placed in other.fields.items()]
        return self.genres == other.genres or all(_bytes(a) == _bytes(b) for a, b in stored)

    @property
    def blocks(self) -> list[str]:
        """The blocks of tags that the file has, such as "ID3v2.3" and "APE"."""
        return [
            block.partition("#")[0] for block, found in self.fields.items() if found is not None
        ]


class TaggedFile:
    def __init__(self, source: ByteSource) -> None:
        self.source = source
        self.recording = load_recording(source, genre_only=True)
        self._blocks: dict[str, TagBlock] = {}
        seen: Counter[str] = Counter()
        for block in _blocks(source, self.recording):
            seen[block.kind] += 1
            self._blocks[f"{block.kind}{block.version}#{seen[block.kind]}"] = block
        texts = genres_by_block(self.recording)
        for block in self._blocks.values():
            if block.kind not in texts and (unread := block.unread_genres()):
                texts[block.kind] = unread
        fields = {name: _placed(block) for name, block in self._blocks.items()}
        self.snapshot = Snapshot(texts, fields, _other_genres(self.recording, texts))

    def edits_to_set(self, genres: Sequence[str], separator: str) -> list[Edit]:
        blocks = list(self._blocks.values())
        present = [block for block in blocks if block.fields is not None]
        if [block.kind for block in present] == ["ID3v1"] and self._keeps_to_id3v1(genres):
            blocks = present
        return self._edits((block, self._with_genres(block, genres, separator)) for block in blocks)

    def _keeps_to_id3v1(self, genres: Sequence[str]) -> bool:
        in_use = "ID3v1" in self.recording.blocks
        return in_use and self.recording.container is Container.MPEG and fits_id3v1(genres)

    def edits_to_restore(self, old: Snapshot, leave: set[str]) -> list[Edit]:
        """Puts the old fields back, but for the kinds of block to leave alone."""
        changes = []
        for name, block in self._blocks.items():
            if block.kind in leave or (block.foreign and block.fields is None):
                continue
            if name in old.fields:
                changes.append((block, _with_fields(block, old.fields[name])))
            else:  # another program has added or converted the block since
                genres = old.texts.get(block.kind, old.genres)
                changes.append((block, self._with_genres(block, genres, DEFAULT_SEPARATOR)))
        return self._edits(changes)

    def _with_genres(
        self, block: TagBlock, genres: Sequence[str], separator: str
    ) -> list[bytes] | None:
        old = _placed(block)
        if not old and (block.foreign or not genres):
            return block.fields
        place = old[0][0] if old else len(block.seed if block.fields is None else block.fields)
        fields = block.encode(genres, separator) if genres else []
        return _with_fields(block, list(enumerate(fields, place)))

    def _edits(self, changes: Iterable[tuple[TagBlock, list[bytes] | None]]) -> list[Edit]:
        edits: list[Edit] = []
        growth: Counter[Size] = Counter()
        for block, fields in changes:
            if fields != block.fields:
                own = block.edits(fields)
                edits += own
                growth.update(dict.fromkeys(block.sizes, sum(edit.growth for edit in own)))
        if edits and self.recording.container is Container.MP4:
            edits += list(moved_offsets(self.source, edits))
        for size, more in growth.items():
            number = (self.source.number(*size) + more).to_bytes(size.width, size.order)
            edits.append(Edit(size.at, size.at + size.width, number))
        return sorted(edits, key=lambda edit: edit[:2])


def _other_genres(recording: Recording, texts: dict[str, list[str]]) -> list[str]:
    """Not ID3v1's, which is only the nearest number to the others."""
    blocks = (block for kind, block in recording.blocks.items() if kind != "ID3v1")
    places = [genres for block in blocks for genres in genre_places(block)]
    if len(places) < 2:
        return []
    chief = chief_genres(texts.values())
    every = split_genres([*chief, *(genre for genres in places for genre in genres)])
    return [genre for genre in every[len(chief) :] if not is_placeholder(genre)]


def _bytes(placed: Placed) -> list[bytes]:
    return [field for _, field in placed or ()]


def _placed(block: TagBlock) -> Placed:
    if block.fields is None:
        return None
    return [(place, field) for place, field in enumerate(block.fields) if block.is_genre(field)]


def _with_fields(block: TagBlock, genre: Placed) -> list[bytes] | None:
    others = block.seed if block.fields is None else block.fields
    fields = [field for field in others if not block.is_genre(field)]
    # A block that was made for the genre goes with it, unless it has gained other tags.
    if not genre and (block.fields is None or (genre is None and set(fields) <= set(block.seed))):
        return None
    for place, field in genre or ():
        fields.insert(place, field)
    return fields


def _blocks(source: ByteSource, recording: Recording) -> list[TagBlock]:
    """Every block that holds a genre or should, the format's own first."""
    container = recording.container
    if container in DEMUXERS:
        raise UnwritableError(
            "GenreDesk reads the tags of this kind of file, but cannot write them"
        )
    leading, trailer = [*layout.leading_id3_tags(source)], layout.trailer_of(source)
    id3v1 = None if trailer.id3v1 is None else Id3v1(source, trailer.id3v1)
    blocks: list[TagBlock] = []
    if container in _STREAMS:
        if not leading:
            _check_takes_id3(source, recording)
        blocks.append(tag := Id3v2(source, 0, leading.pop(0) if leading else None))
        if id3v1 and trailer.id3v1 == source.size - layout.ID3V1_SIZE:
            tag.seed = id3v1.as_frames(tag)
    elif leading and container not in (Container.FLAC, *APE_TAGGED):
        raise damaged("beginning")
    elif container in layout.CHUNK_STYLES:
        blocks += chunk_blocks(source, recording)
    elif container is Container.MP4:
        blocks += mp4_blocks(source)
    elif container in _OWN_BLOCKS:
        blocks.append(_OWN_BLOCKS[container](source))
    if container not in (Container.FLAC, *_STREAMS, *APE_TAGGED):
        # What looks like a trailing tag may lie within these containers' own data.
        return [*blocks, id3v1] if id3v1 else blocks
    if trailer.ape or container in APE_TAGGED:
        blocks.append(Ape(source, trailer))
    for stray in filter(None, [*leading, trailer.id3v2]):
        blocks.append(Id3v2(source, stray.start, stray))
        blocks[-1].foreign = True
    return [*blocks, id3v1] if id3v1 else blocks


def _check_takes_id3(source: ByteSource, recording: Recording) -> None:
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
