"""Works out the edits that make a library's genres those of a vocabulary.

A term that means one node takes that node over, slug and all. The other nodes that it means are
merged into it, and so is each bundled node under them that no other term means. What is left
stays in the taxonomy, outside the list, so that its probability is not handed to a wrong term.
"""

from collections import defaultdict
from collections.abc import Collection, Mapping, Sequence
from typing import NamedTuple

from genredesk.errors import GenreDeskError
from genredesk.folding import folded_words, name_key
from genredesk.taxonomy.genre_state import ROOT, GenreEdit, GenreState, ListedAs
from genredesk.taxonomy.spellings import slug_named
from genredesk.taxonomy.tree import DEEPEST, Rank
from genredesk.taxonomy.vocabularies import Term


class Adoption(NamedTuple):
    edits: Sequence[GenreEdit] = ()  # of the terms, and of the nodes merged into them
    to_teach: Sequence[str] = ()  # the names of terms that cover no bundled node
    notes: Sequence[str] = ()  # what was assumed


def new_slug(name: str, taken: Collection[str]) -> str:
    slug = "-".join(folded_words(name))
    while slug in taken:  # a renamed genre keeps its slug
        slug += "-2"
    return slug


def adopt(
    given: Sequence[Term], state: GenreState, title: str, *, by_spelling: bool = False
) -> Adoption:
    """`state` has no house list. With `by_spelling`, a term "Rap" that means nothing is Hip-hop."""
    notes: list[str] = []
    terms = _distinct(given, notes)
    lineages = {key: _lineage(key, terms, title) for key in terms}
    meant = _meanings(terms, state, title, by_spelling)
    slugs = _slugs(terms, meant, state)
    covered: dict[str, list[str]] = defaultdict(list)
    for key, lineage in lineages.items():
        for above in lineage:
            covered[above] += meant[key]
    headings = {lineage[1] for lineage in lineages.values() if len(lineage) > 1}
    home = next(iter(state.base.domains))
    edits = [
        GenreEdit(
            slugs[key],
            term.name,
            slugs[lineages[key][1]] if term.parent else ROOT,
            home,
            None,
            True,
            _listing(meant[key], covered[key], key in headings, state),
        )
        for key, term in terms.items()
    ]
    targets = {slug: slugs[key] for key in terms for slug in meant[key]}
    for slug, node in state.all.nodes.items():
        now = slug if slug in targets else state.current(slug)
        upward = state.all.lineage(now) if slug in state.base else (slug,)
        target = next((targets[one] for one in upward if one in targets), slug)
        if target != slug and slug in state.taggable:
            edits.append(GenreEdit(slug, node.name, None, home, target, True))
    to_teach = [
        t.name for key, t in terms.items() if state.base.nodes.keys().isdisjoint(covered[key])
    ]
    return Adoption(edits, to_teach, notes)


def _fault(title: str, term: Term, cause: str) -> GenreDeskError:
    return GenreDeskError(f"{title}, line {term.line}: {cause}")


def _distinct(given: Sequence[Term], notes: list[str]) -> dict[str, Term]:
    """By `name_key`, with the headings that are named only as parents."""
    terms: dict[str, Term] = {}
    for term in given:
        first = terms.setdefault(key := name_key(term.name), term)
        parent = "" if name_key(term.parent) == key else term.parent
        if first is not term and first.parent and name_key(first.parent) != name_key(parent):
            notes.append(f"{term.name} is listed twice, and stands under {first.parent}")
        parent = parent if first is term else first.parent or parent
        terms[key] = first._replace(parent=parent, means=(*{}.fromkeys(first.means + term.means),))
    for term in list(terms.values()):
        if term.parent and name_key(term.parent) not in terms:
            terms[name_key(term.parent)] = Term(term.parent, line=term.line)
            notes.append(f"{term.parent} has no row of its own, and is taken as a heading")
    return terms


def _lineage(key: str, terms: Mapping[str, Term], title: str) -> list[str]:
    lineage = [key]
    while parent := name_key(terms[lineage[-1]].parent):
        if parent in lineage:
            raise _fault(title, terms[parent], f"{terms[parent].name} lies under itself")
        if len(lineage) >= DEEPEST:
            raise _fault(title, terms[key], f"genres may lie {DEEPEST} levels deep at most")
        lineage.append(parent)
    return lineage


def _meanings(
    terms: Mapping[str, Term], state: GenreState, title: str, by_spelling: bool
) -> dict[str, list[str]]:
    """The nodes that each term means. What the list says comes before what a name suggests."""
    owners: dict[str, str] = {}
    for key, term in terms.items():
        for text in term.means:
            slug = slug_named(text, state.taggable)
            if not slug:
                raise _fault(title, term, f'"{text[:40]}" is no slug; `genres` lists them')
            if (other := terms[owners.setdefault(slug, key)]) is not term:
                cause = f"{other.name}, in line {other.line}, means `{slug}` too; only one may"
                raise _fault(title, term, cause)
    namesakes = {name_key(node.name): slug for slug, node in state.taggable.nodes.items()}
    for key, term in terms.items():
        if (slug := namesakes.get(key)) and (not term.means or slug not in state.base):
            owners.setdefault(slug, key)
    named = set(owners.values())
    for key, term in terms.items():
        if by_spelling and key not in named and (slug := slug_named(term.name, state.taggable)):
            owners.setdefault(slug, key)
    meant: dict[str, list[str]] = {key: [] for key in terms}
    for slug, key in owners.items():
        meant[key].append(slug)
    return meant


def _slugs(
    terms: Mapping[str, Term], meant: Mapping[str, list[str]], state: GenreState
) -> dict[str, str]:
    # A withdrawn term of an earlier list comes back with its slug, which models may still name.
    withdrawn = {
        name_key(node.name): slug
        for slug, node in state.all.nodes.items()
        if slug not in state.taggable and slug not in state.base
    }
    slugs, taken = {}, set(state.all.nodes)
    for key, term in terms.items():
        kept = [s for s in meant[key] if len(meant[key]) == 1 or name_key(state.all.name(s)) == key]
        slugs[key] = kept[0] if kept else withdrawn.get(key) or new_slug(term.name, taken)
        taken.add(slugs[key])
    return slugs


def _listing(meant: list[str], covered: list[str], has_children: bool, state: GenreState) -> str:
    """A term has the rank of the broadest node that it covers, however deep it stands."""
    known = state.all
    if has_children and any(known.nodes[slug].too_broad for slug in meant):
        return ListedAs.HEADING
    if has_children and covered and not meant:
        shared = set(known.lineage(covered[0])).intersection(*map(known.lineage, covered))
        if all(known.nodes[slug].too_broad for slug in shared):
            return ListedAs.HEADING
    is_genre = any(known.nodes[slug].rank != Rank.STYLE for slug in covered if slug in state.base)
    return ListedAs.GENRE if is_genre else ListedAs.STYLE
