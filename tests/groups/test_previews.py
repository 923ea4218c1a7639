"""Previewing a group's pages before they are followed, and refusing a bad list."""

import time
from itertools import pairwise

import pytest

from pagequilt.records.groups import Group, Row
from pagequilt.records.sources import Pin, Source
from pagequilt_composer.groups import adding
from tests.api.town import refusal
from tests.groups.shop import IN_STOCK, about, book, examples, followed_urls, settled, shelve, texts
from tests.support.site import Answer
from tests.support.waiting import eventually

pytestmark = pytest.mark.usefixtures("quick_finder")


def slowly(html):
    return lambda _: time.sleep(0.3) or Answer(html)


async def test_a_preview_tells_the_truth_of_each_page_and_is_then_followed(quilt, site):
    dune, price, stock = await examples(quilt, site)
    emma, walden = shelve(site, "Emma"), shelve(site, "Walden")
    own_walden = await quilt.add_source(f"{walden}?utm_source=mail")
    own_price = await quilt.pin(own_walden, ".price")
    pasted = (
        f"\ufeff- {emma}\r\n2. Walden <{walden}>\r\n\r\nmy wish list\r\n{emma}#reviews\r\n"
        f"{site.publish(about(), '/about')}\r\n{site.origin}/gone\r\n"
        f"{site.redirect('/old', '/Dune')}\r\n{site.origin}/Dune"
    )
    before = await followed_urls(quilt)

    draft = {"components": [price, stock], "addresses": pasted, "preview": True}
    group = await quilt.post("/v1/groups", draft)
    path, rows = f"/v1/groups/{group['id']}", await settled(quilt, group)

    assert [column["title"] for column in group["columns"]] == ["Price", "Stock"]
    assert [each["line"] for each in group["skipped"]] == [4, 5, 9]
    listed = (await quilt.get(path))["rows"]
    states = ["current", "found", "found", "absent", "stale", "duplicate"]
    assert [row["state"] for row in listed] == states
    assert listed[1]["name"] == "Emma" and "404" in listed[4]["notice"]
    assert texts(rows)["Emma"] == ["£108.50", IN_STOCK]
    assert (await quilt.get(path))["preview"] == {"total": 5, "pending": 0, "found": 2}
    assert await followed_urls(quilt) == before
    assert await quilt.runtime.store.count(Pin) == 3

    await quilt.post(f"{path}/follow", {"found_only": True})
    rows = await settled(quilt, group)

    assert {name: row["state"] for name, row in rows.items()} == dict.fromkeys(
        ["Dune", "Emma", "Walden"], "current"
    )
    assert await followed_urls(quilt) == sorted([*before, emma])
    assert await quilt.runtime.store.count(Source) == 3 and len(site.requests_for("/Emma")) == 1
    assert rows["Dune"]["source_id"] == dune
    assert rows["Walden"]["cells"][0]["component_id"] == own_price
    component = await quilt.component(rows["Emma"]["cells"][0]["component_id"])
    assert (component["description"], component["title"]) == ("the price of Emma", "Emma: Price")
    by_price = await quilt.get(path, sort=group["columns"][0]["id"], descending=True)
    assert [row["name"] for row in by_price["rows"]] == ["Emma", "Dune", "Walden"]
    assert all(row["changed_at"] is None for row in rows.values())

    # Another book takes over Emma's address. Its price is not Emma's.
    site.publish(book("Persuasion", "£1.00"), "/Emma")
    await quilt.refresh(rows["Emma"]["source_id"])
    lost = (await settled(quilt, group))["Emma"]
    assert lost["state"] == "missing"
    assert [lost["cells"][0][name] for name in ("text", "value", "rank")] == ["£108.50", None, None]


@pytest.mark.settings(max_sources=3, max_components=5)
async def test_quotas_and_bad_lists_are_named_before_anything_is_made(quilt, site, invite):
    user = await invite("reader")
    _, price, stock = await examples(user, site)
    urls = [shelve(site, name) for name in ("Emma", "Ulysses", "Walden")]

    async def refused(status, **draft):
        return refusal(await user.api.post("/v1/groups", json=draft), status)

    told = await refused(403, components=[price], addresses=urls, preview=True)
    assert "3 more sources" in told and "at most 3" in told and "room for 2" in told
    assert "4 more components" in await refused(403, components=[price, stock], addresses=urls[:2])
    assert "no web address" in await refused(422, components=[price], addresses="just words")
    assert "no such crawl" in await refused(422, components=[price], crawl_id="nothing")
    assert [await quilt.runtime.store.count(kind) for kind in (Group, Row, Source)] == [0, 0, 1]
    assert site.requests_for("/Emma") == []


@pytest.mark.long
async def test_a_preview_leaves_nothing_when_it_is_dropped_or_forgotten(quilt, site, monkeypatch):
    _, price, _ = await examples(quilt, site)
    draft = {"components": [price], "addresses": shelve(site, "Emma"), "preview": True}
    first, second = [await quilt.post("/v1/groups", draft) for _ in range(2)]
    await settled(quilt, first)
    await quilt.call("DELETE", f"/v1/groups/{first['id']}/preview")
    assert texts(await settled(quilt, second))["Emma"] == ["£108.50"]

    # The user adds the page by itself while the preview is open.
    own = await quilt.add_source(draft["addresses"])
    await quilt.post(f"/v1/groups/{second['id']}/follow")
    assert (await settled(quilt, second))["Emma"]["source_id"] == own

    # What is followed before it has been read is left out as soon as that is known.
    hurried = {"addresses": site.publish(slowly(about()), "/about"), "preview": True}
    await quilt.post(f"/v1/groups/{second['id']}/rows", hurried)
    await quilt.post(f"/v1/groups/{second['id']}/follow", {"found_only": True})
    assert list(await settled(quilt, second)) == ["Dune", "Emma"]

    monkeypatch.setattr(adding, "PREVIEW_SECONDS", 0.5)
    await quilt.post("/v1/groups", draft | {"addresses": shelve(site, "Ulysses")})
    store = quilt.runtime.store

    async def has_gone():
        return [await store.count(kind) for kind in (Group, Row, Source)] == [1, 2, 2]

    await eventually(has_gone)


@pytest.mark.long
@pytest.mark.settings(host_delay=1)
async def test_a_long_preview_keeps_the_pace_and_holds_nobody_up(quilt, site, other_site, invite):
    busy, other = await invite("busy"), await invite("other")
    _, price, _ = await examples(busy, site)
    addresses = [site.publish(book(f"Volume {n}", "£5.00"), f"/volume/{n}") for n in range(199)]
    draft = {"components": [price], "addresses": addresses, "preview": True}
    group = await busy.post("/v1/groups", draft)

    def asked():
        return [each.at for each in site.requests if each.path.startswith("/volume/")]

    await eventually(lambda: len(asked()) >= 3)
    before = len(asked())
    for each in (site, other_site):
        await other.add_source(shelve(each, "Emma"))

    assert len(asked()) - before <= 6
    assert min(later - earlier for earlier, later in pairwise(asked())) > 0.9
    progress = (await busy.get(f"/v1/groups/{group['id']}"))["preview"]
    assert progress["total"] == 199 and progress["found"] >= 2 and progress["pending"] > 150
