import unicodedata
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from genredesk.library.db.connection import Library
from genredesk.library.labels import decisions
from genredesk.library.predictions import suggestions
from genredesk.library.search import browse, totals
from genredesk.library.search.browse import Sort
from genredesk.library.search.lists import SmartList
from genredesk.library.search.syntax import QueryError, term
from tests.library.stock import piece, put, titles

MIDNIGHT, BOLERO, SUMMER, SAKURA, BROKEN = (
    "'Round Midnight",
    "Boléro",
    "100% Summer",
    "春の桜",
    "bad",
)


@pytest.fixture(scope="module")
def shelved(tmp_path_factory):
    with Library(tmp_path_factory.mktemp("query") / "library.db") as library:
        monk = piece(
            MIDNIGHT, {"bop": 0.55, "bossa": 0.4}, artist="Thelonia Monkhouse", album="Solo"
        )
        put(library, "/music/jazz/a.mp3", monk)
        ravel = piece(BOLERO, {"modern": 0.9}, artist="Ravel", kind="midi")
        put(library, unicodedata.normalize("NFD", "/music/Françaix.MID"), ravel)
        put(library, "/music 2/c.mp3", piece(SUMMER, {"disco": 0.99}, file_genres=["Hard Bop"]))
        [sakura] = put(library, "/music/jazz/far/d.mp3", piece(SAKURA, {"pop": 0.2}))
        put(library, "/music/bad.mid", piece(kind="", error="cut short", prediction=None))
        decisions.decide(library, [sakura], ["folk", "Min'yō"], tags=["To Check"], note="Ask Zoë")
        yield library


@pytest.mark.parametrize(
    ("query", "expected"),
    [
        ("genre:bop confidence:<0.6 artist:monk", [MIDNIGHT]),
        ("mid thelo", [MIDNIGHT]),
        ("BOLERO", [BOLERO]),
        (unicodedata.normalize("NFD", "boléro"), [BOLERO]),
        ("françaix", [BOLERO]),
        ('"round midnight"', [MIDNIGHT]),
        ('"midnight round"', []),
        ("桜", [SAKURA]),
        ("%", [SUMMER]),
        ("_", []),
        ("zoe", [SAKURA]),
        ("folk", [SAKURA]),
        ("genre:pop", []),
        ("genre:Classical", [BOLERO]),
        ("genre:classical", []),
        ("domain:classical", [BOLERO]),
        ("genre:nothing", []),
        ("decided:folk origin:set", [SAKURA]),
        ("suggestion:modern", [BOLERO]),
        ("filegenre:jazz", [SUMMER]),
        ("filegenre:hard", [SUMMER]),
        ('tag:"to check" note:zoë', [SAKURA]),
        ("tag:check", []),
        ("kind:MIDI confidence:>=85%", [BOLERO]),
        ("confidence:0,5..0.6 has:album", [MIDNIGHT]),
        ("folder:/music/jazz", [MIDNIGHT, SAKURA]),
        ("folder:/music -monk ^kind:midi", [SAKURA, BROKEN]),
        ("path:jazz/far", [SAKURA]),
        ("path:jazz\\far", [SAKURA]),
        ("/music ^/music/jazz ^kind:midi", [BROKEN]),
        ("Ravel: Boléro", [BOLERO]),
        ("ravel ^year:<1900", [BOLERO]),
        ("list:review", [MIDNIGHT, BOLERO, SUMMER]),
        ("list:disagrees", [SUMMER]),
        ("list:confirmed list:unwritten", [SAKURA]),
        ("is:unreadable", [BROKEN]),
        ("'; DROP TABLE pieces; --", []),
    ],
)
def test_queries(shelved, query, expected):
    assert titles(shelved, query) == expected


@pytest.mark.parametrize(
    "query",
    [
        *("confidence:high", "confidence:>150", "list:x", "genre:", "a " * 101, "colour:red"),
        *("origin:\udcff", "^genre:clasical", "^/music/jaz", "^folder:/musik", "year:old"),
    ],
)
def test_a_term_that_cannot_be_understood_says_so(shelved, query):
    with pytest.raises(QueryError):
        browse.find(shelved, query)


@given(
    st.lists(
        st.text(st.characters(), max_size=8)
        | st.sampled_from(['"', "*", "-", "title:", "folder:", "path:", "genre:", " OR "])
    )
)
def test_any_text_is_a_query_or_is_refused(shelved, parts):
    try:
        assert len(browse.find(shelved, "".join(parts))) <= 5
    except QueryError as error:
        assert str(error)


@given(st.text(min_size=1, max_size=12).filter(str.strip))
def test_a_quoted_term_finds_its_own_text(title):
    with Library(Path("/nowhere/library.db"), create=False) as library:
        [id] = put(library, "/music/a.mp3", piece(title, music="any"))
        assert browse.find(library, term("title", title.strip())).tolist() == [id]


def test_pieces_with_nothing_to_sort_by_come_last(shelved):
    assert titles(shelved, sort="artist")[:2] == [BOLERO, MIDNIGHT]
    assert titles(shelved, sort="artist", descending=True)[:2] == [MIDNIGHT, BOLERO]
    for sort in browse.SORTS:
        assert sorted(titles(shelved, sort=sort)) == sorted(titles(shelved))


def test_the_review_queue_follows_priority_and_then_doubt(shelved):
    assert titles(shelved, "list:review kind:midi", sort=Sort.REVIEW) == [BOLERO]
    assert titles(shelved, "list:review -summer", sort=Sort.REVIEW) == [MIDNIGHT, BOLERO]
    suggestions.set_priorities(shelved, {2: 1})
    assert titles(shelved, "list:review -summer", sort=Sort.REVIEW) == [BOLERO, MIDNIGHT]


def test_counts_agree_with_what_a_click_shows(shelved):
    for smart_list, count in totals.list_counts(shelved).items():
        assert count == len(browse.find(shelved, smart_list=smart_list))
    counts = totals.genre_counts(shelved)
    for slug in [*shelved.taxonomy.genres, *shelved.taxonomy.domains]:
        assert counts.get(slug, 0) == len(browse.find(shelved, genre=slug))
    assert totals.list_counts(shelved)[SmartList.ALL] == 5
    assert list(totals.folder_counts(shelved).values()) == [1, 4]
    assert list(totals.folder_counts(shelved, Path("/music")).values()) == [2]
