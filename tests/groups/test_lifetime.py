"""Making a group of a crawl's pages, moving it to another account, and deleting it."""

import json

import pytest

from pagequilt.records.groups import Group, Row
from pagequilt.records.sources import Pin, Source
from tests.groups.shop import (
    IN_STOCK,
    about,
    book,
    examples,
    followed_urls,
    group_of,
    settled,
    shelve,
    texts,
)
from tests.support.site import document
from tests.support.waiting import eventually

pytestmark = pytest.mark.usefixtures("quick_finder")


async def test_a_crawls_pages_that_have_the_fields_become_rows(quilt, site):
    _, price, _ = await examples(quilt, site)
    urls = [shelve(site, name) for name in ("Dune", "Emma", "Walden")]
    urls += [site.publish(about(), "/about"), f"{site.origin}/gone"]
    urls.append(site.publish(book("Emma", "£108.50", IN_STOCK, "Your review"), "/Emma/review"))
    site.publish(document("".join(f"<p><a href={url}>{url}</a>" for url in urls)))
    crawl = await quilt.post("/v1/crawls", {"url": site.url, "mode": "static"})

    async def has_ended():
        return (await quilt.get(f"/v1/crawls/{crawl['id']}"))["ended_at"]

    await eventually(has_ended)
    group = await quilt.post("/v1/groups", {"components": [price], "crawl_id": crawl["id"]})

    assert sorted(await settled(quilt, group)) == ["Dune", "Emma", "Walden"]
    assert (group["added"], group["skipped"]) == (2, [])
    stream = await quilt.api.get(f"/v1/crawls/{crawl['id']}/siblings?group={group['id']}")
    told = [json.loads(line[5:]) for line in stream.text.splitlines() if line.startswith("data:")]
    assert [(each["searched"], each["found"]) for each in told] == [(0, 0), (7, 3), (7, 3)]
    chosen = {"components": [price], "crawl_id": crawl["id"], "crawl_pages": told[-1]["pages"][2:]}
    assert (await quilt.post("/v1/groups", chosen))["rows"][1]["url"] == urls[2]
    narrowed = {"components": [price], "crawl_id": crawl["id"], "containing": "/emma"}
    assert (await quilt.post("/v1/groups", narrowed))["added"] == 1


async def test_a_group_moves_with_its_table_and_its_alert(quilt, site, invite):
    group, rows = await group_of(quilt, site, "Emma", title="Books")
    price = group["columns"][0]["id"]
    page = await quilt.post("/v1/pages", {"components": [rows["Dune"]["cells"][0]["component_id"]]})
    table = {"group_id": group["id"], "sort": price, "descending": True, "position": 0}
    await quilt.post(f"/v1/pages/{page['id']}/tables", table)
    alert = {"url": site.url, "group_id": group["id"], "conditions": {"column_id": price}}
    await quilt.post("/v1/subscriptions", alert)
    unsure = {"addresses": shelve(site, "Ulysses"), "preview": True}
    await quilt.post(f"/v1/groups/{group['id']}/rows", unsure)
    exported, user = await quilt.get("/v1/export"), await invite("reader")

    assert (await user.post("/v1/import", exported))["added"]["groups"] == 1
    for again in (user, quilt):
        assert not any((await again.post("/v1/import", exported))["added"].values())

    (moved,) = (await user.get("/v1/groups"))["items"]
    assert texts(await settled(user, moved)) == texts(rows)
    (page,) = (await user.get("/v1/pages"))["items"]
    shown = await user.get(f"/v1/pages/{page['id']}")
    assert shown["order"][0] == moved["id"] and shown["tables"][0]["rows"][0]["name"] == "Emma"
    (alert,) = (await user.get("/v1/subscriptions"))["items"]
    assert (alert["group_id"], alert["conditions"]["column_id"]) == (moved["id"], price)
    await user.post(f"/v1/groups/{moved['id']}/rows", {"addresses": shelve(site, "Walden")})
    assert texts(await settled(user, moved))["Walden"] == ["£9.25", IN_STOCK]
    await user.call("DELETE", f"/v1/groups/{moved['id']}")
    assert await followed_urls(user) == [rows["Dune"]["url"]]


async def test_deleting_takes_only_what_the_group_alone_needed(quilt, site, invite):
    user = await invite("reader")
    group, rows = await group_of(user, site, "Emma", "Ulysses", "Walden")
    path = f"/v1/groups/{group['id']}"
    tiled = rows["Emma"]["cells"][0]["component_id"]
    page = await user.post("/v1/pages", {"components": [tiled]})
    await user.post(f"/v1/pages/{page['id']}/tables", {"group_id": group["id"]})
    await user.post("/v1/subscriptions", {"url": site.url, "group_id": group["id"]})
    draft = {"components": [rows["Dune"]["cells"][0]["component_id"]]}
    second = await user.post("/v1/groups", draft | {"addresses": rows["Walden"]["url"]})
    await settled(user, second)

    await user.call("DELETE", path)

    assert await followed_urls(user) == [rows[name]["url"] for name in ("Dune", "Emma", "Walden")]
    assert await quilt.runtime.store.count(Pin) == 4
    assert (await user.get(f"/v1/pages/{page['id']}"))["order"] == [tiled]
    assert (await user.get("/v1/subscriptions"))["items"] == []
    assert texts(await settled(user, second))["Walden"] == ["£9.25"]

    path = f"/v1/groups/{second['id']}"
    await user.post(f"{path}/rows", {"addresses": rows["Ulysses"]["url"]})
    ulysses = (await settled(user, second))["Ulysses"]
    await user.call("DELETE", f"{path}/rows/{ulysses['source_id']}", keep_sources=True)
    await user.call("DELETE", f"{path}/rows/{rows['Walden']['source_id']}")
    assert await followed_urls(user) == [rows[name]["url"] for name in ("Dune", "Emma", "Ulysses")]
    await user.call("DELETE", f"/v1/sources/{rows['Dune']['source_id']}")
    assert (await user.get(path))["rows"] == []

    await user.post(f"{path}/rows", {"addresses": rows["Walden"]["url"], "preview": True})
    assert texts(await settled(user, second)) == {"Walden": ["£9.25"]}
    await quilt.call("DELETE", f"/v1/users/{user.id}")
    store = quilt.runtime.store
    assert [await store.count(kind) for kind in (Group, Row, Source, Pin)] == [0, 0, 0, 0]
