"""Loads every block of tags that a recording holds, with mutagen."""

import io
import re
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from importlib import import_module
from typing import Any, NamedTuple
from uuid import UUID

from mutagen import MutagenError

from genredesk.audiotags import ffmpeg_tags, layout, quicktime
from genredesk.audiotags.layout import ByteRange, ByteSource, Container
from genredesk.errors import UnreadableError

# By name, so that a folder of MP3s loads one of mutagen's formats and not twenty.
_LOADERS = {
    Container.MPEG: "mp3.MP3",
    Container.TRUE_AUDIO: "trueaudio.TrueAudio",
    Container.FLAC: "flac.FLAC",
    Container.MP4: "mp4.MP4",
    Container.ASF: "asf.ASF",
    Container.WAVE: "wave.WAVE",
    Container.AIFF: "aiff.AIFF",
    Container.DSF: "dsf.DSF",
    Container.DSDIFF: "dsdiff.DSDIFF",
    Container.MONKEYS_AUDIO: "monkeysaudio.MonkeysAudio",
    Container.WAVPACK: "wavpack.WavPack",
    Container.MUSEPACK: "musepack.Musepack",
    Container.OPTIMFROG: "optimfrog.OptimFROG",
    Container.TAK: "tak.TAK",
    Container.AAC: "aac.AAC",
    Container.AC3: "ac3.AC3",
}
_OGG_LOADERS = {
    b"\x01vorbis": "oggvorbis.OggVorbis",
    b"OpusHead": "oggopus.OggOpus",
    b"Speex   ": "oggspeex.OggSpeex",
    b"\x7fFLAC": "oggflac.OggFLAC",
}
APE_TAGGED = {
    Container.MONKEYS_AUDIO,
    Container.WAVPACK,
    Container.MUSEPACK,
    Container.OPTIMFROG,
    Container.TAK,
}
_OWN_BLOCKS = dict.fromkeys(APE_TAGGED, "APE") | {
    Container.FLAC: "Vorbis",
    Container.OGG: "Vorbis",
    Container.MP4: "MP4",
    Container.ASF: "ASF",
}
_ID3_FRAMES = (
    *("TIT2", "TPE1", "TPE2", "TCOM", "TALB", "TCON", "USLT", "SYLT"),
    *("TDRC", "TYER", "TRCK", "COMM", "TCOP"),
    *("TDOR", "TORY", "TKEY", "TBPM", "TIT1", "TMCL"),
)
# The names tell the genre's code page.
_GENRE_FRAMES = ("TCON", "TIT2", "TPE1", "TPE2", "TCOM", "TALB")
_MOST_ID3_TAGS = 16
# Read from the frame's bytes, since decoding every TXXX frame would slow each scan.
_USERS_GENRE = re.compile(rb"(?is)TXXX.{5}\0(?:[\0\3]genre\0|\x01\xff\xfeg\0e\0n\0r\0e\0\0\0)(.*)")
_LONGEST_ASF_HEADER = 16 << 20
# The Content Encryption Object, and the Extended one.
_ASF_ENCRYPTION = (
    UUID("2211B3FB-BD23-11D2-B4B7-00A0C955FC6E").bytes_le,
    UUID("298AE614-2622-4C17-B935-DAE07EE9289C").bytes_le,
)
_SHORTEST_TRACK = 4  # seconds, on a CD

Fields = dict[str, list[Any]]  # by the format's own key, in lower case


class Recording(NamedTuple):
    container: Container
    info: Any  # mutagen's StreamInfo
    blocks: dict[str, Fields]  # by kind, the one that players trust most first
    is_protected: bool = False  # by DRM, so that its sound cannot be decoded
    cue_sheet: str = ""  # a FLAC file's cue sheet block, as text


def load_recording(source: ByteSource, *, genre_only: bool = False) -> Recording:
    """With `genre_only`, ID3 frames that do not bear on the genre are left undecoded."""
    if not source.size:
        raise UnreadableError("the file is empty")
    container = layout.container_of(source)
    try:
        if genre_only and container is Container.MPEG:
            return _load(source, container, _GENRE_FRAMES)
        return _load(source, container, _ID3_FRAMES)
    except (UnreadableError, OSError):
        raise
    except Exception as error:  # mutagen lets struct, index and value errors out of damaged files
        if container is Container.MPEG and not layout.after_id3(source):
            raise UnreadableError("not a known kind of recording") from error
        raise UnreadableError(f"a damaged recording: {error or type(error).__name__}") from error


def _load(source: ByteSource, container: Container, frames: tuple[str, ...]) -> Recording:
    if container in ffmpeg_tags.DEMUXERS:
        info, fields = ffmpeg_tags.load(source, container)
        return Recording(container, info, {container.name: fields})
    module, name = _loader(source, container).split(".")
    kind = _OWN_BLOCKS.get(container, "ID3")
    options = {}
    if kind == "ID3" and container not in (Container.AAC, Container.AC3):
        options = _id3_options(frames)
    source.file.seek(0)
    audio = getattr(import_module(f"mutagen.{module}"), name)(source.file, **options)
    blocks = {} if audio.tags is None else {kind: _fields(kind, audio.tags)}
    if container in _SECOND_BLOCKS:
        second, read = _SECOND_BLOCKS[container]
        if found := read(source):
            blocks[second] = found
    # Blocks that do not belong to the format count for little, so a damaged one is passed over.
    trailer = layout.trailer_of(source)
    tags = [*_id3_tags(source, container), *filter(None, [trailer.id3v2])]
    for tag in tags["ID3" in blocks : _MOST_ID3_TAGS]:
        with suppress(MutagenError):
            later = _foreign("ID3", source.read(tag.start, tag.end))
            first = blocks.get("ID3", {})
            blocks["ID3"] = later | first
            if "tcon" in first:
                blocks["ID3"].setdefault("later tcon", []).extend(later.get("tcon", []))
    if trailer.ape and "APE" not in blocks:
        with suppress(MutagenError):
            blocks["APE"] = _foreign("APE", source.read(trailer.ape.start, trailer.ape.end))
    if trailer.id3v1 is not None:
        block = source.read(trailer.id3v1, trailer.id3v1 + layout.ID3V1_SIZE)
        if block[3:].strip(b"\0 "):  # in a blank block, genre 0 is not Blues
            blocks["ID3v1"] = _fields("ID3", import_module("mutagen.id3").ParseID3v1(block))
    is_protected = _is_protected(source, container, audio.info)
    return Recording(container, audio.info, blocks, is_protected, _cue_sheet(audio))


def _cue_sheet(audio: Any) -> str:
    block, rate = getattr(audio, "cuesheet", None), getattr(audio.info, "sample_rate", 0)
    frames = [
        (track.start_offset + index.index_offset) * 75 // rate
        for track in (block.tracks if block and rate else ())
        for index in track.indexes
        if index.index_number == 1 and not track.type
    ]
    if not frames or audio.info.length < _SHORTEST_TRACK * len(frames):
        return ""  # marks in a short sound, and no disc
    return "".join(f"TRACK 1 AUDIO\nINDEX 1 {n // 4500}:{n // 75 % 60}:{n % 75}\n" for n in frames)


def _id3_tags(source: ByteSource, container: Container) -> list[ByteRange]:
    if container not in layout.CHUNK_STYLES:
        return layout.leading_id3_tags(source)
    chunks = (
        part for part in layout.form_chunks(source, container) if part.name.lower() == b"id3 "
    )
    tags = (layout.id3_tag(source, chunk.body) for chunk in chunks)
    return [*filter(None, tags), *layout.leading_id3_tags(source)]


def _is_protected(source: ByteSource, container: Container, info: Any) -> bool:
    if container is Container.ASF:
        header = source.read(0, min(source.number(16, 8, "little"), _LONGEST_ASF_HEADER))
        return any(guid in header for guid in _ASF_ENCRYPTION)
    return container is Container.MP4 and info.codec in ("drms", "enca", "aavd")


def _loader(source: ByteSource, container: Container) -> str:
    if container is not Container.OGG:
        return _LOADERS[container]
    page = next(layout.ogg_pages(source), None)
    packet = source.read(page.body, page.end) if page else b""
    for magic, loader in _OGG_LOADERS.items():
        if packet.startswith(magic):
            return loader
    raise UnreadableError("an Ogg file that does not begin with sound")


@cache
def _id3_options(frames: tuple[str, ...]) -> dict[str, Any]:
    """Only the frames that are needed get decoded, which is most of the work of reading an MP3."""
    from mutagen.id3 import Frames, Frames_2_2

    class Needed(dict[str, type]):
        def __contains__(self, name: object) -> bool:
            return name in Frames  # how mutagen tells which way a tag counts its sizes

    needed = Needed({name: Frames[name] for name in frames})
    needed.update(
        {n: frame for n, frame in Frames_2_2.items() if frame.__base__ in needed.values()}
    )
    return {"translate": False, "load_v1": False, "known_frames": needed}


def _foreign(kind: str, data: bytes) -> Fields:
    if kind == "APE":
        return _fields(kind, import_module("mutagen.apev2").APEv2(io.BytesIO(data)))
    tags = import_module("mutagen.id3").ID3(io.BytesIO(data), **_id3_options(_ID3_FRAMES))
    return _fields(kind, tags)


def _fields(kind: str, tags: Any) -> Fields:
    fields: Fields = {}
    for key, value in tags if kind in ("Vorbis", "ASF") else tags.items():
        if kind == "ID3":
            key = value.FrameID
        elif kind == "MP4" and key.startswith("\0"):
            continue  # an item of QuickTime's, named by a number
        fields.setdefault(key.lower(), []).extend(value if isinstance(value, list) else [value])
    if kind == "ID3" and (others := getattr(tags, "unknown_frames", None)):
        fields["undecoded"] = others
        for found in filter(None, map(_USERS_GENRE.match, others)):
            is_utf16 = found[0][10] == 1
            fields["txxx:genre"] = [found[1].decode("utf-16", "replace") if is_utf16 else found[1]]
    return fields


def _info(source: ByteSource) -> Fields:
    fields: Fields = {}
    for info in layout.info_lists(source, layout.form_chunks(source, Container.WAVE)):
        for field in layout.info_fields(source, info):
            value = source.read(field.body, field.end).partition(b"\0")[0]
            fields.setdefault(field.name.decode().lower(), []).append(value)
    return fields


def _aiff_text(source: ByteSource) -> Fields:
    return {
        key: [source.read(part.body, part.end).partition(b"\0")[0]]
        for part in layout.form_chunks(source, Container.AIFF)
        if (key := {b"NAME": "title", b"AUTH": "author"}.get(part.name))
    }


_SECOND_BLOCKS: dict[Container, tuple[str, Callable[[ByteSource], Fields]]] = {
    Container.WAVE: ("INFO", _info),
    Container.AIFF: ("AIFF", _aiff_text),
    Container.MP4: ("QuickTime", quicktime.read_fields),
}
