"""A long history, its deliveries, and many open streams."""

import asyncio

from benchmarks.measuring import tree_memory_mb
from benchmarks.serving import Server, serve
from benchmarks.wide.screens import time_screen
from benchmarks.wide.stopwatch import Stopwatch
from tests.events.blocks import listing
from tests.events.subscribers import Followed, Receiver, follow, subscribe
from tests.support.quilt import ADMIN_TOKEN
from tests.support.site import running_site

VERSIONS = 1000
STREAMS = 500
IDLE_SECONDS = 10


async def run(watch: Stopwatch) -> None:
    with running_site() as site:
        async with serve() as server:
            news = await follow(server.quilt, site, listing(0))
            await _history(watch, server, news)
            await _streams(watch, server, news)


async def _history(watch: Stopwatch, server: Server, news: Followed) -> None:
    quilt, name, path = server.quilt, "1,000 versions", f"/v1/components/{news.id}"
    first = (await quilt.component(news.id))["clip"]
    async with watch.timing(server, f"{name}: each check, one at a time", count=VERSIONS):
        await news.becomes(*(listing(*range(n, n + 10)) for n in range(VERSIONS)))
    await watch.request(server, f"{name}: 100 of them", f"{path}/history", "clip")
    await watch.request(server, f"{name}: the first against the last", f"{path}/diff?from={first}")
    feed = await quilt.post("/v1/feeds", {"component_id": news.id})
    await watch.request(server, f"{name}: the feed", feed["url"], "<entry")
    sign = f"document.body.innerText.includes('Story {VERSIONS}')"
    await time_screen(watch, server, f"{name}: the history", f"/#/components/{news.id}", sign)

    receiver = Receiver(news.site)
    subscription, _ = await subscribe(quilt, receiver)
    async with watch.timing(server, f"{name}: each replayed to a webhook", count=VERSIONS):
        await quilt.post(f"{subscription}/replay", {"source_id": news.source, "after": 0})
        await receiver.has_taken(VERSIONS)
    await quilt.call("DELETE", subscription)


async def _open_stream(server: Server, source: str) -> tuple[asyncio.StreamReader, object]:
    reader, writer = await asyncio.open_connection("127.0.0.1", server.quilt.api.base_url.port)
    writer.write(
        f"GET /v1/sources/{source}/events/stream HTTP/1.1\r\nHost: 127.0.0.1\r\n"
        f"Authorization: Bearer {ADMIN_TOKEN}\r\n\r\n".encode()
    )
    await reader.readuntil(b"retry:")
    return reader, writer


async def _streams(watch: Stopwatch, server: Server, news: Followed) -> None:
    memory = tree_memory_mb(server.pid)
    streams = [await _open_stream(server, news.source) for _ in range(STREAMS)]
    name = f"500 open streams ({tree_memory_mb(server.pid) - memory:.0f} MB)"
    async with watch.timing(server, f"{name}: an idle second", count=IDLE_SECONDS):
        await asyncio.sleep(IDLE_SECONDS)
    async with watch.timing(server, f"{name}: a check whose event reaches all", count=5):
        for number in range(5):
            await news.becomes(listing(f"live {number}"))
            async with asyncio.timeout(60):
                for reader, _ in streams:
                    await reader.readuntil(b"event: component.updated")
