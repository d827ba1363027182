"""A decision belongs to the music."""

import shutil

import pytest

from genredesk.library.catalogue import folders
from genredesk.library.db.connection import Library
from genredesk.library.identity import doubts
from genredesk.library.labels import decisions
from genredesk.library.labels.decisions import Origin
from genredesk.library.undo import undo
from tests import released, sounds
from tests.jobs.music import air, book, playing, take
from tests.jobs.scanning import Scanner
from tests.tagged import retag


@pytest.fixture
def scan(tmp_path, monkeypatch):
    return Scanner(tmp_path / "library.db", monkeypatch, decodes=True)


@pytest.fixture
def decide(library):
    def decide(path, genre="folk", number=None, **more):
        decisions.decide(library, folders.ids_at(library, path, number), [genre], **more)

    return decide


@pytest.fixture
def decided(scan):
    """The genres of the pieces that are within reach, in order of path."""
    return lambda: [" ".join(row.genres) for row in scan.rows("^list:offline")]


def make(path, seed):
    return book(path, air(seed)) if path.suffix == ".abc" else take(path, seed)


@pytest.mark.parametrize(("suffix", "sound"), [(".abc", True), (".flac", True), (".flac", False)])
@pytest.mark.parametrize("names", ["123", "234", "012", "213", "231"])
def test_renumbered_and_swapped_files(scan, music, decide, decided, suffix, sound, names):
    genres = "baroque", "metal", "bop"
    files = [make(music / f"{seed}{suffix}", seed) for seed in (1, 2, 3)]
    scan(music, sound=sound)
    for file, genre in zip(files, genres, strict=True):
        decide(file, genre)
    ids = {row.genres: row.id for row in scan.rows()}
    aside = [file.rename(file.with_suffix(".aside")) for file in files]
    for file, name in zip(aside, names, strict=True):
        file.rename(music / f"{name}{suffix}")
    assert scan(sound=sound).added == 0
    assert decided() == [genre for _, genre in sorted(zip(names, genres, strict=True))]
    assert {row.genres: row.id for row in scan.rows()} == ids


@pytest.mark.parametrize("order", [("1.flac", "2.flac"), ("2.flac", "1.flac")])
def test_a_swap_seen_one_file_at_a_time(scan, music, decide, decided, order):
    scan(take(music / "1.flac", 1), take(music / "2.flac", 2))
    decide(music / "1.flac", "baroque")
    decide(music / "2.flac", "metal")
    take(music / "1.flac", 2), take(music / "2.flac", 1)
    for name in order:
        scan(music / name)
    assert (decided(), scan.names("list:offline")) == (["metal", "baroque"], [])


def test_copy_scan_delete(scan, library, music, decide, decided):
    scan(take(music / "inbox" / "a.flac", 1).parents[1])
    decide(music, note="mine")
    shutil.copytree(music / "inbox", music / "sorted")
    scan()
    assert decided() == ["folk", ""]
    shutil.rmtree(music / "inbox")
    assert scan().moved == 1
    assert [(row.genres, row.note, row.offline) for row in scan.rows()] == [
        (("folk",), "mine", False)
    ]
    undo(library)
    assert decided() == [""]


def test_a_copy_gives_the_decision_back_when_the_drive_returns(scan, music, decide, decided):
    scan(take(music / "drive" / "a.flac", 1).parent, take(music / "home" / "a.flac", 1).parent)
    decide(music / "drive")
    (music / "drive").rename(music / "unplugged")
    scan()
    (music / "unplugged").rename(music / "drive")
    scan()
    assert decided() == ["folk", ""]


def test_a_drive_known_to_be_unplugged_hands_nothing_over(scan, library, music, decide, decided):
    scan(take(music / "drive" / "a.flac", 1).parent, take(music / "home" / "a.flac", 1).parent)
    decide(music / "drive")
    library.execute("UPDATE folders SET mount = path WHERE path_key LIKE '%drive_'")
    shutil.rmtree(music / "drive")
    scan()
    assert (decided(), scan.names("list:offline decided:folk")) == ([""], ["a.flac"])


@pytest.mark.parametrize(("accepted", "kept"), [("a.abc", "rock"), ("b.abc", "folk")])
def test_a_persons_decision_beats_an_accepted_one(scan, music, decide, decided, accepted, kept):
    scan(book(music / "a.abc", air(1)), book(music / "b.abc", air(1)))
    for name, genre in ("a.abc", "folk"), ("b.abc", "rock"):
        decide(music / name, genre, origin=Origin.ACCEPTED if name == accepted else Origin.SET)
    (music / "a.abc").unlink()
    scan()
    assert (decided(), scan.names()) == ([kept], ["b.abc"])


def test_two_peoples_decisions_that_meet_go_to_review(scan, library, music, decide, decided):
    scan(book(music / "a.abc", air(1)), book(music / "b.abc", air(1)))
    decide(music / "a.abc", "folk")
    decide(music / "b.abc", "rock")
    (music / "a.abc").unlink()
    scan()
    [asked] = scan.rows("list:review")
    assert "was decided as Folk" in doubts.describe(library, [asked.id])[asked.id]
    decide(music / "b.abc", "rock")
    scan()
    assert (decided(), scan.names("list:review"), scan.names()) == (["rock"], [], ["b.abc"])


@pytest.mark.parametrize("mended", [False, True])
@pytest.mark.parametrize(("source", "target"), ["az", "za"])
def test_a_tune_moves_to_another_book(scan, music, decide, source, target, mended):
    book(music / f"{source}.abc", air(1), air(2), air(3, "Mover"))
    scan(book(music / f"{target}.abc", air(4)).parent)
    decide(music / f"{source}.abc", number=2)
    book(music / f"{source}.abc", air(1), air(2))
    book(music / f"{target}.abc", air(3, "Mover", mended=mended), air(4))
    scan()
    [row] = scan.rows("decided:folk")
    assert (row.path.stem, row.number, row.offline) == (target, 0, False)


def test_the_last_tune_of_a_book_moves_to_another(scan, music, decide):
    scan(book(music / "a.abc", air(1)), book(music / "b.abc", air(2)))
    decide(music / "a.abc")
    book(music / "a.abc", "% moved to b.abc\n"), book(music / "b.abc", air(2), air(1))
    scan()
    assert [(row.path.name, row.number) for row in scan.rows("decided:folk")] == [("b.abc", 1)]


def test_tunes_that_share_a_title_are_told_apart(scan, music, decide, decided):
    scan(book(music / "a.abc", air(1, "Alpha"), air(2)))
    decide(music, number=1)
    book(music / "a.abc", air(9), air(1, "Alpha"), air(2, mended=True))
    scan()
    assert (decided(), scan.names("list:offline")) == (["", "", "folk"], [])


def test_other_music_under_the_same_title_is_a_question(scan, library, music, decide, decided):
    scan(book(music / "a.abc", air(1)))
    decide(music)
    book(music / "a.abc", air(2))
    scan()
    assert (decided(), scan.names("list:offline decided:folk")) == ([""], ["a.abc"])
    assert doubts.count(library) == 1
    decide(music)
    scan()
    assert (doubts.count(library), scan.names()) == (0, ["a.abc"])


def test_the_same_chords_are_not_the_same_song(scan, music, decide, decided):
    def chart(name, title, words):
        lines = "".join(f"[C]{words} [G]{n} [Am]{words} [F]{words}{n}\n" for n in range(8))
        return book(music / name, f"{{title: {title}}}\n{lines}")

    scan(chart("a.cho", "Harbour", "lights on the water").parent)
    decide(music)
    (music / "a.cho").unlink()
    chart("b.cho", "Mountain", "snow in the passes")
    scan()
    assert decided() == [""]


@pytest.mark.parametrize("name", ["a.flac", "a.opus", "elsewhere/Other name.mp3"])
def test_a_recording_that_is_encoded_anew(scan, music, decide, decided, name):
    scan(take(music / "a.flac", 1).parent)
    decide(music)
    (music / "a.flac").unlink()
    take(music / name, 1, gain=0.7)
    assert scan().added == 0
    assert (decided(), scan.names("list:offline")) == (["folk"], [])


@pytest.mark.parametrize("sound", [True, False])
def test_other_sound_under_the_same_name_and_tags(scan, music, decide, decided, sound):
    retag(take(music / "a.flac", 1), title="Intro", artist="Quay Trio")
    scan(music)
    decide(music)
    retag(take(music / "a.flac", 2), title="Intro", artist="Quay Trio")
    scan(sound=sound)
    assert (decided(), scan.names("list:offline decided:folk")) == ([""], ["a.flac"])


@pytest.mark.parametrize(("title", "genres", "asked"), [("Docks", "folk", 0), (None, "", 1)])
def test_a_recording_that_was_never_heard(
    scan, library, music, decide, decided, title, genres, asked
):
    retag(take(music / "a.flac", 1), title=title, artist="Quay Trio")
    scan(music, sound=False)
    decide(music)
    (music / "a.flac").unlink()
    retag(take(music / "a.opus", 1), title=title, artist="Quay Trio")
    scan()
    assert (decided(), doubts.count(library)) == ([genres], asked)


def test_music_that_takes_the_name_of_a_removed_piece(scan, library, music, decide, decided):
    scan(take(music / "1.flac", 1).parent)
    scan(take(music / "2.flac", 2))
    decide(music / "2.flac")
    folders.remove(library, folders.ids_at(library, music / "1.flac"))
    retag(music / "1.flac", title="Still removed")
    scan()
    assert scan.names() == ["2.flac"]
    (music / "2.flac").replace(music / "1.flac")
    scan()
    assert (scan.names(), decided()) == (["1.flac"], ["folk"])


def test_the_tracks_of_a_disc_image(scan, music, decide, decided):
    def divide(*seconds):
        tracks = (f"TRACK 01 AUDIO\nINDEX 01 00:{start:02}:00\n" for start in seconds)
        return book(music / "disc.cue", 'FILE "image.wav" WAVE\n', *tracks)

    image = sounds.save(music / "image.flac", playing(1), playing(2), playing(3))
    scan(music)
    decide(image)
    assert not scan(divide(0, 6, 12)).failures
    assert (decided(), scan.names("list:offline")) == (["folk"] * 3, [])
    decide(image, "bop", number=1)
    divide(0, 7, 12)
    image = image.rename(music / "disc.flac")
    assert not scan().passed_over
    assert (decided(), scan.names()) == (["folk", "bop", "folk"], ["disc.flac"] * 3)
    assert scan.names("list:unwritten") == []


def test_files_that_changed_between_an_upgrade_and_its_first_scan(tmp_path, monkeypatch):
    scan = Scanner(released.unpack(tmp_path), monkeypatch, decodes=True)
    before = scan.rows("^list:offline has:decision")
    recordings = [row.path for row in before if row.kind == "recording"]
    scores = sorted({row.path for row in before} - set(recordings))
    one, other = recordings[:2]
    aside = one.rename(tmp_path / "aside")
    other.rename(one), aside.rename(other)
    scores[0].rename(scores[0].with_stem("Renamed"))
    scan()
    after = scan.rows("^list:offline has:decision")
    assert sorted((row.title, row.genres) for row in after) == sorted(
        (row.title, row.genres) for row in before
    )
    # From then on the music is known by its fingerprint too.
    with Library(scan.library) as library:
        missing = library.ids("SELECT id FROM fingerprints WHERE packed = x''")
    assert not set(missing) & {row.id for row in after}


@pytest.mark.parametrize(
    ("title", "genres"), [("Autumn Blues in F", "folk"), ("Autum Blues in G", "")]
)
def test_a_chart_without_words_that_gets_another_title(scan, music, decide, decided, title, genres):
    chords = "[F7] [Bb7] [F7] [Cm7] [F7] [Bb7] [Bdim] [F7] [D7] [Gm7] [C7] [F7]\n"
    scan(book(music / "a.cho", "{title: Autum Blues in F}\n", chords))
    decide(music)
    scan(book(music / "a.cho", f"{{title: {title}}}\n", chords))
    assert decided() == [genres]


def test_a_swap_of_files_of_one_size_and_date(scan, music, decide, decided):
    one, other = take(music / "1.wav", 1), take(music / "2.wav", 2)
    shutil.copystat(one, other)
    scan(music)
    decide(one)
    aside = one.rename(music / "aside")
    other.rename(one), aside.rename(other)
    scan()
    assert decided() == ["", "folk"]
