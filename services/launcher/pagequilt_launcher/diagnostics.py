"""The checks of `doctor`. One that cannot go on raises an error that says why."""

import os
import shutil
from collections.abc import AsyncIterator, Callable
from ipaddress import ip_network
from pathlib import Path
from typing import Literal

from aiohttp import web

from pagequilt.encryption import NoKeyError
from pagequilt.errors import PagequiltError
from pagequilt.ids import new_id
from pagequilt.messages.queues import QUEUES
from pagequilt.records.sources import Pin, Source
from pagequilt.settings import Settings
from pagequilt.web.guard import AddressGuard
from pagequilt_fetcher.browser import Renderer
from pagequilt_fetcher.browser.program import find_browser, how_to_install
from pagequilt_launcher.keys import load_keys
from pagequilt_launcher.options import unknown_variables
from pagequilt_launcher.side_server import serving_on_loopback
from pagequilt_launcher.stored_secrets import report_of_lost
from pagequilt_launcher.upgrades.mark import FORMAT
from pagequilt_launcher.wiring import has_data, open_bus, open_store

Finding = tuple[Literal["ok", "warning", "failed"], str]

_LOW_DISK_BYTES = 1 << 30
_SCRIPTED_PAGE = "<body><script>document.body.append('render' + 'ed')</script>"


async def _settings(settings: Settings) -> AsyncIterator[Finding]:
    yield "ok", "All values are valid."
    for complaint in unknown_variables(os.environ):
        yield "warning", complaint
    if not settings.contact:
        yield "warning", "Set PAGEQUILT_CONTACT, so that site owners can reach you."


async def _disk(settings: Settings) -> AsyncIterator[Finding]:
    if settings.mongo_url and settings.amqp_url:
        return
    folder = settings.data.resolve()
    existing = _nearest_existing(folder)
    if not (existing.is_dir() and os.access(existing, os.W_OK)):
        raise PagequiltError(f"{existing} is not a folder that this user can write to.")
    free = shutil.disk_usage(existing).free
    yield "ok" if free > _LOW_DISK_BYTES else "warning", f"{free / 1e9:.1f} GB free for {folder}."


def _nearest_existing(path: Path) -> Path:
    return next(each for each in (path, *path.parents) if os.path.lexists(each))


async def _store(settings: Settings) -> AsyncIterator[Finding]:
    if not settings.mongo_url and not has_data(settings):
        yield "ok", "SQLite; the first start creates it."
        return
    async with open_store(settings) as store:
        key = f"doctor/{new_id()}"
        await store.put_blobs({key: b""})
        await store.delete_blobs(key)
        sources, pins = await store.count(Source), await store.count(Pin)
        keys = load_keys(settings)
        lost = await report_of_lost(store, keys)
    name = "MongoDB" if settings.mongo_url else "SQLite"
    yield "ok", f"{name} takes writes. Format {FORMAT}; sources: {sources}; pins: {pins}."
    if settings.mongo_url and not keys:
        yield "warning", str(NoKeyError())
    elif lost:
        yield "warning", "Some secrets have lost their key. See `pagequilt key check`."


async def _bus(settings: Settings) -> AsyncIterator[Finding]:
    if not settings.amqp_url and not has_data(settings):
        yield "ok", "Embedded; the first start creates it."
        return
    async with open_bus(settings) as bus:
        waiting = sum([await bus.depth(queue) for queue in QUEUES])
        parked = await bus.count_parked()
    yield "ok", f"{'RabbitMQ' if settings.amqp_url else 'Embedded'}; messages waiting: {waiting}."
    if parked:
        yield "warning", f"Messages parked: {parked}. See `pagequilt parked`."


async def _browser(settings: Settings) -> AsyncIterator[Finding]:
    if "render" not in settings.lanes:
        yield "ok", "Not needed, since PAGEQUILT_LANES leaves rendering to others."
    elif program := find_browser(settings.browser):
        if "rendered" not in await _text_of_own_page(settings):
            raise PagequiltError(f"{program} did not run a page's script.")
        yield "ok", f"{program} rendered a page."
    else:
        is_wanted = settings.browser or "http" not in settings.lanes
        yield "failed" if is_wanted else "warning", how_to_install(settings.browser)


async def _text_of_own_page(settings: Settings) -> str:
    async def answer(_: web.Request) -> web.Response:
        return web.Response(text=_SCRIPTED_PAGE, content_type="text/html")

    only_here = {"allow_networks": (ip_network("127.0.0.1"),), "only_allowed_networks": True}
    settings = settings.model_copy(update=only_here | {"proxy": None})
    app = web.Application()
    app.router.add_get("/", answer)
    async with (
        serving_on_loopback(app) as origin,
        Renderer(settings, AddressGuard(settings)) as renderer,
    ):
        return (await renderer.render(origin, user_agent="pagequilt doctor")).text


CHECKUPS: dict[str, Callable[[Settings], AsyncIterator[Finding]]] = {
    "settings": _settings,
    "disk": _disk,
    "store": _store,
    "broker": _bus,
    "browser": _browser,
}
