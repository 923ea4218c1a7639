"""Many small sites on loopback that remember nothing, with a webhook receiver among them."""

import socket
from contextlib import asynccontextmanager
from functools import lru_cache
from random import Random

from aiohttp import web

from benchmarks.accuracy.wording import Writer
from tests.support.site import document

SECTIONS = 20
STORIES = 12  # in each section
PINNED = [f"#section-{number}" for number in (0, 3, 7, 12, 19)]


@lru_cache(maxsize=1000)
def _story(number):
    writer = Writer(Random(number))
    headline, teaser = (" ".join(writer.word() for _ in range(words)) for words in (7, 25))
    # The link is absolute, so that a clip reads the same whichever site it came from.
    link = f"<a href='http://127.0.0.1/stories/{number}'>{headline}</a>"
    return f"<li class=story><h3>{link}</h3><p class=teaser>{teaser}</p></li>"


@lru_cache(maxsize=50)
def front_page(edition):
    """Each edition brings one new story to the first section."""
    sections = []
    for section in range(SECTIONS):
        newest = -section * STORIES if section else STORIES + edition
        stories = "".join(_story(10**6 + newest - age) for age in range(STORIES))
        title = Writer(Random(section)).word().title()
        sections.append(
            f"<section id=section-{section} class=box><h2>{title}</h2><ul>{stories}</ul></section>"
        )
    return document(f"<header><h1>The Daily</h1></header><main>{''.join(sections)}</main>").encode()


class Newsstand:
    def __init__(self, ports):
        self._ports = ports
        self.edition = 0
        self.webhooks = 0
        self.webhook_url = f"http://127.0.0.1:{ports[0]}/hook"

    def url(self, number):
        """Each port is a site of its own, with its own pace and robots.txt."""
        return f"http://127.0.0.1:{self._ports[number % len(self._ports)]}/pages/{number}.html"

    async def page(self, _):
        return web.Response(body=front_page(self.edition), content_type="text/html")

    async def hook(self, _):
        self.webhooks += 1
        return web.Response()


@asynccontextmanager
async def open_newsstand(sites):
    listeners = [socket.create_server(("127.0.0.1", 0)) for _ in range(sites)]
    stand = Newsstand([each.getsockname()[1] for each in listeners])
    app = web.Application()
    app.add_routes([web.get("/pages/{name}", stand.page), web.post("/hook", stand.hook)])
    runner = web.AppRunner(app, access_log=None)
    await runner.setup()
    try:
        for listener in listeners:
            await web.SockSite(runner, listener).start()
        yield stand
    finally:
        await runner.cleanup()
