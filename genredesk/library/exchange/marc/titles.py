"""A title as field 245 has it, and the characters that filing passes over."""

import re

from genredesk.folding import fold

# Those that are articles in any title, as cataloguers' checks (MARC::Lint) take them.
_ARTICLE = re.compile(
    r"(?i)[\"'\[(*]*(?:a|an|the|das|dem|der|ein|eine[mnrs]?|el|gli?|il|l|las?|les?|los?|os|uma?"
    r"|un[aeo]?)[ ()\[\]'\"-](?:[ \"'\[\]()][ \"'\[\]()*]*)?"
)
_NO_ARTICLE = re.compile(
    r"(?i)[\"'\[(*]*(?:a(?: & |-|\+| is | isn't | l'| la | posteriori| priori| to )|el nino"
    r"|el salvador|l is |l-|la salle|las vegas|lo (?:cual|mein|que)|los (?:alamos|angeles))"
)
# Articles in one language only, and words that only look like one.
_DOUBTFUL_ARTICLE = re.compile(r"(?i)(?:die|den|det|het|een) (?=\w)")
_PREPOSITION = re.compile(r"(?i)an (?:die|den|der|das|dem|eine?n?|meine?n?) |a (?:solis|cappella)")
_MOST_NONFILING = 9  # it is one digit


def title_proper(title: str) -> tuple[str, int]:
    """With its closing full stop, and the number of its non-filing characters."""
    title = title.replace("’", "'").rstrip(" ,;:/=") or "[Untitled]"
    title += "" if title.endswith(".") else "."
    article = None if _NO_ARTICLE.match(title) else _ARTICLE.match(title)
    if article and article.end() > _MOST_NONFILING:
        return title_proper(" ".join(re.sub(r"[\"'\[\]()*]", " ", title).split()))
    return title, article.end() if article else 0


def variant_title(title: str) -> str:
    """For field 246: the other way to file a title whose first word may or may not count."""
    if article := _DOUBTFUL_ARTICLE.match(title):
        return title[article.end() :]
    return title if _PREPOSITION.match(fold(title)) else ""
