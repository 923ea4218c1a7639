"""A stored page on its way to a worker. A crawl needs this without the records of checks."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Self

from pagequilt.blobs.bundles import unpack_bundle
from pagequilt.blobs.compression import unpack
from pagequilt.engine.formats import Wanted, read_page
from pagequilt.engine.html.page import Page, for_parser

if TYPE_CHECKING:
    from pagequilt.records.targets import Snapshot


@dataclass(frozen=True)
class PackedPage:
    """A snapshot's body on its way to a worker process, which alone may parse it."""

    packed: bytes
    content_type: str
    url: str
    bundle: bytes | None = None  # packed
    rendered: bool = False
    is_crawled: bool = False  # a crawl takes every page for HTML

    @classmethod
    def of(cls, snapshot: "Snapshot", blobs: Mapping[str, bytes]) -> Self | None:
        """From the blobs that `keys_of` names. None if retention has removed the body."""
        if snapshot.blob not in blobs:
            return None
        bundle = blobs.get(snapshot.sheets or "")
        return cls(
            blobs[snapshot.blob], snapshot.content_type, snapshot.url, bundle, snapshot.rendered
        )

    def parse(self, only: Sequence[Wanted] | None = None) -> Page:
        """A page of data is made for `only` these parts, if they are given."""
        body = unpack(self.packed)
        bundle = unpack_bundle(self.bundle) if self.bundle else None
        if self.is_crawled:
            html = for_parser(body, self.content_type, self.url)
            return Page(html, self.url, bundle, rendered=self.rendered)
        return read_page(
            body, self.content_type, self.url, bundle, rendered=self.rendered, only=only
        )
