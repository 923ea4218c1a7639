"""One user's load lasts until the test ends it. Meanwhile the work of others must get done."""

import asyncio
import os
from contextlib import asynccontextmanager
from pathlib import Path

import pytest

from pagequilt.fairness import Claim, current_claim
from pagequilt.records.accounts import FIRST_ADMIN_ID
from pagequilt.records.targets import Target
from pagequilt_fetcher import loading
from tests.support.browser import require_browser
from tests.support.site import document
from tests.support.waiting import eventually

pytestmark = pytest.mark.settings(
    fetch_concurrency=4,
    render_concurrency=1,
    parse_workers=1,
    crawl_concurrency=1,
    fetch_timeout=280,
    render_timeout=560,
)


@pytest.fixture
async def other(invite, gate):
    """A second user. The gate opens before the services stop, so that they need not wait."""
    yield await invite("Other")
    gate.open()


async def follow(user, site, path="/", **fields):
    """Pin a block, and return a function that sees a change of it arrive."""
    source = await user.add_source(site.publish(document("<p id=lead>Old news"), path), **fields)
    block = await user.pin(source, "#lead")

    async def see_a_change():
        site.publish(document("<p id=lead>Fresh news"), path)
        await user.refresh(source)
        assert await user.text_of(block) == "Fresh news"

    return see_a_change


async def add_many(user, url, count, render="never"):
    drafts = ({"url": f"{url}?{number}", "render": render} for number in range(count))
    return [(await user.post("/v1/sources", draft))["id"] for draft in drafts]


async def test_sites_that_hang_hold_up_no_refresh(quilt, other, gate, site, other_site):
    theirs, own = await follow(other, other_site), await follow(quilt, other_site, "/own")
    sources = await add_many(quilt, site.publish(gate), 12)
    await eventually(lambda: len(gate.held) == 4)

    await theirs()
    await own()

    assert len(gate.held) == 4
    gate.open()
    for source in sources:
        await quilt.checked(source, 1)


async def test_a_refresh_passes_its_users_scheduled_checks(quilt, other, gate, site, other_site):
    own = await follow(quilt, other_site)
    for source in await add_many(quilt, site.publish("quick"), 8):
        await quilt.checked(source, 1)
    site.publish(gate)
    store = quilt.runtime.store
    async for target in store.scan(Target):
        if target.site == site.origin:
            await store.update(Target, target.id, lambda each: each.but(due=0.0))
    await eventually(lambda: len(gate.held) == 4)

    await own()


async def test_trial_renders_hold_up_neither_plain_nor_rendered_pages(
    quilt, other, gate, site, other_site, monkeypatch
):
    require_browser()
    monkeypatch.setattr(loading, "MOST_STRAY_RENDERS", 1)
    rendered = await follow(other, other_site, render="always")
    site.publish(gate, "/poll")
    url = site.publish(document("<p>Scores</p><script>fetch('/poll')</script>"))
    sources = await add_many(quilt, url, 5, "auto")
    await eventually(lambda: gate.held)

    await quilt.add_source(other_site.publish("plain", "/own"))
    await rendered()

    assert len(gate.held) == 1
    gate.open()
    for source in sources:
        assert (await quilt.checked(source, 1))["state"] == "ok"


@asynccontextmanager
async def workers_kept_busy(quilt, folder):
    """By jobs of the administrator's that each read a pipe, until the context ends."""

    async def read(pipe):
        current_claim.set(Claim(FIRST_ADMIN_ID, "first"))
        await quilt.runtime.workers.run(Path.read_bytes, pipe)

    os.mkfifo(pipe := folder / "pipe")
    with pipe.open("r+b", buffering=0):
        jobs = [asyncio.create_task(read(pipe)) for _ in range(5)]
        await asyncio.sleep(0)
        try:
            yield
            assert not any(job.done() for job in jobs)
        finally:
            for job in jobs:
                job.cancel()
            await asyncio.wait(jobs)


async def test_long_readings_hold_up_no_pin_index_or_reading(quilt, other, site, tmp_path):
    source = await quilt.add_source(site.publish(document("<p id=own>Mine"), "/own"))
    async with workers_kept_busy(quilt, tmp_path):
        see_a_change = await follow(other, site)
        await see_a_change()
        (theirs,) = (await other.get("/v1/sources"))["items"]
        assert (await other.get(f"/v1/sources/{theirs['id']}/components"))["items"]
        assert await quilt.text_of(await quilt.pin(source, "#own")) == "Mine"


async def test_a_crawl_that_hangs_holds_up_no_other_crawl(quilt, other, gate, site, other_site):
    await quilt.post("/v1/crawls", {"url": site.publish(gate), "mode": "static"})
    await eventually(lambda: gate.held)

    plan = {"url": other_site.publish(document("Small")), "mode": "static"}
    path = f"/v1/crawls/{(await other.post('/v1/crawls', plan))['id']}"

    async def has_finished():
        return (await other.get(path))["state"] == "finished"

    await eventually(has_finished)


@pytest.fixture
def one_look_at_a_time(monkeypatch):
    monkeypatch.setattr("pagequilt_fetcher.assets.service.CONCURRENT_LOOKS", 1)
    monkeypatch.setattr("pagequilt_fetcher.assets.mirroring.FILE_SECONDS", 280)


async def test_pictures_that_hang_hold_up_no_other_tile(
    one_look_at_a_time, quilt, other, gate, site, other_site
):
    card = document("<p id=card>A card <img src=/picture width=90>")
    site.publish(gate, "/picture")
    await quilt.pin(await quilt.add_source(site.publish(card)), "#card")
    await eventually(lambda: gate.held)

    await other.pin(await other.add_source(other_site.publish(card)), "#card")

    await eventually(lambda: other_site.requests_for("/picture"))
