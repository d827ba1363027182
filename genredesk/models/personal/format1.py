"""Reads a personal model of format 1 as one of format 2 that has examples and no layers."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from genredesk.array_types import Floats
from genredesk.models.storage import State
from genredesk.taxonomy.tree import bundled_taxonomy


def upgraded(text: dict[str, Any], archive: Mapping[str, Any]) -> tuple[dict[str, Any], State]:
    about, base = text["about"], bundled_taxonomy()
    examples, arrays, novel = [], State(), set[str]()
    for medium, lists in text["media"].items():
        probabilities, targets = archive[f"{medium}/shares"], archive[f"{medium}/targets"]
        classes, count = lists["answers"], len(targets)
        known = classes[: probabilities.shape[1]]
        novel.update(classes[len(known) :])
        examples.append(
            {"medium": medium, "labels": _labels(targets, classes, known)}
            | {"groups": lists["groups"], "titles": lists["titles"]}
            | {"signatures": [""] * count, "embedded_by": about["bundled"]}
        )
        arrays |= {
            f"examples/{medium}/probabilities": probabilities,
            f"examples/{medium}/points": archive[f"{medium}/points"],
            f"examples/{medium}/features": np.zeros(0, np.uint8),
            f"examples/{medium}/sizes": np.zeros(count, np.int32),
        }
    used = {slug for one in examples for labels in one["labels"] for slug in labels}
    genres = {slug: [slug, base.name(slug), ""] for slug in sorted(used) if slug in base}
    genres |= {genre[0]: genre[:3] for genre in about["genres"] if genre[0] in used}
    names = [genre[1] for genre in about["genres"] if genre[0] in novel]
    about = about | {"bundled": "", "genres": [*genres.values()], "novel": names}
    return {"about": about, "examples": examples, "layers": {}}, arrays


def _labels(targets: Floats, classes: list[str], known: list[str]) -> list[list[str]]:
    """Format 1 kept no labels. One that was a domain gave a share to each of its genres."""
    domains: dict[str, set[str]] = {}
    for slug in known:
        domains.setdefault(bundled_taxonomy().domain_of(slug), set()).add(slug)
    labels = []
    for row in targets:
        named = {classes[column] for column in np.flatnonzero(row)}
        for domain, genres in domains.items():
            if len(genres) > 1 and genres <= named:
                named = named - genres | {domain}
        labels.append(sorted(named))
    return labels
