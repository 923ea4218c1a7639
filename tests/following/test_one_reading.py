"""What linked stylesheets hide and show, from the site to events, text and HTML."""

import json
import time

import pytest
from msgspec.structs import replace

from pagequilt.engine.css.bundle import Bundle, Copy
from pagequilt.engine.css.compiling import compile_sheet
from pagequilt.engine.html.page import Page
from pagequilt_fetcher.sheets import keeping
from pagequilt_segmenter.changes import next_clip
from tests.support.browser import require_browser
from tests.support.site import Answer, document
from tests.support.waiting import eventually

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


async def test_the_browser_says_what_is_struck_out(quilt, site):
    require_browser()
    page = "<style>.was{{text-decoration:line-through}}</style><p id=b>Price <b class={}>9</b>"
    source = await quilt.add_source(site.publish(page.format("now")), render="always")
    await quilt.pin(source, "#b")
    site.publish(page.format("was"))
    await quilt.refresh(source)

    (event,) = await quilt.events(source)
    assert [line["text"] for line in event["data"]["change"]["diff"]] == ["Price 9 [struck out: 9]"]


async def test_a_static_crawl_reads_a_sheet_once_and_leaves_out_what_it_hides(quilt, site):
    publish_css(site)
    site.publish(shop("<a href=/other>secret</a>"))
    site.publish(shop(state="soldout"), "/other")
    crawl = await quilt.post("/v1/crawls", {"url": site.url, "mode": "static"})

    async def has_finished():
        return (await quilt.get(f"/v1/crawls/{crawl['id']}"))["state"] == "finished"

    await eventually(has_finished)
    export = await quilt.api.get(f"/v1/crawls/{crawl['id']}/exports/jsonl")
    first, other = map(json.loads, export.text.splitlines())
    assert first["text"].endswith("Price 9\nIn stock") and "secret" in first["hidden_text"]
    assert other["text"].endswith("Price 9\nSold out")
    assert len(site.requests_for("/a.css")) == 1


def test_a_clip_of_format_1_is_not_changed_by_its_hidden_words_leaving():
    def read(html, css, last=None):
        sheet = Copy("https://site.test/a.css", "a")
        bundle = Bundle({sheet.url: sheet}, {"a": compile_sheet(css)})
        page = Page(html, "https://site.test/", bundle)
        return next_clip(page, page.select("#b"), None, last)

    old = replace(read(shop(), "")[0], basis="")
    assert "Sold out" in old.content.text

    assert read(shop("two"), CSS, old)[1] is None
    assert [line.text for line in read(shop(price=8), CSS, old)[1].diff] == ["Price 9", "Price 8"]
