"""What can be added can be stored, exported and imported, or is refused when it is added."""

import json

import bson
import pytest

from pagequilt.engine.clipping import clip_whole_page
from pagequilt.engine.html.page import Page
from pagequilt.records.sources import Pin
from pagequilt.records.tracks import Track
from pagequilt_composer.components import pinning
from pagequilt_composer.http import body_limit
from pagequilt_segmenter import portions, segmenter
from tests.api.town import page_with, refusal, town
from tests.support.site import document
from tests.support.waiting import eventually

MONGO_RECORD_BYTES = 16 * 2**20


def nested(levels, content="<p class=price>Price: 20 EUR</p>"):
    return document("<h1>Kettle</h1>" + "<div>" * levels + content)


async def imported_texts(quilt, user):
    ids = (await user.post("/v1/import", await quilt.get("/v1/export")))["components"].values()
    return [await eventually(lambda id=id: user.text_of(id)) for id in ids]


async def test_a_pin_thousands_of_levels_deep_is_exported_and_imported(quilt, site, invite):
    pin = await quilt.pin(await quilt.add_source(site.publish(nested(3400))), ".price")
    assert await imported_texts(quilt, await invite("ada")) == ["Price: 20 EUR"]

    path = "body" + " > div" * 3400 + " > p"  # as 0.1.0 stored it
    track = await quilt.runtime.store.get(Track, pin.partition("-")[0])
    state = track.components[pin].model_copy(update={"selector": path})
    await quilt.runtime.store.put(track.but(components={pin: state}))
    assert await imported_texts(quilt, await invite("bob")) == ["Price: 20 EUR"]


async def test_a_url_that_grows_when_it_is_escaped_is_exported_and_imported(quilt, site, invite):
    await quilt.pin(await quilt.add_source(site.publish(nested(1)) + "?" + "ж" * 1400), ".price")
    assert await imported_texts(quilt, await invite("ada")) == ["Price: 20 EUR"]
    refused = await quilt.api.post("/v1/sources", json={"url": site.url + "ж" * 8000})
    assert "longer than 8000" in refusal(refused, 422)


async def test_an_export_is_never_too_large_for_its_users_import(quilt, site, invite, monkeypatch):
    ada = await invite("ada")
    await page_with(ada, site, "#weather", "#tides", "#news")
    most = len((await ada.api.get("/v1/export")).content) - 1
    monkeypatch.setattr(body_limit, "MAX_BYTES", 1000)
    monkeypatch.setattr(body_limit, "IMPORT_BYTES", most)

    exported = (await ada.api.get("/v1/export")).json()
    assert sum(bool(each["signature"]) for each in exported["sources"][0]["components"]) == 2
    assert len(await imported_texts(ada, await invite("bob"))) == 3

    larger = {"content": json.dumps(exported) + " " * most}
    larger["headers"] = {"Content-Type": "application/json"}
    refusal(await ada.api.post("/v1/import", **larger), 413)
    await quilt.call("PATCH", f"/v1/users/{ada.id}", {"quotas": {"components": 3000}})
    assert (await ada.api.post("/v1/import", **larger)).is_success


async def test_a_source_takes_no_more_pins_than_its_record_holds(quilt, site, monkeypatch):
    monkeypatch.setattr(pinning, "MAX_PINS_OF_SOURCE", 1)
    source = await quilt.add_source(site.publish(town()))
    await quilt.pin(source, "#weather")
    refused = await quilt.api.post(f"/v1/sources/{source}/components", json={"selector": "#news"})
    assert "second source" in refusal(refused, 422)


def lists(count, length, edition):
    def item(list, n):
        title = f"Report {edition * length + n} of district {list}: " + "more of the same, " * 4
        return f"<li><a href=/reports/{list}/{edition}/{n}>{title}</a>"

    return document(
        "".join(
            f"<section id=s{list}><h2>District {list}</h2><ul>"
            + "".join(item(list, n) for n in range(length))
            + "</ul></section>"
            for list in range(count)
        )
    )


async def follow_lists(quilt, site, count, length):
    url = site.publish(lists(count, length, 0))
    components = [{"id": str(n), "selector": f"#s{n}"} for n in range(count)]
    saved = {"url": url, "render": "never", "components": components}
    (source,) = (await quilt.post("/v1/import", {"version": 1, "sources": [saved]}))["sources"]

    async def are_read():
        view = await quilt.source(source)
        assert not view["problem"]
        return view["pinned"] == count and view["checks"]

    await eventually(are_read, seconds=240)
    return source


async def test_a_reading_that_stops_between_portions_gives_each_event_once(
    quilt, site, monkeypatch
):
    source = await follow_lists(quilt, site, 5, 3)
    monkeypatch.setattr(portions, "PORTION_BYTES", 1)
    flush, outboxes = segmenter.flush, []

    async def failing_once(runtime, source, track):
        outboxes.append(len(track.outbox))
        if len(outboxes) == 3:
            raise RuntimeError("as if the process had died")
        return await flush(runtime, source, track)

    monkeypatch.setattr(segmenter, "flush", failing_once)
    site.publish(lists(5, 3, 1))
    await quilt.refresh(source)

    events = await quilt.events(source)
    assert [event["data"]["seq"] for event in events] == [1, 2, 3, 4, 5]
    assert len({event["subject"] for event in events}) == 5
    assert max(outboxes) == 1 < len(outboxes)


@pytest.mark.long
async def test_hundreds_of_lists_that_all_change_fit_a_mongodb_record(quilt, site, monkeypatch):
    store, sizes = quilt.runtime.store, []
    put_many = store.put_many

    async def measuring(records, **options):
        sizes.extend(len(bson.encode(each.model_dump(mode="json"))) for each in records)
        return await put_many(records, **options)

    monkeypatch.setattr(store, "put_many", measuring)
    source = await follow_lists(quilt, site, 460, 50)
    site.publish(lists(460, 50, 1))
    await quilt.post(f"/v1/sources/{source}/refresh")

    async def is_checked():
        return (view := await quilt.source(source))["checks"] > 1 and view

    assert (await eventually(is_checked, seconds=240))["problem"] is None
    assert len(await quilt.events(source)) == await store.count(Pin) == 460
    assert max(sizes) < MONGO_RECORD_BYTES / 4


@pytest.mark.parametrize("shape", [(5000, 1), (150, 100_000)])
def test_the_pickers_page_is_in_proportion_to_the_snapshot(shape):
    levels, leaves = shape
    html = nested(levels, "<b>x</b>" * leaves)
    assert len(clip_whole_page(Page(html)).html) < 20 * len(html)


async def test_the_deepest_element_can_be_picked(quilt, site):
    source = await quilt.add_source(site.publish(nested(5000)))
    path = f"/v1/sources/{source}/snapshot"
    shown = await quilt.api.get(f"{path}/page")
    plain = await quilt.api.get(f"{path}/page", headers={"Accept-Encoding": "identity"})
    assert (plain.text, plain.headers.get("content-encoding")) == (shown.text, None)

    selector = Page(shown.text).select(".price").attributes["data-pq-selector"]
    preview = await quilt.api.get(f"{path}/preview", params={"selector": selector})
    assert "20 EUR" in preview.text
    component = await quilt.component(await quilt.pin(source, selector))
    assert (component["selector"], component["text"]) == (selector, "Price: 20 EUR")


def test_an_element_has_one_selector_whichever_was_named_before():
    html = nested(400, "<p id=own><b>x</b></p>")
    downwards, upwards = Page(html), Page(html)
    names = [downwards.selector_of(node) for node in downwards.dom.css("*")]
    assert [upwards.selector_of(node) for node in upwards.dom.css("*")[::-1]] == names[::-1]
    assert [downwards.selector_of(downwards.select(name)) for name in names] == names
    assert downwards.select(f"{names[-3]} > p b").text() == "x"
