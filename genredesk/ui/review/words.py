"""The lines that describe a group."""

from genredesk.library.catalogue.inheritance import DecisionScope
from genredesk.library.search.browse import Row
from genredesk.library.search.cards import Card
from genredesk.library.search.groups import Group
from genredesk.paths import display_path
from genredesk.piece import Kind
from genredesk.taxonomy.tree import Taxonomy
from genredesk.ui.table.columns import kind_name
from genredesk.wording import counted, joined


def credits_line(group: Group, card: Card, typical: Row) -> str:
    artist = counted(card.artists, "artist") if card.artists > 1 else typical.artist
    album = counted(card.albums, "album") if card.albums > 1 else typical.album
    year = "" if card.albums > 1 else str(typical.fields["year"] or "")
    return joined(
        "" if group.scope == DecisionScope.ARTIST else artist,
        "" if group.scope == DecisionScope.ALBUM else album,
        year if card.albums or len(group.ids) == 1 else "",
        "" if typical.kind == Kind.RECORDING and card.albums else kind_name(typical),
        "" if card.albums else f"in {display_path(typical.path.parent.name)}",
    )


def settled_line(card: Card, taxonomy: Taxonomy) -> str:
    parts = [f"{count:,} as {taxonomy.name(slug)}" for slug, count in card.settled.most_common(3)]
    return f"Settled already: {', '.join(parts)}" if parts else ""
