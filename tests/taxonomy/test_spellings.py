import pytest

from genredesk.errors import GenreDeskError
from genredesk.paths import data_folder
from genredesk.taxonomy.spellings import genres_meant, is_junk, slug_named
from genredesk.taxonomy.tree import Node, bundled_taxonomy

TAXONOMY = bundled_taxonomy()


@pytest.mark.parametrize(
    ("text", "slugs"),
    [
        ("HIP HOP", ["hiphop"]),
        ("Hip-Hop/Rap", ["hiphop"]),
        ("Rhythm and Blues", ["rnb"]),
        ("Rhythm & Blues, Pop", ["rnb", "pop"]),
        ("Drum'n'Bass", ["drum-and-bass"]),
        ("Melodic Death Metal", ["extreme-metal"]),
        ("Deutschrock", ["rock"]),
        ("Rock en español", ["rock"]),
        ("Jazz Rock", ["rock"]),
        ("Baroque Pop", ["pop"]),
        ("Pop/Rock", ["pop", "rock"]),
        ("Jazz / Hard Bop", ["bop"]),
        ("Smooth Jazz", ["smooth-jazz"]),
        ("Musique électronique", ["electronic"]),
        ("Классическая музыка", ["academic"]),
        ("ジャズ", ["jazz"]),
        ("(17)", ["rock"]),
        ("classical", ["academic"]),
        ("Classical: Baroque", ["baroque"]),
        ("Indian Classical", ["indian-classical"]),
        ("Contemporary R&B", ["rnb"]),
        ("Rock; Punk", ["punk"]),
        ("Turkish Pop", ["pop"]),
        ("Pop (Christmas)", ["pop", "christmas"]),
        ("Romantic ballads", []),
        ("Neue Volksweisen", []),
        ("www.rock.com", []),
    ],
)
def test_what_tags_mean(text, slugs):
    assert genres_meant(text, TAXONOMY) == slugs


def test_every_name_that_is_written_reads_back():
    for slug in TAXONOMY.nodes:
        assert genres_meant(TAXONOMY.name(slug), TAXONOMY) == [slug]
        assert slug_named(slug, TAXONOMY) == slug_named(TAXONOMY.name(slug), TAXONOMY) == slug


def test_a_typed_spelling_names_its_genre_but_a_style_does_not():
    assert slug_named("Rap", TAXONOMY) == "hiphop"
    assert slug_named("Death metal", TAXONOMY) is None


def test_junk_is_told_from_genres_never_taught():
    assert all(map(is_junk, ["Other", "<Unknown>", " ", "2004", "(255)", "12", "Другое"]))
    assert not any(map(is_junk, ["Gospel", "Soundtrack", "Rock", "17", "Zydeco"]))


def test_a_librarys_own_genre_comes_before_a_style():
    taxonomy = TAXONOMY.with_nodes([Node("grunge", "Grunge", "popular")])
    assert genres_meant("Seattle grunge", taxonomy) == ["grunge"]


def test_the_users_file_extends_and_overrules():
    (data_folder() / "spellings.toml").write_text(
        'junk = ["To sort"]\nother-genres = ["Ska"]\n[soul]\nstyles = ["Gospel"]'
    )
    assert genres_meant("Southern gospel", TAXONOMY) == ["soul"]
    assert genres_meant("Ska", TAXONOMY) == []
    assert is_junk("to sort")


@pytest.mark.parametrize("text", ["[soul", 'soul = "Gospel"', '[soul]\nstyles = "Gospel"'])
def test_a_mistake_in_the_users_file_is_named(text):
    (data_folder() / "spellings.toml").write_text(text)
    with pytest.raises(GenreDeskError, match=r"spellings\.toml: "):
        genres_meant("Rock", TAXONOMY)
