import pickle

import pytest

from genredesk.errors import GenreDeskError
from genredesk.models.prediction import Prediction
from genredesk.taxonomy.genre_state import GenreEdit, GenreState
from genredesk.taxonomy.tree import Rank, Taxonomy, bundled_taxonomy, load_taxonomy

TAXONOMY = bundled_taxonomy()


def loaded(tmp_path, text):
    (tmp_path / "tree.toml").write_text(text)
    return load_taxonomy(tmp_path / "tree.toml")


def test_a_users_file_may_be_of_any_depth(tmp_path):
    tree = loaded(
        tmp_path,
        '[dance]\ntoo-broad = true\nwaltz = ["slow-waltz"]\n[dance.set]\nname = "Set dance"\n'
        '[dance.set.jig]\nrank = "genre"\nslip = { hop = "Hop jig" }',
    )
    assert tree.lineage("hop") == ("hop", "slip", "jig", "set", "dance")
    assert (tree.genre_of("hop"), tree.domain_of("hop")) == ("jig", "dance")
    assert tree.genres_of("dance") == ["waltz", "set", "jig"]
    assert tree.name("slow-waltz") == "Slow waltz"
    assert [node.slug for node in tree.nodes.values() if node.too_broad] == ["dance"]


@pytest.mark.parametrize(
    "text", ["", "[a", "a = 1", "a = ['b']\nb = []", "[a]\nrank = 'style'", "[a]\nname = 1"]
)
def test_a_mistake_in_a_users_file_is_named(tmp_path, text):
    with pytest.raises(GenreDeskError, match=r"tree\.toml: "):
        loaded(tmp_path, text)


def test_it_survives_a_model_file_and_a_worker():
    assert Taxonomy.from_json(TAXONOMY.to_json()) == TAXONOMY
    assert pickle.loads(pickle.dumps(TAXONOMY)) == TAXONOMY


def test_a_prediction_counts_styles_in_their_genres():
    by_node = {"punk": 0.5, "new-wave": 0.1, "rock": 0.32, "house": 0.03, "jazz": 0.05}
    prediction = Prediction.of(by_node, TAXONOMY)
    assert prediction.probabilities == pytest.approx(
        {"rock": 0.92, "electronic": 0.03, "jazz": 0.05}
    )
    assert (prediction.style, prediction.style_confidence) == ("punk", 0.5)
    assert (prediction.sure_style(0.5), prediction.sure_style(0.6)) == ("punk", None)
    assert [prediction.suggestion(t) for t in (0.9, 0.94, 0.96)] == ["rock", "popular", None]


def test_a_domain_that_is_the_best_guess_is_as_sure_as_all_within_it():
    prediction = Prediction.of({"jazz": 0.7, "bop": 0.25, "rock": 0.05}, TAXONOMY)
    assert (prediction.genre, prediction.class_probability) == ("jazz", 0.7)
    assert prediction.confidence == prediction.domain_confidence == pytest.approx(0.95)


def edited(*edits):
    return GenreState.of(
        TAXONOMY,
        [GenreEdit(slug, slug, parent, "popular", into, True) for slug, parent, into in edits],
    )


def test_a_moved_node_takes_the_rank_of_its_place():
    nodes = edited(("punk", "popular", None), ("metal", "rock", None)).taxonomy.nodes
    assert (nodes["punk"].rank, nodes["metal"].rank) == (Rank.GENRE, Rank.STYLE)


def test_styles_follow_their_genre_into_a_merge():
    state = edited(("metal", None, "rock"), ("soul", None, "rnb"))
    assert state.taxonomy.genre_of("metalcore") == "rock"
    assert state.taxonomy.lineage("funk") == ("funk", "rnb", "popular")
    assert state.taxonomy.genre_of("funk") == "rnb"
    assert "metal" in state.all and "metal" not in state.taxonomy


def test_edits_that_form_a_ring_still_leave_a_tree():
    state = edited(("pop", "rock", None), ("rock", "pop", None), ("ska", None, "ska"))
    assert state.taxonomy.nodes.keys() == TAXONOMY.nodes.keys()
