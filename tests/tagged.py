"""Small real recordings, and ways to tag and look at them that owe nothing to GenreDesk."""

import io
from functools import cache

import av
import mutagen
import numpy as np
from mutagen import id3

# By extension: the muxer and the encoder.
FORMATS = {
    "mp3": ("mp3", "libmp3lame"),
    "flac": ("flac", "flac"),
    "ogg": ("ogg", "vorbis"),
    "opus": ("opus", "libopus"),
    "m4a": ("ipod", "aac"),
    "wav": ("wav", "pcm_s16le"),
    "aiff": ("aiff", "pcm_s16be"),
    "wma": ("asf", "wmav2"),
    "wv": ("wv", "wavpack"),
    "tta": ("tta", "tta"),
}
# Those whose tags are read, and never written.
READ_ONLY_FORMATS = {
    "mka": ("matroska", "flac"),
    "webm": ("webm", "libopus"),
    "caf": ("caf", "pcm_s16le"),
    "rf64": ("wav", "pcm_s16le"),
}
_KEYS = {"m4a": ("©nam", "©ART", "©gen"), "wma": ("Title", "Author", "WM/Genre")}


@cache
def encoded(extension, pitch=440, seconds=0.3, tags=(), **options):
    muxer, encoder = (FORMATS | READ_ONLY_FORMATS | {"mov": ("mov", "aac")})[extension]
    buffer = io.BytesIO()
    options |= {"fflags": "+bitexact"} | ({"id3v2_version": "0"} if extension == "mp3" else {})
    with av.open(buffer, "w", format=muxer, options=options) as container:
        container.metadata.update(tags)
        stream = container.add_stream(encoder, 48000, {"strict": "-2"}, layout="stereo")
        stream.bit_rate = 96000
        wave = np.sin(2 * np.pi * pitch * np.arange(int(48000 * seconds)) / 48000) / 4
        frame = av.AudioFrame.from_ndarray(np.array([wave, wave], np.float32), "fltp", "stereo")
        frame.sample_rate, frame.pts = 48000, 0
        container.mux([*stream.encode(frame), *stream.encode(None)])
    return buffer.getvalue()


def recording(path, genre=None, title=None, artist=None, pitch=440):
    """Writes a tone in the format that the name says, tagged if any tag is given."""
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(encoded(path.suffix[1:], pitch))
    if genre or title or artist:
        retag(path, genre, title, artist)
    return path


def retag(path, genre=None, title=None, artist=None):
    """As another program would."""
    audio = mutagen.File(path)
    if audio.tags is None:
        audio.add_tags()
    for key, value in zip(_keys(path, audio), (title, artist, genre), strict=True):
        if value and isinstance(audio.tags, id3.ID3):
            audio.tags.add(id3.Frames[key](encoding=3, text=value))
        elif value:
            audio[key] = value
    audio.save()


def genres_in(path):
    audio = mutagen.File(path)
    value = audio.get(_keys(path, audio)[2], [])
    return [str(text) for text in getattr(value, "genres", value)]


def other_tags(path):
    audio = mutagen.File(path)
    genre = _keys(path, audio)[2].lower()
    return {key: value for key, value in audio.items() if key.lower() != genre}


def samples(file):
    """The decoded sound, with every checksum checked."""
    with av.open(file, options={"err_detect": "crccheck"}, metadata_errors="ignore") as container:
        return b"".join(frame.to_ndarray().tobytes() for frame in container.decode(audio=0))


def id3_frame(name, data):
    """Short enough to be the same in v2.3 and v2.4."""
    return name + len(data).to_bytes(4) + b"\0\0" + data


def id3_tag(frames, version=3, flags=0):
    size = bytes(len(frames) >> shift & 127 for shift in (21, 14, 7, 0))
    return b"ID3" + bytes([version, 0, flags]) + size + frames


def id3v1(genre=255, title=b"Old title", comment=b"Old comment"):
    texts = (text.ljust(30, b"\0") for text in (title, b"Old artist", b""))
    return b"TAG" + b"".join(texts) + b"1999" + comment.ljust(29, b"\0") + bytes([7, genre])


def riff_chunk(name, data):
    return name + len(data).to_bytes(4, "little") + data + bytes(len(data) % 2)


def wav_with(*chunks):
    return riff_chunk(b"RIFF", encoded("wav")[8:] + b"".join(chunks))


def _keys(path, audio):
    if isinstance(audio.tags, id3.ID3):
        return "TIT2", "TPE1", "TCON"
    return _KEYS.get(path.suffix[1:].replace("m4b", "m4a"), ("title", "artist", "genre"))
