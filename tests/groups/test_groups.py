"""Following picked fields on other pages, through the API."""

import json
import time
from itertools import pairwise

import pytest
from msgspec.structs import replace

from pagequilt.records.groups import Group, Row
from pagequilt.records.lessons import load_signature
from pagequilt.records.sources import Pin, Source
from pagequilt_composer.groups import adding, columns, finder
from tests.api.town import refusal, stream_of
from tests.groups.shop import about, book, examples, followed_urls, group_of, settled, shelve, texts
from tests.support.site import Answer, document
from tests.support.waiting import eventually

IN_STOCK = "In stock (25 available)"


@pytest.fixture(autouse=True)
def quick_finder(monkeypatch):
    monkeypatch.setattr(finder, "QUIET_SECONDS", 0.02)
    monkeypatch.setattr(finder, "LATER_SECONDS", 0.2)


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
    assert texts(rows)["1984"] == ["£7.50", "In stock"]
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


async def test_settings_carry_over_to_the_same_site_alone(quilt, site, other_site):
    secrets = {"cookies": "member=yes", "headers": {"X-Key": "k"}, "min_interval": 900}
    dune, price, _ = await examples(quilt, site, **secrets)
    addresses = [shelve(site, "Emma"), shelve(other_site, "Walden")]
    site.redirect("/away", shelve(other_site, "Ulysses"))
    draft = {"components": [price], "addresses": [*addresses, f"{site.origin}/away"]}

    group = await quilt.post("/v1/groups", draft)
    rows = await settled(quilt, group)

    (sent,) = site.requests_for("/Emma")
    assert (sent.headers["cookie"], sent.headers["x-key"]) == ("member=yes", "k")
    assert not any({"cookie", "x-key"} & each.headers.keys() for each in other_site.requests)
    emma, walden = [await quilt.source(rows[name]["source_id"]) for name in ("Emma", "Walden")]
    assert (emma["render"], emma["min_interval"]) == ("never", 900)
    assert (walden["render"], walden["min_interval"]) == ("auto", None)

    await quilt.call("PATCH", f"/v1/sources/{dune}", {"cookies": "member=renewed"})
    copied = await quilt.post(f"/v1/groups/{group['id']}/rows/{dune}/copy-settings")
    assert copied == {"changed": 2}
    await eventually(lambda: site.requests_for("/Emma")[-1].headers["cookie"] == "member=renewed")
    assert (await quilt.source(walden["id"]))["cookie_names"] == []


async def test_siblings_share_one_sign_in_so_that_no_account_is_locked(quilt, site):
    account = {"password": "first-password"}

    def sign_in(request):
        form = (
            "<form method=post><input name=user><input type=password name=password>"
            "<button>Sign in</button></form>"
        )
        if request.method == "GET":
            return Answer(document(form))
        if f"password={account['password']}" not in request.body.decode():
            return Answer(document(f"<p role=alert class=error>Wrong password.</p>{form}"))
        cookie = f"session={account['password']}; Path=/"
        return Answer(status=302, headers={"Location": "/Dune", "Set-Cookie": cookie})

    def for_members(name):
        def answer(request):
            if request.headers.get("cookie") != f"session={account['password']}":
                return Answer(status=302, headers={"Location": "/login"})
            return Answer(book(name, "£5.00", IN_STOCK, "<a href=/logout>Sign out</a>"))

        return site.publish(answer, f"/{name}")

    def tries():
        return sum(each.method == "POST" for each in site.requests_for("/login"))

    async def check_all(state):
        await quilt.post(f"/v1/groups/{group['id']}/refresh")
        await settled(quilt, group, lambda rows: {r["state"] for r in rows.values()} == {state})

    site.publish(sign_in, "/login")
    dune, *others = map(for_members, ("Dune", "Emma", "Ulysses", "Walden"))
    source = await quilt.add_source(dune, sign_in={"username": "ada"} | account)
    draft = {"components": [await quilt.pin(source, ".price")], "addresses": others}
    group = await quilt.post("/v1/groups", draft)
    assert texts(await settled(quilt, group))["Walden"] == ["£5.00"] and tries() == 1

    account["password"] = "second-password"
    await check_all("blocked")
    assert tries() == 2
    await quilt.call("PATCH", f"/v1/sources/{source}", {"sign_in": {"username": "ada"} | account})
    await check_all("current")
    assert tries() == 3

    await quilt.call("DELETE", f"/v1/sources/{source}")
    for row in (await settled(quilt, group)).values():
        assert (await quilt.refresh(row["source_id"]))["state"] == "ok"
    assert tries() == 4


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


@pytest.mark.long
async def test_after_an_import_secrets_are_entered_once(quilt, site, invite):
    _, price, _ = await examples(quilt, site, cookies="member=yes")
    draft = {"components": [price], "addresses": shelve(site, "Emma")}
    await settled(quilt, await quilt.post("/v1/groups", draft))
    user = await invite("reader")
    dune, _ = (await user.post("/v1/import", await quilt.get("/v1/export")))["sources"]
    (group,) = (await user.get("/v1/groups"))["items"]
    path = f"/v1/groups/{group['id']}/rows"
    added = await user.post(path, {"addresses": shelve(site, "Walden")})
    assert [row["state"] for row in added["rows"]] == ["paused"] * 3

    await user.call("PATCH", f"/v1/sources/{dune}", {"cookies": "member=moved"})
    await user.post(f"{path}/{dune}/copy-settings")

    await settled(user, group, lambda rows: {r["state"] for r in rows.values()} == {"current"})
    assert [each.headers["cookie"] for each in site.requests_for("/Walden")] == ["member=moved"]
