import random
import shutil
import subprocess
from dataclasses import replace

import pymarc
import pytest

from genredesk.library.exchange.exporting import export
from genredesk.library.labels import decisions
from genredesk.library.search import browse
from genredesk.names.headings import NameType, headings
from tests.library.stock import piece, put

LINT = """use MARC::File::USMARC; use MARC::Lint;
my ($file, $lint) = (MARC::File::USMARC->in($ARGV[0]), MARC::Lint->new);
while (my $record = $file->next) {
    $lint->check_record($record); print "$_\\n" for $record->warnings, $lint->warnings }"""


def store(library, title, kind="score", **fields):
    path = f"/music/{len(browse.find(library))}.xml"
    return put(library, path, replace(piece(title, music=path, kind=kind), fields=fields))[0]


def records(library, name="a.mrc"):
    export(library, browse.find(library), file := library.path.parent / name)
    if name.endswith(".xml"):
        return pymarc.parse_xml_to_array(str(file))
    return list(pymarc.MARCReader(file.read_bytes()))


def lines(record):
    return [str(field) for field in record.fields]


def test_the_record_of_a_score(library):
    facets = {"key": "Bb major", "medium": ["voice", "piano"], "form": ["waltz"], "year": 1817}
    id = store(library, "The Trout", composer="Franz Schubert (1797-1828)", **facets)
    decisions.decide(library, [id], ["romantic"])
    [record] = records(library)
    assert set(lines(record)) >= {
        r"=100  1\$aSchubert, Franz,$d1797-1828,$ecomposer.$4cmp",
        "=245  14$aThe Trout.",
        r"=336  \\$anotated music$bntm$2rdacontent",
        "=382  01$avoice$apiano$2lcmpt",
        r"=384  \\$aB♭ major",
        r"=655  \7$aArt music.$2lcgft",
        r"=655  \4$aRomantic.",
        r"=655  \7$aWaltzes (Music)$2lcgft",
    }
    assert (record.leader[6], record["008"].data[6:21]) == ("c", "s1817    xx wzl")
    assert lines(records(library, "a.xml")[0]) == lines(record)


def test_the_record_of_a_recording(library):
    store(library, "Air", "recording", performer="Berliner Philharmoniker; Glenn Gould", seconds=61)
    [record] = records(library)
    assert set(lines(record)) >= {
        r"=110  2\$aBerliner Philharmoniker,$eperformer.$4prf",
        r"=700  1\$aGould, Glenn,$eperformer.$4prf",
        r"=306  \\$a000101",
    }
    assert (record.leader[6], record["008"].data[6:22]) == ("j", "nuuuuuuuuxx uunn")


def test_nothing_heard_and_nobody_unknown_is_a_fact(library):
    heard = {"key": "G minor", "medium": ["piano"], "heard": ["key", "medium"]}
    store(library, "Jig", composer="Origin unknown", **heard)
    [record] = records(library)
    assert not record.get_fields("100", "110", "382", "384", "655", "700")
    assert record["245"].indicators == ("0", "0")


@pytest.mark.parametrize(
    ("credit", "is_composer", "names", "type"),
    [
        ("Bach, Johann Sebastian", True, ["Bach, Johann Sebastian"], NameType.SURNAME),
        ("J.S. Bach", True, ["Bach, J. S."], NameType.SURNAME),
        ("Ralph Vaughan Williams", True, ["Vaughan Williams, Ralph"], NameType.SURNAME),
        ("Ann Lee, John Day", True, ["Lee, Ann", "Day, John"], NameType.SURNAME),
        ("Jachet of Mantua", True, ["Jachet of Mantua"], NameType.FORENAME),
        ("Trad. Irish", True, [], None),
        ("Aretha Franklin", False, ["Franklin, Aretha"], NameType.SURNAME),
        ("The Beatles", False, ["Beatles"], NameType.GROUP),
        ("Earth, Wind & Fire", False, ["Earth, Wind & Fire"], NameType.GROUP),
        ("Jethro Tull", False, ["Jethro Tull"], NameType.GROUP),
    ],
)
def test_names_are_filed_as_a_catalogue_files_them(credit, is_composer, names, type):
    found = headings(credit, is_composer=is_composer)
    assert [(heading.name, heading.type) for heading in found] == [(name, type) for name in names]


def stock_odd_pieces(library):
    chance = random.Random(0)
    words = [
        "The",
        "A",
        "La",
        "L’été",
        "Die",
        '"An',
        "(Le",
        "Los Angeles",
        "a to",
        "x?",
        "Dr.",
        "-",
    ]
    words += ["\t\x1f\n", "春", "&", ",", "Trad.", "(1685-1750)", "Jr.", "'", "[[[[[[[[Un", "/"]
    for _ in range(60):
        title, *names = (" ".join(chance.choices(words, k=chance.randint(1, 3))) for _ in range(3))
        kind = chance.choice(["score", "recording", "midi", "chart", "lyrics"])
        store(library, title, kind, composer=names[0], performer=names[1], form=["reel", "mass"])
    huge = store(library, "春" * 20_000, album="春" * 20_000, composer="春" * 20_000)
    decisions.decide(library, [huge], ["bop"], note="春" * 90_000, origin=decisions.Origin.ACCEPTED)


def test_odd_and_huge_texts_read_back(library):
    stock_odd_pieces(library)
    assert [len(record["008"].data) for record in records(library)] == [40] * 61


def test_marc_lint_has_nothing_to_say(library):
    perl = shutil.which("perl")
    if not perl or subprocess.run([perl, "-MMARC::Lint", "-e1"], capture_output=True).returncode:
        pytest.skip("needs MARC::Lint")
    stock_odd_pieces(library)
    records(library)
    file = library.path.parent / "a.mrc"
    assert subprocess.run([perl, "-e", LINT, file], capture_output=True, check=True).stdout == b""
