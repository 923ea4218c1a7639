"""The summary of a crawled page. Plain dataclasses, so that workers need not import pydantic."""

from dataclasses import dataclass
from typing import Literal

VisitKind = Literal["page", "robots", "sitemap", "image", "check", "example"]


@dataclass(frozen=True)
class Hop:
    """An address that sent the visitor on."""

    url: str
    status: int
    by: str = "http"  # or refresh, script


@dataclass(frozen=True)
class Facts:
    """What one way of reading a page found, in brief."""

    final_url: str
    status: int | None = None
    redirects: tuple[Hop, ...] = ()
    content_type: str = ""
    size: int = 0
    base: str = ""
    title: str = ""
    description: str = ""
    keywords: str = ""
    robots: str = ""
    canonical: str = ""
    language: str = ""
    h1: tuple[str, ...] = ()
    word_count: int = 0
    hidden_word_count: int = 0
    tag_count: int = 0
    link_count: int = 0
    hidden_link_count: int = 0
    image_count: int = 0
    images_without_alt: int = 0
    has_scripts: bool = False
    has_plugins: bool = False
    body: str = ""  # names the stored page; empty if none is kept


@dataclass(frozen=True)
class Comparison:
    """What the browser found, against what is in the HTML."""

    shared_links: int
    only_rendered_links: int
    only_static_links: int
    similarity: float  # shared links over all links; 1 if there are none
    differs: tuple[str, ...]  # the names of the facts that are not the same
