"""`ignore` and `follows`, from the API to the events."""

import pytest

from tests.events.subscribers import follow, page_with


def offer(price="£30", views=12):
    return f"<p>Kettle <b>{price}</b></p><p class=views>{views} views</p>"


def books(*titles):
    rows = "".join(f"<tr><td>{title}<td>£{len(title)}" for title in titles)
    return f"<table><tr><th>Book<th>Price{rows}</table>"


async def edit(quilt, id, **fields):
    return await quilt.call("PATCH", f"/v1/components/{id}", fields)


async def pin(quilt, source, selector, **fields):
    return await quilt.post(f"/v1/sources/{source}/components", {"selector": selector} | fields)


async def test_an_ignored_part_raises_nothing_and_is_still_shown(quilt, site):
    shop = await follow(quilt, site, offer())
    edited = await edit(quilt, shop.id, ignore=[".views"])

    await shop.becomes(offer(views=13), offer(views=14).replace("class=views", "class=x9"))
    assert await quilt.events(shop.source) == []
    assert "14 views" in await quilt.text_of(shop.id)
    await shop.becomes(offer("£25", 15))
    (event,) = await quilt.events(shop.source)
    assert [line["text"] for line in event["data"]["change"]["diff"]] == [
        "Kettle £30",
        "Kettle £25",
    ]
    assert [(part["text"], part["count"]) for part in edited["ignored"]] == [("12 views", 1)]

    await edit(quilt, shop.id, ignore=[])
    assert len(await quilt.events(shop.source)) == 1
    await shop.becomes(offer("£25", 16))
    assert len(await quilt.events(shop.source)) == 2


async def test_parts_outlast_a_loss_and_go_with_another_pick(quilt, site):
    shop = await follow(quilt, site, offer())
    await pin(quilt, shop.source, "#block", ignore=[".views"])

    await shop.becomes(None)
    refused = await quilt.api.patch(f"/v1/components/{shop.id}", json={"ignore": ["b"]})
    await shop.becomes(offer(views=20))

    assert refused.status_code == 409
    assert [event["data"]["change"] for event in await quilt.events(shop.source)] == [None, None]
    assert (await edit(quilt, shop.id, selector="footer"))["ignore"] == []


async def test_parts_named_before_the_first_snapshot_wait_for_it(quilt, site):
    url = site.publish(page_with(offer()))
    source = (await quilt.post("/v1/sources", {"url": url, "render": "never", "paused": True}))[
        "id"
    ]
    pinned = await pin(quilt, source, "#block", ignore=[".views"])
    await quilt.call("PATCH", f"/v1/sources/{source}", {"paused": False})
    await quilt.checked(source, 1)

    site.publish(page_with(offer(views=13)))
    await quilt.refresh(source)

    assert "13 views" in await quilt.text_of(pinned["id"])
    assert await quilt.events(source) == []


async def test_an_ignored_part_is_not_the_value(quilt, site):
    shop = await follow(quilt, site, "<p class=ad>Only £5</p><p>7 left</p>")
    before = (await quilt.component(shop.id))["value"]

    after = (await edit(quilt, shop.id, ignore=[".ad"]))["value"]

    assert (before["number"], after["number"]) == (5, 7)


@pytest.mark.parametrize(
    ("fields", "cause"),
    [
        ({"ignore": ["footer"]}, "matches nothing inside the block"),
        ({"ignore": ["p["]}, "not a valid CSS selector"),
        ({"follows": "item"}, "'thing' or 'place'"),
    ],
)
async def test_a_wish_that_cannot_be_met_pins_nothing(quilt, site, fields, cause):
    source = await quilt.add_source(site.publish(page_with(offer())))
    path = f"/v1/sources/{source}/components"

    answer = await quilt.api.post(path, json={"selector": "#block"} | fields)

    assert (answer.status_code, cause in answer.text) == (422, True)
    assert (await quilt.get(path, pinned=True))["items"] == []


async def test_a_thing_is_turned_into_a_place_with_no_event(quilt, site):
    source = await quilt.add_source(site.publish(page_with(books("Dune", "Walden"))))
    thing = await pin(quilt, source, "tr:nth-child(2) td:last-child")

    place = await edit(quilt, thing["id"], follows="place")

    assert (thing["follows"], place["follows"], place["state"]) == ("thing", "place", "current")
    assert "Dune" in thing["description"]
    assert "Dune" not in place["description"]
    assert await quilt.events(source) == []
    assert (await edit(quilt, thing["id"], ignore=[]))["follows"] == "place"

    site.publish(page_with(books("Frankenstein", "Dune", "Walden")))
    await quilt.refresh(source)
    assert await quilt.text_of(thing["id"]) == "£12"
    await edit(quilt, thing["id"], follows="thing")
    site.publish(page_with(books("Dune", "Frankenstein")))
    await quilt.refresh(source)
    assert await quilt.text_of(thing["id"]) == "£12"
    assert len(await quilt.events(source)) == 1


async def test_wishes_travel_to_a_page_that_has_changed_since(quilt, site, invite):
    shop = await follow(quilt, site, offer())
    await edit(quilt, shop.id, ignore=[".views"], follows="place")
    exported = await quilt.get("/v1/export")
    redone = "<p class=views>Kettle <b>{}</b></p><div><i>{} views</i></div>"
    site.publish(page_with(redone.format("£30", 13)))

    ann = await invite("ann")
    imported = await ann.post("/v1/import", exported)
    source, id = imported["sources"][0], imported["components"][shop.id]
    await ann.checked(source, 1)
    for price, views in (("£30", 14), ("£25", 15)):
        site.publish(page_with(redone.format(price, views)))
        await ann.refresh(source)

    assert (await ann.component(id))["follows"] == "place"
    assert ["£25" in event["data"]["text"] for event in await ann.events(source)] == [True]
    exported["sources"][0]["components"][0]["ignore_signature"] = "[7]"
    assert (await ann.api.post("/v1/import", json=exported)).status_code == 422
