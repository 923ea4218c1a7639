"""The server's CPU time for streams, webhooks, history and feeds, under `pagequilt serve`.

python -m benchmarks.delivery
"""

import asyncio
import tempfile
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from pathlib import Path

from benchmarks.measuring import tree_cpu_seconds, tree_memory_mb
from tests.events.blocks import listing, table
from tests.events.subscribers import Receiver, follow, subscribe
from tests.support.quilt import ADMIN_TOKEN, environment_for, quilt_as_processes
from tests.support.site import running_site

STREAMS = 500
VERSIONS = 300
ROWS = 10_000


async def open_stream(port: int, source_id: str) -> tuple[asyncio.StreamReader, object]:
    reader, writer = await asyncio.open_connection("127.0.0.1", port)
    writer.write(
        f"GET /v1/sources/{source_id}/events/stream HTTP/1.1\r\nHost: 127.0.0.1\r\n"
        f"Authorization: Bearer {ADMIN_TOKEN}\r\n\r\n".encode()
    )
    await reader.readuntil(b"retry:")
    return reader, writer


async def main(folder: Path) -> None:
    environment = environment_for(folder / "data", log_level="warning")
    port = int(environment["PAGEQUILT_PORT"])
    with running_site() as site:
        async with quilt_as_processes(environment, folder) as quilt:
            pid = quilt.processes[0].popen.pid

            @asynccontextmanager
            async def timed(what: str, count: int = 1) -> AsyncIterator[None]:
                before = tree_cpu_seconds(pid)
                yield
                print(f"{what}: {1000 * (tree_cpu_seconds(pid) - before) / count:.2f} ms")

            async def time_request(what: str, path: str) -> None:
                async with timed(what, 3):
                    for _ in range(3):
                        (await quilt.api.get(path)).raise_for_status()

            async def feed_of(component_id: str) -> str:
                return str((await quilt.post("/v1/feeds", {"component_id": component_id}))["url"])

            news = await follow(quilt, site, listing(0))
            await news.becomes(*(listing(*range(n, n + 10)) for n in range(VERSIONS)))
            receiver = Receiver(site)
            path, _ = await subscribe(quilt, receiver)
            async with timed("a webhook", VERSIONS):
                await quilt.post(f"{path}/replay", {"source_id": news.source, "after": 0})
                await receiver.has_taken(VERSIONS)
            await quilt.call("DELETE", path)
            await time_request("100 versions of history", f"/v1/components/{news.id}/history")
            await time_request("a feed of 200 entries", await feed_of(news.id))

            memory = tree_memory_mb(pid)
            streams = [await open_stream(port, news.source) for _ in range(STREAMS)]
            print(f"{STREAMS} open streams: {tree_memory_mb(pid) - memory:.0f} MB")
            async with timed("each second that they idle", 30):
                await asyncio.sleep(30)
            async with timed("a check that sends an event to them all", 5):
                for number in range(5):
                    await news.becomes(listing(f"live {number}"))
                    for reader, _ in streams:
                        await reader.readuntil(b"event: component.updated")

            rows = [[f"Row {n}", n, "In stock"] for n in range(ROWS)]
            prices = await follow(quilt, site, table(*rows), "/prices")
            first = (await quilt.component(prices.id))["clip"]
            await prices.becomes(table(*([name, n + 1, state] for name, n, state in rows)))
            path = f"/v1/components/{prices.id}"
            await time_request(f"100 items of {ROWS}", f"{path}/items")
            await time_request(f"a diff of {ROWS} changed rows", f"{path}/diff?from={first}")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as temporary:
        asyncio.run(main(Path(temporary)))
