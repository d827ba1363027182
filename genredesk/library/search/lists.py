"""The lists beside the table, as SQL about `p` (pieces), `s` (suggestions) and `d` (decisions)."""

from enum import StrEnum

from genredesk.library.catalogue.inheritance import INHERITED, MAY_INHERIT
from genredesk.library.identity.copies import HAS_COPIES
from genredesk.library.identity.doubts import IN_DOUBT
from genredesk.taxonomy.tree import Taxonomy

# The pieces to review, and those that will be once they have been analysed.
UNDECIDED = f"(+d.genres = '' OR {IN_DOUBT}) AND p.error ISNULL AND NOT p.offline"


class SmartList(StrEnum):
    """The lists beside the table; `list:review` in a query."""

    ALL = "all"
    REVIEW = "review"
    DISAGREES = "disagrees"
    DECIDED = "confirmed"
    BROAD = "broad"
    INHERITED = "inherited"
    UNWRITTEN = "unwritten"
    UNREADABLE = "unreadable"
    OFFLINE = "offline"
    COPIES = "copies"

    @property
    def label(self) -> str:
        return _LABELS[self]


_LABELS = {
    SmartList.ALL: "All",
    SmartList.REVIEW: "Needs review",
    SmartList.INHERITED: "Later arrivals",
    SmartList.DISAGREES: "Disagrees with tag",
    SmartList.DECIDED: "Confirmed",
    SmartList.BROAD: "Could be narrower",
    SmartList.UNWRITTEN: "Not yet written",
    SmartList.UNREADABLE: "Unreadable",
    SmartList.OFFLINE: "Offline",
    SmartList.COPIES: "Copies",
}


def contradicts_tag(answer: str, domain: str) -> str:
    """SQL: the file's tag rules out this answer. A tag that is only its domain does not."""
    return (
        f"(NOT instr(p.tag_domains, ',' || {answer} || ',')"
        f" AND NOT instr(p.tag_slugs, ',' || {domain} || ','))"
    )


def disagrees(threshold: float) -> str:
    """SQL: the file's tag is likely a mistake.

    All the evidence doubts it; or the content alone is sure of something that it rules out, and no
    name or decision backs it.
    """
    sure = f"iif(s.own_confidence >= {threshold}, s.own_genre, s.own_domain)"
    return (
        "p.tag_slugs > '' AND (s.tag_support < 0 OR s.tag_support = 0"
        f" AND s.own_domain_confidence >= {threshold} AND {contradicts_tag(sure, 's.own_domain')})"
    )


def list_condition(smart_list: SmartList, threshold: float, taxonomy: Taxonomy) -> str:
    domains = ", ".join(f"',{slug},'" for slug in taxonomy.domains if taxonomy.children(slug))
    return {
        SmartList.ALL: "1",
        SmartList.REVIEW: f"(+d.genres = '' AND p.analysis > '' OR {IN_DOUBT})"
        " AND p.error ISNULL AND NOT p.offline",
        SmartList.INHERITED: f"{MAY_INHERIT} AND {INHERITED} > ''",
        SmartList.DISAGREES: f"{disagrees(threshold)} AND +d.genres = ''",
        SmartList.DECIDED: "+d.genres > ''",
        SmartList.BROAD: f"+d.genres IN ({domains})",
        SmartList.UNWRITTEN: "+p.kind = 'recording' AND p.start ISNULL AND +d.genres > ''"
        " AND NOT instr(p.written_slugs, d.genres) AND (length(p.written_slugs) < length(d.genres)"
        " OR d.genres NOT GLOB ',*,*,' OR NOT covers(p.written_slugs, d.genres))",
        SmartList.UNREADABLE: "p.error NOTNULL",
        SmartList.OFFLINE: "p.offline",
        SmartList.COPIES: HAS_COPIES,
    }[smart_list]
