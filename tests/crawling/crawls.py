"""Crawling as the tests do it: in this process, or through the command."""

import json
import subprocess
from contextlib import asynccontextmanager, nullcontext
from dataclasses import dataclass
from urllib.parse import urlsplit

from pagequilt.crawls import control
from pagequilt.crawls.archive import Archive
from pagequilt.crawls.exports import EXPORTS
from pagequilt.crawls.report import build_report, report_as_json
from pagequilt.crawls.views import CrawlView, view_of
from pagequilt.records.crawls import ENDED, Crawl, CrawlProgress, Plan
from pagequilt.web.outbound import Outbound
from pagequilt_crawler import service
from pagequilt_fetcher import crawling
from pagequilt_fetcher.browser import Renderer
from pagequilt_fetcher.polite import PoliteClient
from tests.support.quilt import PAGEQUILT, inherited_environment
from tests.support.site import Answer, document
from tests.support.waiting import eventually


def word_for(number):
    """A word of its own for each number, so that pages differ in more than digits."""
    return "w" + str(number).translate(str.maketrans("0123456789", "aeioubdgkt"))


def links_to(*paths):
    return " ".join(f'<a href="{path}">link</a>' for path in paths)


def publish_graph(site, graph):
    """A page for each path, with a title of its own and links to the paths listed."""
    for path in {*graph, *(target for targets in graph.values() for target in targets)}:
        site.publish(document(links_to(*graph.get(path, ())), title=f"Page {path}"), path)


def publish_tree(site, pages, gate=lambda number: None):
    """`/n?0` leads to `pages` pages in all. `gate` is called before each is served."""

    def page(request):
        number = int(request.path.partition("?")[2])
        gate(number)
        children = [n for n in (0, *range(3 * number + 1, 3 * number + 4)) if n < pages]
        return Answer(document(links_to(*(f"/n?{n}" for n in children)), title=word_for(number)))

    return site.publish(page, "/n") + "?0"


def path_of(url):
    return url.removeprefix("{}://{}".format(*urlsplit(url)))


@asynccontextmanager
async def crawl_services(runtime, *, crawler=True):
    async with (
        Outbound(runtime.settings) as outbound,
        Renderer(runtime.settings, outbound.guard) as renderer,
    ):
        client = PoliteClient(runtime.settings, runtime.store, runtime.clock, outbound)
        steering = service.running(runtime) if crawler else nullcontext()
        async with crawling.running(runtime, client, renderer), steering:
            yield


@dataclass
class Result:
    view: CrawlView
    archive: Archive
    lines: list

    @property
    def paths(self):
        return [path_of(line["url"]) for line in self.lines]

    def __getitem__(self, path):
        return self.lines[self.paths.index(path)]

    async def export(self, format):
        return b"".join([chunk async for chunk in EXPORTS[format].chunks(self.archive)])

    async def report(self):
        return json.loads(await report_as_json(await build_report(self.archive, self.view)))


class Crawls:
    def __init__(self, runtime):
        self.runtime = runtime

    async def start(self, url, mode="static", **plan):
        plan = control.as_meant(Plan(url=url, mode=mode, **plan))
        return (await control.start_crawl(self.runtime, "someone", plan)).id

    async def progress(self, crawl_id, when=lambda progress: True):
        async def reached():
            progress = await self.runtime.store.get(CrawlProgress, crawl_id)
            return progress and when(progress) and progress

        return await eventually(reached, "the crawl's progress")

    async def result(self, crawl_id):
        progress = await self.progress(crawl_id, lambda progress: progress.state in ENDED)
        view = view_of(await self.runtime.store.get(Crawl, crawl_id), progress)
        result = Result(view, Archive(self.runtime, crawl_id, progress), [])
        result.lines = [json.loads(line) for line in (await result.export("jsonl")).splitlines()]
        return result

    async def run(self, url, **plan):
        return await self.result(await self.start(url, **plan))


class CommandLine:
    """Runs `pagequilt crawl` in a working folder and a cache of its own."""

    def __init__(self, environment, scratch):
        self.folder, self.cache = scratch / "work", scratch / "cache"
        self.folder.mkdir()
        self._environment = (
            inherited_environment() | environment | {"XDG_CACHE_HOME": str(self.cache)}
        )
        self._started = []

    def __enter__(self):
        return self

    def __exit__(self, *_):
        for process in self._started:
            with process:
                process.kill()

    def start(self, *arguments, stderr=subprocess.PIPE, **variables):
        process = subprocess.Popen(
            [*PAGEQUILT, "crawl", *map(str, arguments)],
            env=self._environment | variables,
            cwd=self.folder,
            stdout=subprocess.PIPE,
            stderr=stderr,
            text=True,
        )
        self._started.append(process)
        return process

    def run(self, *arguments, **variables):
        """The exit status, the lines of output and the messages."""
        process = self.start(*arguments, **variables)
        output, messages = process.communicate(timeout=240)
        lines = output.splitlines()
        if "--json" in arguments:
            lines = [json.loads(line) for line in lines]
        return process.returncode, lines, messages

    def states(self):
        return list(self.cache.glob("pagequilt/crawls/*"))
