"""Made-up pages of a chosen size."""

from random import Random

from tests.events.blocks import table
from tests.support.site import document

TABLE_ROWS = 10_000


def _words(seed: object, count: int) -> str:
    random = Random(str(seed))
    words = ("".join(random.choices("etaoinshrdlu", k=random.randint(3, 9))) for _ in range(count))
    return " ".join(words)


def _story(seed: object) -> str:
    link = f"<a href='/stories/{_words(seed, 1)}'>{_words(seed, 8)}</a>"
    return f"<li class=story><h3>{link}</h3><p class=teaser>{_words((seed, 1), 25)}</p></li>"


def boxes(count: int, edition: int = 0, *, changing: int = 1, site: int = 0) -> str:
    """About 4 KB a box. Each edition brings a new story to the first `changing` boxes."""
    sections = []
    for box in range(count):
        newest = edition if box < changing else 0
        stories = "".join(_story((site, box, newest - age)) for age in range(12))
        heading = f"<h2>{_words((site, box), 2)}</h2>"
        sections.append(f"<section id=box-{box} class=box>{heading}<ul>{stories}</ul></section>")
    return document(f"<header><h1>The Daily</h1></header><main>{''.join(sections)}</main>")


def huge_page(edition: int = 0) -> str:
    """5 MB."""
    return boxes(1450, edition)


def long_table(edition: int = 0, *, changing: int = 1, linked: bool = False) -> str:
    name = "<a href=/parts/{0}>Part {1}</a>" if linked else "Part {1}"
    rows = (
        [name.format(n, _words(n, 2)), n + edition * (n < changing), "In stock"]
        for n in range(TABLE_ROWS)
    )
    return document(f"<h1>Stock</h1><section id=box-0><h2>Prices</h2>{table(*rows)}</section>")
