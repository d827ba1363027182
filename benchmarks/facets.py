"""Key, metre, form and medium on `scores`, against what the files or their collections state.

    python -m benchmarks.facets CORPORA [--most N] [--development]

The rules were written on the groups with an even checksum; the figures are from the others. The
truth is read from the files' text with the patterns below, not by GenreDesk's readers.
"""

import argparse
import csv
import random
import re
import zipfile
import zlib
from collections import Counter, defaultdict
from dataclasses import replace
from pathlib import Path
from typing import Any

from benchmarks.results import record
from genredesk.analysis.facets.notation import summarise
from genredesk.analysis.pipeline import analyse
from genredesk.errors import UnreadableError
from genredesk.folding import fold
from genredesk.library.fields.registry import FIELDS, read_fields
from genredesk.piece import Key
from genredesk.readers import read_pieces

NOTATED = (".abc", ".krn", ".xml", ".musicxml", ".mxl", ".mscx", ".mscz")
STEPS = {"c": 0, "d": 2, "e": 4, "f": 5, "g": 7, "a": 9, "b": 11}
# Collections whose label is a form, and the pattern that takes it from the label.
FORM_LABELS = {
    "1520s": r"^(\w+)",
    "ryans-mammoth": r"(reel|strathspey|jig)",
    "folkwiki": r"(polska|mar)",
    "beregovski": r"^(freylekhs|skotshne|sher|khosid)$",
    "symbtr": r" (sarki|turku|pesrev|ilahi|saz ?semai)",
}
MEDIA = {
    "songs with piano": (("openscore-lieder",), ("voice", "piano")),
    "hymns": (("openhymnal", "sacredharp"), ("chorus",)),
    "solo piano": (("dcml", "kernscores"), ("piano",)),
    "solo qin": (("guqin",), ("qin",)),
}


def text_of(path: Path) -> str:
    if not zipfile.is_zipfile(path):
        raw = path.read_bytes()
        return raw.decode("utf-16" if raw[:2] in (b"\xff\xfe", b"\xfe\xff") else "latin-1")
    with zipfile.ZipFile(path) as archive:
        scores = [one for one in archive.infolist() if one.filename.endswith(("xml", "mscx"))]
        return archive.read(max(scores, key=lambda one: one.file_size)).decode("latin-1")


def stated_key(text: str) -> Key | None:
    """Only where the file gives the mode too."""
    if found := re.search(r"(?m)^\*([A-Ga-g])([#-]?):(dor|phr|lyd|mix|aeo|ion)?", text):
        minor = found[3] in ("dor", "phr", "aeo") if found[3] else found[1].islower()
    elif found := re.search(r"(?m)^K: *([A-G])([#b]?) *((?i:maj|mix|m|dor|phr|aeo))?", text):
        minor = (found[3] or "maj").lower() not in ("maj", "mix")
    elif found := re.search(r"(?s)<key\b.*?<fifths>(-?\d+)</fifths>\s*(?:<mode>(m\w+))?", text):
        minor = found[2] == "minor"
        return Key((7 * int(found[1]) + 9 * minor) % 12, minor) if found[2] else None
    else:
        return None
    return Key((STEPS[found[1].lower()] + {"#": 1, "": 0}.get(found[2], -1)) % 12, minor)


def stated_metre(text: str) -> str | None:
    patterns = (
        r"(?m)^\*M(\d+)/(\d+)(?!\S)",
        r"(?m)^M: *(\d+)/(\d+)",
        r"<beats>(\d+)</beats>\s*<beat-type>(\d+)",
        r"<sigN>(\d+)</sigN>\s*<sigD>(\d+)",
    )
    text = re.sub(r"(?m)^M: *C(\|?)", lambda sign: "M:2/2" if sign[1] else "M:4/4", text)
    found = next(filter(None, (re.search(pattern, text) for pattern in patterns)), None)
    return f"{found[1]}/{found[2]}" if found else None


def stated_form(row: dict[str, str], text: str) -> str | None:
    if pattern := FORM_LABELS.get(row["source"]):
        found = re.search(pattern, row["raw_label"].lower())
    else:
        found = re.search(
            r"(?m)^(?:!!!AGN:(?: *(?:Sacred|Secular)(?: work)?[;:]?)?+|R:) *+(\w+)", text
        )
    return fold(found[1]) if found else None


def checks(path: Path, row: dict[str, str]) -> dict[str, tuple[bool, Any, Any]]:
    """By measure: whether it is right, the truth and the answer."""
    piece, text = read_pieces(path, named=True)[0], text_of(path)
    analysis = analyse(piece)
    piece.heard = summarise(piece, analysis)
    fields = read_fields(piece)
    found: dict[str, tuple[bool, Any, Any]] = {}
    if key := stated_key(text):
        found["key"] = fields["key"] == str(key), str(key), fields["key"]
        bare = replace(piece, key=Key(key.relative_major), mode_stated=False)
        heard = summarise(bare, analysis).key
        found["key, from its signature alone"] = heard == key, str(key), str(heard)
    if metre := stated_metre(text):
        found["metre"] = fields["metre"] == metre, metre, fields["metre"]
    if form := stated_form(row, text):
        terms = fold("".join(fields["form"])).replace("ı", "i").replace(" ", "")
        is_right = form.replace(" ", "")[:5] in terms or {*FIELDS["form"].type.parse(form)} <= {
            *fields["form"]
        }
        found["form"] = is_right, form, (piece.title, piece.forms, fields["form"])
    for name, (sources, wanted) in MEDIA.items():
        if row["source"] in sources:
            medium = fields["medium"]
            players = {"voice" if re.search("voice|chorus", term) else term for term in medium}
            is_right = players == {term.replace("chorus", "voice") for term in wanted}
            is_right &= "chorus" not in wanted or "chorus" in medium[0]
            found[f"medium: {name}"] = is_right, wanted, medium
    return found


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpora", type=Path)
    parser.add_argument("--most", type=int, default=10**6, help="pieces of each source")
    parser.add_argument("--development", action="store_true", help="the other half, with errors")
    options = parser.parse_args()
    folder = options.corpora / "scores"
    with (folder / "manifest.csv").open(encoding="utf-8") as file:
        rows = [row for row in csv.DictReader(file) if row["path"].endswith(NOTATED)]
    random.Random(0).shuffle(rows)
    taken: Counter[str] = Counter()
    results: dict[str, list[bool]] = defaultdict(list)
    for row in rows:
        is_held_out = bool(zlib.crc32(row["group"].encode()) % 2)
        if is_held_out == options.development or taken[row["source"]] >= options.most:
            continue
        taken[row["source"]] += 1
        try:
            found = checks(folder / row["path"], row)
        except UnreadableError as error:
            print(row["path"], error)
            continue
        for measure, (is_right, truth, answer) in found.items():
            results[measure].append(is_right)
            if options.development and not is_right:
                print(measure, row["path"], truth, answer, sep="\t")
    table = [(m, f"{len(r):,}", f"{sum(r) / len(r):.1%}") for m, r in sorted(results.items())]
    if options.development:
        print(*table, sep="\n")
    else:
        record("facets", ("facet", "pieces", "right"), table)


if __name__ == "__main__":
    main()
