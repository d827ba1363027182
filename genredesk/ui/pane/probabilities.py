"""A prediction as bars: the likely genres under their domains, and each view's vote."""

from genredesk.models.prediction import Prediction
from genredesk.taxonomy.tree import Taxonomy
from genredesk.ui.widgets.bars import Bar
from genredesk.wording import percent

MOST_GENRES = 4
LEAST_SHOWN = 0.03


def ranked(prediction: Prediction) -> list[tuple[str, float]]:
    return sorted(prediction.probabilities.items(), key=lambda answer: -answer[1])


def probability_bars(prediction: Prediction, taxonomy: Taxonomy) -> list[Bar]:
    answers = [(slug, share) for slug, share in ranked(prediction) if slug in taxonomy]
    totals = dict.fromkeys(taxonomy.domains, 0.0)
    for slug, share in answers:
        totals[taxonomy.domain_of(slug)] += share
    bars: list[Bar] = []
    for domain, total in sorted(totals.items() if answers else (), key=lambda item: -item[1]):
        bars.append(Bar(taxonomy.name(domain), total, percent(total), domain, bold=True))
        bars += [
            Bar(taxonomy.name(slug), share, percent(share), domain, indented=True)
            for slug, share in answers[:MOST_GENRES]
            if slug != domain and taxonomy.domain_of(slug) == domain and share >= LEAST_SHOWN
        ]
    return bars


def vote_bars(prediction: Prediction, taxonomy: Taxonomy) -> list[Bar]:
    return [
        Bar(
            f"{view.capitalize()}: {taxonomy.name(vote.answer)}",
            vote.confidence,
            percent(vote.confidence),
            taxonomy.domain_of(vote.answer),
        )
        for view, vote in prediction.votes.items()
        if vote.answer in taxonomy
    ]
