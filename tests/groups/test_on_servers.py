"""A group and a crawl's table, on MongoDB and RabbitMQ."""

import json

import pytest

from tests.crawling.test_api import finished
from tests.crawling.test_tables import FIELDS, PRICES, counts, publish_shop, run_again
from tests.groups.shop import settled, texts
from tests.support.quilt import quilt_in_process
from tests.support.waiting import eventually


@pytest.fixture
async def quilt(server_environment):
    async with quilt_in_process(server_environment) as quilt:
        yield quilt


@pytest.mark.long
async def test_a_crawl_gives_a_table_and_a_group_that_both_tell_of_a_change(quilt, site):
    publish_shop(site, PRICES)
    crawl = await finished(quilt, site.url, like=f"{site.origin}/Dune", fields=FIELDS)
    price = await quilt.pin(await quilt.add_source(f"{site.origin}/Dune"), ".price")
    draft = {"components": [price], "crawl_id": crawl.rpartition("/")[2], "preview": True}
    group = await quilt.post("/v1/groups", draft)
    await quilt.post(f"/v1/groups/{group['id']}/follow")
    assert texts(await settled(quilt, group)) == {n: [f"£{p:.2f}"] for n, p in PRICES.items()}
    cheap = {"threshold": {"direction": "below", "value": 20}}
    alert = {"url": site.publish("", "/hook"), "group_id": group["id"], "conditions": cheap}
    await quilt.post("/v1/subscriptions", alert)

    publish_shop(site, {"Dune": 19.99, "Emma": 8.99, "Ulysses": 12, "Kim": 3})
    site.publish("", "/Walden", status=404)
    await quilt.post(f"/v1/groups/{group['id']}/refresh")
    _, run = await run_again(quilt, crawl)

    assert counts(run) == {"added": 1, "removed": 1, "changed": 1}
    (sent,) = await eventually(lambda: site.requests_for("/hook"), "the alert")
    assert json.loads(sent.body)["data"]["title"] == "Ulysses: Price"
    await quilt.call("DELETE", f"/v1/groups/{group['id']}")
    assert len((await quilt.get("/v1/sources"))["items"]) == 1
