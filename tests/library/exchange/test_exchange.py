import csv
import json
import os
import unicodedata

import pymarc
import pytest
from hypothesis import given
from hypothesis import strategies as st

from genredesk.errors import GenreDeskError
from genredesk.library.db import history
from genredesk.library.db.connection import Library
from genredesk.library.exchange import cells
from genredesk.library.exchange.encodings import EncodingDoubtError
from genredesk.library.exchange.exporting import export
from genredesk.library.exchange.importing import import_csv
from genredesk.library.labels import decisions
from genredesk.library.labels.decisions import Origin
from genredesk.library.search import browse
from genredesk.library.undo import undo
from tests.library import stock

FORMULA, MARKUP = "=SUM(A1)", "<b>\x01&"


def stocked(folder, name="library.db"):
    library = Library(folder / name)
    files = {
        "Café/one.mp3": [stock.piece(FORMULA, {"bop": 0.9}, artist="Monk", seconds=61.2)],
        "live/two.mp3": [stock.piece(MARKUP, artist="Björk", album="Live")],
        "studio/two.mp3": [stock.piece(MARKUP, artist="Björk", album="Post", music="other")],
        "book.abc": [stock.piece(title, kind="score") for title in ("Reel", "Jig")],
    }
    for path, pieces in files.items():
        stock.put(library, folder / path, *pieces)
    return library


@pytest.fixture
def library(tmp_path):
    with stocked(tmp_path) as opened:
        yield opened


def imported(library, text, encoding="utf-8"):
    file = library.path.with_name("in.csv")
    file.write_bytes(text.encode(encoding))
    return import_csv(library, file)


def exported(library, name):
    export(library, browse.find(library), file := library.path.with_name(name))
    return file


def genres(library):
    return {row.id: row.genres for row in browse.rows(library, browse.find(library)) if row.genres}


@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        ("path,genre\nCafé/one.mp3,bop", "utf-8"),
        ("path,genre\r\nCafé/one.mp3,Bop\r\n", "utf-8-sig"),
        ("Genre\tFile name\rBEBOP\tone.mp3\r", "utf-16"),
        (
            "sep=;\nMy catalogue, 2026;\n\n PATH ; Genres ;\n;;\nCafé\\one.mp3 ; bop;\nTotal;;",
            "cp1252",
        ),
        (unicodedata.normalize("NFD", 'path|piece|genre\n"CAFÉ/one.mp3"|0.0|"Bop"'), "utf-8"),
        ("artist,title,genre\nMONK,'=SUM(A1),Bop\nartist,title,genre\nmonk,=SUM(A1),bop", "utf-8"),
        ("path,artist,title,genre\nD:\\gone\\1.mp3,Monk,=SUM(A1),Bop", "utf-8"),
    ],
)
def test_imports_a_table_however_it_was_saved(library, text, encoding):
    assert imported(library, text, encoding) == (1, 1, [], [])
    assert genres(library) == {1: ("bop",)}


@pytest.mark.parametrize(
    ("cell", "slugs"),
    [
        ("Rock; Pop", ("rock", "pop")),
        ('"Rock, Pop"', ("rock", "pop")),
        ("Hip-Hop/Rap", ("hiphop",)),
        ("Cello/Piano", ("cello-piano",)),
        ("classical", ("academic",)),
        ("CLASSICAL", ("academic",)),
        ("Classical period", ("classical",)),
        ("Classical", ("academic",)),
        ("Unknown", None),
    ],
)
def test_reads_genres_as_people_type_them(library, cell, slugs):
    imported(library, f"path,genre\none.mp3,{cell}")
    assert genres(library).get(1) == slugs


def test_finds_tunes_of_a_book_and_tracks_of_an_album(library):
    text = "path,piece,artist,title,album,genre\nbook.abc,0,,,,folk\nbook.abc,,,Jig,,celtic\n"
    imported(library, f"{text},,Bjork,{MARKUP},Post,pop")
    assert genres(library) == {3: ("pop",), 4: ("folk",), 5: ("celtic",)}


@pytest.mark.parametrize(
    ("row", "cause"),
    [
        ("gone.mp3,,,,Pop", "gone.mp3 is not in the library"),
        ("two.mp3,,,,Pop", "2 files are called two.mp3"),
        (f",,Björk,{MARKUP},Pop", "2 pieces are"),
        ("book.abc,2,,,Pop", "has no piece 2"),
        ("book.abc,first,,,Pop", "not a number"),
        ("book.abc,0,,Jig,Pop", "is piece 1"),
        ("book.abc,0,,Polka,Pop", "no longer has that piece"),
        ("live/two.mp3,,,Other song,Pop", "the title at that path is"),
        ("live/two.mp3,,Someone Else,,Pop", 'the artist at that path is "Björk"'),
        ("book.abc,0,,,Unknown", "is no genre"),
        ("book.abc;0;;;Pop", "not separated as"),
        ("book.abc,0,,,Pop,Rock", "more cells than the header"),
        ("book.abc,0,,,#N/A", "not a genre"),
    ],
)
def test_reports_a_row_it_cannot_place_and_takes_the_rest(library, row, cause):
    [problem] = imported(
        library, f"path,piece,artist,title,genre\n\n{row}\none.mp3,,,,Bop"
    ).problems
    assert problem.line == 3 and cause in problem.cause
    assert genres(library) == {1: ("bop",)}


def test_rows_that_disagree_decide_nothing(library):
    [problem] = imported(library, "path,genre\none.mp3,Bop\none.mp3,Pop").problems
    assert "line 2" in problem.cause and not genres(library)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("", "no header"),
        ("path,style\none.mp3,Bop", "no header"),
        ('path,genre\nbook.abc,Folk\none.mp3,"Bop\nx,y', "line 3 opens a quote"),
        ("path,path,genre\na,b,c", "2 path columns"),
        ("PK\3\4", "workbook"),
    ],
)
def test_refuses_a_file_it_cannot_be_sure_of(library, text, cause):
    with pytest.raises(GenreDeskError, match=f"in.csv: .*{cause}"):
        imported(library, text)
    assert not history.batches(library)


def test_an_import_is_one_step_of_history(library):
    report = imported(library, "path,genre\none.mp3,Zydeco\nbook.abc,Celtic")
    assert (report.changed, report.new_genres) == (3, ["Zydeco"])
    undo(library)
    assert not genres(library) and "zydeco" not in library.taxonomy


def test_an_export_comes_back_the_same_and_suggestions_stay_suggestions(library, tmp_path):
    decisions.decide(library, [3], ["pop"], origin=Origin.ACCEPTED)
    decisions.decide(library, [2], ["classical", "academic"], tags=["a;b", "-1"], note="=1\r\n'@ ")
    file = exported(library, "out.csv")
    assert import_csv(library, file) == (2, 0, [], [])
    with stocked(tmp_path, "other.db") as other:
        import_csv(other, file)
        rows = browse.rows(other, [1, 2, 3])
        assert [row.origin for row in rows] == [None, Origin.IMPORTED, Origin.ACCEPTED]
        assert exported(other, "again.csv").read_bytes() == file.read_bytes()
    with file.open(encoding="utf-8-sig", newline="") as text:
        assert not any(cell.startswith(tuple("=+-@")) for row in csv.reader(text) for cell in row)


@given(st.text(st.sampled_from("'=+-@ \t\ra;\""), max_size=6))
def test_any_text_survives_a_cell(text):
    assert cells.unguard(cells.guard(text)) == text
    names = [" ".join(text.split()) or "a", "b"]
    assert cells.split_list(cells.join_list(names)) == names


def test_json_lines_marcxml_and_playlists(library, tmp_path):
    decisions.decide(library, [1], ["bop", "soul"])
    lines = [json.loads(line) for line in exported(library, "a.jsonl").read_text().splitlines()]
    assert (lines[0]["title"], lines[0]["genres"]) == (FORMULA, ["bop", "soul"])
    records = pymarc.parse_xml_to_array(str(exported(library, "a.xml")))
    assert [field["a"] for field in records[0].get_fields("655")] == ["Bop (Music)", "Soul music."]
    assert [record.title for record in records[:2]] == [f"{FORMULA}.", "<b> &."]
    stock.put(library, tmp_path / "a\nb.mp3", stock.piece("two\nlines"))
    playlist = exported(library, "a.M3U8").read_text("utf-8").splitlines()
    assert playlist[:3] == [
        "#EXTM3U",
        f"#EXTINF:61,Monk - {FORMULA}",
        str(tmp_path / "Café/one.mp3"),
    ]
    assert playlist[-2:] == ["#EXTINF:-1,two lines", (tmp_path / "a\nb.mp3").as_uri()]
    assert len(playlist) == 11


@pytest.mark.skipif(os.name != "posix", reason="needs links")
def test_an_export_never_replaces_music_or_the_library(tmp_path):
    (tmp_path / "score.xml").write_text("<score-partwise/>")
    (tmp_path / "song.mp3").write_text("sound")
    (tmp_path / "link.csv").symlink_to("song.mp3")
    with stocked(tmp_path, "library.csv") as library:
        for name in "score.xml", "song.mp3", "link.csv", "library.csv", "missing/a.csv":
            with pytest.raises(GenreDeskError, match=name):
                export(library, [1], tmp_path / name)
        assert exported(library, "a.xml") == exported(library, "a.xml")
    assert (tmp_path / "song.mp3").read_text() == "sound"
    assert not list(tmp_path.glob(".*"))


def test_an_export_that_fails_leaves_the_earlier_one(library, monkeypatch):
    earlier = exported(library, "a.csv").read_bytes()
    monkeypatch.setattr(browse, "rows", lambda *_: open("/nowhere"))  # noqa: PTH123, SIM115
    with pytest.raises(GenreDeskError):
        exported(library, "a.csv")
    assert library.path.with_name("a.csv").read_bytes() == earlier
    assert not list(library.path.parent.glob(".*"))


def notes(library):
    return {row.id: row.note for row in browse.rows(library, browse.find(library)) if row.note}


@pytest.mark.parametrize(
    ("note", "encoding"),
    [
        ("très bon", "cp1252"),
        ("£5", "cp1252"),
        ("Variété", "mac-roman"),
        ("Pieśń ludowa", "cp1250"),
        ("Türk halk müziği", "cp1254"),
        ("歌謡曲", "cp932"),
    ],
)
def test_a_doubtful_encoding_stops_the_import_until_it_is_named(library, note, encoding):
    with pytest.raises(EncodingDoubtError, match="Line 2 has") as stopped:
        imported(library, f"path;genre;note\none.mp3;Bop;{note}", encoding)
    assert not history.batches(library)
    assert stopped.value.samples[2].decode(encoding) == note
    import_csv(library, library.path.with_name("in.csv"), encoding)
    assert notes(library) == {1: note}


@pytest.mark.parametrize(
    ("path", "note", "encoding"),
    [
        ("one.mp3", "Народная песня, записанная в деревне под Рязанью", "cp1251"),
        ("Café/one.mp3", "Variété", "cp1252"),  # the library's own path vouches for the letter
        ("one.mp3", "Ã© £5 B♭7 CΔ", "utf-8"),
    ],
)
def test_letters_that_are_beyond_doubt_need_no_question(library, path, note, encoding):
    imported(library, f"path;genre;note\n{path};Bop;{note}", encoding)
    assert notes(library) == {1: note}


def test_a_stray_byte_does_not_garble_the_rest_of_a_utf8_file(library):
    file = library.path.with_name("in.csv")
    rows = "path;genre;note\none.mp3;Bop;" + "déjà vu, très bon à écouter, " * 9
    file.write_bytes(rows.encode() + b"\nbook.abc;Folk;\xe9t\xe9")
    with pytest.raises(GenreDeskError):
        import_csv(library, file)
    for encoding, cause in ("utf-8", "line 3 is not utf-8"), ("klingon", "no encoding is called"):
        with pytest.raises(GenreDeskError, match=cause):
            import_csv(library, file, encoding)


def test_a_note_or_title_that_reads_like_a_header_is_not_taken_for_it(library):
    rows = "path;genre;note\none.mp3;Bop;check artist, title, genre\nlive/two.mp3;Pop;"
    assert imported(library, f"path, genre\n{rows}") == (2, 2, [], [])


def test_a_row_for_another_album_is_not_given_to_its_namesake(library):
    stock.add(library, "Layla", artist="Clapton", album="Studio")
    rows = "path,artist,title,album,genre\n/x/y.mp3,Clapton,Layla,Unplugged,Blues"
    [problem] = imported(library, rows).problems
    assert "on Studio, not on Unplugged" in problem.cause and not genres(library)


@pytest.mark.parametrize(
    ("title", "is_taken"),
    [("Sonata no 1 (live)", True), ("Sonatta No. 01", True), ("Sonata No. 2", False)],
)
def test_a_title_may_be_spelled_otherwise_but_not_be_another(library, tmp_path, title, is_taken):
    stock.put(library, tmp_path / "01.mp3", stock.piece("Sonata No. 1", artist="J. S. Bach"))
    rows = f"path;artist;title;genre\n01.mp3;Bach, Johann Sebastian;{title};Baroque"
    assert imported(library, rows).changed == is_taken


@pytest.mark.parametrize("neighbour", ["Jig", "Reel"])
def test_the_row_of_a_deleted_tune_stays_with_it(library, tmp_path, neighbour):
    def tune(title, music):
        return stock.piece(title, music=music, kind="score")

    gone, _ = stock.put(library, tmp_path / "b.abc", tune("Reel", "x"), tune(neighbour, "y"))
    decisions.decide(library, [gone], ["ragtime"], note="  gone")
    stock.put(library, tmp_path / "b.abc", tune(neighbour, "y"))
    assert import_csv(library, exported(library, "out.csv")) == (1, 0, [], [])


def test_an_export_saved_again_in_a_code_page_keeps_the_letters_it_lost(library):
    decisions.decide(library, [1], ["bop"], note="très 民歌")
    file = exported(library, "out.csv")
    file.write_bytes(file.read_text("utf-8-sig").encode("cp1252", "replace"))
    assert import_csv(library, file) == (1, 0, [], [])


def test_an_export_keeps_any_file_but_its_own_unedited_one(library):
    file = library.path.with_name("mine.csv")
    file.write_text("my only record")
    assert export(library, [1], file).read_text() == "my only record"
    assert export(library, [1, 2], file) is None
    file.write_bytes(edited := file.read_bytes() + b"an afternoon's work")
    assert export(library, [1], file).read_bytes() == edited
    assert len(list(file.parent.glob("mine.backup-*.csv"))) == 2


def test_a_long_export_reports_its_progress(library):
    file, reports = library.path.with_name("long.jsonl"), []
    export(library, [1] * 2001, file, lambda *counts: reports.append(counts))
    assert reports == [(0, 2001), (2000, 2001)]
    assert len(file.read_bytes().splitlines()) == 2001


def test_a_missing_library_is_not_exported(tmp_path):
    with Library(tmp_path / "no.db", create=False) as library, pytest.raises(GenreDeskError):
        export(library, [], tmp_path / "out.csv")
    assert not list(tmp_path.iterdir())


def test_many_new_genres_are_added_in_one_change(library, monkeypatch):
    changes, change = [], history.change
    monkeypatch.setattr(history, "change", lambda *given: changes.append(1) or change(*given))
    names = "; ".join(f"Zouglu {number}" for number in range(300))
    assert len(imported(library, f"path,genre\none.mp3,{names}").new_genres) == 300
    assert len(changes) <= 3
