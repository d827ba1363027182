"""XML scores, plain or zipped, parsed with no entities and no network."""

import io
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import islice

from lxml import etree

from genredesk.errors import UnreadableError
from genredesk.readers import limits
from genredesk.readers.notation.builder import Score, tidy
from genredesk.readers.notation.titles import is_placeholder

Element = etree._Element

_CONTAINER = "META-INF/container.xml"


def parse_score(data: bytes, extensions: tuple[str, ...]) -> Element:
    """The root of a score. In a zip, the score is a member with one of these extensions."""
    return _parse(_unzip(data, extensions) if data.startswith(b"PK") else data)


def text_of(element: Element | None) -> str:
    """A name or a syllable, whatever marks it up, cut off where no real one goes on."""
    pieces = () if element is None else islice(element.itertext(), 100)
    return tidy("".join(piece[:1000] for piece in pieces))[:1000]


def typed(element: Element | None) -> str:
    """A title or name, unless it is what a program writes where the person typed none."""
    text = text_of(element)
    return "" if is_placeholder(text) else text


@contextmanager
def refusing_bad_values(score: Score) -> Iterator[None]:
    """Well-formed XML may still hold anything where a number or a note name belongs."""
    try:
        yield
    except (ValueError, TypeError, KeyError, ArithmeticError) as error:
        where = f"near beat {score.length:g}" if score.length else "at the start"
        raise UnreadableError(f"an invalid number or note {where}: {error!s:.100}") from error


def _parse(data: bytes) -> Element:
    if len(data) > limits.XML_NODES.most:
        limits.XML_NODES.check(data.count(b"<") - data.count(b"</") + data.count(b"="))
        limits.XML_NODES.check(data.count(b"&"))
    parser = etree.XMLParser(
        resolve_entities=False,
        no_network=True,
        load_dtd=False,
        remove_blank_text=True,
        remove_comments=True,
        remove_pis=True,
    )
    try:
        root = etree.fromstring(data.lstrip(), parser)
    except etree.XMLSyntaxError as error:
        raise UnreadableError(f"not well-formed XML: {' '.join(error.msg.split())}") from error
    if "}" in str(root.tag):
        for element in root.iter(etree.Element):
            element.tag = str(element.tag).rpartition("}")[2]
    return root


def _unzip(data: bytes, extensions: tuple[str, ...]) -> bytes:
    limits.ZIP_MEMBERS.check(data.count(b"PK\1\2"))
    try:
        with zipfile.ZipFile(io.BytesIO(data)) as archive:
            return _member(archive, _score_name(archive, extensions))
    except (zipfile.BadZipFile, zlib.error, EOFError, RuntimeError, ValueError) as error:
        raise UnreadableError(f"the zip archive is damaged: {error}") from error


def _score_name(archive: zipfile.ZipFile, extensions: tuple[str, ...]) -> str:
    names = archive.namelist()
    scores = [
        name
        for name in names
        if name.lower().endswith(extensions) and not name.startswith(("META-INF/", "__MACOSX/"))
    ]
    if len(scores) != 1 and _CONTAINER in names:
        listed = [
            entry.get("full-path", "")
            for entry in _parse(_member(archive, _CONTAINER)).iter("rootfile")
        ]
        wanted = set(scores or names)
        scores = [name for name in listed if name in wanted] or scores
    if not scores:
        raise UnreadableError("the zip archive holds no score")
    return scores[0]


def _member(archive: zipfile.ZipFile, name: str) -> bytes:
    entry = archive.getinfo(name)
    limits.UNPACKED_BYTES.check(entry.file_size)
    # Only these two can be unpacked piecemeal, so that a false size does no harm.
    if entry.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
        raise UnreadableError("the zip archive uses an unusual compression method")
    with archive.open(entry) as member:
        return member.read(entry.file_size + 1)
