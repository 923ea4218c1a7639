"""A group's cells and columns, on pages that are not quite like the example."""

import json

import pytest
from msgspec.structs import replace

from pagequilt.records.lessons import load_signature
from pagequilt.records.sources import Pin
from pagequilt_composer.groups import columns
from tests.api.town import refusal
from tests.groups.shop import (
    IN_STOCK,
    book,
    examples,
    group_of,
    settled,
    shelve,
    texts,
)
from tests.support.waiting import eventually

pytestmark = pytest.mark.usefixtures("quick_finder")


async def test_cells_and_names_stay_true_on_odd_pages(quilt, site):
    _, price, stock = await examples(quilt, site)
    bare = book("1984", "&nbsp;", "").replace("<p class=stock></p>", "Unavailable")
    addresses = [site.publish(bare, "/1984"), shelve(site, "Emma")]
    group = await quilt.post("/v1/groups", {"components": [price, stock], "addresses": addresses})
    rows = await settled(quilt, group)
    assert texts(rows)["1984"] == ["", "Unavailable"]

    shelve(site, "1984", "£7.50"), shelve(site, "Emma", "Price on request")
    for name in ("1984", "Emma"):
        await quilt.refresh(rows[name]["source_id"])

    rows = await settled(quilt, group, lambda rows: texts(rows)["1984"][0])
    assert texts(rows)["1984"] == ["£7.50", IN_STOCK]
    assert rows["Emma"]["cells"][0]["previous_text"] == "£108.50"


@pytest.mark.long
async def test_a_field_that_appears_later_is_found_and_columns_come_and_go(quilt, site):
    _, price, stock = await examples(quilt, site)
    addresses = [shelve(site, "Emma", ""), f"{site.origin}/Walden"]
    group = await quilt.post("/v1/groups", {"components": [price], "addresses": addresses})
    path = f"/v1/groups/{group['id']}"
    assert (await settled(quilt, group))["Emma"]["state"] == "absent"

    shelve(site, "Emma"), shelve(site, "Walden")
    await quilt.post(f"{path}/refresh")
    await settled(quilt, group, lambda rows: {row["state"] for row in rows.values()} == {"current"})
    fetches = len(site.requests)
    group = await quilt.post(f"{path}/columns", {"component_id": stock, "title": "Left"})
    rows = await settled(quilt, group)

    assert texts(rows)["Walden"] == ["£9.25", IN_STOCK] and len(site.requests) == fetches
    await quilt.call("DELETE", f"/v1/components/{rows['Emma']['cells'][1]['component_id']}")
    await quilt.call("DELETE", f"{path}/columns/{group['columns'][0]['id']}")
    rows = await settled(quilt, group)
    assert [row["state"] for row in rows.values()] == ["current", "dropped", "current"]
    assert await quilt.runtime.store.count(Pin) == 3  # both examples, and Walden's stock
    walden, left = rows["Walden"]["source_id"], group["columns"][1]["id"]
    refusal(await quilt.api.patch(f"{path}/rows/{walden}", json={"cells": {left: stock}}), 422)
    chosen = {"cells": {left: await quilt.pin(walden, "h1")}}
    edited = await quilt.call("PATCH", f"{path}/rows/{walden}", chosen)
    assert edited["rows"][2]["cells"][0]["text"] == "Walden"
    assert await quilt.runtime.store.count(Pin) == 3
    refusal(await quilt.api.delete(f"{path}/columns/{group['columns'][1]['id']}"), 409)


@pytest.mark.long
async def test_an_example_without_a_template_is_learnt_again(quilt, site, monkeypatch):
    async def as_in_format_1(*where):
        signature = await load_signature(*where)
        return replace(signature, latest=replace(signature.latest, template=None))

    monkeypatch.setattr(columns, "load_signature", as_in_format_1)
    _, rows = await group_of(quilt, site, "Emma")

    assert texts(rows)["Emma"] == ["£108.50", IN_STOCK]
    (group,) = (await quilt.get("/v1/export"))["groups"]
    assert json.loads(group["columns"][0]["signature"])["latest"]["template"]


@pytest.mark.long
async def test_a_value_of_json_is_followed_in_other_answers(quilt, site):
    def forecast(town, degrees):
        body = json.dumps({"town": town, "now": {"wind": 4, "degrees": degrees}})
        return site.publish(body, f"/{town}", content_type="application/json")

    source = await quilt.add_source(forecast("Athens", 31))
    pinned = await quilt.post(f"/v1/sources/{source}/components", {"pointer": "/now/degrees"})
    await eventually(lambda: quilt.text_of(pinned["id"]))
    draft = {"components": [pinned["id"]], "addresses": [forecast("Oslo", -2), forecast("Rome", 9)]}
    group = await quilt.post("/v1/groups", draft)

    rows = await settled(quilt, group)

    assert [row["cells"][0]["value"]["number"] for row in rows.values()] == [31, -2, 9]
    assert all(town in name for town, name in zip(("Athens", "Oslo", "Rome"), rows, strict=True))
