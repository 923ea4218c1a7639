"""What one user can ask for within the default quotas. Each load goes on while its context does."""

import asyncio
from collections.abc import AsyncIterator, Callable, Iterable
from contextlib import AbstractAsyncContextManager, asynccontextmanager

from aiohttp import web

from benchmarks.fairness.sites import html, sites
from tests.events.blocks import table
from tests.support.quilt import Quilt
from tests.support.site import document

# Given the user, and the address of the other user's site.
Load = Callable[[Quilt, str], AbstractAsyncContextManager[None]]


async def _add(user: Quilt, urls: Iterable[str], render: str) -> list[str]:
    return [(await user.post("/v1/sources", {"url": url, "render": render}))["id"] for url in urls]


async def _hang(_: web.BaseRequest) -> web.Response:
    await asyncio.sleep(3600)
    return html("")


@asynccontextmanager
async def long_polls(user: Quilt, _: str) -> AsyncIterator[None]:
    async def page(request: web.BaseRequest) -> web.Response:
        if request.path == "/poll":
            return await _hang(request)
        return html(document("<div id=app>Scores</div><script>fetch('/poll')</script>"))

    async with sites(100, page) as urls:
        await _add(user, urls, "auto")
        yield


@asynccontextmanager
async def hanging_sites(user: Quilt, _: str) -> AsyncIterator[None]:
    async with sites(200, _hang) as urls:
        await _add(user, urls, "never")
        yield


@asynccontextmanager
async def slow_redirects(user: Quilt, _: str) -> AsyncIterator[None]:
    async def page(request: web.BaseRequest) -> web.Response:
        if request.path == "/":
            return web.Response(status=302, headers={"Location": "/home"})
        return html(document("Home"))

    async with sites(4, page, "User-agent: *\nCrawl-delay: 60") as urls:
        await _add(user, urls, "always")
        yield


@asynccontextmanager
async def large_tables(user: Quilt, _: str) -> AsyncIterator[None]:
    body = document(table(*([f"Part {n}", n * 7919 % 1000, "In stock"] for n in range(50_000))))

    async def page(_: web.BaseRequest) -> web.Response:
        return html(body)

    async with sites(16, page) as urls:
        await _add(user, urls, "never")
        yield


@asynccontextmanager
async def same_site(user: Quilt, others_site: str) -> AsyncIterator[None]:
    await _add(user, (f"{others_site}{number}" for number in range(200)), "never")
    yield


@asynccontextmanager
async def hanging_pictures(user: Quilt, _: str) -> AsyncIterator[None]:
    async def page(request: web.BaseRequest) -> web.Response:
        if request.path != "/":
            return await _hang(request)
        cards = (f"<div id=card{n}>Card {n} <img src=/{n}.png width=90></div>" for n in range(100))
        return html(document("".join(cards)))

    async with sites(1, page) as (url,):
        source = await user.add_source(url)
        for number in range(100):
            await user.post(f"/v1/sources/{source}/components", {"selector": f"#card{number}"})
        yield


@asynccontextmanager
async def rendered_crawls(user: Quilt, _: str) -> AsyncIterator[None]:
    async def page(request: web.BaseRequest) -> web.Response:
        if request.path == "/poll":
            return await _hang(request)
        links = "".join(f"<a href='{request.path}{n}/'>Part {n}</a>" for n in range(20))
        script = "" if request.path == "/" else "<script>fetch('/poll')</script>"
        return html(document(links + script))

    async with sites(3, page) as urls:
        for url in urls:
            await user.post("/v1/crawls", {"url": url, "mode": "rendered"})
        yield


LOADS: dict[str, tuple[str, Load]] = {
    "polls": ("100 new `auto` sources with a long poll", long_polls),
    "hanging": ("200 sites that hang", hanging_sites),
    "redirects": ("4 rendered sites with `Crawl-delay: 60` and a redirect", slow_redirects),
    "tables": ("16 tables of 50,000 rows", large_tables),
    "site": ("200 new sources on the other user's site", same_site),
    "pictures": ("100 blocks whose pictures hang", hanging_pictures),
    "crawls": ("3 rendered crawls with a long poll", rendered_crawls),
}
