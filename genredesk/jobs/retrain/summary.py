"""What a retraining found, in the sentences that the window and the command line share."""

import time

from genredesk.jobs.retrain.job import Retrained
from genredesk.jobs.retrain.model_store import ModelVersion
from genredesk.models.active import BUNDLED
from genredesk.models.personal import report
from genredesk.wording import counted

FEW_TO_MEASURE = 30
VERSION_HEADINGS = ("Model", "In use", "Made", "Examples", "Right", "Own genres")


def model_name(number: int) -> str:
    return "the bundled model" if number == BUNDLED else f"model {number}"


def verdict(retrained: Retrained) -> str:
    overall = retrained.overall
    return f"Right on {overall.after:.0%} of your examples, against {overall.before:.0%} before"


def outcome(retrained: Retrained) -> str:
    count, among, is_exact, *_ = retrained.changes
    changes = f"{'' if is_exact else 'about '}{count:,} of {among:,} undecided pieces"
    if retrained.is_on:
        return f"Model {retrained.number} is now in use. It changed the suggestion for {changes}."
    cause = "measures worse, so it is" if retrained.is_worse else "is"
    return (
        f"Model {retrained.number} {cause} kept but not switched on: "
        f"{model_name(retrained.previous)} stays in use. "
        f"It would change the suggestion for {changes}."
    )


def settled(retrained: Retrained) -> str:
    changes = retrained.changes
    about = "" if changes.is_exact else "about "
    return (
        f"Settled, of {counted(changes.among, 'undecided piece')}:"
        f" {about}{changes.settled_before:,} before, and {about}{changes.settled_after:,} with it."
    )


def resemblance(retrained: Retrained, own: str) -> str:
    new, old = map(retrained.taxonomy.name, (own, retrained.resembles[own]))
    return (
        f"Most of your {new} pieces pass for {old}. They are kept apart, unless you say otherwise."
    )


def method(retrained: Retrained) -> str:
    overall, tags = retrained.overall, retrained.from_tags
    sources = {"decision": overall.examples - tags, "trusted tag": tags}
    learned = " and ".join(f"{n:,} {noun}{'s' * (n != 1)}" for noun, n in sources.items() if n)
    words = (
        f"Learned from {learned}. Each was tested without its own album or artist, by this model"
        f" and by {model_name(retrained.previous)}."
    )
    return words + " With so few, the figures are rough." * (overall.examples < FEW_TO_MEASURE)


def remarks(retrained: Retrained) -> list[str]:
    name = retrained.taxonomy.name
    lines = []
    if short := [name(one.genre) for one in report.by_genre(retrained.results) if one.needs_more]:
        more = f" and {len(short) - 8} others" if len(short) > 9 else ""
        lines.append(f"More examples would help {', '.join(short[:8] if more else short)}{more}.")
    if retrained.unanalysed:
        lines.append(
            f"Left out, as unreadable, too short or not analysed: {retrained.unanalysed:,}."
        )
    if retrained.spare:
        lines.append(f"Left out, as their genres have plenty of examples: {retrained.spare:,}.")
    return lines


def need(tally: report.Tally) -> str:
    if not tally.needs_more:
        return ""
    missing = report.ENOUGH_EXAMPLES - tally.examples
    return f"about {missing} more" if missing > 0 else "more albums or artists"


def version_cells(version: ModelVersion) -> tuple[str, ...]:
    """Under VERSION_HEADINGS."""
    about, in_use = version.about, "yes" if version.is_active else ""
    if about is None:
        return version.name, in_use, "", "", "", version.problem
    made = time.strftime("%Y-%m-%d %H:%M", time.localtime(about.created))
    return (
        version.name + " (imported)" * about.imported,
        in_use,
        made,
        f"{about.examples:,}",
        f"{about.accuracy:.0%}",
        f"Unusable: {version.problem}" if version.problem else ", ".join(version.own_genres),
    )
