"""Which of the names that come with a piece speak for it."""

from typing import NamedTuple

from genredesk.context.evidence import Labels
from genredesk.context.words import concert_music
from genredesk.names.lookup import Match, artist_key, in_credit, in_heading, in_label, leading_name
from genredesk.names.table import WELL_KNOWN, Shares, Standing
from genredesk.taxonomy.tree import bundled_taxonomy


class Credited(NamedTuple):
    match: Match
    nodes: Shares  # what the name means in this role
    is_writer: bool = False  # named as the composer, but not known for concert music

    @property
    def gives_period(self) -> bool:
        return self.nodes == self.match.entry.periods


def credited(labels: Labels) -> list[Credited]:
    """A performer outranks the composer, but in concert music the composer gives the period.

    Titles, file names and folders are read where the credits leave the question open.
    """
    performers = in_credit(labels.performer) or in_credit(labels.album_artist)
    if any(one.entry.standing in WELL_KNOWN and not _is_concert(one) for one in performers):
        return [Credited(one, one.entry.nodes) for one in performers]
    composers = [_as_composer(one) for one in in_credit(labels.composer)]
    if not any(_is_clear(one.match) for one in composers) and not any(
        one.entry.standing == Standing.MASTER for one in performers
    ):
        named = [Credited(one, one.entry.nodes) for one in _named_elsewhere(labels)]
        if artist_key(labels.performer):  # a folder may hold another's tribute or guests
            named = [one for one in named if one.gives_period]
        composers = named or composers
    if any(one.gives_period and _is_clear(one.match) for one in composers):
        return composers
    playing = [Credited(one, one.entry.nodes) for one in performers]
    return playing + [one for one in composers if one.match not in performers]


def implied_artist(labels: Labels) -> str:
    """Whose a piece without credits seems to be, by its title, file name or folders; else ""."""
    if named := _named_elsewhere(labels):
        return named[0].spelled
    # On an album, "Suite - Gigue" is likelier than "Artist - Title".
    name = "" if labels.album else leading_name(labels.file_name)
    return name if name != labels.title else ""


def _as_composer(match: Match) -> Credited:
    entry = match.entry
    if entry.periods:
        return Credited(match, entry.periods)
    return Credited(match, entry.nodes, is_writer=not _is_concert(match))


def _named_elsewhere(labels: Labels) -> tuple[Match, ...]:
    for text in labels.title, labels.file_name, labels.album:
        if found := in_heading(text):
            return found
    # A folder that is named for its album says nothing of who made it.
    folders = (one for one in labels.folders if one != labels.album or _is_master(in_label(one)))
    return next(filter(None, map(in_label, folders)), ())


def _is_master(matches: tuple[Match, ...]) -> bool:
    return any(one.entry.standing == Standing.MASTER for one in matches)


def _is_clear(match: Match) -> bool:
    return match.entry.standing in WELL_KNOWN or match.entry.standing == Standing.EARLIER


def _is_concert(match: Match) -> bool:
    return bundled_taxonomy().domain_of(match.entry.nodes[0][0]) == concert_music()
