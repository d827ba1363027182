import pytest
from hypothesis import given
from hypothesis import strategies as st

from genredesk.context import words
from genredesk.context.credits import credited
from genredesk.context.evidence import Content, Evidence, Labels, Related
from genredesk.context.sentences import describe
from genredesk.context.weighing import weigh
from genredesk.models.prediction import Prediction
from genredesk.taxonomy.genre_state import GenreState
from genredesk.taxonomy.tree import bundled_taxonomy

TAXONOMY = bundled_taxonomy()
STATE = GenreState.of(TAXONOMY, [])


@pytest.mark.parametrize(
    ("labels", "first"),
    [
        (Labels("Glenn Gould", composer="J.S. Bach"), "baroque"),
        (Labels("Sergei Rachmaninoff", composer="Mozart"), "classical"),
        (Labels("Glenn Gould", title="Brahms: Intermezzo"), "romantic"),
        (Labels("Charlie Parker", composer="George Gershwin"), "bop"),
        (Labels("Slayer feat. Nobody Known"), "metal"),
        (Labels("Waters Muddy"), "blues"),
        (Labels("Nobody Known vs. Muddy Waters"), "blues"),
        (Labels("Nobody Known", album_artist="Muddy Waters"), "blues"),
        (Labels(composer="Tschaikowsky, Peter"), "romantic"),
        (Labels(file_name="chopin_op10_3"), "romantic"),
        (Labels("Nobody Known", folders=("Muddy Waters",)), None),
        (Labels(title="Roll Over Beethoven"), None),
        (Labels(folders=("Live", "Chicago", "Downloads")), None),
        (Labels("Various Artists", composer="Traditional"), None),
    ],
)
def test_who_speaks_for_a_piece(labels, first):
    assert next((one.nodes[0][0] for one in credited(labels)), None) == first


@pytest.mark.parametrize(
    ("title", "slug"),
    [
        ("Sonata No. 3 in B minor", "academic"),
        ("Präludium, BWV 846", "baroque"),
        ("Miss McLeod's Reel", "celtic"),
        ("Strobe (Club Mix)", "electronic"),
        ("Bitter Sweet Symphony", None),
        ("Reel Around the Fountain", None),
        ("All That Jazz", None),
        ("Summertime Blues", None),
    ],
)
def test_a_title_speaks_by_its_shape(title, slug):
    stated = words.in_titles(Labels(title=title))
    assert (stated and stated.slug) == slug


@pytest.mark.parametrize(
    ("folder", "slug"),
    [
        *[("classical", "academic"), ("80s Pop", "pop"), ("Classic Rock", "rock")],
        *[("Sonatas", "academic"), ("Jazz MIDI files", "jazz"), ("R&B", "rnb")],
        *[("Kid Rock", None), ("Blues Brothers", None), ("Scores", None), ("Music", None)],
    ],
)
def test_a_folder_speaks_if_it_is_named_for_a_genre(folder, slug):
    stated = words.in_folders(Labels(folders=(folder,)), STATE)
    assert (stated and stated.slug) == slug


def test_a_folder_that_is_named_for_its_album_says_nothing():
    assert not words.in_folders(Labels(album="Pop", folders=("Pop",)), STATE)


def test_answers_stop_where_the_evidence_does():
    own = Prediction.of({"jazz": 0.5, "rock": 0.3, "pop": 0.2}, TAXONOMY)
    (weighed,) = weigh([own], [Evidence(tags=("jazz",))], STATE)
    assert weighed.prediction.genre == "jazz"


slugs = st.sampled_from(sorted(TAXONOMY.nodes))
texts = st.sampled_from(["", "Bach", "Queen", "Jazz", "Op. 1"]) | st.text(max_size=20)
counts = st.dictionaries(slugs, st.integers(1, 50), max_size=3).map(lambda d: tuple(d.items()))
contents = st.dictionaries(slugs, st.floats(0.001, 1), max_size=5).map(
    lambda raw: {slug: share / sum(raw.values()) for slug, share in raw.items()}
)
pooled = contents.map(lambda content: (3 * bool(content), Content.of(content)))
related = st.builds(lambda a, b, c, pool: Related(a, b, c, *pool), counts, counts, counts, pooled)
labels = st.builds(Labels, *[texts] * 6, st.tuples(texts))
tags = st.lists(slugs, max_size=2).map(tuple)


@given(contents, st.builds(Evidence, labels, st.booleans(), tags, related, related))
def test_any_evidence_gives_probabilities_and_sentences(content, evidence):
    own = Prediction.of(content, TAXONOMY) if content else Prediction()
    shown = weigh([own], [evidence], STATE)[0].prediction
    assert shown.genre is None or sum(shown.probabilities.values()) == pytest.approx(1)
    assert content.keys() <= shown.by_node.keys()
    assert all(line.endswith(".") for line in describe(own, evidence, STATE))


@pytest.mark.parametrize(
    ("performer", "slug"),
    [("Nowhere Philharmonic", "academic"), ("DJ Nobody Known", "electronic"), ("DJ Shadow", None)],
)
def test_a_word_speaks_for_a_performer_whom_the_table_does_not_know(performer, slug):
    stated = words.in_performer(Labels(performer))
    assert (stated and stated.slug) == slug


def test_a_songwriter_backs_no_answer():
    sung, written = Evidence(Labels("Willie Nelson")), Evidence(Labels(composer="Willie Nelson"))
    weighed = weigh([Prediction()] * 2, [sung, written], STATE)
    assert [one.prediction.genre for one in weighed] == ["country", "country"]
    assert [one.is_backed for one in weighed] == [True, False]


def test_a_track_that_awaits_analysis_is_backed_by_its_artists_sound():
    pooled = Related(analysed=3, content=Content.of({"blues": 0.7, "rock": 0.3}))
    evidence = Evidence(Labels("Muddy Waters"), artist=pooled)
    assert weigh([Prediction()], [evidence], STATE)[0].is_backed


def test_content_that_agrees_is_not_spelled_out_twice():
    evidence = Evidence(Labels("Muddy Waters"), album=Related(tags=(("blues", 1),)))
    assert describe(Prediction.of({"blues": 1.0}, TAXONOMY), evidence, STATE) == [
        "Muddy Waters: Blues. The music agrees.",
        "Another track of its album is tagged Blues.",
    ]


def test_sentences_count_the_related_tags_and_do_not_repeat_the_title():
    labels = Labels(title="Sonata No. 3 in C major")
    evidence = Evidence(labels, album=Related(tags=(("baroque", 8),)))
    assert describe(Prediction(), evidence, STATE) == [
        "8 other tracks of its album are tagged Baroque.",
        "Its title reads like Classical.",
    ]
