"""One piece's record. It holds what the file states and a person decided, and nothing heard."""

import re
import time
import unicodedata
from collections.abc import Iterator
from typing import Any

from pymarc import Field, Indicators, Record, Subfield

from genredesk.analysis.facets.vocabulary import thesaurus
from genredesk.library.exchange.marc.titles import title_proper, variant_title
from genredesk.library.fields.registry import HEARD
from genredesk.library.labels.decisions import Origin
from genredesk.library.search.browse import Row
from genredesk.names.headings import Heading, NameType, headings
from genredesk.paths import plain_path
from genredesk.piece import Kind
from genredesk.taxonomy.genre_state import GenreState
from genredesk.taxonomy.vocabularies import nearest_term

AGENCY = "GenreDesk"

# ISO 2709 has four digits for the bytes of a field, and five for those of a record.
_LONGEST_TEXT = 2000  # characters
_MOST_FIELD_BYTES, _MOST_RECORD_BYTES = 9_999, 99_000
_NOT_IN_RECORDS = re.compile("[\0-\x1f\x7f-\x9f\ud800-\udfff\ufffe\uffff]")

# By type of record (leader/06): its RDA content type, that type's code, and its file type.
_CONTENT = {
    "c": ("notated music", "ntm", "data file"),
    "j": ("performed music", "prm", "audio file"),
    "a": ("text", "txt", "text file"),
}
_RECORD_TYPES: dict[str, str] = {Kind.RECORDING: "j", Kind.LYRICS: "a"}  # else notated music
_FORMATS_OF_MUSIC: dict[str, str] = {Kind.SCORE: "l", Kind.CHART: "z", Kind.MIDI: "u"}
_ROLES = {
    "composer": ("composer", "cmp"),
    "performer": ("performer", "prf"),
    "album_artist": ("performer", "prf"),
}
_NAME_INDICATORS = {NameType.SURNAME: "1", NameType.FORENAME: "0", NameType.GROUP: "2"}


def to_record(row: Row, state: GenreState) -> Record:
    stated = {name: value for name, value in row.fields.items() if name not in row.fields[HEARD]}
    material = _RECORD_TYPES.get(row.kind, "c")
    names = list(_names(stated))
    fields = [
        Field("001", data=f"genredesk-{row.id}"),
        Field("003", data=AGENCY),
        Field("008", data=_fixed_data(material, row.kind, stated)),
        _field("040", "  ", ("a", AGENCY), ("b", "eng"), ("e", "rda"), ("c", AGENCY)),
        *names,
        *_titles(row, has_main_entry=any(name.tag < "200" for name in names)),
        *_description(material, row, stated),
        *_genres_and_forms(row, stated, state),
        _field("773", "0 ", ("t", row.album if row.album_id else "")),
        _field("856", " 0", ("u", plain_path(row.path).as_uri())),
        *(_field("653", "  ", ("a", tag)) for tag in row.tags),
        *(
            _field("500", "  ", ("a", row.note[start : start + _LONGEST_TEXT]))
            for start in range(0, len(row.note), _LONGEST_TEXT)
        ),
    ]
    record = Record(leader=f"00000n{material}m a22000007i 4500", force_utf8=True)
    record.add_field(*sorted(_that_fit(fields), key=lambda field: field.tag))
    return record


def _field(tag: str, indicators: str, *subfields: tuple[str, str]) -> Field:
    texts = ((code, text if code == "u" else _clean(text)) for code, text in subfields)
    return Field(tag, Indicators(*indicators), [Subfield(*pair) for pair in texts if pair[1]])


def _clean(text: str) -> str:
    text = unicodedata.normalize("NFC", _NOT_IN_RECORDS.sub(" ", text))
    return " ".join(text.split())[:_LONGEST_TEXT].rstrip()


def _that_fit(fields: list[Field]) -> Iterator[Field]:
    total = 0
    for field in fields:
        size = sum(len(text.encode()) + 2 for _, text in field.subfields) + 3
        fits = size <= _MOST_FIELD_BYTES and total + size <= _MOST_RECORD_BYTES
        if field.is_control_field() or (field.subfields and fits):
            total += size + 12  # with its entry in the directory
            yield field


def _fixed_data(material: str, kind: str, stated: dict[str, Any]) -> str:
    """Field 008, with positions 18 to 34 as they are for music, or for books."""
    dates = f"s{stated['year']:04}    " if stated.get("year") else "nuuuuuuuu"
    forms = thesaurus("form").entries
    codes = {forms.get(form, {}).get("marc", "zz") for form in stated.get("form", ())}
    form = "mu" if len(codes) > 1 else next(iter(codes), "uu")
    particular = {
        "c": f"{form}{_FORMATS_OF_MUSIC.get(kind, 'u')}  o      n    ",
        "j": f"{form}nn o         n ",
        "a": "     o     000 p ",
    }[material]
    return f"{time.strftime('%y%m%d')}{dates}xx {particular}und d"


def _names(stated: dict[str, Any]) -> Iterator[Field]:
    """The composer is the main entry, else the performer. The rest are added entries."""
    roles: dict[Heading, dict[tuple[str, str], None]] = {}
    for credit, role in _ROLES.items():
        for heading in headings(_clean(stated[credit]), is_composer=credit == "composer"):
            roles.setdefault(heading, {})[role] = None
    hundreds = "1"
    for heading, played in roles.items():
        texts = [("a", heading.name), ("c", heading.suffix), ("d", heading.dates)]
        texts = [pair for pair in texts if pair[1]] + [("e", term) for term, _ in played]
        subfields = [(code, text + "," * (text[-1] != "-")) for code, text in texts[:-1]]
        subfields += [("e", f"{texts[-1][1]}."), *(("4", code) for _, code in played)]
        if heading.type == NameType.UNKNOWN:
            yield _field("720", "  ", *subfields)
        else:
            tag = hundreds + ("10" if heading.type == NameType.GROUP else "00")
            yield _field(tag, f"{_NAME_INDICATORS[heading.type]} ", *subfields)
            hundreds = "7"


def _titles(row: Row, *, has_main_entry: bool) -> Iterator[Field]:
    title = _clean(row.title)[: _LONGEST_TEXT - 1]
    proper, nonfiling = title_proper(title)
    yield _field("245", f"{has_main_entry:d}{nonfiling}", ("a", proper))
    yield _field("246", "3 ", ("a", variant_title(title)))


def _description(material: str, row: Row, stated: dict[str, Any]) -> Iterator[Field]:
    content, code, file_type = _CONTENT[material]
    if year := stated.get("year"):
        yield _field("264", " 1" if material == "j" else " 0", ("c", f"{year}."))
    yield _field("300", "  ", ("a", f"1 online resource (1 {file_type})"))
    if row.kind in (Kind.RECORDING, Kind.MIDI) and row.seconds and row.seconds < 86_400:
        yield _field("306", "  ", ("a", time.strftime("%H%M%S", time.gmtime(row.seconds))))
    yield _field("336", "  ", ("a", content), ("b", code), ("2", "rdacontent"))
    yield _field("337", "  ", ("a", "computer"), ("b", "c"), ("2", "rdamedia"))
    yield _field("338", "  ", ("a", "online resource"), ("b", "cr"), ("2", "rdacarrier"))
    yield from _medium(stated.get("medium", []))
    if key := stated.get("key"):
        yield _field("384", "  ", ("a", key.replace("#", "♯").replace("b ", "♭ ")))
    if row.title == row.path.stem:
        yield _field("500", "  ", ("a", "Title from the file's name."))


def _medium(terms: list[str]) -> Iterator[Field]:
    """LCMPT names an ensemble or the players, not both. A person's own terms go apart."""
    medium = thesaurus("medium")
    known = [term for term in terms if medium.entries.get(term, {}).get("in_lcmpt", True)]
    listed = [term for term in known if term in medium.entries]
    if any("chorus" in term for term in listed):
        listed = [term for term in listed if not term.endswith("voice")]
    if {"orchestra", "string orchestra", "band"} & set(listed):
        soloists = {"voice", "keyboard instrument", "orchestra"}
        listed = [t for t in listed if t == "band" or soloists & {t, *medium.broader(t)}]
    if listed:
        names = (("a", medium.entries[term].get("authority", term)) for term in listed)
        yield _field("382", "01", *names, ("2", "lcmpt"))
    yield _field("382", "01", *(("a", term) for term in known if term not in medium.entries))


def _genres_and_forms(row: Row, stated: dict[str, Any], state: GenreState) -> Iterator[Field]:
    """LCGFT's term where there is one, and the library's own where that says more."""
    terms: dict[tuple[str, str], bool] = {}  # heading and source, to whether a model chose it
    is_accepted = row.origin == Origin.ACCEPTED
    for slug in row.genres:
        term, name = nearest_term("lcgft", slug, state), state.all.name(slug)
        if term:
            terms[term.name, "lcgft"] = is_accepted
        is_same = term and term.name.lower().startswith(name.lower())
        if not is_same or (state.house_list and term and term.name != name):
            terms[name, "local" if state.house_list else ""] = is_accepted
    for form in stated.get("form", ()):
        heading = thesaurus("form").entries.get(form, {}).get("authority")
        terms[(heading, "lcgft") if heading else (form.capitalize(), "")] = False
    for (heading, source), is_linked in terms.items():
        closed = heading if heading.endswith((")", ".")) else f"{heading}."
        link = "8", "1\\p" * is_linked
        yield _field("655", " 7" if source else " 4", ("a", closed), ("2", source), link)
    if any(terms.values()):
        yield _field("883", "1 ", ("8", "1\\p"), ("a", f"{AGENCY}, accepted in bulk"))
