"""How a group's changes reach people: its alerts, its feed and its live table."""

import json

import pytest

from pagequilt.records.groups import Row
from tests.api.town import refusal, stream_of
from tests.groups.shop import (
    IN_STOCK,
    book,
    examples,
    group_of,
    settled,
    shelve,
)
from tests.support.waiting import eventually

pytestmark = pytest.mark.usefixtures("quick_finder")


async def test_one_alert_judges_each_row_and_covers_later_ones(quilt, site):
    group, rows = await group_of(quilt, site, "Emma")
    outside = await quilt.add_source(shelve(site, "Walden", "£30.00"))
    await quilt.pin(outside, ".price")
    page = await quilt.post("/v1/pages", {})
    await quilt.post(f"/v1/pages/{page['id']}/tables", {"group_id": group["id"]})
    cheap = {"threshold": {"direction": "below", "value": 20}}
    for name, scope, conditions in [
        ("cheap", {"group_id": group["id"]}, cheap),
        ("page", {"page_id": page["id"]}, cheap),
        ("back", {"group_id": group["id"]}, {"back_in_stock": True}),
        ("few", {"group_id": group["id"]}, cheap | {"column_id": group["columns"][1]["id"]}),
    ]:
        hook = {"url": site.publish("", f"/{name}"), "conditions": conditions}
        await quilt.post("/v1/subscriptions", hook | scope)
    await quilt.post(f"/v1/groups/{group['id']}/rows", {"addresses": shelve(site, "Ulysses")})
    rows = await settled(quilt, group)

    shelve(site, "Walden", "£5.00")
    await quilt.refresh(outside)
    for name, *shown in [
        ("Emma", "£108.50", "In stock (3 available)"),
        ("Dune", "£19.99", "Out of stock"),
        ("Dune", "£19.99", IN_STOCK),
        ("Ulysses", "£18.00", IN_STOCK),
        ("Emma", "£12.00", "In stock (3 available)"),
    ]:
        shelve(site, name, *shown)
        await quilt.refresh(rows[name]["source_id"])

    async def all_are_sent():
        alerts = (await quilt.get("/v1/subscriptions"))["items"]
        return len(site.requests_for("/page")) == 2 and not any(each["waiting"] for each in alerts)

    def told(hook):
        return sorted(json.loads(each.body)["data"]["title"] for each in site.requests_for(hook))

    await eventually(all_are_sent)
    assert told("/cheap") == told("/page") == ["Emma: Price", "Ulysses: Price"]
    assert told("/few") == ["Emma: Stock"]
    assert len(told("/back")) == 1 and "Dune" in told("/back")[0]
    cell = (await settled(quilt, group))["Ulysses"]["cells"][0]
    assert (cell["previous_text"], cell["direction"]) == ("£24.00", "down") and cell["changed_at"]
    feed = await quilt.post("/v1/feeds", {"group_id": group["id"]})
    atom = (await quilt.api.get(feed["url"])).text
    assert "Ulysses: Price" in atom and "£18.00" in atom and "Walden" not in atom
    stray = {"url": site.url, "conditions": {"column_id": group["columns"][0]["id"]}}
    assert "column" in refusal(await quilt.api.post("/v1/subscriptions", json=stray), 422)


async def test_a_price_that_arrives_below_the_threshold_is_told_once(quilt, site):
    _, price, _ = await examples(quilt, site)
    addresses = [shelve(site, "Emma", ""), shelve(site, "Ulysses", ""), f"{site.origin}/Walden"]
    group = await quilt.post("/v1/groups", {"components": [price], "addresses": addresses})
    path = f"/v1/groups/{group['id']}"
    cheap = {"threshold": {"direction": "below", "value": 20}}
    for name, conditions in [("cheap", cheap), ("words", {"contains": "24.00"})]:
        hook = {"url": site.publish("", f"/{name}"), "conditions": conditions}
        await quilt.post("/v1/subscriptions", hook | {"group_id": group["id"]})

    async def all_are_searched():
        return await quilt.runtime.store.count(Row, {"search": "later"}) == 3

    await eventually(all_are_searched)
    shelve(site, "Emma", "£12.00"), shelve(site, "Ulysses"), shelve(site, "Walden")
    await quilt.post(f"{path}/refresh")
    await quilt.post(f"{path}/rows", {"addresses": shelve(site, "Kim", "£1.00")})  # no change
    rows = await settled(
        quilt, group, lambda rows: all(r["cells"][0]["value"] for r in rows.values())
    )

    async def all_are_sent():
        alerts = (await quilt.get("/v1/subscriptions"))["items"]
        is_heard = site.requests_for("/words") and len(site.requests_for("/cheap")) > 1
        return is_heard and not any(each["waiting"] for each in alerts)

    def told(hook):
        return sorted(json.loads(each.body)["data"]["text"] for each in site.requests_for(hook))

    await eventually(all_are_sent)
    assert (told("/cheap"), told("/words")) == (["£12.00", "£9.25"], ["£24.00"])
    history = await quilt.get(f"/v1/components/{rows['Emma']['cells'][0]['component_id']}/history")
    assert [version["summary"] for version in history["items"]] == ["“£12.00” added"]
    feed = await quilt.post("/v1/feeds", {"group_id": group["id"]})
    assert (await quilt.api.get(feed["url"])).text.count("<entry>") == len(rows)


async def test_the_table_is_live_and_a_link_shows_no_secret(quilt, site, stranger):
    _, price, _ = await examples(quilt, site)
    addresses = [f"{shelve(site, 'Emma')}?token=hunter2hunter2", f"{site.origin}/hidden-path"]
    group = await quilt.post("/v1/groups", {"components": [price], "addresses": addresses})
    rows, rows_path = await settled(quilt, group), f"/v1/groups/{group['id']}/rows"
    path = f"/v1/pages/{(await quilt.post('/v1/pages', {}))['id']}"
    order = {"sort": group["columns"][0]["id"], "descending": True}
    await quilt.post(f"{path}/tables", {"group_id": group["id"]} | order)
    link = await quilt.post(f"{path}/links")

    def prices(page):
        return [row["cells"][0]["text"] for row in page["tables"][0]["rows"]]

    async with stream_of(stranger.api, f"{path}/live?key={link['key']}") as until:
        assert prices(await until("page")) == ["£108.50", "£19.99", ""]
        await quilt.post(rows_path, {"addresses": shelve(site, "Ulysses"), "preview": True})
        await quilt.post(rows_path, {"addresses": shelve(site, "Walden")})
        await until("page", lambda page: prices(page) == ["£108.50", "£19.99", "£9.25", ""])
        site.publish(book("Emma", "£7.00"), "/Emma")
        await quilt.refresh(rows["Emma"]["source_id"])
        await until("page", lambda page: prices(page) == ["£19.99", "£9.25", "£7.00", ""])

    for shown in (link["url"], f"{path}?key={link['key']}"):
        text = (await stranger.api.get(shown)).text
        assert "Emma" in text and "hunter2" not in text and "hidden-path" not in text
