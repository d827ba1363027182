import json
import zipfile
from io import BytesIO
from types import SimpleNamespace
from xml.etree import ElementTree

import numpy as np
import pytest
from click.testing import CliRunner

from genredesk.cli.main import cli
from genredesk.errors import GenreDeskError
from genredesk.features.lyrics import lyrics_features
from genredesk.jobs import rescore
from genredesk.jobs.retrain import job as retraining
from genredesk.jobs.retrain import model_store
from genredesk.jobs.retrain.job import NothingToLearnError, retrain
from genredesk.jobs.review_order import order_review
from genredesk.jobs.scan.job import Scan
from genredesk.jobs.similar import more_like
from genredesk.library.active_model import active_model
from genredesk.library.db.connection import Library
from genredesk.library.labels import accept, decisions, genres, training_labels
from genredesk.library.labels.decisions import Origin
from genredesk.library.predictions import suggestions
from genredesk.library.search import browse
from genredesk.models import active
from genredesk.models.active import BUNDLED, ModelChoice, model_file
from genredesk.models.personal import report
from genredesk.workers import extraction
from genredesk.workers.progress import Cancelled
from tests import sounds
from tests.styled_tunes import add_tunes, guesses


@pytest.fixture
def tunes(library):
    counts = {"jig": 14, "lament": 14, "standard": 6}
    return SimpleNamespace(**{style: add_tunes(library, style, n) for style, n in counts.items()})


@pytest.fixture
def fado(library, tunes):
    """Ten laments filed under a new genre, and not yet learned."""
    decisions.decide(library, tunes.lament[:10], ["Fado"])
    return tunes


def everything(library):
    return [(row.suggestion, row.genre, row.genres) for row in rows(library)]


def rows(library):
    return browse.rows(library, browse.find(library))


def run(library, *arguments):
    return CliRunner().invoke(cli, ["--library", str(library.path), *map(str, arguments)])


def rewritten(source, target, change):
    """A copy of a model file, after `change` has been at its text and arrays."""
    with np.load(source) as archive:
        arrays = dict(archive)
    text = json.loads(arrays["text"].tobytes())
    change(text, arrays)
    arrays["text"] = np.frombuffer(json.dumps(text).encode(), np.uint8)
    content = BytesIO()
    np.savez(content, **arrays)
    target.write_bytes(content.getvalue())
    active._load.cache_clear()
    return target


def test_a_new_genre_is_learned_from_its_examples_alone_without_reading(library, fado, monkeypatch):
    others = fado.jig + fado.standard
    before, decided = guesses(library, others), decisions.by_people(library)
    suggested = {row.id: row.suggestion for row in rows(library) if not row.genres}
    monkeypatch.delattr(extraction, "read_pieces")
    monkeypatch.delattr(rescore, "Rescore")
    retrained = retrain(library)
    assert guesses(library, fado.lament[10:]) == ["fado"] * 4
    assert guesses(library, others) == before
    assert decisions.by_people(library) == decided
    assert retrained.overall == report.Tally("", 10, 10, 0, 1)
    changed = sum(row.suggestion != suggested[row.id] for row in rows(library) if not row.genres)
    assert retrained.changes[:3] == (changed, 24, True)
    settled = [one for one in suggested.values() if one and one != "popular"]
    assert retrained.changes.settled_after >= retrained.changes.settled_before == len(settled)


def test_confidence_is_cautious_while_examples_are_few(library, tunes):
    decisions.decide(library, tunes.lament[:2], ["Fado"])
    retrain(library)
    [unseen] = browse.rows(library, tunes.lament[-1:])
    assert unseen.genre == "fado"
    assert unseen.confidence < library.threshold


def test_a_new_genre_with_enough_examples_settles_its_pieces(library):
    laments = add_tunes(library, "lament", 30)
    decisions.decide(library, laments[:20], ["Morna"])
    changes = retrain(library).changes
    preview = accept.preview(library, laments)
    assert changes.settled_after == preview.count >= preview.by_genre["morna"] >= 3


def test_a_new_genre_is_never_taken_for_a_renamed_one_but_the_rename_is_offered(library, tunes):
    assert set(guesses(library, tunes.jig)) == {"celtic"}
    decisions.decide(library, tunes.jig[:6], ["Ceilidh"])
    assert "genredesk genres rename celtic Ceilidh --merge" in run(library, "retrain").stdout
    assert accept.preview(library, tunes.jig).by_genre.keys() <= {"celtic"}
    assert run(library, "genres", "rename", "celtic", "Ceilidh", "--merge").exit_code == 0
    suggestions.refresh(library)
    assert accept.preview(library, tunes.jig).by_genre == {"celtic": 8}
    assert retrain(library).resembles == {}


def test_corrections_move_the_line_between_bundled_genres(library, tunes):
    assert "reggae" not in guesses(library, tunes.lament)
    decisions.decide(library, tunes.lament[:10], ["Reggae"])
    retrain(library)
    assert guesses(library, tunes.lament[10:]) == ["reggae"] * 4
    assert set(guesses(library, tunes.jig)) == {"celtic"}


def test_a_domain_or_several_genres_can_be_the_label(library, tunes):
    decisions.decide(library, tunes.lament[:10], ["Classical"])
    decisions.decide(library, tunes.jig[:8], ["Celtic", "Popular", "Session"])
    assert retrain(library).resembles == {}
    assert {row.domain for row in browse.rows(library, tunes.lament)} == {"academic"}
    shown = browse.details(library, tunes.jig[-1]).own.probabilities
    assert set(sorted(shown, key=shown.get)[-2:]) == {"celtic", "session"}


def test_recordings_and_lyrics_are_learned_beside_scores(library, fado, tmp_path):
    words = "saudade lisboa guitarra noite destino mar alma cidade rua triste amor tejo vida"
    random, paths = np.random.default_rng(0), []
    for number in range(5):
        paths += [tmp_path / f"{number}.wav", tmp_path / f"{number}.txt"]
        sounds.save(paths[-2], np.roll(sounds.band(), 3000 * number))
        paths[-1] = paths[-1].with_stem(f"words{number}")
        lines = (" ".join(random.choice(f"{words} the and you my".split(), 7)) for _ in range(20))
        paths[-1].write_text("\n".join(lines))
    scan = Scan(library.path, jobs=1)
    scan.add(paths)
    scan.run()
    for query, name in ("kind:recording", "Busking"), ("kind:lyrics", "Poem"):
        decisions.decide(library, browse.find(library, query)[:4], [name])
    retrain(library)
    assert guesses(library, browse.find(library, "kind:recording")) == ["busking"] * 5
    [verse] = active_model(library.path).load().predict([lyrics_features(paths[-1].read_text())])
    assert verse.genre == "poem"
    assert "fado" not in verse.probabilities


def test_bulk_acceptance_and_untrusted_tags_do_not_fit(library):
    jigs = add_tunes(library, "jig", 4)
    tagged = add_tunes(library, "lament", 6, file_genres=["Morna"])
    decisions.decide(library, jigs, ["Celtic"], origin=Origin.ACCEPTED)
    with pytest.raises(NothingToLearnError):
        retrain(library)
    result = run(library, "retrain", "--trust", "lament", "--json")
    assert json.loads(result.stdout)["from_tags"] == 6
    assert guesses(library, tagged) == ["morna"] * 6
    decisions.decide(library, tagged[:1], ["Pop"])
    assert training_labels.labels(library)[tagged[0]] == (("pop",), True)
    run(library, "retrain", "--distrust", library.path.parent / "music")
    assert list(training_labels.labels(library)) == tagged[:1]


def test_an_album_is_never_judged_by_its_own_tracks(library):
    album = add_tunes(library, "lament", 8, album="One Night")
    decisions.decide(library, album[:6], ["Fado"])
    assert retrain(library).overall == report.Tally("", 6, 1, 0, 0)
    assert guesses(library, album) == ["fado"] * 8
    decisions.decide(library, album, ["Fado"])
    assert retrain(library).overall.before == 0  # nor does the earlier model get to remember it


def test_a_worse_model_is_kept_but_not_switched_on(library, fado, monkeypatch):
    retrain(library)
    before, teach = everything(library), retraining._fit

    def badly(*arguments):
        [(medium, taught)] = teach(*arguments).items()
        return {medium: taught._replace(results=[t._replace(after="pop") for t in taught.results])}

    monkeypatch.setattr(retraining, "_fit", badly)
    assert "models use 2" in run(library, "retrain").stdout
    assert [one.is_active for one in model_store.versions(library)] == [False, True, False]
    assert everything(library) == before
    run(library, "retrain", "--switch")
    assert model_store.active_number(library) == 3


def test_a_slip_is_pointed_out(library, fado):
    decisions.decide(library, fado.jig[1:], ["Celtic"])
    decisions.decide(library, fado.jig[:1], ["Fado"])
    assert [slip.id for slip in report.suspect_labels(retrain(library).results)] == fado.jig[:1]


@pytest.mark.parametrize("at_once", [10_000, 0])
def test_cancelling_at_any_point_leaves_the_old_model(library, fado, monkeypatch, at_once):
    monkeypatch.setattr(model_store, "SWITCHED_AT_ONCE", at_once)
    monkeypatch.setattr(rescore, "CHUNK", 20)
    before = everything(library)
    for patience in range(20):
        left = iter(range(patience))

        def checkpoint(left=left):
            if next(left, None) is None:
                raise Cancelled

        try:
            retrain(library, checkpoint)
            break
        except Cancelled:
            assert active_model(library.path) == ModelChoice()
            assert everything(library) == before
    assert patience > 1
    assert everything(library) != before


def test_the_next_command_finishes_a_switch_that_was_killed(library, fado, monkeypatch):
    retrain(library)
    after = everything(library)
    run(library, "models", "use", "bundled")
    monkeypatch.setattr(model_store, "SWITCHED_AT_ONCE", 0)

    def die():
        raise SystemError

    with pytest.raises(SystemError):
        model_store.switch(library, 1, die)
    assert everything(library) != after
    run(library, "list")
    assert everything(library) == after


def test_switching_back_restores_every_suggestion(library, fado):
    before = everything(library)
    retrain(library)
    after = everything(library)
    assert run(library, "models", "use", "bundled").exit_code == 0
    assert everything(library) == before
    run(library, "models", "use", 1)
    assert everything(library) == after != before
    assert "no such model" in run(library, "models", "use", 7).stderr
    listed = [json.loads(line) for line in run(library, "models", "--json").stdout.splitlines()]
    assert [(one["active"], one["own_genres"]) for one in listed] == [(False, []), (True, ["Fado"])]


def test_classify_agrees_with_the_library_and_follows_its_genres(library, fado):
    retrain(library)
    genres.move(library, "Fado", "Jazz")
    [piece] = browse.rows(library, fado.lament[-1:])
    answer = json.loads(run(library, "classify", piece.path, "--json", "--explain").stdout)
    assert (answer["genre"], answer["domain"]) == ("fado", "jazz")
    assert answer["confidence"] == pytest.approx(piece.confidence, abs=1e-3)
    assert sum(answer["probabilities"].values()) == pytest.approx(1, abs=1e-3)
    assert answer["reasons"][0]["text"].startswith("Close to “lament-0")


def test_a_model_travels_to_another_library_with_its_genres(library, fado, tmp_path):
    decisions.decide(library, fado.lament[:10], ["Morna"])
    retrain(library)
    file = tmp_path / "fado.gdmodel"
    assert run(library, "models", "export", file).exit_code == 0
    with Library(tmp_path / "elsewhere" / "library.db") as other:
        genres.add(other, "Morna")
        genres.rename(other, "Morna", "Coladeira")  # which keeps the slug "morna"
        laments = add_tunes(other, "lament", 12)
        assert run(other, "models", "import", file).exit_code == 0
        assert {other.taxonomy.name(slug) for slug in guesses(other, laments)} == {"Morna"}
    assert "is not a model" in run(library, "models", "export", library.path).stderr


SPOILT = {
    "a newer GenreDesk": lambda text, _: text.update(format=3),
    "cannot follow": lambda text, _: text["examples"][0].update(
        signatures=[""] * 10, embedded_by="../x"
    ),
    "an unknown genre": lambda text, _: text["about"].update(genres=[]),
    "a stray genre": lambda text, _: text["about"].update(genres=[["a,b", "Fado", ""]]),
    "examples are missing": lambda text, _: text["examples"][0]["titles"].pop(),
    "wrong shape": lambda _, arrays: arrays.update({"examples/score/points": np.zeros(3)}),
    "out of range": lambda _, arrays: arrays["examples/score/probabilities"].fill(np.nan),
    "cut short": lambda _, arrays: arrays["examples/score/sizes"].fill(40),
    "allow_pickle": lambda _, arrays: arrays.update({"examples/score/sizes": np.array([print])}),
}


def test_a_bad_file_is_refused_with_its_cause_and_changes_nothing(library, fado, tmp_path):
    retrain(library)
    good, bad = model_file(library.path, 1), tmp_path / "bad.gdmodel"
    with Library(tmp_path / "other.db") as other:

        def refused(cause):
            with pytest.raises(GenreDeskError, match=f"bad.gdmodel: .*{cause}"):
                model_store.import_model(other, bad)

        for cause, change in SPOILT.items():
            rewritten(good, bad, change)
            refused(cause)
        for content in (b"", b"fado", good.read_bytes()[:-50]):
            bad.write_bytes(content)
            refused("not a personal model")
        with zipfile.ZipFile(bad, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
            archive.writestr("text.npy", bytes(129 << 20))
        refused("more than 128 MB")
        assert len(model_store.versions(other)) == 1
        assert other.genre_state.own() == []


def test_a_scan_learns_a_damaged_model_again(library, fado):
    retrain(library)
    file = model_file(library.path, 1)
    rewritten(file, file, lambda _, arrays: arrays.pop("layers/score/mean"))
    assert "until a scan rebuilds it" in run(library, "classify", rows(library)[0].path).stderr
    Scan(library.path).run()
    assert model_store.made_current(library)[:2] == (2, True)
    assert guesses(library, fado.lament) == ["fado"] * 14


def test_a_later_release_rebuilds_a_model_from_its_examples_alone(library, fado):
    def of_another_release(text, arrays):
        text["about"]["bundled"] = text["examples"][0]["embedded_by"] = "best-00000000"
        arrays["examples/score/points"].fill(0)
        text["layers"] = {}

    retrain(library)
    piece = browse.rows(library, fado.lament[-1:])[0].path
    before = run(library, "classify", piece, "--json").stdout
    decisions.decide(library, fado.lament, [])
    rewritten(model_file(library.path, 1), model_file(library.path, 1), of_another_release)
    after = json.loads(run(library, "classify", piece, "--json").stdout)
    assert after["confidence"] == pytest.approx(json.loads(before)["confidence"], abs=0.01)
    library.execute("UPDATE embeddings SET model = 'old', packed = x'00'")
    Scan(library.path).run()
    assert model_store.made_current(library)[:2] == (1, True)
    assert guesses(library, fado.lament) == ["fado"] * 14


def test_a_scan_rebuilds_the_model_once_after_the_encoder_is_installed(library, fado, monkeypatch):
    retrain(library)
    monkeypatch.setattr(retraining, "encoder_installed", lambda: True)
    for _ in range(2):
        retraining.rebuild_if_outdated(library, lambda: None, None, nice=False)
        assert model_store.active_number(library) == 2


def test_a_new_library_does_not_inherit_the_model_of_a_deleted_one(tmp_path):
    path = tmp_path / "library.db"
    with Library(path) as library:
        decisions.decide(library, add_tunes(library, "lament", 3), ["Fado"])
        retrain(library)
    path.unlink()
    with Library(path) as library:
        assert active_model(path) == ModelChoice()
        assert model_store.active_number(library) == BUNDLED


def test_past_the_limit_the_commonest_genre_is_thinned(library, fado, monkeypatch):
    monkeypatch.setattr(retraining, "MOST_EXAMPLES", 8)
    decisions.decide(library, fado.jig[:3], ["Celtic"])
    retrained = retrain(library)
    assert [one[:2] for one in report.by_genre(retrained.results)] == [("fado", 5), ("celtic", 3)]
    assert retrained.spare == 5


def test_the_picture_shows_names_as_text(library, tunes, tmp_path):
    decisions.decide(library, tunes.lament[:5], ["<b>Tom & Jerry"])
    assert run(library, "retrain", "--picture", tmp_path / "matrix.svg").exit_code == 0
    assert "<b>Tom & Jerry" in ElementTree.parse(tmp_path / "matrix.svg").getroot().itertext()


def test_the_queue_asks_about_doubtful_pieces_and_not_one_album_in_a_row(library):
    jigs = add_tunes(library, "jig", 6)
    album = add_tunes(library, "lament", 10, album="One Night")
    add_tunes(library, "standard", 10)
    order_review(library)
    queue = browse.find(library, "list:review", sort=browse.Sort.REVIEW).tolist()
    assert set(queue[:8]).isdisjoint(jigs)
    assert 1 <= len(set(queue[:12]) & set(album)) <= 3


def test_more_like_this_starts_with_the_piece_and_its_kind(library, tunes):
    found = more_like(library, tunes.lament[3:4], count=20)
    assert found[0] == tunes.lament[3]
    assert set(found[:14]) == set(tunes.lament)
    assert len(found) == 21
