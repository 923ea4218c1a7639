"""An import, the inbox, a digest and an export, on MongoDB and RabbitMQ."""

import pytest

from tests.events.subscribers import until
from tests.moving.files import old_store
from tests.moving.market import JSON, fish, lantern
from tests.moving.test_importing import changed, items, send, settled
from tests.support.mail import running_mailbox, text_of
from tests.support.quilt import quilt_in_process


@pytest.mark.long
async def test_imported_watches_reach_the_inbox_and_a_digest(server_environment, site):
    shop, market = site.publish(lantern(), "/lantern"), site.publish(fish(), "/fish", **JSON)
    file = old_store(
        {"url": shop, "title": "Lantern", "css_filter": ".price", "tag": "Shops"},
        {"url": shop, "title": "Sale", "css_filter": "#sale"},
        {"url": market, "title": "Cod", "css_filter": "json:$.fish[0].price"},
    )
    with running_mailbox() as mailbox:
        async with quilt_in_process(server_environment) as quilt:
            watches = await settled(quilt, await send(quilt, "changedetection", file))
            assert (await send(quilt, "changedetection", file))["counts"]["known"] == 3
            await until(quilt, "/v1/sources/counts", attention=1)
            await quilt.call("PUT", "/v1/mail-server", mailbox.server)
            await mailbox.confirm(quilt)
            alert = await quilt.post(
                "/v1/subscriptions", {"mail": True, "digest": {"every": "week"}}
            )
            path = f"/v1/subscriptions/{alert['id']}"

            site.publish(lantern(99), "/lantern")
            site.publish(fish(14), "/fish", **JSON)
            assert await changed(quilt, watches, "Lantern", "Cod") == {"Lantern", "Cod"}
            found = await quilt.get("/v1/changes", q="LANTERN 99", unread=True)
            (cheaper,) = found["items"]
            assert (cheaper["news"]["headline"], found["unread"]) == (
                "Lantern: $120.00 to $99.00",
                2,
            )
            assert (await quilt.post("/v1/changes/read", {"ids": [cheaper["id"]]}))["unread"] == 1

            await until(quilt, path, waiting=2)
            await quilt.post(f"{path}/retry")
            digest = text_of(await mailbox.next_mail())
            assert "$120.00 to $99.00" in digest and "12 to 14" in digest
            await until(quilt, path, waiting=0)

            await quilt.post("/v1/import", await quilt.get("/v1/export"))
            assert (len(await items(quilt, "sources")), mailbox.mails) == (2, [])
