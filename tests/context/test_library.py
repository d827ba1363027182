import pytest

from genredesk.library.catalogue.inheritance import DecisionScope
from genredesk.library.labels import decisions, genres
from genredesk.library.labels.accept import accept, preview
from genredesk.library.labels.group_decisions import decide_groups
from genredesk.library.predictions import suggestions
from genredesk.library.predictions.explanations import explain, name_says, pooled_guess
from genredesk.library.search import browse
from genredesk.library.search.groups import review_groups
from genredesk.library.undo import undo
from tests.library.stock import add, piece, put, row, titles

DOUBTFUL = {"rock": 0.45, "metal": 0.4}
BAROQUE = {"baroque": 0.7, "romantic": 0.15, "classical": 0.1}


def listed(library, path, title="", **fields):
    """A recording whose sound is yet to be analysed."""
    waiting = piece(title, music=path, analysis="", prediction=None, **fields)
    return put(library, library.path.parent / path, waiting)[0]


def test_with_no_context_the_content_stands(library):
    shown, own = browse.details(library, add(library, "A", DOUBTFUL, artist="Nobody Known"))
    assert shown == own


def test_a_name_suggests_before_the_sound_is_analysed(library):
    id = listed(library, "a.mp3", artist="Muddy Waters")
    assert (row(library, id).waiting, row(library, id).suggestion) == (True, "blues")
    assert sum(browse.details(library, id).shown.probabilities.values()) == pytest.approx(1, 1e-4)
    assert explain(library, id) == ["Muddy Waters: Blues."]
    assert accept(library, [id]) == 1


def test_the_composer_gives_the_period_and_both_are_told(library):
    id = add(library, "A", BAROQUE, kind="midi", composer="Brahms, Johannes")
    assert row(library, id).suggestion == "romantic"
    said = "Brahms, 1833 to 1897: Romantic. The music alone says Baroque."
    assert explain(library, id) == [said] == [name_says(library, [id])]


def test_the_players_of_concert_music_leave_the_period_to_the_composer(library):
    id = listed(library, "a.mp3", artist="Glenn Gould", composer="Bach")
    assert row(library, id).suggestion == "baroque"


def test_a_genre_that_the_content_never_learned_is_not_vetoed(library):
    one = piece("A", artist="Amália Rodrigues")
    one.prediction = '["latin",{"latin":0.7,"folk":0.29,"world":0.01},{}]'
    assert row(library, put(library, library.path.parent / "a.mp3", one)[0]).genre == "fado"


def test_content_that_is_strongly_against_a_name_leaves_the_piece_for_review(library):
    id = add(library, "A", {"baroque": 0.6, "classical": 0.3}, artist="Metallica")
    assert not accept(library, [id])
    assert explain(library, id) == ["Metallica: Metal. The music alone says Baroque."]


@pytest.mark.parametrize(
    ("heard", "artist"), [({"reggae": 0.5}, ""), ({"hiphop": 0.6}, "Peter Tosh")]
)
def test_a_tag_that_content_or_name_agrees_with_settles(library, heard, artist):
    id = add(library, "A", heard, artist=artist, file_genres=["Reggae"])
    assert accept(library, [id]) and row(library, id).genres == ("reggae",)


def test_a_tag_alone_waits_for_the_sound(library):
    alone = listed(library, "a.mp3", file_genres=["Reggae"])
    named = listed(library, "b.mp3", file_genres=["Reggae"], artist="Peter Tosh")
    accept(library, [alone, named])
    assert (row(library, alone).genre, row(library, alone).genres) == ("reggae", ())
    assert row(library, named).genres == ("reggae",)


def test_sure_content_does_not_settle_against_a_famous_name_either(library):
    id = add(library, "A", {"bop": 0.99}, kind="midi", composer="J. S. Bach")
    shown = browse.details(library, id).shown.probabilities
    assert not row(library, id).suggestion and min(shown["bop"], shown["baroque"]) > 0.15


def test_a_later_arrival_inherits_its_artists_decision(library):
    first = row(library, add(library, "A", {"metal": 0.9}, artist="Slayer"))
    decide_groups(library, DecisionScope.ARTIST, [first.artist_id], ["punk"])
    later = row(library, add(library, "B", {"metal": 0.99}, artist="SLAYER"))
    assert (later.suggestion, later.style, later.genres) == ("rock", "punk", ())


def test_a_tag_that_both_contradict_is_listed(library):
    add(library, "wrong", {"reggae": 0.6}, artist="Peter Tosh", file_genres=["Country"])
    add(library, "right", {"hiphop": 0.95}, artist="Burning Spear", file_genres=["Reggae"])
    add(
        library,
        "both",
        {"metal": 0.5, "reggae": 0.01},
        artist="Muddy Waters",
        file_genres=["Reggae"],
    )
    assert titles(library, "list:disagrees") == ["wrong", "both"]


@pytest.mark.parametrize("shared", [{"artist": "Nobody Known"}, {"album": "Sampler"}])
def test_the_content_of_an_artist_or_album_is_pooled(library, shared):
    id = add(library, "A", DOUBTFUL, **shared)
    others = [add(library, title, {"metal": 0.8}, **shared) for title in "BCDE"]
    assert row(library, id).genre == pooled_guess(library, [id, *others]).genre == "metal"
    assert "4 other pieces" in explain(library, id)[0]


def test_the_odd_track_out_is_not_settled_with_its_album(library):
    shared = {"artist": "Nobody Known", "album": "Loud"}
    for title in "ABCDEFGHI":
        add(library, title, {"metal": 0.8}, **shared)
    assert row(library, add(library, "Odd", {"baroque": 0.95}, **shared)).genre == "baroque"


def test_decisions_outweigh_name_and_content_until_undone(library):
    *decided, id = (add(library, title, {"metal": 0.9}, artist="Slayer") for title in "ABC")
    decisions.decide(library, decided, ["Loud things"])
    assert row(library, id).suggestion == "loud-things"
    undo(library)
    assert row(library, id).suggestion == "metal"


def test_one_odd_track_does_not_rule_its_artist(library):
    odd, id, *_ = (add(library, title, {"metal": 0.9}, artist="Slayer") for title in "ABC")
    decisions.decide(library, [odd], ["folk"])
    assert row(library, id).genre == "metal"


def test_a_name_speaks_the_librarys_own_genres(library):
    id = listed(library, "a.mp3", artist="Slayer")
    genres.merge(library, "metal", "rock")
    suggestions.refresh(library)
    assert row(library, id).suggestion == "rock"


@pytest.mark.parametrize(
    ("path", "genre"),
    [
        ("Beethoven/Sonatas/1.mp3", "classical"),
        ("misc/03 Muddy Waters - Honey Bee.mp3", "blues"),
        ("Reggae/Nobody Known/1.mp3", "reggae"),
        ("misc/Crocodile Rock.mp3", None),
    ],
)
def test_folders_and_file_names_are_read(library, path, genre):
    assert row(library, listed(library, path)).genre == genre


def test_an_unreadable_file_gets_no_suggestion(library):
    assert row(library, listed(library, "Bach/a.mp3", error="cut short")).genre is None


def test_a_known_name_lowers_the_threshold_until_one_is_set(library):
    named, bare = listed(library, "a.mp3", artist="Madonna"), add(library, "B", {"pop": 0.8})
    assert row(library, named).confidence < 0.9
    assert (row(library, named).suggestion, row(library, bare).suggestion) == ("pop", None)
    assert preview(library, [named, bare]).count == 1
    assert preview(library, [named, bare], 0.9).count == 0
    suggestions.set_threshold(library, 0.9)
    assert row(library, named).suggestion != "pop" and not accept(library, [named])
    suggestions.set_threshold(library, 0.9, backed=0.5)
    assert row(library, named).suggestion == "pop" and accept(library, [named, bare]) == 1


def test_a_name_that_the_sound_does_not_bear_out_keeps_the_higher_threshold(library):
    id = add(library, "A", {"rock": 0.16, "jazz": 0.4}, artist="Nirvana")
    assert row(library, id).genre == "rock" and row(library, id).confidence > 0.65
    assert not accept(library, [id])


def test_untagged_files_are_grouped_by_their_names_and_folders(library):
    groups = [
        ["in/Dylan, Bob - A.mp3", "in/03 - BOB DYLAN - B.mp3", "Bob Dylan/Live/C.mp3"],
        ["in/Nobody Known - A.mp3", "other/nobody_known_-_b.mp3"],
        ["Rips/Disc 1/Track 01.mp3", "Rips/Disc 1/Track 02.mp3"],
        ["Rips/Disc 2/01 A.mp3", "Rips/Disc 2/02 B.mp3"],
        *(["Downloads/01 A.mp3"], ["Downloads/02 B.mp3"]),
        *(["in/Intro - A.mp3"], ["in/Intro - B.mp3"]),
    ]
    ids = {tuple(listed(library, path) for path in paths) for paths in groups}
    assert {group.ids for group in review_groups(library)} == ids


def test_an_earlier_piece_hears_of_a_later_one(library):
    first = listed(library, "a.mp3", artist="Nobody Known")
    listed(library, "b.mp3", artist="Nobody Known", file_genres=["Reggae"])
    suggestions.refresh(library)
    assert row(library, first).genre == "reggae"
