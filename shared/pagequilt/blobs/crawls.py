"""What a crawl keeps of each page, and under which blob keys."""

from collections.abc import Sequence
from typing import TypeVar

import msgspec
from msgspec import Struct

from pagequilt.blobs.compression import pack_quickly, unpack
from pagequilt.engine.vectors import words
from pagequilt.ids import digest
from pagequilt.records.crawl_facts import Hop
from pagequilt.web.rendered import Link, View

CRAWL_BLOBS = "crawl/"

T = TypeVar("T")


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
    taken: msgspec.Raw = msgspec.Raw(b"{}")  # its `fields` and `items`, if the crawl takes any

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
    sheets: str = ""  # names the bundle of its stylesheets, which is stored like a body

    def header(self, name: str) -> str:
        return ", ".join(value for each, value in self.headers if each == name)


class Outcome(Struct):
    """What the fetcher reports of one visit."""

    fetched_at: float = 0.0
    static: Answer | None = None
    rendered: Answer | None = None
    sitemaps: list[str] = []
    error_code: str = ""
    error: str = ""
    refused_url: str = ""  # where a redirect would have led, against the crawl's policy
    not_before: float | None = None  # set if the site's pace put the visit off until then


class FetchedBatch(Struct):
    outcomes: list[Outcome]  # in the order of the batch's visits
    seconds: float


def nothing_taken(columns: Sequence[str]) -> msgspec.Raw:
    """`Details.taken` for a page that could not be read."""
    nothing = dict.fromkeys(("selector", "text", "value", "currency"))
    fields = {"fields": dict.fromkeys(columns, nothing)} if columns else {}
    return msgspec.Raw(msgspec.json.encode(fields))


def lines_not_in(text: str, other: str) -> list[str]:
    """The lines of `text` that have a word that `other` lacks.

    Whole lines cannot be compared, since a render breaks lines in other places than markup does.
    """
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


def to_blob(value: Struct | Sequence[Struct]) -> bytes:
    return pack_quickly(msgspec.json.encode(value))


def from_blob(kind: type[T], blob: bytes) -> T:
    return msgspec.json.decode(unpack(blob), type=kind)
