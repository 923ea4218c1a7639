"""Pages that show another page's thing again, such as a product above its form for reviews."""

import re
from collections.abc import Hashable, Sequence
from typing import NamedTuple

from pagequilt.records.crawl_facts import Facts

_STEP = re.compile(r"[/?&]")


class Showing(NamedTuple):
    url: str
    canonical: str
    says: Hashable  # its subject and its fields


def subject_of(facts: Facts) -> str:
    return "\n".join(filter(None, (facts.title, *facts.h1)))


def repeats_among(pages: Sequence[Showing]) -> set[str]:
    """The addresses of those that say just what a page above them, or their canonical one, says.

    Equal fields alone are not enough: two products may have one name and one price.
    """
    homes = {(_home(page), page.says) for page in pages}
    kept: dict[tuple[str, Hashable], str] = {}
    for page in sorted(pages, key=lambda page: page.url.rstrip("/") != _home(page)):
        home = _home(page)
        above = (home[: step.start()] for step in _STEP.finditer(home))
        if not any((url, page.says) in homes for url in above):
            kept.setdefault((home, page.says), page.url)
    return {page.url for page in pages} - set(kept.values())


def _home(page: Showing) -> str:
    return (page.canonical or page.url).rstrip("/")
