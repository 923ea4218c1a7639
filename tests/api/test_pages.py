from dataclasses import replace

import pytest
from hypothesis import given
from hypothesis import strategies as st
from selectolax.lexbor import LexborHTMLParser

from pagequilt.records.pages import PersonalPage, Tile
from pagequilt.records.sources import Pin
from pagequilt_composer.pages.drafts import TileMove, placed
from pagequilt_composer.pages.note_drafts import NoteDraft
from pagequilt_composer.pages.notes import with_note
from pagequilt_composer.pages.order import order_of
from pagequilt_composer.service import running
from tests.api.town import STORIES, page_with, refusal, stream_of, town
from tests.support.quilt import free_port
from tests.support.replicas import another_composer


@pytest.fixture
async def replica(quilt, environment):
    async with another_composer(quilt, environment) as replica:
        yield replica


async def read(quilt, page):
    return LexborHTMLParser((await quilt.api.get(f"/p/{page}")).text)


async def test_a_page_is_readable_without_scripts_or_requests_to_the_site(quilt, site):
    _, components, page = await page_with(quilt, site, "#weather", "#news")
    await quilt.call("PATCH", f"/v1/pages/{page}", {"title": "<script>alert(1)</script>"})
    requests = len(site.requests)

    dom = await read(quilt, page)
    assert dom.css_first("h1").text() == "<script>alert(1)</script>"
    for tile, component in zip(dom.css("article"), components, strict=True):
        assert await quilt.text_of(component) in tile.text()
        assert f"127.0.0.1:{site.port}" in tile.text() and "just now" in tile.text()
        frame = tile.css_first("iframe").attributes
        assert "allow-scripts" not in frame["sandbox"]
        assert (await quilt.api.get(frame["src"])).is_success
    assert len(site.requests) == requests

    etag = (await quilt.api.get(f"/p/{page}")).headers["etag"]
    assert (await quilt.api.get(f"/p/{page}", headers={"If-None-Match": etag})).status_code == 304


async def test_a_tile_says_when_it_cannot_be_trusted(quilt, site, advance):
    source, _, page = await page_with(quilt, site, "#weather")

    async def notice_after(body, **answer):
        site.publish(body, **answer)
        await quilt.refresh(source)
        tile = (await read(quilt, page)).css_first("article")
        assert "Sun over the harbour" in tile.text()
        return notice.text().strip() if (notice := tile.css_first(".notice")) else None

    assert (await notice_after("Oops", status=500)).startswith("Stale. The site answered HTTP 500")
    assert (await notice_after(town(forecast=None))).startswith("Missing.")
    wall = "<title>Just a moment...</title><p>Checking your browser before accessing the site."
    assert (await notice_after(wall)).startswith("Blocked.")
    assert await notice_after(town()) is None

    await quilt.call("PATCH", f"/v1/sources/{source}", {"paused": True})
    advance(3 * 3600)
    text = (await read(quilt, page)).css_first("article").text()
    assert "Paused." in text and "3 hours ago" in text


async def test_no_replica_serves_a_page_from_before_a_change(quilt, replica, site):
    source, (weather,), page = await page_with(quilt, site, "#weather")
    assert "Sun" in (await read(replica, page)).text()

    for forecast in ("Snow", "Hail", "Mist"):
        site.publish(town(forecast))
        await quilt.refresh(source)
        assert f"{forecast} over" in (await read(replica, page)).text()

    # No message tells of this, as when the broker is down.
    await quilt.runtime.store.update(Pin, weather, lambda pin: pin.but(title="Sky"))
    assert (await read(replica, page)).css_first("article h2").text().strip().startswith("Sky")
    await quilt.call("DELETE", f"/v1/pages/{page}")
    refusal(await replica.api.get(f"/p/{page}"), 404)


async def test_an_open_page_hears_of_changes_made_elsewhere(quilt, replica, site, other_site):
    source, (weather,), page = await page_with(quilt, site, "#weather")
    async with stream_of(replica.api, f"/v1/pages/{page}/live") as until:
        assert (await until("page"))["components"] == [weather]

        site.publish(town("Snow"))
        await quilt.refresh(source)
        assert await until("tile", lambda tile: "Snow" in tile["text"])

        other = await quilt.add_source(other_site.publish(town("Rain")))
        added = await quilt.pin(other, "#weather")
        await quilt.post(f"/v1/pages/{page}/tiles", {"component_id": added, "position": 0})
        assert (await until("page"))["components"] == [added, weather]
        other_site.publish(town("Hail"))
        await quilt.refresh(other)
        assert await until("tile", lambda tile: "Hail" in tile["text"])

        await quilt.call("DELETE", f"/v1/pages/{page}")
        assert await until("gone") == {}


async def test_stopping_ends_open_streams(quilt, visitor, caplog):
    page = (await quilt.post("/v1/pages", {"title": "Empty"}))["id"]
    settings = quilt.runtime.settings.model_copy(update={"port": free_port()})
    client = await visitor(settings.base_url)
    client.api.headers.update(quilt.api.headers)
    service = running(replace(quilt.runtime, settings=settings))
    await service.__aenter__()
    async with stream_of(client.api, f"/v1/pages/{page}/live") as until:
        await until("page")
        await service.__aexit__(None, None, None)
        assert await until("tile") is None
    assert "graceful shutdown exceeded" not in caplog.text


async def test_tiles_are_arranged(quilt, site):
    _, (weather, news, tides), page = await page_with(quilt, site, "#weather", "#news", "#tides")
    path = f"/v1/pages/{page}"
    move = {"position": 0, "width": 2, "title": "Sea", "style": "reading"}
    moved = await quilt.call("PATCH", f"{path}/tiles/{tides}", move)
    assert moved["components"] == [tides, weather, news]

    await quilt.call("PATCH", path, {"components": [news, tides, news]})
    _, sea = (await quilt.get(path))["tiles"]
    assert (sea["title"], sea["width"], "style=reading" in sea["tile_url"]) == ("Sea", 2, True)

    await quilt.call("DELETE", f"{path}/tiles/{news}")
    refusal(await quilt.api.delete(f"{path}/tiles/{news}"), 404)
    assert "'nope'" in refusal(await quilt.api.patch(path, json={"components": ["nope"]}), 422)
    assert (await quilt.get(path))["components"] == [tides]


@given(st.lists(st.tuples(st.sampled_from("abcdeN"), st.none() | st.integers(0, 7))))
def test_placing_a_tile_or_a_note_leaves_the_others_in_order(moves):
    tiles = [Tile(component_id="a", title="kept")]
    page = PersonalPage(id="p", owner_id="u", title="", tiles=tiles, created_at=0)
    for number, (name, position) in enumerate(moves):
        id = f"note{number}" if name == "N" else name
        others = [each for each in order_of(page) if each != id]
        if name == "N":
            page = with_note(page, id, NoteDraft(position=position))
        else:
            page = placed(page, id, TileMove(position=position))
        order = order_of(page)
        assert [each for each in order if each != id] == others
        assert len(order) == len(others) + 1
        assert position is None or order[min(position, len(others))] == id
    assert [tile.title for tile in page.tiles if tile.component_id == "a"] == ["kept"]


async def test_what_came_since_the_last_visit_stands_out(quilt, site, advance):
    source, _, page = await page_with(quilt, site, "#news")

    async def new_after(*stories):
        for count in range(1, len(stories) + 1):
            site.publish(town(stories=(*stories[:count], *STORIES)))
            await quilt.refresh(source)
        html = await read(quilt, page)
        (tile,) = (await quilt.get(f"/v1/pages/{page}"))["tiles"]
        assert tile["is_new"] == bool(html.css("mark"))
        return [item["title"] for item in tile["new_items"]]

    assert await new_after() == []
    assert await new_after("Ferry is late", "Choir wins") == ["Ferry is late", "Choir wins"]
    advance(120)
    assert await new_after() == ["Ferry is late", "Choir wins"]  # it is still the same visit
    advance(3600)
    assert await new_after() == []

    site.publish(town(stories=("Pier is painted", "Ferry is late", "Choir wins", *STORIES)))
    await quilt.refresh(source)
    assert await new_after() == ["Pier is painted"]
    await quilt.post(f"/v1/pages/{page}/visits", {"mark_read": True})
    assert await new_after() == []


async def test_a_link_shows_one_page_until_it_is_revoked(quilt, replica, site, visitor):
    source = await quilt.add_source(site.publish(town()) + "?token=hush")
    weather = await quilt.pin(source, "#weather")
    page = (await quilt.post("/v1/pages", {"components": [weather]}))["id"]
    news = await quilt.pin(source, "#news")
    other = await quilt.post("/v1/pages", {"title": "Private", "components": [news]})
    link = await quilt.post(f"/v1/pages/{page}/links", {"name": "Kitchen"})
    assert link["key"] not in (await quilt.api.get(f"/v1/pages/{page}/links")).text
    guest, key = (await visitor(replica.url)).api, {"key": link["key"]}

    shared = await guest.get(f"/p/{page}", params=key)
    assert shared.headers["referrer-policy"] == "no-referrer" and "hush" not in shared.text
    frame = LexborHTMLParser(shared.text).css_first("iframe").attributes["src"]
    assert "Sun" in (await guest.get(frame)).text
    assert link["key"] not in (await quilt.api.get(f"/p/{page}")).text
    refusal(await guest.get(other["url"], params=key), 404)
    refusal(await guest.get((await quilt.component(news))["tile_url"], params=key), 404)

    async with stream_of(guest, f"/v1/pages/{page}/live?key={link['key']}") as until:
        assert (await until("page"))["components"] == [weather]
        await quilt.call("DELETE", f"/v1/pages/{page}/links/{link['id']}")
        refusal(await guest.get(f"/p/{page}", params=key), 404)
        refusal(await guest.get(frame), 404)
        assert await until("gone") == {}


async def test_a_browser_that_is_not_signed_in_is_shown_the_way(quilt, stranger):
    page = await quilt.post("/v1/pages", {"title": "Secret plans"})
    response = await stranger.api.get(page["url"], headers={"Accept": "text/html"})
    assert response.status_code == 401
    assert f'href="/#next={page["url"]}"' in response.text and "Secret" not in response.text
