"""Edits, writes, undo and redo, while files move and change, against a model of dictionaries."""

import shutil
import tempfile
from pathlib import Path

import pytest
from hypothesis import settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, invariant, rule

from genredesk.jobs.write import job as write
from genredesk.library.catalogue import folders
from genredesk.library.db import history
from genredesk.library.db.connection import Library
from genredesk.library.exchange.importing import import_csv
from genredesk.library.labels import accept, decisions
from genredesk.library.labels.decisions import Mode
from genredesk.library.search import browse
from genredesk.library.undo import redo, undo
from tests.jobs.music import air, book, take
from tests.jobs.scanning import Scanner
from tests.tagged import genres_in, retag

# Each file's name and own tag. The stand-in model is sure that all of them are bop.
FILES = [("a.flac", ()), ("b.flac", ("Metal",)), ("c.mp3", ("Bop",)), ("d.abc", ())]
SCORE = 3
NAMES = {"bop": "Bop", "metal": "Metal", "celtic": "Celtic", "zamba": "Zamba"}
SLUGS = {name: slug for slug, name in NAMES.items()}

one_piece = st.sampled_from(range(len(FILES)))
some_pieces = st.sets(one_piece, min_size=1)
some_genres = st.lists(st.sampled_from(list(NAMES)), min_size=1, max_size=2, unique=True)


class LibraryMachine(RuleBasedStateMachine):
    def __init__(self):
        super().__init__()
        self.scratch = tempfile.TemporaryDirectory()
        self.music = Path(self.scratch.name).resolve() / "music"
        self.patch = pytest.MonkeyPatch()
        self.scan = Scanner(self.music.parent / "library.db", self.patch, decodes=True)
        self.paths = [self.music / name for name, _ in FILES]
        for place, (_, tags) in enumerate(FILES[:SCORE]):
            retag(take(self.paths[place], place), list(tags))
        book(self.paths[SCORE], air(SCORE))
        self.scan(self.music)
        self.library = Library(self.scan.library)
        self.ids = [int(folders.ids_at(self.library, path)[0]) for path in self.paths]
        self.moves = self.number = 0  # the score's number in its book
        # What each piece has: its decision with its origin, and its file's genres.
        self.state = {("decision", place): ((), None) for place in range(len(FILES))}
        self.state |= {("file", place): tags for place, (_, tags) in enumerate(FILES)}
        self.done, self.undone = [], []

    def teardown(self):
        self.library.close()
        self.patch.undo()
        self.scratch.cleanup()

    def batch(self, changes):
        if self.state | changes != self.state:
            self.done.append(self.state)
            self.undone.clear()
            self.state = self.state | changes

    def decided(self, place):
        return self.state["decision", place][0]

    @rule(pieces=some_pieces, genres=some_genres, mode=st.sampled_from(Mode))
    def edit(self, pieces, genres, mode):
        if mode == Mode.REMOVE:
            genres = [slug for slug in genres if slug in self.library.taxonomy]
        ids = [self.ids[place] for place in pieces]
        decisions.decide(self.library, ids, [NAMES[slug] for slug in genres], mode=mode)
        changes = {}
        for place in pieces:
            old, origin = self.state["decision", place]
            if mode == Mode.REMOVE:
                new = tuple(slug for slug in old if slug not in genres)
            else:
                new, origin = tuple(dict.fromkeys([*old * (mode == Mode.ADD), *genres])), "set"
            changes["decision", place] = new, origin if new else None
        self.batch(changes)

    @rule()
    def accept(self):
        accept.accept(self.library, self.ids, 0.9)
        self.batch(
            {
                ("decision", place): (("bop",), "accepted")
                for place in range(len(FILES))
                if not self.decided(place)
                and ("Bop" in self.state["file", place] or not self.state["file", place])
                and not self.contradicted(place)
            }
        )

    def contradicted(self, place):
        """Beside other genres, a "Bop" written from a suggestion is no tag that agrees."""
        return self.state.get(("ours", place)) and len(self.state["file", place]) > 1

    @rule(rows=st.dictionaries(one_piece, some_genres, min_size=1))
    def import_rows(self, rows):
        sheet = self.music.parent / "sheet.csv"
        lines = [
            f"{self.paths[at]},{self.number * (at == SCORE)},{'; '.join(map(NAMES.get, rows[at]))}"
            for at in rows
        ]
        sheet.write_text("\n".join(["path,piece,genre", *lines]), encoding="utf-8")
        assert not import_csv(self.library, sheet).problems
        self.batch(
            {
                ("decision", place): (tuple(genres), "imported")
                for place, genres in rows.items()
                if tuple(genres) != self.decided(place)
            }
        )

    @rule(mode=st.sampled_from(write.WriteMode))
    def write(self, mode):
        plan = write.plan(self.library, self.ids, write.Options(mode))
        assert not write.write(self.library, plan).failures
        changes = {}
        for place in range(SCORE):
            old = self.state["file", place]
            new = tuple(NAMES[slug] for slug in self.decided(place))
            if mode == write.WriteMode.ADD:
                new = tuple(dict.fromkeys([*old, *new]))
            if new and new != old and not (old and mode == write.WriteMode.FILL):
                was_ours = self.state.get(("ours", place))
                is_accepted = self.state["decision", place][1] == "accepted"
                vouched = "bop" in self.decided(place) and not is_accepted
                changes["file", place] = new
                changes["ours", place] = (
                    "Bop" in new and not vouched and (was_ours or "Bop" not in old)
                )
        self.batch(changes)

    def new_path(self, place):
        self.moves += 1
        (self.music / str(self.moves)).mkdir()
        return self.music / str(self.moves) / f"moved{self.paths[place].suffix}"

    def rescan(self):
        assert not self.scan().failures
        # A copy that took over is the piece from then on.
        for place, path in enumerate(self.paths):
            [id] = folders.ids_at(self.library, path, self.number * (place == SCORE))
            self.ids[place] = int(id)

    @rule(place=one_piece)
    def move(self, place):
        self.paths[place] = self.paths[place].rename(self.new_path(place))
        self.rescan()

    @rule(is_swap=st.booleans(), order=st.permutations([0, 1]))
    def swap_or_renumber(self, is_swap, order):
        one, other = order
        first, second = self.paths[one], self.paths[other]
        aside = first.rename(self.new_path(one))
        self.paths[other] = second.rename(first)
        self.paths[one] = aside.rename(second) if is_swap else aside
        self.rescan()

    @rule(place=one_piece)
    def copy_scan_delete(self, place):
        copy = shutil.copy(self.paths[place], self.new_path(place))
        self.scan()
        copies = browse.rows(self.library, folders.ids_at(self.library, copy))
        assert not any(row.genres for row in copies)
        self.paths[place].unlink()
        self.paths[place] = copy
        self.rescan()

    @rule(place=st.sampled_from(range(SCORE)), is_scanned=st.booleans())
    def replace_for_a_while(self, place, is_scanned):
        path = self.paths[place]
        aside = path.rename(self.music.parent / "aside")
        other = take(path, 99).read_bytes()
        if is_scanned:
            self.scan()
            assert not browse.rows(self.library, folders.ids_at(self.library, path))[0].genres
        options = write.Options(write.WriteMode.REPLACE)
        write.write(self.library, write.plan(self.library, [self.ids[place]], options))
        assert path.read_bytes() == other
        aside.replace(path)
        self.rescan()

    @rule(place=st.sampled_from(range(SCORE)), gain=st.sampled_from([0.5, 0.8]))
    def encode_anew(self, place, gain):
        retag(take(self.paths[place], place, gain=gain), list(self.state["file", place]))
        self.rescan()

    @rule(before=st.integers(0, 2), mended=st.booleans())
    def edit_the_book(self, before, mended):
        self.number = before
        others = [air(10 + seed) for seed in range(before)]
        book(self.paths[SCORE], *others, air(SCORE, mended=mended))
        self.rescan()

    @rule(is_scanned=st.booleans())
    def undo_while_unplugged(self, is_scanned):
        last = history.next_undo(self.library)
        drive = self.music.rename(self.music.with_name("unplugged"))
        if is_scanned:
            self.scan()
        if last and last.kind == history.WRITE:
            assert not undo(self.library).is_done
        else:
            self.undo()
        drive.rename(self.music)
        self.rescan()

    @rule()
    def undo(self):
        self.replay(undo, self.done, self.undone)

    @rule()
    def redo(self):
        self.replay(redo, self.undone, self.done)

    def replay(self, action, source, other):
        self.library.close()
        self.library = Library(self.scan.library)
        replayed = action(self.library)
        assert (replayed is not None) == bool(source)
        if source:
            assert not replayed.problems
            other.append(self.state)
            self.state = source.pop()

    @invariant()
    def agrees_with_the_model(self):
        others = browse.rows(self.library, set(browse.find(self.library)) - set(self.ids))
        assert [(row.path, row.genres) for row in others] == [(self.paths[SCORE], ())] * self.number
        assert set(self.ids) <= set(browse.find(self.library))
        unwritten = browse.find(self.library, "list:unwritten")
        for place, row in enumerate(browse.rows(self.library, self.ids)):
            tags = self.state["file", place]
            assert (row.genres, row.origin) == self.state["decision", place]
            assert (row.path, row.offline, row.file_genres) == (self.paths[place], False, tags)
            assert all(slug in self.library.taxonomy for slug in row.genres)
            if place != SCORE:
                assert tuple(genres_in(row.path)) == tags
                assert (row.id in unwritten) == bool(set(row.genres) - set(map(SLUGS.get, tags)))


TestLibraryMachine = LibraryMachine.TestCase
TestLibraryMachine.settings = settings(max_examples=12, stateful_step_count=30)
