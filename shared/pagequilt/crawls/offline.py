"""A crawl for reading offline: a page a file, or all joined in one document.

Each page is sanitised as a clip is, so nothing in it runs or loads from its site.
"""

import asyncio
import base64
import re
import zipfile
from collections.abc import AsyncIterator, Callable, Sequence
from html import escape, unescape
from importlib.resources import files
from io import RawIOBase
from typing import NamedTuple

from pagequilt.blobs.compression import unpack
from pagequilt.blobs.crawls import image_name
from pagequilt.blobs.snapshots import PackedPage
from pagequilt.crawls.archive import Archive, is_readable
from pagequilt.engine.clipping import Markup, clip
from pagequilt.engine.clipping.markup import relink
from pagequilt.engine.clipping.writer import NEW_TAB
from pagequilt.records.crawls import CrawledPage
from pagequilt.web.canonical import canonical

CONTENT_POLICY = "default-src 'none'; style-src 'unsafe-inline'; img-src 'self' file: data:"

_STYLE = (files(__package__) / "offline.css").read_text()
_HREF = re.compile(f' href="(https?:[^"]*)"{NEW_TAB}')
_TOO_COSTLY = Markup("<p>This page is too large to copy.</p>")


class _Contents(NamedTuple):
    numbers: dict[str, int]  # by the canonical key of each URL that leads to the page
    titles: dict[int, str]

    def listing(self, place: Callable[[int], str]) -> str:
        items = (
            f'<li><a href="{place(n)}">{escape(title)}</a>' for n, title in self.titles.items()
        )
        return f"<nav><h1>Contents</h1><ol>{''.join(items)}</ol></nav>"

    def relinked(self, html: str, place: Callable[[int, str], str]) -> str:
        def local(found: re.Match[str]) -> str:
            url = unescape(found[1])
            number = self.numbers.get(canonical(url).key)
            return f' href="{escape(place(number, url.partition("#")[2]))}"' if number else found[0]

        return _HREF.sub(local, html)


class _Copy(NamedTuple):
    page: CrawledPage
    html: str
    images: dict[str, bytes]  # by URL; only a crawl that fetched images has any

    def article(self, html: str) -> str:
        url, language = escape(self.page.facts.final_url), escape(self.page.facts.language)
        return (
            f'<article id="page-{self.page.number}" lang="{language}">'
            f'<p class="pq-origin"><a href="{url}" rel="noreferrer">{url}</a></p>{html}</article>'
        )


async def zipped_pages(archive: Archive) -> AsyncIterator[bytes]:
    contents, sink = await _contents_of(archive), _Sink()
    written: set[str] = set()

    def write(bundle: zipfile.ZipFile, copies: Sequence[_Copy]) -> None:
        for copy in copies:
            names = {url: _file_name(url, image) for url, image in copy.images.items()}
            for url in names.keys() - written:
                bundle.writestr(names[url], copy.images[url], zipfile.ZIP_STORED)
            written.update(names)
            html = contents.relinked(
                relink(copy.html, names.get), lambda n, anchor: f"{n}.html#{anchor}".rstrip("#")
            )
            opening = _opening(contents.titles[copy.page.number])
            back = '<nav><a href="index.html">Contents</a></nav>'
            bundle.writestr(f"{copy.page.number}.html", opening + back + copy.article(html))

    with zipfile.ZipFile(sink, "w", zipfile.ZIP_DEFLATED) as bundle:
        index = _opening("Contents") + contents.listing("{}.html".format)
        await asyncio.to_thread(bundle.writestr, "index.html", index)
        async for copies in _copies(archive, contents, main_only=False):
            await asyncio.to_thread(write, bundle, copies)
            yield sink.take()
    yield sink.take()


async def joined_document(archive: Archive) -> AsyncIterator[bytes]:
    contents = await _contents_of(archive)

    def join(copies: Sequence[_Copy]) -> bytes:
        articles = []
        for copy in copies:
            inlined = {url: _data_url(image) for url, image in copy.images.items()}
            html = contents.relinked(relink(copy.html, inlined.get), lambda n, _: f"#page-{n}")
            articles.append(copy.article(html))
        return "\n".join(articles).encode()

    title = next(iter(contents.titles.values()), "An empty crawl")
    yield (_opening(title) + contents.listing("#page-{}".format)).encode()
    async for copies in _copies(archive, contents, main_only=True):
        yield await asyncio.to_thread(join, copies)


async def _contents_of(archive: Archive) -> _Contents:
    contents = _Contents({}, {})
    async for pages in archive.parts():
        for page in filter(is_readable, pages):
            final_url = page.facts.final_url
            original = canonical(page.duplicate_of or final_url).key
            number = contents.numbers.setdefault(original, page.number)
            for url in {page.url, final_url}:
                contents.numbers.setdefault(canonical(url).key, number)
            contents.titles.setdefault(number, page.facts.title or final_url)
    return contents


async def _copies(
    archive: Archive, contents: _Contents, *, main_only: bool
) -> AsyncIterator[list[_Copy]]:
    async for part in archive.parts():
        pages = [page for page in part if page.number in contents.titles]
        packed = [await archive.packed_page(page) for page in pages]
        copies = []
        for page, markup in zip(
            pages, await archive.in_worker(_sanitise, packed, main_only), strict=True
        ):
            markup = markup or _TOO_COSTLY
            stored = {url: await archive.packed_body(image_name(url)) for url in markup.assets}
            images = {url: unpack(image) for url, image in stored.items() if image}
            copies.append(_Copy(page, markup.html, images))
            if images:  # they can outweigh the pages by far
                yield copies
                copies = []
        yield copies


def _sanitise(pages: Sequence[PackedPage | None], main_only: bool) -> list[Markup]:
    def sanitised(packed: PackedPage) -> Markup:
        page = packed.parse()
        # A site's menus, repeated for every page, would drown a joined document.
        mains = page.dom.css(":is(main, [role=main]):not([hidden])") if main_only else []
        root = mains[0] if len(mains) == 1 else page.dom.body
        return clip(page, root) if root else Markup("")

    return [sanitised(packed) if packed else Markup("") for packed in pages]


def _opening(title: str) -> str:
    return (
        '<!doctype html><html><head><meta charset="utf-8">'
        f'<meta http-equiv="Content-Security-Policy" content="{CONTENT_POLICY}">'
        '<meta name="viewport" content="width=device-width, initial-scale=1">'
        f"<title>{escape(title)}</title><style>{_STYLE}</style></head><body>"
    )


def _is_drawing(image: bytes) -> bool:
    return b"<svg" in image[:2000] and image.lstrip(b"\xef\xbb\xbf \t\r\n").startswith(b"<")


def _file_name(url: str, image: bytes) -> str:
    # Browsers tell the other formats by their content.
    named = re.search(r"\.(?:png|jpe?g|gif|webp|avif)(?=$|\?)", url.lower())
    ending = ".svg" if _is_drawing(image) else named[0] if named else ".png"
    return f"images/{image_name(url)}{ending}"


def _data_url(image: bytes) -> str:
    kind = "svg+xml" if _is_drawing(image) else "png"
    return f"data:image/{kind};base64,{base64.b64encode(image).decode()}"


class _Sink(RawIOBase):
    """Collects what is written until it is taken. It cannot seek, so the ZIP is made in order."""

    def __init__(self) -> None:
        self._chunks: list[bytes] = []

    def write(self, chunk: bytes) -> int:  # type: ignore[override]
        self._chunks.append(bytes(chunk))
        return len(chunk)

    def take(self) -> bytes:
        taken, self._chunks = b"".join(self._chunks), []
        return taken
