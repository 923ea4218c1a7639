"""A short name for the whole page, from a title that is often written for search engines."""

import re
from urllib.parse import urlsplit

from pagequilt.engine.following.names.subject import front_of
from pagequilt.engine.following.names.wording import parts_of
from pagequilt.engine.html.page import Page
from pagequilt.engine.segmentation.phrasing import is_name, tidy

LONGEST_PAGE_NAME = 40  # characters
_LEAST_OF_HOST = 4  # letters that a name must share with the host to be the site's
_GREETING = re.compile(
    r"^(?:welcome to(?: the)?|willkommen (?:bei|im|auf)|bienvenue (?:sur|à|chez)) |^www\."
    r"|\W*\b(?:home ?page|official (?:web ?)?site)\W*$"
    r"|^(?:home|index|welcome|start(?:seite)?|accueil|inicio|untitled(?: document)?)$",
    re.I,
)
_CLAUSE = re.compile(r"[:,;.!]+\s|\s\(")


def page_name(page: Page) -> str:
    front, host = front_of(page), _host_of(page)
    firsts = [(text, agrees) for node, text, agrees in front.headings if node.tag == "h1"]
    names = [text for text, agrees in firsts if agrees]
    if not front.is_product:
        names.append(front.graph.get("og:site_name", ""))
        parts = (each for part in parts_of(front.title) for each in _CLAUSE.split(part))
        names += [each for each in parts if _spells(each, host)]
    names += front.titles
    names += [text for text, _ in firsts if len(firsts) == 1 and not text.endswith(".")]
    usable = [*filter(is_name, (tidy(_GREETING.sub("", name)) for name in names))]
    short = [name for name in usable if len(name) <= LONGEST_PAGE_NAME]
    if usable and front.is_product:
        # Other parts of a product's title may be its seller or its kind.
        fitting = (
            each for each in short if each.lower() in usable[0].lower() or _spells(each, host)
        )
        return next(fitting, usable[0])
    last_resorts = usable if any(agrees for _, agrees in firsts) else [host, *usable]
    return next(filter(None, (*short, *last_resorts)), "")


def _host_of(page: Page) -> str:
    """Empty for an address in figures."""
    host = (urlsplit(page.url).hostname or "").removeprefix("www.")
    return host if "." in host and host[-1].isalpha() else ""


def _spells(name: str, host: str) -> bool:
    """As "Harbour Times" does harbourtimes.example."""
    letters = re.sub(r"^the|\W", "", _GREETING.sub("", name).lower())
    labels = [each.replace("-", "").removeprefix("the") for each in host.split(".")[:-1]]
    return any(
        min(len(each), len(letters)) >= _LEAST_OF_HOST
        and (letters.startswith(each) or each.startswith(letters))
        for each in labels
    )
