import pytest

from tests.api.town import page_with, refusal, town
from tests.support.waiting import eventually


async def tiles_of_first_page(client):
    async def are_read():
        page = (await client.get("/v1/pages"))["items"][0]
        tiles = (await client.get(f"/v1/pages/{page['id']}"))["tiles"]
        return all(tile["state"] != "pending" for tile in tiles) and tiles

    return await eventually(are_read)


async def test_a_set_up_moves_to_another_user_and_a_repeat_adds_nothing(quilt, site, invite):
    _, (weather, _), page = await page_with(quilt, site, "#weather", "#news")
    await quilt.call("PATCH", f"/v1/pages/{page}/tiles/{weather}", {"title": "Sky", "width": 3})
    await quilt.add_source(site.publish(town(), "/mine"), cookies="sid=hush", min_interval=600)
    exported = await quilt.get("/v1/export")

    ada = await invite("ada")
    imported = await ada.post("/v1/import", exported)
    assert imported["added"] == {"sources": 2, "components": 2, "pages": 1}
    sky, news = await tiles_of_first_page(ada)
    assert (sky["title"], sky["width"], "Sun" in sky["text"]) == ("Sky", 3, True)
    assert "Bridge" in news["text"]
    waiting = await ada.source(*imported["needs_secrets"])
    assert (waiting["state"], waiting["min_interval"]) == ("paused", 600)

    for client in (ada, quilt):
        assert not any((await client.post("/v1/import", exported))["added"].values())


async def test_an_old_export_shows_the_right_blocks_or_says_that_they_are_gone(quilt, site, invite):
    await page_with(quilt, site, "#weather", "#tides", "#news")
    exported = await quilt.get("/v1/export")
    saved = {each["selector"]: each for each in exported["sources"][0]["components"]}
    saved["#news"]["signature"] = "{}"
    # The weather box has gone, and the tides have its id.
    later = town(forecast=None).replace("id=tides", "id=weather")
    exported["sources"][0]["url"] = site.publish(later, "/later")

    ada = await invite("ada")
    await ada.post("/v1/import", exported)
    weather, tides, news = await tiles_of_first_page(ada)
    assert (weather["state"], weather["text"]) == ("missing", "")
    assert (tides["state"], "06:10" in tides["text"]) == ("current", True)
    assert "signature" in (await ada.component(news["component_id"]))["reason"]

    await ada.call("PATCH", f"/v1/components/{news['component_id']}", {"selector": "#news"})
    assert "Bridge" in (await tiles_of_first_page(ada))[2]["text"]


async def test_a_block_that_is_pinned_and_also_imported_is_followed_once(quilt, site, invite):
    await page_with(quilt, site, "#weather")
    ada = await invite("ada")
    source, (own,), _ = await page_with(ada, site, "#weather")
    imported = await ada.post("/v1/import", await quilt.get("/v1/export"))
    assert list(imported["components"].values()) == [own]

    site.publish(town("Snow"))
    await ada.refresh(source)
    assert [event["subject"] for event in await ada.events(source)] == [own]


async def test_a_later_export_adds_only_what_is_new(quilt, site, invite):
    source, _, page = await page_with(quilt, site, "#weather")
    ada = await invite("ada")
    await ada.post("/v1/import", await quilt.get("/v1/export"))
    await tiles_of_first_page(ada)
    site.publish(town("Snow"))
    await quilt.refresh(source)
    await quilt.post(f"/v1/pages/{page}/tiles", {"component_id": await quilt.pin(source, "#news")})

    imported = await ada.post("/v1/import", await quilt.get("/v1/export"))
    assert imported["added"] == {"sources": 0, "components": 1, "pages": 0}
    assert len(await tiles_of_first_page(ada)) == 2


async def test_ones_own_export_brings_back_a_tile_and_undoes_no_edit(quilt, site):
    source, (weather, news), page = await page_with(quilt, site, "#weather", "#news")
    exported = await quilt.get("/v1/export")
    moved = site.publish(town(), "/moved")
    await quilt.call("PATCH", f"/v1/sources/{source}", {"url": moved})
    await quilt.call("DELETE", f"/v1/pages/{page}/tiles/{weather}")

    assert not any((await quilt.post("/v1/import", exported))["added"].values())
    assert (await quilt.get(f"/v1/pages/{page}"))["components"] == [news, weather]
    assert (await quilt.source(source))["url"] == moved


@pytest.mark.settings(max_sources=2)
async def test_an_import_with_a_fault_adds_nothing(quilt, site, invite):
    ada = await invite("ada")
    good = {"url": site.url, "render": "never"}
    unknown_tile = {"title": "A", "tiles": [{"component_id": "x"}]}
    bad_selector = good | {"components": [{"id": "x", "selector": "[["}]}
    for changes, status, cause in [
        ({"version": 2, "widgets": []}, 422, "newer pagequilt"),
        ({"sources": [good, {"url": "ftp://a.test"}]}, 422, "Source 2"),
        ({"sources": [good, bad_selector]}, 422, "not a valid CSS selector"),
        ({"pages": [unknown_tile]}, 422, "no source lists"),
        ({"sources": [good] * 3}, 403, "at most 2 sources"),
    ]:
        response = await ada.api.post(
            "/v1/import", json={"version": 1, "sources": [good]} | changes
        )
        assert cause in refusal(response, status)
    assert (await ada.get("/v1/sources"))["items"] == []


async def test_only_a_user_may_send_a_large_import(quilt, stranger):
    large = {"content": b'{"version": 1' + b" " * 2**21 + b"}"}
    json = {"Content-Type": "application/json"}
    assert (await quilt.api.post("/v1/import", **large, headers=json)).is_success
    refusal(await stranger.api.post("/v1/import", **large, headers=json), 401)


async def test_users_follow_what_the_catalogue_offers(quilt, site, invite):
    entry = {"url": site.publish(town()), "title": "Town", "render": "never"}
    refusal(await quilt.api.post("/v1/catalogue", json=entry | {"selectors": ["[["]}), 422)
    offered = await quilt.post("/v1/catalogue", entry)
    path = f"/v1/catalogue/{offered['id']}"
    await quilt.call("PATCH", path, {"selectors": ["#weather"]})

    ada = await invite("ada")
    assert [each["title"] for each in (await ada.get("/v1/catalogue"))["items"]] == ["Town"]
    following = await ada.post(f"{path}/follow")
    assert await ada.post(f"{path}/follow") == following
    await quilt.call("DELETE", path)

    await ada.post("/v1/pages", {"components": following["components"]})
    assert "Sun" in (await tiles_of_first_page(ada))[0]["text"]
    assert (await ada.get("/v1/catalogue"))["items"] == []
