"""Finding sources, acting on many, knowing which need attention, and trying a catalogue's offer."""

from dataclasses import replace
from unittest.mock import AsyncMock

from pagequilt.records.sources import Source
from pagequilt_composer.accounts import upkeep
from pagequilt_composer.sources import lifecycle
from tests.api.town import refusal, town


async def titles(user, **filters):
    found = []
    while True:
        part = await user.get("/v1/sources", limit=1, **filters)
        found += [each["title"] for each in part["items"]]
        if not (after := part["next"]):
            return found
        filters["after"] = after


async def test_sources_are_found_and_acted_on_together(quilt, site, invite):
    ids = {}
    for title in ("Météo", "Lost", "Idle", "Down"):
        ids[title] = await quilt.add_source(site.publish(town(), f"/{title[0]}"), title=title)
    blocks = [await quilt.pin(ids[title], "#weather") for title in ("Météo", "Lost")]
    await quilt.call("PATCH", f"/v1/components/{blocks[1]}", {"title": "Umbrella"})
    page = await quilt.post("/v1/pages", {"components": blocks[:1]})
    site.publish("<p>Nothing that was here before is left on this page.", "/L")
    site.publish("Broken", "/D", status=500)
    for title in ("Lost", "Down"):
        await quilt.refresh(ids[title])

    assert await titles(quilt, q="METEO") == await titles(quilt, page_id=page["id"]) == ["Météo"]
    assert await titles(quilt, q="umbrella 127.0") == ["Lost"]
    assert await titles(quilt, state="failing") == ["Down"]
    needy = (await quilt.get("/v1/sources", attention=True))["items"]
    assert [each["attention"]["code"] for each in needy] == ["missing", "no_blocks", "http_error"]
    counts = {"all": 4, "attention": 3, "states": {"ok": 3, "failing": 1}}
    assert await quilt.get("/v1/sources/counts") == counts

    async def act(action, *names, user=quilt, **more):
        body = {"ids": [ids[name] for name in names], "action": action} | more
        outcome = await user.post("/v1/sources/bulk", body)
        return len(outcome["done"]), [each["detail"] for each in outcome["refused"]]

    assert await act("delete", "Idle", user=await invite("ada")) == (
        0,
        ["There is no such source."],
    )
    assert await act("pause", "Idle", "Down") == (2, [])
    assert await titles(quilt, attention=True) == ["Lost"]
    assert await act("refresh", "Météo", "Idle") == (1, ["The source is paused. Resume it first."])
    await quilt.checked(ids["Météo"], 2)
    assert await act("schedule", "Météo", "Lost", min_interval=600) == (2, [])
    assert (await act("schedule", "Lost", "Idle", max_interval=60))[0] == 1
    assert (await quilt.source(ids["Lost"]))["min_interval"] == 600
    assert await act("resume", "Idle") == await act("delete", "Down") == (1, [])
    assert await titles(quilt, state=["ok", "paused", "failing"]) == ["Météo", "Lost", "Idle"]


async def test_a_failed_check_after_an_edit_keeps_the_title_and_the_last_success(quilt, site):
    source = await quilt.add_source(site.publish(f"<title>The town</title>{town()}"))
    before = await quilt.source(source)
    for checks, path in enumerate(("/broken", "/broken-too"), 2):
        url = site.publish("Broken", path, status=500)
        await quilt.call("PATCH", f"/v1/sources/{source}", {"url": url})
        after = await quilt.checked(source, checks)

        assert after["state"] == "failing" and "127.0" not in after["title"]
        assert (after["title"], after["succeeded_at"]) == (before["title"], before["succeeded_at"])


async def test_an_imported_source_says_that_it_waits_for_its_secrets(quilt, site, invite):
    original = await quilt.add_source(site.publish(town()), cookies="visitor=1")
    title = (await quilt.component(await quilt.pin(original, "#weather")))["title"]
    ada = await invite("ada")
    (id,) = (await ada.post("/v1/import", await quilt.get("/v1/export")))["needs_secrets"]

    source = await ada.source(id)
    assert (source["state"], source["attention"]["code"]) == ("paused", "needs_secrets")
    (block,) = (await ada.get(f"/v1/sources/{id}/components", pinned=True))["items"]
    assert block["title"] == title != ""
    assert (await ada.post("/v1/sources/bulk", {"ids": [id], "action": "resume"}))["done"] == []
    await ada.call("PATCH", f"/v1/sources/{id}", {"cookies": "visitor=2"})
    assert (await ada.checked(id, 1))["state"] == "ok"


async def test_an_offer_is_tried_when_it_is_saved_and_seen_before_it_is_followed(quilt, site):
    entry = {"url": site.publish(town()), "title": "Town", "render": "never"}
    answer = await quilt.api.post("/v1/catalogue", json=entry | {"selectors": ["#news", "#no"]})
    assert "selectors.1: The selector" in refusal(answer, 422) and "nothing" in answer.text
    offer = await quilt.post("/v1/catalogue", entry | {"selectors": ["#news", "#weather"]})
    path = f"/v1/catalogue/{offer['id']}"

    _, weather = (await quilt.post(f"{path}/preview"))["blocks"]
    assert "Sun" in weather["text"] and weather["title"] and await titles(quilt) == []
    (block,) = (await quilt.post(f"{path}/follow", {"selectors": ["#weather"]}))["components"]
    assert (await quilt.component(block))["selector"] == "#weather"

    unreachable = {"url": site.publish("Broken", "/down", status=500)}
    assert "could not be tried" in (await quilt.call("PATCH", path, unreachable))["notice"]


async def test_the_source_of_a_preview_that_was_cut_short_expires(quilt, site, monkeypatch):
    offer = await quilt.post(
        "/v1/catalogue", {"url": site.publish(town()), "title": "Town", "render": "never"}
    )
    with monkeypatch.context() as crash:
        crash.setattr(lifecycle, "delete_source", AsyncMock())
        await quilt.post(f"/v1/catalogue/{offer['id']}/preview")
    assert await titles(quilt) == []

    runtime, kept = quilt.runtime, await quilt.add_source(site.url)
    await upkeep.sweep(runtime)
    assert len(await runtime.store.find(Source)) == 2
    await upkeep.sweep(replace(runtime, clock=lambda: runtime.clock() + 600))
    assert [source.id for source in await runtime.store.find(Source)] == [kept]
