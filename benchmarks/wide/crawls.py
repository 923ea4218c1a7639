"""A crawl of 10,000 pages, its report, its exports and its table."""

from benchmarks.crawling import EndlessSite, serving
from benchmarks.serving import Server, serve
from benchmarks.wide.screens import time_screen
from benchmarks.wide.stopwatch import Stopwatch
from tests.support.waiting import eventually

PAGES = 10_000
NAME = "a 10,000-page crawl"


async def run(watch: Stopwatch) -> None:
    with serving(EndlessSite) as origin:
        async with serve() as server:
            plan = {"url": f"{origin}/page/0", "mode": "static", "max_pages": PAGES}
            path = await _crawl(watch, server, "the crawl", plan)
            await watch.request(server, f"{NAME}: its report", f"{path}/report.html")
            sign = f"document.body.innerText.includes('{PAGES:,}')"
            await time_screen(watch, server, f"{NAME}: its report", f"{path}/report.html", sign)
            for format in ("jsonl", "csv", "warc", "offline", "joined"):
                await watch.request(server, f"{NAME}: {format} export", f"{path}/exports/{format}")

            picks = {"like": plan["url"], "fields": {"text": "p"}, "each": False}
            path = await _crawl(watch, server, "with a field", plan | picks)
            assert (await server.quilt.get(f"{path}/table"))["total"] > PAGES / 2
            await watch.request(server, f"{NAME}: its table, sorted", f"{path}/table?sort=text")
            await watch.request(server, f"{NAME}: its table as CSV", f"{path}/table/csv")


async def _crawl(watch: Stopwatch, server: Server, work: str, plan: dict[str, object]) -> str:
    async with watch.timing(server, f"{NAME}: {work}"):
        path = f"/v1/crawls/{(await server.quilt.post('/v1/crawls', plan))['id']}"

        async def has_ended() -> bool:
            return bool((await server.quilt.get(path))["ended_at"])

        await eventually(has_ended, "the crawl", seconds=600)
    assert (await server.quilt.get(path))["pages"] == PAGES
    return path
