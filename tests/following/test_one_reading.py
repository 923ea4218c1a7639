"""What linked stylesheets hide and show, from the site to events, text and HTML."""

import time

import pytest

from pagequilt_fetcher.sheets import keeping
from tests.support.site import Answer, document

CSS = ".gone, .avail .no, .soldout .yes { display: none }"


def shop(secret="one", state="avail", price=9, sheet="/a.css", hiding="gone"):
    block = (
        f"<div id=b class={state}><h2>Kettle</h2><p>Price {price}</p><p class={hiding}>{secret}</p>"
        "<p class=yes>In stock</p><p class=no>Sold out</p></div>"
    )
    return document(f"<h1>Shop</h1>{block}", head=f"<link rel=stylesheet href={sheet}>")


def publish_css(site, css=CSS, path="/a.css", **answer):
    site.publish(css, path, content_type="text/css", **answer)


@pytest.fixture
async def check(quilt, site):
    """Publishes a page, checks it, and gives the texts of the new events."""
    seen = 0

    async def check(page):
        nonlocal seen
        site.publish(page)
        if not hasattr(check, "block"):
            check.source = await quilt.add_source(site.url)
            check.block = await quilt.pin(check.source, "#b")
        else:
            await quilt.refresh(check.source)
        events = await quilt.events(check.source, seen)
        seen += len(events)
        return [event["data"]["text"] for event in events]

    return check


async def test_only_what_an_imported_sheet_shows_counts(quilt, site, check):
    publish_css(site, "@import 'parts/b.css';")
    publish_css(site, path="/parts/b.css")
    await check(shop())

    assert await check(shop("two")) == []
    assert await check(shop("two", "soldout")) == ["Kettle\nPrice 9\nSold out"]
    component = await quilt.component(check.block)
    assert not any(word in component["text"] + component["html"] for word in ("two", "In stock"))


async def test_a_sheet_that_changes_alone_is_a_change_if_it_shows_something_else(site, check):
    publish_css(site)
    await check(shop())
    publish_css(site, CSS + "h2 { color: teal }")
    assert await check(shop()) == []

    publish_css(site, CSS.replace(".gone,", ""))
    assert await check(shop()) == ["Kettle\nPrice 9\none\nIn stock"]


async def test_a_sheet_that_fails_for_a_check_makes_no_event(site, check):
    publish_css(site)
    await check(shop())
    publish_css(site, "", status=503)

    assert await check(shop("two")) == []
    assert await check(shop("three", price=8)) == ["Kettle\nPrice 8\nIn stock"]


async def test_a_sheet_that_comes_late_makes_no_event(quilt, site, check):
    publish_css(site, "", status=503)
    await check(shop())
    publish_css(site)

    assert await check(shop()) == []
    assert await quilt.text_of(check.block) == "Kettle\nPrice 9\nIn stock"


async def test_a_renamed_sheet_that_is_not_there_yet_neither_makes_nor_loses_an_event(site, check):
    publish_css(site)
    await check(shop())
    redesigned = shop(state="soldout", sheet="/b.css", hiding="x7")

    assert await check(redesigned) == []
    publish_css(site, CSS.replace("gone", "x7"), "/b.css")
    assert await check(redesigned) == ["Kettle\nPrice 9\nSold out"]


async def test_a_check_does_not_wait_for_a_slow_sheet(site, check, monkeypatch):
    monkeypatch.setattr(keeping, "PATIENCE_SECONDS", 0.1)
    publish_css(site)
    await check(shop())
    answered = []
    site.publish(lambda _: time.sleep(12) or answered.append(1) or Answer(), "/a.css")

    assert await check(shop(price=8)) == ["Kettle\nPrice 8\nIn stock"]
    assert not answered


async def test_a_sheet_is_compiled_once_and_its_max_age_is_kept(quilt, site, check, monkeypatch):
    publish_css(site, headers={"Cache-Control": "max-age=600"})
    workers, jobs = quilt.runtime.workers, []
    run = workers.run
    monkeypatch.setattr(workers, "run", lambda job, *a: jobs.append(job.__name__) or run(job, *a))
    for price in range(3):
        await check(shop(price=price))
    assert len(site.requests_for("/a.css")) == 1

    await quilt.add_source(site.publish(shop(), "/other"))
    assert jobs.count("_compile") == 1
