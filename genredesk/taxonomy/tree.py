"""Domains and their genres. Both go by slug, and no slug is both."""

import tomllib
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cache
from typing import NamedTuple

from genredesk.paths import RESOURCES


class Genre(NamedTuple):
    slug: str
    name: str
    domain: str


@dataclass(frozen=True)
class Taxonomy:
    domains: dict[str, str]  # slug to name
    genres: dict[str, Genre]

    def __contains__(self, slug: object) -> bool:
        return slug in self.domains or slug in self.genres

    def name(self, slug: str) -> str:
        return self.domains[slug] if slug in self.domains else self.genres[slug].name

    def domain_of(self, slug: str) -> str:
        return slug if slug in self.domains else self.genres[slug].domain

    def genres_of(self, domain: str) -> list[str]:
        return [genre.slug for genre in self.genres.values() if genre.domain == domain]

    def with_genres(self, genres: Iterable[Genre]) -> "Taxonomy":
        """A taxonomy with these genres added, or renamed or moved if their slugs are known."""
        return Taxonomy(self.domains, self.genres | {genre.slug: genre for genre in genres})


@cache
def bundled_taxonomy() -> Taxonomy:
    table = tomllib.loads((RESOURCES / "taxonomy.toml").read_text(encoding="utf-8"))
    return Taxonomy(
        {domain: entry["name"] for domain, entry in table.items()},
        {
            slug: Genre(slug, name, domain)
            for domain, entry in table.items()
            for slug, name in entry["genres"].items()
        },
    )
