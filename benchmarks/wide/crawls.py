"""A crawl of 10,000 pages, its report and its exports."""

from benchmarks.crawling import EndlessSite, serving
from benchmarks.serving import serve
from benchmarks.wide.screens import time_screen
from benchmarks.wide.stopwatch import Stopwatch
from tests.support.waiting import eventually

PAGES = 10_000
NAME = "a 10,000-page crawl"


async def run(watch: Stopwatch) -> None:
    with serving(EndlessSite) as origin:
        async with serve() as server:
            plan = {"url": f"{origin}/page/0", "mode": "static", "max_pages": PAGES}
            plan |= {"like": plan["url"], "fields": {"text": "p"}, "each": False}
            async with watch.timing(server, f"{NAME}: the crawl"):
                path = f"/v1/crawls/{(await server.quilt.post('/v1/crawls', plan))['id']}"

                async def has_ended() -> bool:
                    return bool((await server.quilt.get(path))["ended_at"])

                await eventually(has_ended, "the crawl", seconds=600)
            assert (await server.quilt.get(path))["pages"] == PAGES
            await watch.request(server, f"{NAME}: its report", f"{path}/report.html")
            sign = "document.body.innerText.includes('10,000')"
            await time_screen(watch, server, f"{NAME}: its report", f"{path}/report.html", sign)
            assert (await server.quilt.get(f"{path}/table"))["total"] > PAGES / 2
            await watch.request(server, f"{NAME}: its table, sorted", f"{path}/table?sort=text")
            await watch.request(server, f"{NAME}: its table as CSV", f"{path}/table/csv")
            for format in ("jsonl", "csv", "warc", "offline", "joined"):
                await watch.request(server, f"{NAME}: {format} export", f"{path}/exports/{format}")
