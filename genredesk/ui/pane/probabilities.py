"""A prediction as bars: the likely genres under their domains, and each view's vote."""

from genredesk.models.prediction import Prediction
from genredesk.taxonomy.tree import Taxonomy
from genredesk.ui.widgets.bars import Bar
from genredesk.wording import percent

MOST_GENRES = 4
LEAST_SHOWN = 0.03
LEAST_ALONE = 0.1  # for a domain none of whose genres is shown


def ranked(prediction: Prediction) -> list[tuple[str, float]]:
    return sorted(prediction.probabilities.items(), key=lambda answer: -answer[1])


def probability_bars(prediction: Prediction, taxonomy: Taxonomy) -> list[Bar]:
    answers = [(slug, share) for slug, share in ranked(prediction) if slug in taxonomy]
    totals = taxonomy.totals({s: p for s, p in prediction.by_node.items() if s in taxonomy})
    shown = {slug for slug, share in answers[:MOST_GENRES] if share >= LEAST_SHOWN}
    domains = sorted(totals.keys() & taxonomy.domains.keys(), key=lambda slug: -totals[slug])
    bars: list[Bar] = []
    for domain in domains:
        total = totals[domain]
        if total < LEAST_ALONE and domain not in map(taxonomy.domain_of, shown):
            continue
        bars.append(Bar(taxonomy.name(domain), total, percent(total), domain, bold=True))
        for slug, share in answers:
            if slug in shown and slug != domain and taxonomy.domain_of(slug) == domain:
                bars.append(Bar(taxonomy.name(slug), share, percent(share), domain, depth=1))
                style, likely = prediction.style, prediction.style_confidence
                if slug == prediction.genre and style and style in taxonomy and likely >= share / 2:
                    bars.append(Bar(taxonomy.name(style), likely, percent(likely), domain, depth=2))
    return bars


def vote_bars(prediction: Prediction, taxonomy: Taxonomy) -> list[Bar]:
    """None where a single view speaks, as its vote is then the answer of the music."""
    return [
        Bar(
            f"{view.capitalize()}: {taxonomy.name(vote.answer)}",
            vote.confidence,
            percent(vote.confidence),
            taxonomy.domain_of(vote.answer),
        )
        for view, vote in prediction.votes.items()
        if vote.answer in taxonomy and len(prediction.votes) > 1
    ]
