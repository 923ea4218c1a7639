"""Content that comes over a connection which stays open."""

import asyncio

import pytest
from aiohttp import web
from aiohttp.test_utils import TestServer

from tests.support.site import document

pytestmark = pytest.mark.asyncio(loop_scope="module")

SOCKET = "new WebSocket(`ws://${location.host}/socket${location.search}`)"
SCRIPTS = {"/by-socket": SOCKET, "/by-events": "new EventSource('/events')"}


async def talk(send, *, for_ever):
    await send("Loading")
    await asyncio.sleep(3.5)
    await send("42 ferries")
    while True:
        await asyncio.sleep(0.5)
        if for_ever:
            await send("42 ferries")


async def answer(request):
    if script := SCRIPTS.get(request.path):
        body = f"<p id=out></p><script>{script}.onmessage = e => out.innerText = e.data</script>"
        return web.Response(text=document(body), content_type="text/html")
    if request.path == "/socket":
        await (socket := web.WebSocketResponse()).prepare(request)
        await talk(socket.send_str, for_ever="ticker" in request.query)
    if request.path == "/events":
        events = web.StreamResponse(headers={"Content-Type": "text/event-stream"})
        await events.prepare(request)
        await talk(lambda text: events.write(f"data: {text}\n\n".encode()), for_ever=False)
    raise web.HTTPNotFound


async def test_a_figure_that_follows_a_greeting_is_waited_for_and_a_ticker_is_not(render):
    app = web.Application()
    app.router.add_get("/{path}", answer)
    async with TestServer(app) as server:
        paths = [*SCRIPTS, "/by-socket?ticker"]
        pages = await asyncio.gather(*(render(str(server.make_url(path))) for path in paths))
    assert [(page.text, page.settled) for page in pages] == [("42 ferries", True)] * 3
