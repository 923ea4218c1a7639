"""Whatever keeps news from coming shows on the source and on its tiles, with the reason."""

import time

import pytest

from pagequilt.records.sources import Source
from pagequilt.records.targets import Snapshot, Target
from pagequilt.records.tracks import Track
from pagequilt_composer.sources.health import health_of
from pagequilt_composer.sources.status import Status
from tests.support.site import document
from tests.support.waiting import eventually

SHOP = document(
    "<h1>Kettle</h1><p id=price>Price: <b>--</b></p>"
    "<script>document.querySelector('b').textContent = '20 EUR'</script>"
)
WALL = document("<h1>Checking your browser before accessing the site</h1>", "Just a moment...")


async def follow(quilt, site, **fields):
    source = await quilt.add_source(site.publish(SHOP), **fields)
    page = await quilt.post("/v1/pages", {"components": [await quilt.pin(source, "#price")]})
    return source, f"/v1/pages/{page['id']}"


async def told(quilt, source, page):
    """The source's state and the tile's, and the reason that both give."""
    view, (tile,) = await quilt.source(source), (await quilt.get(page))["tiles"]
    assert tile["notice"].startswith(view["problem"]["message"] if view["problem"] else "")
    return view["state"], tile["state"], tile["notice"]


@pytest.mark.parametrize(
    ("answer", "states", "reason"),
    [
        ({"body": "", "status": 500}, ("failing", "stale"), "Error. The last 2 checks have failed"),
        ({"body": WALL}, ("blocked", "blocked"), "bot"),
        ({"body": b"\x0b", "headers": {"Content-Encoding": "br"}}, ("failing", "stale"), "cut"),
    ],
)
async def test_trouble_with_the_site_is_told_until_it_ends(quilt, site, answer, states, reason):
    source, page = await follow(quilt, site)
    site.publish(**answer)
    await quilt.refresh(source)
    await quilt.refresh(source)
    *shown, notice = await told(quilt, source, page)
    assert (tuple(shown), reason in notice) == (states, True), notice

    site.publish(SHOP)
    await quilt.refresh(source)
    assert await told(quilt, source, page) == ("ok", "current", "")


@pytest.mark.parametrize(
    "reason",
    [
        pytest.param("did not start", marks=pytest.mark.settings(browser="false")),
        pytest.param("is not a program", marks=pytest.mark.settings(browser="/no/chromium")),
    ],
)
async def test_a_browser_that_cannot_start_is_told_until_none_is_needed(quilt, site, reason):
    source, page = await follow(quilt, site, render="auto")
    await quilt.refresh(source)
    state, tile, notice = await told(quilt, source, page)
    assert (state, tile, reason in notice) == ("failing", "stale", True), notice
    key = (await quilt.post(f"{page}/links"))["key"]
    assert reason not in str(await quilt.get(page, key=key))

    site.publish(document("<h1>Kettle</h1><p id=price>Price: <b>20 EUR</b></p>"))
    await quilt.refresh(source)
    assert await told(quilt, source, page) == ("ok", "current", "")


async def test_a_source_says_that_no_browser_is_installed(quilt, site, monkeypatch):
    monkeypatch.setattr("pagequilt_fetcher.browser.program._NAMES", ())
    source = await quilt.source(await quilt.add_source(site.publish(SHOP), render="auto"))
    assert (source["state"], "No browser is installed" in source["notice"]) == ("ok", True)


async def test_a_check_that_the_site_puts_off_is_overdue(quilt, site):
    source, page = await follow(quilt, site)
    busy = site.publish("", "/busy", status=429, headers={"Retry-After": 86400})
    await quilt.add_source(busy)
    await quilt.post(f"/v1/sources/{source}/refresh")

    async def is_failing():
        return (await quilt.source(source))["state"] == "failing"

    await eventually(is_failing)
    _, tile, notice = await told(quilt, source, page)
    assert (tile, "the site wants no more requests until" in notice) == ("stale", True), notice


def health_after(seconds, *, cursor=1, edited=0, **fields):
    then = time.time()
    source = Source(
        id="s", owner_id="o", url="http://a.test/", created_at=then, edited_at=then + edited
    )
    latest = Snapshot.model_construct(fetched_at=then)
    usual = {"checked_at": then, "interval": 300, "started": 1, "finished": 1, "snapshots": 1}
    target = Target(id="s-1", latest=latest, due=then + seconds + 600, **usual | fields)
    state, problem = health_of(Status(source, target, Track(id="s", cursor=cursor)), then + seconds)
    return problem.message if problem else state


def test_work_that_nobody_takes_up_is_overdue_however_often_it_is_asked_for():
    assert health_after(900, asked_after=1) == "ok"
    assert "no fetcher has" in health_after(1000, asked_after=1)
    assert "no fetcher with a browser" in health_after(1000, asked_after=1, lane="render")
    assert health_after(9000, edited=8990) == "ok"  # just resumed
    assert health_after(10, snapshots=2) == "ok"
    assert "no segmenter" in health_after(700, snapshots=2)
    assert "no segmenter" in health_after(10, snapshots=20)
