import pytest

from genredesk.library.predictions.context import Evidence, describe, weigh
from genredesk.models.prediction import Prediction
from genredesk.taxonomy.tree import bundled_taxonomy

TAXONOMY = bundled_taxonomy()
NONE = Evidence((), {}, {}, {})
DOUBTFUL = Prediction.of({"rock": 0.45, "metal": 0.4, "jazz": 0.15}, TAXONOMY)
ALL_FOR_METAL = Evidence(("metal",), {"metal": 50}, {"metal": 40.0}, {"metal": 500})


def test_no_evidence_changes_nothing():
    assert weigh(DOUBTFUL, NONE, TAXONOMY) is DOUBTFUL


@pytest.mark.parametrize(
    ("view", "evidence"),
    [
        ("tag", NONE._replace(tags=("metal",))),
        ("album", NONE._replace(album={"metal": 3})),
        ("album", NONE._replace(album_heard={"metal": 6.0})),
        ("artist", NONE._replace(artist={"metal": 2})),
    ],
)
def test_each_kind_settles_a_doubt_and_shows_as_a_vote(view, evidence):
    shown = weigh(DOUBTFUL, evidence, TAXONOMY)
    assert shown.genre == shown.votes[view].answer == "metal"
    assert sum(shown.probabilities.values()) == pytest.approx(1)
    assert "Metal" in describe(evidence, TAXONOMY)[0]


def test_all_evidence_together_cannot_suggest_against_sure_content():
    sure = Prediction.of({"rock": 0.8, "metal": 0.2}, TAXONOMY)
    assert weigh(sure, ALL_FOR_METAL, TAXONOMY).suggestion() != "metal"


def test_evidence_alone_makes_no_prediction():
    assert weigh(Prediction(), ALL_FOR_METAL, TAXONOMY).genre is None


def test_a_genre_speaks_for_its_domain_where_answers_stop_there():
    shown = weigh(DOUBTFUL, NONE._replace(tags=("bop",)), TAXONOMY)
    assert shown.genre == "jazz"
    assert shown.probabilities.keys() == DOUBTFUL.probabilities.keys()
