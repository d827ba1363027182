"""Excerpts of a recording's sound. By seeking, an hour costs less than half a minute does."""

import gc
import os
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path

import av
import numpy as np
from av.container import InputContainer
from numpy.typing import NDArray

from genredesk.errors import UnreadableError
from genredesk.piece import Sound

Samples = NDArray[np.float32]
Span = tuple[float, float]  # the start and length of a disc image's track, in seconds

SAMPLE_RATE = 16_000
EXCERPT_SECONDS = 6
EXCERPTS = 4
SILENCE = 5e-4  # the peak of -66 dBFS, which is above dither and below any music

_WHOLE_SECONDS = 31  # no more sound than this is heard whole
_LEAD_IN_SECONDS = 20  # after this much silence, seeking finds the music sooner
_BLOCK_SECONDS = 1.02  # six hold an excerpt, and the silence that follows a seek in an MP3
_BRIEF_BLOCK_SECONDS = 0.1
_PROBES = 64
_BAD_PACKETS = 50
_SAMPLE_RATES = range(4000, 1_536_001)  # resampling from others can take minutes
# Half FFmpeg's usual filter, with the same pass band. Aliases stay about 50 dB down.
_RESAMPLING = {"filter_size": "16", "kaiser_beta": "5", "linear_interp": "0"}
_OPTIONS = {
    # FFmpeg also opens playlists, which would let a file name other files or addresses.
    "format_whitelist": "aac,ac3,aiff,ape,asf,au,caf,dsf,eac3,flac,iff,matroska,mov,mp3,mpc,mpc8,"
    "ogg,tak,tta,w64,wav,wv",
    "protocol_whitelist": "file",
    "fflags": "+fastseek",  # or else a seek in an MP3 reads all that comes before
}


def read_sound(path: Path, track: Span | None = None) -> Sound:
    """Excerpts spread between where the sound begins and the end. Silence has none."""
    # PyAV's resamplers are reference cycles. Left to pile up, their buffers fragment the heap.
    gc.collect(0)
    with _decoder(path, track) as decoder:
        is_long = decoder.seconds > _WHOLE_SECONDS  # then only where its sound begins is wanted
        blocks = decoder.blocks(_BRIEF_BLOCK_SECONDS if is_long else _BLOCK_SECONDS)
        start, opening = _first_sound(blocks, _LEAD_IN_SECONDS)
        span = decoder.seconds - start
        if span > _WHOLE_SECONDS:
            if excerpts := _spread_excerpts(decoder, start, span):
                return Sound(excerpts, SAMPLE_RATE)
            if decoder.seek(0):  # the stated length was wrong, or all there is lies at the start
                blocks, opening = decoder.blocks(), opening[:0]
        if not len(opening):
            _, opening = _first_sound(blocks, _WHOLE_SECONDS)
        whole = [_gather(opening, blocks, _WHOLE_SECONDS)] if len(opening) else []
        return Sound(whole, SAMPLE_RATE)


def waveform_peaks(path: Path, count: int = 400, track: Span | None = None) -> Samples:
    """The peak level, from 0 to 1, at `count` even steps through the recording."""
    peaks = np.zeros(count, np.float32)
    with _decoder(path, track) as decoder:
        if decoder.seconds <= _WHOLE_SECONDS:
            whole = _gather(peaks[:0], decoder.blocks(), _WHOLE_SECONDS)
            stretches: Iterable[Samples] = np.array_split(whole, count)
        else:
            moments = np.linspace(0, decoder.seconds, count, endpoint=False)
            stretches = (_glimpse(decoder, moment) for moment in moments)
        for index, stretch in enumerate(stretches):
            peaks[index] = min(np.abs(stretch).max(initial=0), 1)
    return peaks


class _Decoder:
    def __init__(self, container: InputContainer, track: Span | None) -> None:
        if not container.streams.audio:
            raise UnreadableError("the file has no sound track")
        self._container = container
        self._stream = container.streams.audio[0]
        if self._stream.codec_context is None:
            raise UnreadableError("there is no decoder for its codec")
        self._decoded_any = False
        self.seconds = (container.duration or 0) / av.time_base  # 0 where it is not known
        self._start, self._end = (container.start_time or 0) / av.time_base, None
        if track:
            self._start, self.seconds = self._start + track[0], track[1]
            self._end = self._start + self.seconds
            if not self.seek(0):
                raise UnreadableError("its tracks cannot be reached")

    def seek(self, seconds: float) -> bool:
        try:
            self._container.seek(round((self._start + seconds) * av.time_base))
        except av.FFmpegError:
            return False
        return True

    def blocks(self, seconds: float = _BLOCK_SECONDS) -> Iterator[Samples]:
        """Mono samples from here on. Resampling in blocks is far quicker than frame by frame."""
        # Asked for both at once, FFmpeg resamples every channel and only then mixes them.
        mixer = av.AudioResampler("fltp", "mono", threads=1)
        resampler = av.AudioResampler("fltp", "mono", SAMPLE_RATE, options=_RESAMPLING, threads=1)
        for block in self._joined_frames(seconds):
            for mono in mixer.resample(block):
                yield from map(_samples, resampler.resample(mono))

    def _joined_frames(self, seconds: float) -> Iterator[av.AudioFrame]:
        """Passes over damaged packets, and ends where a file is cut short."""
        queue, wanted, failures = av.AudioFifo(), 0.0, 0
        while failures < _BAD_PACKETS:
            try:
                for frame in self._frames():
                    if not wanted:
                        wanted, is_many = seconds * _rate(frame), frame.layout.nb_channels > 8
                        self._decoded_any = True
                    frame.pts = None
                    queue.write(_mono(frame) if is_many else frame)
                    if queue.samples >= wanted and (block := queue.read()):
                        yield block
                break
            except av.EOFError:
                break
            except av.FFmpegError:
                failures += 1
            except ValueError:
                break  # a recording with another rate or layout was joined on here
        if not self._decoded_any:
            raise UnreadableError("it is damaged or cut short")
        if block := queue.read():
            yield block

    def _frames(self) -> Iterator[av.AudioFrame]:
        frames = self._container.decode(self._stream)
        return frames if self._end is None else self._within_track(frames, self._end)

    def _within_track(self, frames: Iterator[av.AudioFrame], end: float) -> Iterator[av.AudioFrame]:
        for frame in frames:
            self._decoded_any = True
            if frame.time is None:
                yield frame
            elif frame.time >= end:
                return
            elif frame.time + frame.samples / frame.sample_rate > self._start:
                yield frame


@contextmanager
def _decoder(path: Path, track: Span | None) -> Iterator[_Decoder]:
    try:
        with av.open(
            "file:" + os.fspath(path), container_options=_OPTIONS, metadata_errors="ignore"
        ) as container:
            yield _Decoder(container, track)
    except av.FFmpegError as error:
        raise UnreadableError("it is damaged, cut short or in a rare codec") from error


def _mono(frame: av.AudioFrame) -> av.AudioFrame:
    """FFmpeg mixes down only layouts that have a name, which most past 8 channels lack."""
    samples, channels = frame.to_ndarray(), frame.layout.nb_channels
    planes = samples if frame.format.is_planar else samples.reshape(-1, channels).T
    mean = planes.mean(axis=0, keepdims=True).astype(samples.dtype)
    mixed = av.AudioFrame.from_ndarray(mean, frame.format.name, "mono")
    mixed.sample_rate = frame.sample_rate
    return mixed


def _rate(frame: av.AudioFrame) -> int:
    if frame.sample_rate not in _SAMPLE_RATES:
        raise UnreadableError(f"its sample rate of {frame.sample_rate:,} Hz is not read")
    return frame.sample_rate


def _samples(frame: av.AudioFrame) -> Samples:
    samples: Samples = frame.to_ndarray()[0]
    # Float files can hold any number at all; fmin and fmax also replace NaN.
    return samples if np.abs(samples).max(initial=0) <= 8 else np.fmin(np.fmax(samples, -8), 8)


def _first_sound(blocks: Iterator[Samples], within_seconds: float) -> tuple[float, Samples]:
    """The seconds of silence passed over, and the rest of the block in which it ended."""
    passed = 0
    for block in blocks:
        audible = np.abs(block) > SILENCE
        if audible.any():
            first = int(audible.argmax())
            return (passed + first) / SAMPLE_RATE, block[first:]
        passed += len(block)
        if passed >= within_seconds * SAMPLE_RATE:
            break
    return passed / SAMPLE_RATE, np.zeros(0, np.float32)


def _gather(opening: Samples, blocks: Iterator[Samples], seconds: int) -> Samples:
    wanted = seconds * SAMPLE_RATE
    gathered, length = [opening], len(opening)
    while length < wanted and (block := next(blocks, None)) is not None:
        gathered.append(block)
        length += len(block)
    return np.concatenate(gathered)[:wanted]


def _glimpse(decoder: _Decoder, moment: float) -> Samples:
    """A tenth of a second or so. An MP3 may give silence for some frames after a seek."""
    blocks = decoder.blocks(_BRIEF_BLOCK_SECONDS) if decoder.seek(moment) else iter(())
    return _first_sound(blocks, 0.3)[1]


def _spread_excerpts(decoder: _Decoder, start: float, span: float) -> list[Samples]:
    """Tries evenly spaced places first, and others for each of those that is silent."""
    # An introduction and an ending are the least typical of a piece.
    places = [(index + 1) / (EXCERPTS + 1) for index in range(EXCERPTS)]
    places += [index * 0.618034 % 1 for index in range(_PROBES)]  # each in the widest gap so far
    found: dict[float, Samples] = {}
    for index, place in enumerate(places):
        moment = start + max(place * span - EXCERPT_SECONDS / 2, 0)
        if index >= EXCERPTS and any(abs(moment - other) < EXCERPT_SECONDS for other in found):
            continue
        if len(found) == EXCERPTS or not decoder.seek(moment):
            break
        blocks = decoder.blocks()
        _, opening = _first_sound(blocks, 0.4)
        if len(opening):
            excerpt = _gather(opening, blocks, EXCERPT_SECONDS)
            if len(excerpt) == EXCERPT_SECONDS * SAMPLE_RATE:
                found[moment] = excerpt
    return [found[moment] for moment in sorted(found)]
