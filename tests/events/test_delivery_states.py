"""The state that is shown for a subscription is the true one."""

import asyncio

import pytest

from tests.events.blocks import listing
from tests.events.subscribers import subscribe, until
from tests.support.site import document

pytestmark = pytest.mark.settings(delivery_retry_seconds=600)


async def test_a_retry_is_no_success_and_a_stuck_event_is_sent_once(quilt, news, receiver):
    path, _ = await subscribe(quilt, receiver)
    receiver.status = 503
    await news.becomes(listing("C"), listing("D"))
    stuck = (await until(quilt, path, state="failing", waiting=2))["last_delivery"]
    again = f"{path}/deliveries/{stuck['id']}/replay"

    assert (await quilt.post(f"{path}/retry"))["state"] == "failing"
    assert not (await quilt.post(again))["succeeded"]
    assert (await quilt.get(path))["state"] == "failing"

    await until(quilt, path, state="failing", waiting=2)
    receiver.status = 200
    _, sent = await asyncio.gather(quilt.post(f"{path}/retry"), quilt.post(again))

    await until(quilt, path, state="active", waiting=0)
    assert sent["succeeded"]
    assert receiver.numbers == [1, 2]


async def test_only_the_alerts_own_events_are_waiting(quilt, site, receiver):
    def page(tide, wind):
        return document(f"<h2>Tide</h2><p id=tide>{tide} m<h2>Wind</h2><p id=wind>{wind} knots")

    source = await quilt.add_source(site.publish(page(1, 10)))
    tide, _ = [await quilt.pin(source, each) for each in ("#tide", "#wind")]
    own, _ = await subscribe(quilt, receiver, component_id=tide, paused=True)
    all_of_them, _ = await subscribe(quilt, receiver, paused=True)

    for figures in ((2, 20), (2, 30)):
        site.publish(page(*figures))
        await quilt.refresh(source)

    await until(quilt, all_of_them, waiting=3)
    assert (await quilt.get(own))["waiting"] == 1
