import asyncio

from tests.api.town import page_with, refusal, town
from tests.support.waiting import eventually


async def settled(quilt, component_id):
    async def is_read():
        component = await quilt.component(component_id)
        return component["state"] != "pending" and component

    return await eventually(is_read)


async def test_a_selector_must_name_one_element(quilt, site):
    source = await quilt.add_source(site.publish(town()))
    path = f"/v1/sources/{source}/components"
    for body, cause in [
        ({"selector": "#nothing"}, "matches nothing"),
        ({"selector": "li"}, "matches 3 elements"),
        ({"selector": "div[["}, "not a valid CSS selector"),
        ({"selector": "#news", "snapshot": 9}, "Snapshot 9"),
    ]:
        assert cause in refusal(await quilt.api.post(path, json=body), 422)
    assert (await quilt.get(path, pinned=True))["items"] == []


async def test_an_element_has_one_id_however_it_is_named(quilt, site):
    source = await quilt.add_source(site.publish(town()))
    path = f"/v1/sources/{source}/components"
    offered = (await quilt.get(path))["items"][0]
    assert (await quilt.post(path, {"selector": offered["selector"]}))["id"] == offered["id"]

    names = ["#tides th:first-child", "tr:first-child > :nth-child(1)"] * 3
    pins = await asyncio.gather(*(quilt.post(path, {"selector": name}) for name in names))
    assert len({pin["id"] for pin in pins}) == 1
    site.publish(town("Rain"))
    await quilt.refresh(source)
    assert (await quilt.post(path, {"selector": names[0]}))["id"] == pins[0]["id"]
    selectors = [item["selector"] for item in (await quilt.get(path))["items"]]
    assert len(selectors) == len(set(selectors))


async def test_an_offered_id_works_everywhere(quilt, site):
    source = await quilt.add_source(site.publish(town()))
    items = (await quilt.get(f"/v1/sources/{source}/components"))["items"]
    offered = next(item["id"] for item in items if "Sun over" in item["preview"])

    site.publish(town("Snow"))
    await quilt.refresh(source)
    component = await quilt.component(offered)
    assert (component["pinned"], component["state"]) == (False, "current")
    assert "Snow" in component["text"] and "Snow" in component["html"]

    page = await quilt.post("/v1/pages", {"title": "Morning", "components": [offered]})
    assert "Snow" in (await quilt.api.get(page["url"])).text
    assert (await settled(quilt, offered))["pinned"]


async def test_a_pin_waits_for_the_first_snapshot(quilt, site):
    source = await quilt.add_source(site.publish("Down", status=500))
    path = f"/v1/sources/{source}/components"
    refusal(await quilt.api.post(path, json={"selector": "div[["}), 422)
    pin = await quilt.post(path, {"selector": "#weather"})
    assert (pin["state"], pin["text"]) == ("pending", "")

    site.publish(town())
    await quilt.refresh(source)
    assert "Sun" in (await settled(quilt, pin["id"]))["text"]


async def test_a_pick_refers_to_the_snapshot_that_was_shown(quilt, site):
    source = await quilt.add_source(site.publish(town()))
    site.publish(town().replace("<main>", "<main><section>A banner</section>"))
    await quilt.refresh(source)

    pick = {"selector": "main > :nth-child(2)", "snapshot": 1}
    pin = await quilt.post(f"/v1/sources/{source}/components", pick)
    assert "Forecast" in (await settled(quilt, pin["id"]))["text"]


async def test_a_missing_component_is_picked_again(quilt, site):
    source, (weather, news), page = await page_with(quilt, site, "#weather", "#news")
    site.publish(town(forecast=None))
    await quilt.refresh(source)
    lost = await quilt.component(weather)
    assert (lost["state"], lost["selector"], "Sun" in lost["text"]) == ("missing", None, True)

    path = f"/v1/components/{weather}"
    taken = await quilt.api.patch(path, json={"selector": "#news"})
    assert "already followed" in refusal(taken, 409)
    await quilt.call("PATCH", path, {"selector": "#tides", "title": "Tides"})
    found = await settled(quilt, weather)
    assert (found["state"], found["title"], "06:10" in found["text"]) == ("current", "Tides", True)
    assert (await quilt.get(f"/v1/pages/{page}"))["components"] == [weather, news]


async def test_confirming_keeps_what_was_learnt(quilt, site):
    _, (weather,), page = await page_with(quilt, site, "#weather")
    path = f"/v1/components/{weather}"

    async def has_samples(count):
        return (await quilt.get(f"{path}/training"))["samples"] == count

    await quilt.call("PATCH", path, {"selector": "#weather", "confirms": True})
    await eventually(lambda: has_samples(2))
    await quilt.call("PATCH", path, {"selector": "#tides"})
    await eventually(lambda: has_samples(1))

    await quilt.call("DELETE", path)
    assert (await quilt.get(f"/v1/pages/{page}"))["tiles"] == []
