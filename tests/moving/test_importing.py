import asyncio
import json
from datetime import UTC, datetime

import pytest

from pagequilt.records.imports import Import, ImportedWatch
from tests.api.town import refusal
from tests.moving.files import old_store, saved
from tests.moving.market import JSON, STORIES, fish, lantern, news, open_market
from tests.support.quilt import PAGEQUILT, inherited_environment, quilt_in_process
from tests.support.site import Answer, document
from tests.support.waiting import eventually


async def send(client, tool, content, **query):
    answer = await client.api.post(f"/v1/import/{tool}", content=content, params=query)
    assert answer.is_success, answer.text
    return answer.json()


async def items(client, what):
    return (await client.get(f"/v1/{what}"))["items"]


async def settled(client, report, *unwanted):
    """The watches by title, once none is pending and every block has been read."""

    async def are_settled():
        watches = await items(client, f"imports/{report['id']}/watches")
        if any(each["state"] in ("pending", *unwanted) for each in watches):
            return None
        for watch in watches:
            blocks = [await client.component(id) for id in watch["component_ids"]]
            if any(block["state"] == "pending" for block in blocks):
                return None
            watch["text"] = " ".join(block["text"] for block in blocks)
        return {each["title"]: each for each in watches}

    return await eventually(are_settled, "the import to settle")


async def changed(client, watches, *titles):
    """Which watches have raised an event, after a check of the sources of these."""
    events = []
    for source in {watches[title]["source_id"] for title in titles}:
        await client.refresh(source)
        events += await client.events(source)
    subjects = {event["subject"] for event in events}
    return {title for title, watch in watches.items() if subjects & set(watch["component_ids"])}


async def test_a_backup_moves_in_and_tells_of_just_what_it_watched(quilt, site):
    open_market(site)
    site.requests.clear()
    backup = saved("changedetection.zip", site)
    preview = await send(quilt, "changedetection", backup, preview=True)
    assert (preview["total"], await items(quilt, "sources"), site.requests) == (11, [], [])
    assert [need["adding"] for need in preview["needs"]] == [7, 11, 2, 3]

    report = await send(quilt, "changedetection", backup)
    watches = await settled(quilt, report)
    assert {t: w["state"] for t, w in watches.items() if w["state"] != "imported"} == {
        "Headlines": "partial",
        "Gone": "unmatched",
        "Paused": "waiting",
        "Steps": "waiting",
        "Search": "refused",
    }
    assert "hush" not in str([preview, watches, await quilt.get("/v1/export")])
    assert (watches["Low tide"]["text"], watches["Cod"]["text"]) == ("12:25", "12")
    assert site.requests_for("/members")[0].headers["x-key"] == "hush"
    pages = {page["title"]: len(page["components"]) for page in await items(quilt, "pages")}
    assert pages == {"Town": 2, "Shops": 2}

    titles = ("Whole", "Weather", "Cod", "Lantern")
    for path in ("/whole", "/news"):
        site.publish(news(views=11, updated="9:30"), path)
    site.publish(fish(served="9:30"), "/fish.json", **JSON)
    assert await changed(quilt, watches, *titles) == set()

    for path in ("/whole", "/news"):
        site.publish(news(("Ferry runs late", *STORIES), views=12), path)
    site.publish(fish(cod=14), "/fish.json", **JSON)
    site.publish(lantern(price=90), "/lantern")
    assert await changed(quilt, watches, *titles) == {"Whole", "Headlines", "Cod", "Lantern"}
    (message,) = await eventually(lambda: site.requests_for("/notify"))
    assert "90" in message.body.decode()

    again = await send(quilt, "changedetection", backup)
    assert not any(need["adding"] for need in again["needs"])
    assert (again["counts"]["known"], len(await items(quilt, "subscriptions"))) == (10, 3)


async def test_a_pick_waits_for_its_page_across_a_restart_and_an_export(environment, site):
    site.publish("Closed", "/news", status=503)
    jobs = f"name: Weather\nurl: {site.origin}/news\ntags: [Town]\nfilter: [css: '#weather']"
    async with quilt_in_process(environment) as quilt:
        report = await send(quilt, "urlwatch", jobs)
        watch = (await settled(quilt, report))["Weather"]
        assert (watch["state"], "503" in watch["reason"]) == ("waiting", True)
        exported = await quilt.get("/v1/export")
        await quilt.call("DELETE", f"/v1/sources/{watch['source_id']}")
        assert "gone" in (await settled(quilt, report, "waiting"))["Weather"]["reason"]
        (source,) = (await quilt.post("/v1/import", exported))["sources"]
        await quilt.checked(source, 1)

    async with quilt_in_process(environment) as quilt:
        report = (await items(quilt, "imports"))[0]
        site.publish(news().replace("id=weather", ""), "/news")
        await quilt.refresh(source)
        assert "names nothing" in (await settled(quilt, report, "waiting"))["Weather"]["reason"]
        site.publish(news(), "/news")
        await quilt.refresh(source)
        watch = (await settled(quilt, report, "unmatched"))["Weather"]
        assert ("Sun" in watch["text"], await quilt.events(source)) == (True, [])
        assert (await items(quilt, "pages"))[0]["components"] == watch["component_ids"]


@pytest.mark.settings(max_sources=12, max_subscriptions=2)
async def test_a_quota_is_named_first_and_many_watches_share_an_alert(
    quilt, site, invite, stranger
):
    ada, told = await invite("ada"), f"json://127.0.0.1:{site.port}/notify"
    await quilt.post(
        "/v1/notification-targets", {"name": "Phone", "url": told, "for_everyone": True}
    )
    watches = [{"url": f"{site.url}?{n}", "title": str(n), "paused": True} for n in range(13)]
    watches[0]["notification_urls"] = ["json://127.0.0.1:1/hush"]
    general = {"application": {"notification_urls": [told]}}

    too_many = old_store(*watches, **general)
    named = (await send(ada, "changedetection", too_many, preview=True))["refusal"]
    assert "13 sources" in named
    assert named in refusal(await ada.api.post("/v1/import/changedetection", content=too_many), 403)
    assert await items(ada, "sources") == await items(ada, "imports") == []

    report = await send(ada, "changedetection", old_store(*watches[:12], **general))
    assert "administrator" in report["watches"][0]["left"][0]["why"]
    assert "hush" not in str(report)
    (alert,), (page,) = await items(ada, "subscriptions"), await items(ada, "pages")
    assert (alert["page_id"], page["title"]) == (page["id"], "Alerts to Phone")
    refusal(await quilt.api.get(f"/v1/imports/{report['id']}/watches"), 404)
    refusal(await stranger.api.post("/v1/import/urls", content=site.url), 401)

    await quilt.call("DELETE", f"/v1/users/{(await ada.get('/v1/me'))['id']}")

    async def is_forgotten():
        return not any([await quilt.runtime.store.count(kind) for kind in (Import, ImportedWatch)])

    await eventually(is_forgotten)


async def test_the_command_imports_for_a_user_and_reports(
    quilt, site, environment, invite, tmp_path
):
    open_market(site)
    ada, file = await invite("ada"), tmp_path / "feeds.opml"
    outline = f'<outline text="News" xmlUrl="{site.origin}/feed.xml"/>'
    file.write_text(f'<opml><body><outline text="Town">{outline}</outline></body></opml>')
    command = await asyncio.create_subprocess_exec(
        *(*PAGEQUILT, "import", "opml", file, "--user", "ada", "--json"),
        env=inherited_environment() | environment,
        stdout=asyncio.subprocess.PIPE,
    )
    watch = json.loads((await command.communicate())[0])

    assert (command.returncode, watch["state"]) == (0, "imported")
    assert STORIES[0] in await eventually(lambda: ada.text_of(*watch["component_ids"]))
    assert await items(ada, "tokens") == []
    assert (await send(ada, "urls", f"{site.origin}/feed.xml"))["counts"]["known"] == 1


async def test_a_watch_that_follows_nothing_needs_attention(quilt, site):
    async def attention():
        found = (await quilt.get("/v1/sources", attention=True))["items"]
        return [each["attention"]["message"] for each in found]

    async def says(words):
        return words in str(await attention())

    url = site.publish(news(), "/news")
    filters = {"Weather": "#weather", "Sale": "#sale", "Gone": "#gone"}
    file = old_store(*({"url": url, "title": t, "css_filter": f} for t, f in filters.items()))
    source = (await settled(quilt, await send(quilt, "changedetection", file)))["Sale"]["source_id"]
    await eventually(lambda: says("2 imported watches follow nothing"))

    site.publish(news().replace("<footer>", "<p id=sale>Half price</p><footer>"), "/news")
    await quilt.refresh(source)
    await eventually(lambda: says("“Gone” follows nothing. The filter #gone"))

    await quilt.call("DELETE", f"/v1/sources/{source}/waiting-watches")
    assert (await send(quilt, "changedetection", file))["counts"]["known"] == 3
    assert await attention() == []


async def test_a_clock_on_a_whole_page_raises_no_event(quilt, site):
    def page(_):
        clock = f"<p>{datetime.now(UTC):%d %b %Y %H:%M:%S.%f}</p>"
        return Answer(document(f"<h1>Harbour</h1><p>The gate is {gate}</p>{clock}"))

    gate = "open"
    report = await send(quilt, "changedetection", old_store({"url": site.publish(page)}))
    watches = await settled(quilt, report)
    assert await changed(quilt, watches, "") == set()
    gate = "shut"
    assert await changed(quilt, watches, "") == {""}


async def test_a_block_that_is_picked_by_hand_gets_all_else_of_its_watch(quilt, site):
    def show(views):
        sale = f"<h2>Sale</h2><p>Half price</p><p class=views>{views} views</p><i>Ad {views}</i>"
        return site.publish(document(f"<div id=sale>{sale}</div><p id=now>£9.00</p>"))

    async def give(title, selector, **wishes):
        block = await quilt.post(f"{path}/components", {"selector": selector, **wishes})
        route = f"{path}/waiting-watches/{watches[title]['id']}/blocks"
        await quilt.post(route, {"component_ids": [block["id"]]})
        refusal(await quilt.api.post(route, json={"component_ids": [block["id"]]}), 409)
        return block["id"]

    sale = {"title": "Sale", "css_filter": "#old", "subtractive_selectors": [".views"]}
    limit = {"follow_price_changes": True, "price_change_min": 8, "in_stock_processing": "off"}
    lamp = {"title": "Lamp", "processor": "restock_diff", "restock_settings": limit}
    both = {"url": site.publish(document("<p>Closed today</p>")), "tag": "Shops"}
    file = old_store(
        both | sale | {"notification_urls": [f"json{site.origin[4:]}/told"]}, both | lamp
    )
    report = await send(quilt, "changedetection", file)
    watches = await settled(quilt, report)
    source = watches["Sale"]["source_id"]
    path = f"/v1/sources/{source}"
    assert len((await quilt.get(f"{path}/waiting-watches"))["items"]) == 2
    show(1)
    await quilt.refresh(source)

    ids = [await give("Sale", "#sale", ignore=["#sale i"]), await give("Lamp", "#now")]

    watches = await settled(quilt, report)
    assert {each["state"] for each in watches.values()} == {"imported"}
    assert (await quilt.source(source))["attention"] is None
    assert [(await quilt.component(id))["title"] for id in ids] == ["Sale", "Lamp"]
    assert [(p["title"], p["components"]) for p in await items(quilt, "pages")] == [("Shops", ids)]
    alerts = {each["name"]: each["component_id"] for each in await items(quilt, "subscriptions")}
    assert alerts == {"Sale: any change": ids[0], "Lamp: below 8": ids[1]}
    show(2)
    assert await changed(quilt, watches, "Sale") == set()
