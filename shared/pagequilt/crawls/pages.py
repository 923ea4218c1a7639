"""What a crawl keeps of each page, and under which blob keys. It is light, for workers."""

from dataclasses import dataclass
from typing import Literal, TypeVar

import msgspec
from msgspec import Struct

from pagequilt.blobs.compression import pack, unpack
from pagequilt.engine.vectors import words
from pagequilt.ids import digest
from pagequilt.web.rendered import Link, View

CRAWL_BLOBS = "crawl/"

VisitKind = Literal["page", "robots", "sitemap", "image"]
T = TypeVar("T")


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


class Image(Struct, frozen=True):
    url: str
    alt: str | None


class Content(Struct):
    """What one way of reading a page found, in full. Text has a line for each block."""

    text: str = ""
    hidden_text: str = ""
    links: list[Link] = []
    images: list[Image] = []
    tags: dict[str, int] = {}
    headers: list[tuple[str, str]] = []

    @property
    def all_text(self) -> str:
        return f"{self.text}\n{self.hidden_text}"


class Details(Struct):
    static: Content | None = None
    rendered: Content | None = None

    @property
    def content(self) -> Content:
        """The nearest there is to what a visitor sees."""
        return self.rendered or self.static or Content()


class Answer(Struct):
    """What the site sent, or what the browser made of it."""

    url: str
    status: int
    headers: list[tuple[str, str]]  # names in lower case
    redirects: tuple[Hop, ...] = ()
    body: str = ""
    size: int = 0
    view: View | None = None  # the browser's; its HTML is the stored body

    def header(self, name: str) -> str:
        return ", ".join(value for each, value in self.headers if each == name)


class Outcome(Struct):
    """The fetcher's word on one visit."""

    fetched_at: float = 0.0
    static: Answer | None = None
    rendered: Answer | None = None
    sitemaps: list[str] = []
    error_code: str = ""
    error: str = ""
    not_before: float | None = None  # it was not made: the site's turn had not come


class FetchedBatch(Struct):
    outcomes: list[Outcome]  # in the order of the batch's visits
    seconds: float


def lines_not_in(text: str, other: str) -> list[str]:
    """Styles break lines elsewhere than tags do, so a line counts only if it has a new word."""
    known_lines = set(other.splitlines())
    lines = [line for line in dict.fromkeys(text.splitlines()) if line not in known_lines]
    known = set(words(other)) if lines else set()
    return [line for line in lines if not known.issuperset(words(line))]


def crawl_prefix(crawl_id: str) -> str:
    return f"{CRAWL_BLOBS}{crawl_id}/"


def batch_key(crawl_id: str, batch: int) -> str:
    return f"{crawl_prefix(crawl_id)}batch/{batch}"


def body_key(crawl_id: str, body: str) -> str:
    return f"{crawl_prefix(crawl_id)}body/{body}"


def image_name(url: str) -> str:
    """The name of an image's stored body."""
    return f"image-{digest(url.encode())}"


def details_key(crawl_id: str, page: int) -> str:
    return f"{crawl_prefix(crawl_id)}details/{page}"


def to_blob(value: Struct) -> bytes:
    return pack(msgspec.json.encode(value))


def from_blob(kind: type[T], blob: bytes) -> T:
    return msgspec.json.decode(unpack(blob), type=kind)
