"""Many sites on loopback at little cost: each is a port of one server."""

from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import asynccontextmanager

from aiohttp import web

Page = Callable[[web.BaseRequest], Awaitable[web.StreamResponse]]


def html(text: str) -> web.Response:
    return web.Response(text=text, content_type="text/html")


@asynccontextmanager
async def sites(count: int, page: Page, robots: str = "") -> AsyncIterator[list[str]]:
    """Their addresses. All answer every path but robots.txt with `page`."""

    async def answer(request: web.BaseRequest) -> web.StreamResponse:
        return web.Response(text=robots) if request.path == "/robots.txt" else await page(request)

    server = web.Server(answer, handler_cancellation=True, access_log=None)
    runner = web.ServerRunner(server, shutdown_timeout=0.1)
    await runner.setup()
    try:
        for _ in range(count):
            await web.TCPSite(runner, "127.0.0.1", 0).start()
        yield [f"http://127.0.0.1:{port}/" for _, port in runner.addresses]
    finally:
        await runner.cleanup()
