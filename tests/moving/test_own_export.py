from tests.api.town import page_with, refusal, town
from tests.events.subscribers import Receiver
from tests.support.waiting import eventually

BELOW = {"threshold": {"direction": "below", "value": 5}}


async def items(client, what):
    return (await client.get(f"/v1/{what}"))["items"]


async def test_alerts_and_feeds_move_and_no_later_export_doubles_them(
    quilt, site, other_site, invite
):
    source, (weather,), page = await page_with(quilt, site, "#weather")
    receiver = Receiver(other_site)
    hook = await quilt.post("/v1/subscriptions", {"url": receiver.url, "component_id": weather})
    guarded = {"name": "Guarded", "url": receiver.url, "authorization": "Bearer hush"}
    await quilt.post("/v1/subscriptions", guarded | {"source_id": source})
    for name, is_shared in (("Phone", True), ("Pager", False)):
        draft = {"name": name, "url": f"json://127.0.0.1:1/{name}", "for_everyone": is_shared}
        target = await quilt.post("/v1/notification-targets", draft)
        alert = {"name": name, "target_id": target["id"], "page_id": page, "conditions": BELOW}
        await quilt.post("/v1/subscriptions", alert)
    feed = await quilt.post("/v1/feeds", {"page_id": page, "name": "Mornings"})
    exported = await quilt.get("/v1/export")
    for secret in ("hush", hook["secret"], feed["url"].rpartition(".")[2], "json://"):
        assert secret not in str(exported)
    exported["alerts"][2]["target_id"] = "of another installation"

    ada = await invite("ada")
    imported = await ada.post("/v1/import", exported)
    assert imported["added"] == {"sources": 1, "components": 1, "pages": 1, "alerts": 4, "feeds": 1}
    alerts = {each["name"]: each for each in await items(ada, "subscriptions")}
    assert [name for name, each in alerts.items() if each["paused"]] == ["Guarded", "Pager"]
    assert "Pager is not here" in " ".join(imported["notes"])
    (own_page,), (own_feed,) = await items(ada, "pages"), await items(ada, "feeds")
    assert alerts["Phone"]["page_id"] == own_feed["page_id"] == own_page["id"]
    assert alerts["Phone"]["conditions"]["threshold"]["value"] == 5

    own_weather = imported["components"][weather]
    await eventually(lambda: ada.text_of(own_weather))
    site.publish(town("Snow"))
    await ada.refresh(*imported["sources"])
    await receiver.has_taken(1)
    assert [event["subject"] for event in receiver.taken] == [own_weather]

    await quilt.call("PATCH", f"/v1/sources/{source}", {"url": site.publish(town(), "/moved")})
    await quilt.call("PATCH", f"/v1/pages/{page}", {"title": "Dawn"})
    await quilt.call("PATCH", f"/v1/feeds/{feed['id']}", {"name": "Dawns"})
    await quilt.call("PATCH", f"/v1/subscriptions/{hook['id']}", {"name": "Renamed"})
    for giver in (quilt, ada):
        later = await giver.get("/v1/export")
        for taker in (ada, quilt):
            assert not any((await taker.post("/v1/import", later))["added"].values())


async def test_an_imported_webhook_gets_nothing_about_other_sources(quilt, site):
    await quilt.add_source(site.publish(town()))
    await quilt.post("/v1/import", {"version": 1, "alerts": [{"url": site.url}]})

    (alert,) = await items(quilt, "subscriptions")
    assert (alert["paused"], "other sources" in alert["problem"]) == (True, True)
    stray = {"version": 1, "alerts": [{"url": site.url, "source_id": "theirs"}]}
    assert "Alert 1" in refusal(await quilt.api.post("/v1/import", json=stray), 422)
    assert "not a file that" in refusal(await quilt.api.post("/v1/import", json={"a": 1}), 422)
