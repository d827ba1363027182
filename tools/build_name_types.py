"""Builds resources/facets/name-types.txt.gz, which tells a person's name from a group's.

python -m tools.build_name_types CORPORA
"""

import csv
import gzip
import sys
from collections import Counter
from pathlib import Path

from genredesk.folding import folded_words
from genredesk.names.headings import NAME_TYPES, has_group_word

CREDIT = (
    "# The lists of genredesk.names.headings.NameTypes. From Wikipedia and DBpedia (CC BY-SA),"
    " GiantMIDI-Piano (CC BY 4.0), and Wikidata, MusicBrainz, Discogs and Open Opus (CC0)."
    " This table is CC BY-SA 4.0."
)


def rows(file: Path) -> list[dict[str, str]]:
    with file.open(encoding="utf-8", newline="") as text:
        return list(csv.DictReader(text))


def first_words(names: set[str]) -> Counter[str]:
    words = (folded_words(name) for name in names if not has_group_word(name))
    return Counter(name[0] for name in words if 2 <= len(name) <= 4 and len(name[0]) > 1)


def main(corpora: Path) -> None:
    artists = rows(corpora / "names" / "artists.csv")
    composers = {row["name"] for row in rows(corpora / "names" / "composers.csv")}
    composers |= {row["name"] for row in artists if row["source"] == "dbpedia-abstracts"}
    bands = {row["name"] for row in artists if row["source"] == "dbpedia"}  # nearly all are
    others = {row["name"] for row in artists if row["source"] != "discogs"} - bands
    composers -= {name for name in bands if " " not in name or has_group_word(name)}
    of_bands, of_others, of_composers = map(first_words, (bands, others, composers))
    forenames = {word for word, count in of_composers.items() if of_bands[word] <= 2 * count}
    forenames |= {word for word, count in of_others.items() if count >= 2 + 2 * of_bands[word]}
    persons = [words for name in composers | others if (words := folded_words(name))]
    surnames = {words[-1] for words in persons if words[0] in forenames}
    in_bands = Counter(word for name in bands for word in set(folded_words(name)))
    firsts = {word for word, count in in_bands.items() if count > 2} - forenames
    lasts = firsts - surnames
    groups = {
        " ".join(words)
        for name in {band.removeprefix("The ") for band in bands} - composers
        if (words := folded_words(name))
        and not has_group_word(name)
        and not (len(words) > 1 and words[0] in forenames and words[-1] in surnames)
        and (
            len(words) == 1
            or not (words[0] in firsts or words[-1] in lasts)
            or words[0] in forenames
        )
    }
    lists = ("\n".join(sorted(words)) for words in (forenames, firsts, lasts, groups))
    text = "\n\n".join([CREDIT, *lists])
    NAME_TYPES.write_bytes(gzip.compress(text.encode(), mtime=0))
    print(f"{len(forenames):,} forenames, {len(groups):,} groups")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
