"""WAV, AIFF and DSDIFF keep an ID3 tag in a chunk. WAV also has RIFF INFO, which Windows reads."""

from collections.abc import Sequence

from genredesk.audiotags import layout
from genredesk.audiotags.blocks import Recording
from genredesk.audiotags.formats.id3 import Id3v2
from genredesk.audiotags.layout import ByteRange, ByteSource, Container
from genredesk.audiotags.tag_block import Edit, Size, TagBlock, damaged

_INFO_OF_ID3 = {
    "tit2": b"INAM",
    "tpe1": b"IART",
    "talb": b"IPRD",
    "tdrc": b"ICRD",
    "tyer": b"ICRD",
    "trck": b"IPRT",
    "comm": b"ICMT",
    "tcop": b"ICOP",
}


def chunk_blocks(source: ByteSource, recording: Recording) -> list[TagBlock]:
    form = _Form(source, recording.container)
    tags = [part for part in form.parts if part.name.lower() == b"id3 "]
    blocks: list[TagBlock] = [_Id3Chunk(form, tag) for tag in tags] or [_Id3Chunk(form, None)]
    if recording.container is Container.WAVE:
        lists = layout.info_lists(source, form.parts)
        blocks += [_Info(form, info, recording) for info in lists] or [_Info(form, None, recording)]
    return blocks


class _Form:
    def __init__(self, source: ByteSource, container: Container) -> None:
        self.source, self.container = source, container
        self.style = layout.CHUNK_STYLES[container]
        self.parts = layout.form_chunks(source, container)
        size = Size(4, *self.style)
        self.sizes = [size]
        end = 4 + size.width + source.number(*size)
        if end <= source.size and any(_padded_end(part) == end for part in self.parts):
            self._free = end
            return
        # Cut short, or streamed without its sizes: whatever came after the sound would be sound.
        sound = [part.start for part in self.parts if part.name in layout.SOUND_PARTS]
        if not sound:
            raise damaged("list of chunks")
        self._free = sound[0]
        if source.read(4, 8) in (bytes(4), b"\xff" * 4) and size.width == 4:
            self.sizes = []

    def chunk(self, name: bytes, data: bytes) -> bytes:
        return name + len(data).to_bytes(*self.style) + data + bytes(len(data) % 2)

    def edits(self, part: ByteRange | None, name: bytes, data: bytes | None) -> list[Edit]:
        chunk = b"" if data is None else self.chunk(part.name if part else name, data)
        if not part:
            return [Edit(self._free, self._free, chunk)]
        if part.end > self.source.size:
            raise damaged("last chunk")
        return [Edit(part.start, min(_padded_end(part), self.source.size), chunk)]


class _Id3Chunk(Id3v2):
    def __init__(self, form: _Form, part: ByteRange | None) -> None:
        tag = layout.id3_tag(form.source, part.body) if part else None
        if part and (not tag or tag.end > part.end):
            raise damaged("ID3 chunk")
        super().__init__(form.source, part.body if part else 0, tag)
        self._form, self._part, self.sizes = form, part, form.sizes
        self._rest = form.source.read(self.end, part.end) if part else b""

    def edits(self, fields: list[bytes] | None) -> list[Edit]:
        name = b"id3 " if self._form.container is Container.WAVE else b"ID3 "
        data = None if fields is None else self.tag(fields) + self._rest
        return self._form.edits(self._part, name, data)


class _Info(TagBlock):
    kind = "INFO"

    def __init__(self, form: _Form, part: ByteRange | None, recording: Recording) -> None:
        self._form, self._part, self.sizes = form, part, form.sizes
        self._rest = b""
        # FFmpeg stops reading the ID3 chunk once there is an INFO list, so none is added then.
        self.foreign = not part and any(chunk.name.lower() == b"id3 " for chunk in form.parts)
        # Release 0.1.0 added one, with these copies of ID3 fields. Undoing its write removes it.
        frames = recording.blocks.get("ID3", {})
        texts = {name: frames[key][0].text for key, name in _INFO_OF_ID3.items() if key in frames}
        if part:
            self.seed = [self._field(name, str(text[0])) for name, text in texts.items() if text]
            found = layout.info_fields(form.source, part)
            if found and found[-1].end > part.end:
                raise damaged("INFO list")
            read = form.source.read
            self.fields = [read(f.start, f.end) + bytes((f.end - f.body) % 2) for f in found]
            self._rest = read(_padded_end(found[-1]) if found else part.body + 4, part.end)

    def _field(self, name: bytes, text: str) -> bytes:
        return self._form.chunk(name, text.encode() + b"\0")

    def is_genre(self, field: bytes) -> bool:
        return field.startswith(b"IGNR")

    def encode(self, genres: Sequence[str], separator: str) -> list[bytes]:
        return [self._field(b"IGNR", separator.join(genres))]

    def edits(self, fields: list[bytes] | None) -> list[Edit]:
        data = None if fields is None else b"INFO" + b"".join(fields) + self._rest
        return self._form.edits(self._part, b"LIST", data)


def _padded_end(part: ByteRange) -> int:
    return part.end + (part.end - part.body) % 2
