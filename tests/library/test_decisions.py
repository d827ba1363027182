import pytest

from genredesk.errors import GenreDeskError
from genredesk.library.catalogue import folders, ingest
from genredesk.library.db import history
from genredesk.library.db.connection import Library
from genredesk.library.labels import accept, decisions, genres
from genredesk.library.labels.decisions import Decision, Mode, Origin
from genredesk.library.predictions import related, suggestions
from genredesk.library.search import browse
from genredesk.library.undo import undo
from tests.library.stock import add, piece, put, row, titles


def test_tags_predictions_and_decisions_do_not_overwrite_one_another(library):
    id = add(library, "A", {"bop": 0.9}, file_genres=["Rock"])
    decisions.decide(library, [id], ["Bossa nova", "hip hop"], tags=["live"], note="B side")
    assert add(library, "A", {"metal": 0.9}, file_genres=["Pop"]) == id
    after = row(library, id)
    assert (after.genres, after.tags, after.note) == (("bossa", "hiphop"), ("live",), "B side")
    assert after.file_genres == ("Pop",)
    assert browse.details(library, id).own.genre == "metal"


def test_adding_and_removing_leave_the_rest(library):
    id = add(library, "A")
    decisions.decide(library, [id], ["bop"], tags=["Live"])
    decisions.decide(library, [id], ["rock", "bop"], tags=["live", "mono"], mode=Mode.ADD)
    assert (row(library, id).genres, row(library, id).tags) == (("bop", "rock"), ("Live", "mono"))
    decisions.decide(library, [id], ["bop"], tags=["LIVE"], mode=Mode.REMOVE)
    assert (row(library, id).genres, decisions.free_tags(library)) == (("rock",), {"mono": 1})


def test_an_edit_that_changes_nothing_leaves_no_batch(library):
    id = add(library, "A")
    assert [decisions.decide(library, [id], ["bop"]) for _ in range(2)] == [1, 0]
    assert len(history.batches(library)) == 1


def test_only_people_teach(library):
    ids = [add(library, title, {"bop": 0.99}) for title in "ABCD"]
    decisions.decide(library, ids[:1], ["rock"])
    decisions.confirm(library, ids[:2])
    accept.accept(library, ids[:3])
    decisions.assign(library, dict.fromkeys(ids[2:], Decision(["Bop"])), Origin.IMPORTED, "Import")
    assert [row(library, id).origin for id in ids] == ["set", "confirmed", "accepted", "imported"]
    assert decisions.by_people(library) == {ids[0]: ("rock",), ids[1]: ("bop",), ids[3]: ("bop",)}


def test_accept_leaves_the_doubtful_for_review(library):
    add(library, "sure", {"bop": 0.95})
    add(library, "domain", {"bop": 0.5, "bossa": 0.45})
    add(library, "junk tag", {"rock": 0.95}, file_genres=["Other"])
    add(library, "unsure", {"bop": 0.4, "rock": 0.4})
    add(library, "popular", {"pop": 0.5, "rock": 0.45})
    add(library, "disagrees", {"bop": 0.99}, file_genres=["Metal"])
    add(library, "polka", {"soul": 0.99}, file_genres=["Polka"])
    decisions.decide(library, [add(library, "decided", {"bop": 0.99})], ["folk"])
    ids = browse.find(library)

    preview = accept.preview(library, ids, 0.9)
    assert preview.by_genre == {"bop": 1, "jazz": 1, "rock": 1}
    assert preview.expected_wrong == pytest.approx(0.05 + 0.045 + 0.05, abs=5e-3)
    assert preview.unsure == preview.too_broad == preview.disagreeing == preview.unknown_tag == 1
    assert accept.accept(library, ids, 0.9) == preview.count == 3
    assert titles(library, "list:review") == ["unsure", "popular", "disagrees", "polka"]
    assert titles(library, "decided:folk") == ["decided"]


def test_a_tag_of_the_right_domain_does_not_disagree(library):
    add(library, "broad tag", {"baroque": 0.95}, file_genres=["Classical"])
    add(
        library,
        "broad answer",
        {"bop": 0.5, "bossa": 0.35, "ragtime": 0.1},
        file_genres=["Ragtime"],
    )
    add(library, "other genre", {"bop": 0.95}, file_genres=["Ragtime"])
    assert titles(library, "list:disagrees") == ["other genre"]


def test_the_threshold_decides_what_is_suggested(library):
    id = add(library, "A", {"bop": 0.8, "bossa": 0.15})
    for threshold, suggestion in (0.7, "bop"), (0.9, "jazz"), (0.99, None):
        suggestions.set_threshold(library, threshold)
        assert row(library, id).suggestion == suggestion


def test_a_decision_is_evidence_for_the_artist_until_it_is_undone(library):
    heard = {"bop": 0.4, "bossa": 0.3}
    one, other = (add(library, title, heard, artist="Ana Nova") for title in "AB")
    stranger = add(library, "C", heard, artist="Tom Tone")
    decisions.decide(library, [one], ["bossa"])
    shown, own = browse.details(library, other)
    assert (shown.genre, own.genre, row(library, stranger).genre) == ("bossa", "bop", "bop")
    undo(library)
    assert browse.details(library, other).shown.genre == "bop"


def test_an_albums_tags_are_evidence_for_its_untagged_track(library):
    heard = {"rock": 0.4, "metal": 0.3}
    untagged = add(library, "A", heard, album="Paranoid")
    for title in "BCD":
        add(library, title, heard, album="Paranoid", file_genres=["Heavy Metal"])
    assert row(library, untagged).genre == "metal"


def test_a_tag_written_from_a_suggestion_is_never_evidence(library):
    id = add(library, "A", {"bop": 0.6})
    ingest.record_write(library, id, ["Bop"], suggested=["Bop"])
    add(library, "A", {"bop": 0.6}, file_genres=["Bop"])
    assert row(library, id).confidence == pytest.approx(0.6)
    assert not related.gather(library, [id])[id].tags


def test_not_yet_written_asks_for_every_decided_genre(library):
    id = add(library, "A", file_genres=["Bop"])
    decisions.decide(library, [id, add(library, "score", kind="midi")], ["rock", "bop"])
    assert titles(library, "list:unwritten") == ["A"]
    ingest.record_write(library, id, ["Bop", "Pop", "Rock"])
    assert titles(library, "list:unwritten") == []


def test_a_new_genre_goes_where_its_examples_are_heard_until_it_is_moved(library):
    first, *others = [add(library, "A", {"baroque": 0.9})] + [
        add(library, t, {"bop": 0.9}) for t in "BC"
    ]
    decisions.decide(library, [first], ["Choro"])
    assert library.taxonomy.domain_of("choro") == "academic"
    decisions.decide(library, others, ["choro"])
    assert library.taxonomy.domain_of("choro") == "jazz"
    genres.move(library, "Choro", "Popular")
    decisions.decide(library, [first], ["bop"])
    assert library.taxonomy.domain_of("choro") == "popular"


def test_a_style_typed_by_a_person_is_a_genre_of_its_own(library):
    tagged = add(library, "A", file_genres=["Death Metal"])
    assert row(library, tagged).file_slugs == ("extreme-metal",)
    decisions.decide(library, [tagged], ["Death metal"])
    assert row(library, tagged).genres == row(library, tagged).file_slugs == ("death-metal",)
    undo(library)
    assert "death-metal" not in library.taxonomy
    assert row(library, tagged).file_slugs == ("extreme-metal",)


def test_a_merge_reaches_decisions_tags_and_predictions(library):
    decided = add(library, "A")
    decisions.decide(library, [decided], ["metal", "rock"])
    guessed = add(library, "B", {"metal": 0.5, "rock": 0.4})
    tagged = add(library, "C", file_genres=["Metal"])
    genres.merge(library, "metal", "rock")
    assert row(library, decided).genres == row(library, tagged).file_slugs == ("rock",)
    assert row(library, guessed).suggestion == genres.resolve(library, "Metal") == "rock"
    undo(library)
    assert row(library, decided).genres == ("metal", "rock")
    assert (row(library, guessed).genre, row(library, tagged).file_slugs) == ("metal", ("metal",))


def test_a_renamed_genre_keeps_its_pieces(library):
    decisions.decide(library, [add(library, "A")], ["celtic"])
    genres.rename(library, "celtic", "Ceilidh")
    assert titles(library, "genre:ceilidh") == ["A"]


@pytest.mark.parametrize("name", ["", "***", "hip hop", "JAZZ", "x" * 201])
def test_names_that_cannot_be_given(library, name):
    with pytest.raises(GenreDeskError):
        genres.add(library, name)
    assert not history.batches(library)


def test_an_older_batch_is_undone_but_for_what_changed_again(library):
    one, other = add(library, "A"), add(library, "B")
    decisions.decide(library, [one, other], ["Fado"])
    decisions.decide(library, [other], ["rock"], mode=Mode.ADD)
    replayed = undo(library, history.batches(library)[-1].id)
    assert len(replayed.problems) == 1
    assert (row(library, one).genres, row(library, other).genres) == ((), ("fado", "rock"))
    assert "fado" in library.taxonomy


def test_removing_is_undone_after_a_restart(library):
    id = add(library, "A")
    decisions.decide(library, [id], ["bop"])
    folders.remove(library, [id])
    assert titles(library) == []
    with Library(library.path) as again:
        undo(again)
        assert titles(again, "decided:bop") == ["A"]


def test_decisions_follow_a_books_tunes_by_content_and_never_by_title_alone(library):
    book = library.path.parent / "book.abc"
    ids = put(library, book, piece("Renamed"), piece("Edited"), piece("Dropped"))
    for id, genre in zip(ids, ["celtic", "folk", "country"], strict=True):
        decisions.decide(library, [id], [genre])
    tunes = piece("New"), piece("Edited", music="other notes"), piece("Named", music="Renamed")
    after = put(library, book, *tunes)
    assert [row(library, id).genres for id in after] == [(), (), ("celtic",)]
    assert titles(library, "list:offline decided:country") == ["Dropped"]
    assert put(library, book, *tunes, piece("Dropped"))[3] == ids[2]
