import json

import pytest
from click.testing import CliRunner
from hypothesis import given, settings
from hypothesis import strategies as st

from genredesk.cli.main import cli
from genredesk.errors import GenreDeskError
from genredesk.library.exchange.house_list_file import import_list, use_ready_list
from genredesk.library.exchange.importing import import_csv
from genredesk.library.labels import accept, decisions, genres, house_list
from genredesk.library.predictions import suggestions
from genredesk.library.undo import redo, undo
from genredesk.taxonomy.genre_state import GenreEdit, GenreState
from genredesk.taxonomy.house_list import adopt
from genredesk.taxonomy.tree import bundled_taxonomy
from genredesk.taxonomy.vocabularies import READY, Term, nearest_term, ready_vocabulary
from tests.library.stock import add, row, titles

HOUSE = """name,parent,means
Art music,,academic
Early music,Art music,medieval; renaissance
Vernacular,,
Blues,Vernacular,
Zydeco,Blues,
Rock & Pop,Vernacular,rock;pop
World,,world;latin
"""
BASE = bundled_taxonomy()


def imported(library, text=HOUSE, encoding="utf-8"):
    file = library.path.with_name("house.csv")
    file.write_text(text, encoding=encoding)
    report = import_list(library, file)
    suggestions.refresh(library)
    return report


def tree(library):
    listed = library.genre_state.listed
    return {node.name: node.parent and listed.name(node.parent) for node in listed.nodes.values()}


def suggested(library, id):
    slug = row(library, id).suggestion
    return slug and library.taxonomy.name(slug)


def run(library, *arguments):
    return CliRunner().invoke(cli, ["--library", str(library.path), *map(str, arguments)])


def test_suggestions_speak_the_list_and_pool_what_a_term_means(library):
    motet = add(library, "Motet", {"medieval": 0.5, "renaissance": 0.45})
    fugue = add(library, "Fugue", {"baroque": 0.95})
    song = add(library, "Song", {"rock": 0.5, "pop": 0.45})
    report = imported(library)
    assert (report.genres, report.to_teach) == (7, ["Zydeco"])
    assert tree(library) == {
        **dict.fromkeys(["Art music", "Vernacular", "World"]),
        **{"Early music": "Art music", "Blues": "Vernacular", "Zydeco": "Blues"},
        "Rock & Pop": "Vernacular",
    }
    names = [suggested(library, id) for id in (motet, fugue, song)]
    assert names == ["Early music", "Art music", "Rock & Pop"]
    assert accept.accept(library, [motet, fugue, song]) == 3
    decisions.decide(library, [add(library, "Raga")], ["World"])
    assert titles(library, "list:broad") == ["Fugue"]  # World has nothing narrower


def test_what_the_list_lacks_is_not_suggested_nor_given_to_another_term(library):
    bop = add(library, "Bop", {"bop": 0.96, "blues": 0.035})
    mixed = add(library, "Mixed", {"blues": 0.5, "rock": 0.45})
    imported(library)
    assert (row(library, bop).genre, suggested(library, bop)) == ("blues", None)
    assert row(library, bop).confidence < 0.05
    assert accept.preview(library, [bop, mixed]).too_broad == 1  # Vernacular is only a heading
    assert accept.accept(library, [bop, mixed]) == 0


def test_decisions_are_put_into_its_terms_and_come_back_whole(library):
    ids = [add(library, title) for title in "ABC"]
    for id, names in zip(ids, (["Punk", "Pop"], ["Bop"], ["zydeco"]), strict=True):
        decisions.decide(library, [id], names)
    before = [row(library, id).genres for id in ids], tree(library)
    report = imported(library)
    assert (report.translated, report.outside) == (1, {"Bop": 1})
    assert row(library, ids[0]).genres == ("rock-pop",)
    assert genres.resolve(library, "Zydeco") == row(library, ids[2]).genres[0]
    undo(library)
    assert ([row(library, id).genres for id in ids], tree(library)) == before
    redo(library)
    use_ready_list(library, "lcgft")
    assert library.taxonomy.name(row(library, ids[0]).genres[0]) == "Punk rock music"
    assert "Early music" not in tree(library)
    use_ready_list(library, "bundled")
    assert ([row(library, id).genres for id in ids], tree(library)) == before


def test_a_file_holds_the_lists_words_or_is_not_yet_written(library):
    ids = [add(library, tag, file_genres=[tag]) for tag in ("Baroque", "Art Music")]
    imported(library)
    decisions.decide(library, ids, ["Art music"])
    assert titles(library, "list:unwritten") == ["Baroque"]


def test_a_locked_list_takes_nothing_else(library, tmp_path):
    id = add(library, "A", artist="Al")
    decisions.decide(library, [id], ["Bop"])
    imported(library)
    house_list.set_locked(library, True)
    assert library.genre_state.refusal(["bop"]) == "Bop is not in the locked list"
    for name in "Polka", "Reggae":
        with pytest.raises(GenreDeskError, match="locked"):
            decisions.decide(library, [id], [name])
    with pytest.raises(GenreDeskError, match="locked"):
        genres.rename(library, "Blues", "Bleus")
    (tmp_path / "in.csv").write_text("artist,title,genre\nAl,A,Polka\n")
    [problem] = import_csv(library, tmp_path / "in.csv").problems
    assert "locked" in problem.cause
    decisions.decide(library, [id], ["Bop"], mode=decisions.Mode.REMOVE)
    decisions.decide(library, [id], ["Baroque"])
    assert row(library, id).genres == ("academic",)
    house_list.set_locked(library, False)
    decisions.decide(library, [id], ["Polka; Rap"])
    assert row(library, id).genres == ("polka", "hiphop")
    assert {"Polka", "Hip-hop"} <= tree(library).keys()


def test_only_an_unused_genre_is_deleted(library):
    disco = add(library, "A", {"disco": 0.95})
    decisions.decide(library, [add(library, "B")], ["Punk"])
    with pytest.raises(GenreDeskError, match="Punk is in use"):
        genres.delete(library, "Rock")
    genres.delete(library, "Disco")
    suggestions.refresh(library)
    assert (genres.find(library.genre_state, "Disco"), suggested(library, disco)) == (
        None,
        "Popular",
    )
    genres.add(library, "Disco")
    suggestions.refresh(library)
    assert suggested(library, disco) == "Disco"
    imported(library)
    for name in "Blues", "World", "Art music":
        genres.delete(library, name)
    assert list(tree(library)) == ["Vernacular", "Rock & Pop"]


@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        ("Our genres\n\n NAME ;Parent;Means\n;;\nRap;Street;\n", "utf-16"),
        ("parent\tname\nStreet\tRap\n\tStreet\nStreet\trap\n", "utf-8-sig"),
    ],
)
def test_a_list_is_read_as_people_save_it(library, text, encoding):
    imported(library, text, encoding)
    assert tree(library) == {"Street": None, "Rap": "Street"}
    assert library.taxonomy.name("hiphop") == "Rap"


@pytest.mark.parametrize(
    ("rows", "cause"),
    [
        ("A,,rok", 'line 2: "rok" is no slug'),
        ("A,,rock\nB,,rock", "line 3: A, in line 2, means `rock` too"),
        ("A,B,\nB,A,", "lies under itself"),
        (",A,rock", "line 2: A genre's name needs"),
        ("\n".join(f"G{n + 1},G{n}," for n in range(40)), "32 levels"),
        ("", "lists no genre"),
    ],
)
def test_a_bad_list_is_refused_with_its_line_and_changes_nothing(library, rows, cause):
    with pytest.raises(GenreDeskError, match=f"house.csv.*{cause}"):
        imported(library, f"name,parent,means\n{rows}\n")
    assert library.taxonomy == BASE


def test_thousands_of_genres_build_the_tree_a_few_times(library, monkeypatch):
    built, build = [], GenreState.of
    monkeypatch.setattr(GenreState, "of", lambda *given: built.append(1) or build(*given))
    imported(library, "name,parent\n" + "".join(f"G{n},G{n // 10}\n" for n in range(3000)))
    assert len(tree(library)) == 3000
    assert len(built) <= 4


@pytest.mark.parametrize("stem", READY)
def test_the_command_takes_a_ready_list(library, stem):
    id = add(library, "A", {"hiphop": 0.95})
    assert run(library, "genres", "import", stem, "--lock").exit_code == 0
    listed = [json.loads(line) for line in run(library, "genres", "--json").stdout.splitlines()]
    assert {one["name"] for one in listed} == {term.name for term in ready_vocabulary(stem)}
    suggestions.refresh(library)
    assert suggested(library, id) in ("Rap (Music)", "Hip Hop")
    assert "locked" in run(library, "genres", "add", "Polka").stderr
    assert run(library, "export", library.path.with_name("out.csv")).exit_code == 0
    assert suggested(library, id) in library.path.with_name("out.csv").read_text("utf-8")


def test_the_nearest_lcgft_term_is_true_of_the_genre(library):
    for name, parent in ("Zydeco", "world"), ("Jump", "blues"):
        genres.add(library, name, parent)
    slugs = "bop", "baroque", "zydeco", "jump", "turkish"
    terms = [nearest_term("lcgft", slug, library.genre_state) for slug in slugs]
    names = [term and term.name for term in terms]
    assert names == ["Bop (Music)", "Art music", "Zydeco music", "Blues (Music)", None]


@settings(max_examples=40, derandomize=True, deadline=None)
@given(st.lists(st.sampled_from([*BASE.nodes]), min_size=1, max_size=12, unique=True), st.data())
def test_any_list_becomes_the_tree_and_each_node_goes_to_its_nearest_term(slugs, data):
    terms = []
    for place, slug in enumerate(slugs):
        parent = data.draw(st.sampled_from(["", *(term.name for term in terms)]))
        terms.append(Term(f"T{place}", parent, (slug,)))
    state = GenreState.of(BASE, adopt(terms, GenreState.of(BASE, []), "").edits, "list")
    placed = {
        n.name: state.listed.name(n.parent) if n.parent else "" for n in state.listed.nodes.values()
    }
    assert placed == {term.name: term.parent for term in terms}
    for slug in BASE.nodes:
        assert state.current(slug) == next((s for s in BASE.lineage(slug) if s in slugs), slug)


NODES = st.sampled_from(["rock", "punk", "pop", "popular", "jazz", "own", "other"])
EDITS = st.builds(
    GenreEdit,
    *(NODES, st.just("Name"), st.none() | st.just("") | NODES, st.just("popular")),
    *(st.none() | NODES, st.booleans(), st.sampled_from([None, "genre", "style"])),
)


@settings(max_examples=150, derandomize=True, deadline=None)
@given(st.lists(EDITS), st.sampled_from(["", "list"]))
def test_edits_undone_in_any_order_leave_a_tree(edits, name):
    own = [GenreEdit(slug, slug, None, "jazz", None, True) for slug in ("own", "other")]
    state = GenreState.of(BASE, own + edits, name)
    assert set(state.merged_into.values()) <= state.taxonomy.nodes.keys()
    assert state.listed.nodes.keys() <= state.taxonomy.nodes.keys()
