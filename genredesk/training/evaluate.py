"""How well a model does on labelled pieces that it never saw."""

from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace

from genredesk.models.examples import Example, Fold
from genredesk.models.medium_model import MediumModel, predict_batch
from genredesk.models.prediction import DEFAULT_THRESHOLD, Prediction
from genredesk.taxonomy.tree import Taxonomy
from genredesk.training import metrics

PAPER_GENRES = (
    *("baroque", "classical", "romantic"),
    *("pre-bop", "bop", "bossa"),
    *("blues", "pop", "celtic"),
)

Outcome = tuple[Example, Prediction]


@dataclass(frozen=True)
class Report:
    pieces: int
    figures: dict[str, float | None]  # shares from 0 to 1; None where nothing could be counted
    per_genre: dict[str, tuple[int, float | None]]  # pieces, and the share that is right
    per_source: dict[str, tuple[int, float | None]]
    confusion: dict[str, dict[str, int]]  # by true label, then by answer


def cross_validate(
    new_model: Callable[[], MediumModel],
    examples: Sequence[Example],
    folds: Iterable[Fold],
    taxonomy: Taxonomy,
) -> list[Outcome]:
    """A test piece that the model does not accept counts as unanswered, and so as wrong."""
    outcomes: list[Outcome] = []
    for train, test in folds:
        model = new_model()
        model.fit([examples[i] for i in train if model.accepts(examples[i].features)], taxonomy)
        seen = [i for i in test if model.accepts(examples[i].features)]
        answers = dict(
            zip(seen, predict_batch(model, [examples[i].features for i in seen]), strict=True)
        )
        outcomes += [(examples[i], answers.get(i, Prediction())) for i in test]
    return outcomes


def report(outcomes: Sequence[Outcome], taxonomy: Taxonomy) -> Report:
    """Pieces labelled with a domain alone count for genres only where that domain is an answer.

    A suggested style counts as wrong unless the piece is labelled with it.
    """
    styled = [(e.label, style) for e, p in outcomes if (style := p.sure_style())]
    outcomes = [(replace(e, label=taxonomy.genre_of(e.label)), p) for e, p in outcomes]
    answers = {answer for _, prediction in outcomes for answer in prediction.probabilities}
    scored = [(e, p) for e, p in outcomes if e.label in taxonomy.genres or e.label in answers]
    truth = [example.label for example, _ in scored]
    predictions = [prediction for _, prediction in scored]
    guesses = [prediction.genre for prediction in predictions]
    right = [label == guess for label, guess in zip(truth, guesses, strict=True)]
    confidences = [prediction.class_probability for prediction in predictions]
    domains = [taxonomy.domain_of(example.label) for example, _ in outcomes]
    guessed_domains = [prediction.domain for _, prediction in outcomes]
    nine = [(e.label, p) for e, p in scored if e.label in PAPER_GENRES]
    sure = [confidence >= DEFAULT_THRESHOLD for confidence in confidences]
    figures = {
        "accuracy": metrics.accuracy(truth, guesses),
        "balanced_accuracy": metrics.balanced_accuracy(truth, guesses),
        "domain_accuracy": metrics.accuracy(domains, guessed_domains),
        "domain_balanced_accuracy": metrics.balanced_accuracy(domains, guessed_domains),
        "nine_genres_balanced_accuracy": metrics.balanced_accuracy(
            [label for label, _ in nine], [_best_among(p, PAPER_GENRES) for _, p in nine]
        ),
        "right_in_top_three": metrics.mean([e.label in _ranking(p)[:3] for e, p in scored]),
        "calibration_error": metrics.calibration_error(confidences, right),
        "coverage_at_nine_in_ten": metrics.coverage(confidences, right, 0.9),
        "genre_suggested": metrics.mean(sure),
        "genre_suggestions_right": metrics.mean([r for r, s in zip(right, sure, strict=True) if s]),
        "style_suggestions_right": metrics.mean([taxonomy.is_within(*pair) for pair in styled]),
    }
    order = list(taxonomy.nodes)
    labels = [label for label in order if label in truth]
    sources = [example.source for example, _ in scored]
    pairs = Counter(zip(truth, guesses, strict=True))
    return Report(
        len(outcomes),
        figures,
        _shares(labels, truth, right),
        _shares(sorted(set(sources)), sources, right),
        {label: {a: pairs[label, a] for a in order if a in answers} for label in labels},
    )


def _ranking(prediction: Prediction) -> list[str]:
    return sorted(
        prediction.probabilities,
        key=lambda answer: (answer != prediction.genre, -prediction.probabilities[answer]),
    )


def _best_among(prediction: Prediction, allowed: Sequence[str]) -> str | None:
    return next((answer for answer in _ranking(prediction) if answer in allowed), None)


def _shares(
    names: Sequence[str], keys: Sequence[str], right: Sequence[bool]
) -> dict[str, tuple[int, float | None]]:
    hits = {name: [r for key, r in zip(keys, right, strict=True) if key == name] for name in names}
    return {name: (len(hits[name]), metrics.mean(hits[name])) for name in names}
