import json
import threading
import time
from dataclasses import replace

import pytest
from cloudevents.core.bindings.http import HTTPMessage, from_http_event
from standardwebhooks import Webhook, WebhookVerificationError

from pagequilt.records.subscriptions import Delivery, DeliveryCursor, Feed, Subscription
from pagequilt_composer.delivery.housekeeping import tidy
from tests.events.blocks import listing
from tests.events.subscribers import Receiver, follow, subscribe, until
from tests.support.replicas import another_composer
from tests.support.waiting import eventually

pytestmark = pytest.mark.settings(delivery_retry_seconds=0.02)


async def test_webhooks_are_signed_cloudevents_from_the_subscription_on(quilt, news, receiver):
    await news.becomes(listing(*"BA"))
    path, secret = await subscribe(quilt, receiver, authorization="Bearer hush")

    await news.becomes(listing(*"CBA"))
    await receiver.has_taken(1)

    (request,) = receiver.requests
    verified = Webhook(secret).verify(request.body, request.headers)
    assert [verified] == await quilt.events(news.source, after=1)
    event = from_http_event(HTTPMessage(request.headers, request.body))
    assert event.get_id() == request.headers["webhook-id"]
    assert [item["title"] for item in event.get_data()["change"]["added"]] == ["Story C"]
    assert request.headers["authorization"] == "Bearer hush"
    with pytest.raises(WebhookVerificationError):
        Webhook(secret).verify(request.body + b" ", request.headers)
    shown = json.dumps([await quilt.get(path), await quilt.get("/v1/subscriptions")])
    assert secret not in shown
    assert "hush" not in shown


async def test_a_test_event_is_signed_by_the_old_secret_and_the_new(quilt, receiver):
    path, old = await subscribe(quilt, receiver)
    new = (await quilt.post(f"{path}/secret"))["secret"]

    assert (await quilt.post(f"{path}/test"))["succeeded"]

    (request,) = receiver.requests
    assert old != new
    for secret in (old, new):
        assert Webhook(secret).verify(request.body, request.headers)["type"] == "subscription.test"


async def test_failures_are_retried_in_order_and_logged(quilt, news, receiver):
    receiver.status = 503
    path, _ = await subscribe(quilt, receiver)
    await news.becomes(listing("C"), listing("D"))
    await until(quilt, path, state="failing", waiting=2)

    receiver.status = 200
    await quilt.post(f"{path}/retry")

    await until(quilt, path, state="active", waiting=0)
    assert receiver.numbers == [1, 2]
    failed = (await quilt.get(f"{path}/deliveries", succeeded=False))["items"]
    assert {(each["seq"], each["status"]) for each in failed} == {(1, 503)}
    assert "Said the receiver" in failed[0]["detail"]


@pytest.mark.parametrize("wait", ["900", "Fri, 31 Dec 2100 23:59:59 GMT"])
async def test_retry_after_is_heeded_and_a_refused_event_can_be_skipped(
    quilt, news, receiver, wait
):
    receiver.status = lambda event: 429 if event["data"]["seq"] == 1 else 200
    receiver.headers = {"Retry-After": wait}
    path, _ = await subscribe(quilt, receiver)
    await news.becomes(listing("C"), listing("D"))
    failing = await until(quilt, path, state="failing", waiting=2)
    (cursor,) = await quilt.runtime.store.find(DeliveryCursor)
    assert cursor.due > time.time() + 600

    await quilt.post(f"{path}/deliveries/{failing['last_delivery']['id']}/skip")

    await until(quilt, path, state="active", waiting=0)
    assert receiver.numbers == [2]


@pytest.mark.parametrize(
    "status", [410, pytest.param(500, marks=pytest.mark.settings(delivery_patience_hours=1e-5))]
)
async def test_a_hopeless_subscription_pauses_and_loses_nothing(quilt, news, receiver, status):
    receiver.status = status
    path, _ = await subscribe(quilt, receiver)
    await news.becomes(listing("C"))
    assert str(status) in (await until(quilt, path, state="paused"))["problem"]
    await news.becomes(listing("D"))

    receiver.status = 200
    await quilt.call("PATCH", path, {"paused": False})

    await until(quilt, path, state="active", waiting=0, problem=None)
    await receiver.has_taken(2)
    assert receiver.numbers == [1, 2]


async def test_one_event_or_the_log_from_a_place_is_replayed(quilt, news, receiver):
    await news.becomes(listing("C"), listing("D"))
    path, _ = await subscribe(quilt, receiver)

    await quilt.post(f"{path}/replay", {"source_id": news.source, "after": 0})
    last = (await until(quilt, path, waiting=0))["last_delivery"]
    again = await quilt.post(f"{path}/deliveries/{last['id']}/replay")

    assert (again["trigger"], again["succeeded"]) == ("replay", True)
    assert receiver.numbers == [1, 2, 2]


@pytest.mark.settings(delivery_timeout=200)
async def test_a_receiver_that_never_answers_delays_nobody(quilt, site, receiver):
    release = threading.Event()
    dead = Receiver(site, "/dead")
    dead.status = lambda _: release.wait(200) and 200
    await subscribe(quilt, dead)
    await subscribe(quilt, receiver)
    try:
        for number in range(6):
            block = await follow(quilt, site, listing("A"), f"/{number}")
            await block.becomes(listing("B"), listing("C"))

        await receiver.has_taken(12)
        assert not dead.taken
    finally:
        release.set()


async def test_replicas_share_the_work_in_order_and_take_over_a_dead_ones_lease(
    quilt, news, receiver, environment
):
    path, _ = await subscribe(quilt, receiver)
    await news.becomes(listing("first"))
    await receiver.has_taken(1)
    await until(quilt, path, waiting=0)
    (cursor,) = await quilt.runtime.store.find(DeliveryCursor)
    await quilt.runtime.store.put(cursor.but(holder="dead", due=time.time() + 1000))

    async with another_composer(quilt, environment):
        await news.becomes(*map(listing, range(5)))
        await until(quilt, path, waiting=5)
        assert receiver.numbers == [1]
        await quilt.runtime.store.update(
            DeliveryCursor, cursor.id, lambda c: c.but(due=time.time())
        )
        await news.becomes(*map(listing, range(5)))
        await receiver.has_taken(11)

    assert receiver.numbers == list(range(1, 12))


@pytest.mark.settings(allow_networks="127.0.0.1/32")
async def test_webhooks_pass_the_guard_and_follow_no_redirect(quilt, site, receiver):
    refused = await quilt.api.post("/v1/subscriptions", json={"url": receiver.url})
    assert refused.status_code == 422
    assert "PAGEQUILT_ALLOW_NETWORKS" in refused.text

    created = await quilt.post("/v1/subscriptions", {"url": site.redirect("/", receiver.url, 307)})
    path = f"/v1/subscriptions/{created['id']}"
    assert "Redirects" in (await quilt.post(f"{path}/test"))["detail"]

    # As when a name comes to stand for another address.
    await quilt.runtime.store.update(Subscription, created["id"], lambda s: s.but(url=receiver.url))
    assert "not contacted" in (await quilt.post(f"{path}/test"))["detail"]
    assert not receiver.requests


async def test_a_subscription_hears_only_of_its_scope(quilt, site, other_site, news):
    other = await follow(quilt, site, listing("X"), "/other")
    page = await quilt.post("/v1/pages", {"title": "Mine", "components": [other.id]})
    scopes = [{"source_id": news.source}, {"component_id": other.id}, {"page_id": page["id"]}]
    receivers = [Receiver(other_site, f"/{number}") for number in range(3)]
    paths = [(await subscribe(quilt, r, **s))[0] for r, s in zip(receivers, scopes, strict=True)]

    await news.becomes(listing("C"))
    await other.becomes(listing("Y"))
    for receiver, path in zip(receivers, paths, strict=True):
        await receiver.has_taken(1)
        await until(quilt, path, waiting=0)
    assert [[e["subject"] for e in r.taken] for r in receivers] == [[news.id], *[[other.id]] * 2]

    await quilt.call("PATCH", paths[0], {"source_id": other.source})
    await other.becomes(listing("Z"))
    await receivers[0].has_taken(2)
    assert receivers[0].numbers == [1, 2]


def price(text):
    return f"<p>Phone 15 <b>{text}</b></p>"


MANY = [f"n{number}" for number in range(80)]
BELOW = {"threshold": {"direction": "below", "value": 1300}}


@pytest.mark.parametrize(
    ("conditions", "versions", "wanted"),
    [
        ({"types": ["component.missing"]}, [listing("A"), listing("B"), None], [2]),
        ({"new_items_only": True}, [listing(*"AB"), listing(*"BA"), listing(*"CBA")], [2]),
        (
            {"contains": "STORY  c"},
            [listing(*"AB"), listing(*"CAB"), listing(*"ABC"), listing(*"DABC"), listing("Cc")],
            [1, 4],
        ),
        ({"contains": "n79", "new_items_only": True}, [listing("A"), listing(*MANY)], [1]),
        (
            BELOW,
            [*map(price, ["1.399,00 €", "1.299,00 €", "1.199,00 €", "$1,350.00", "$1,299.00"])],
            [1, 4],
        ),
        (BELOW | {"types": ["component.missing"]}, [price("$2,000"), price("$5"), None], [2]),
    ],
)
async def test_conditions_choose_events(quilt, site, receiver, conditions, versions, wanted):
    block = await follow(quilt, site, versions[0])
    await subscribe(quilt, receiver, conditions=conditions)

    await block.becomes(*versions[1:])

    await eventually(lambda: receiver.numbers[-1:] == wanted[-1:], "the last event")
    assert receiver.numbers == wanted


async def test_only_the_owner_reaches_a_subscription_a_feed_or_a_history(
    quilt, news, receiver, invite
):
    path, _ = await subscribe(quilt, receiver)
    feed = f"/v1/feeds/{(await quilt.post('/v1/feeds', {'component_id': news.id}))['id']}"
    delivery = (await quilt.post(f"{path}/test"))["id"]
    other = await invite("other", is_admin=True)
    own, _ = await subscribe(other, Receiver(news.site, "/theirs"))
    place = {"source_id": news.source, "after": 0}

    attempts = [
        *((method, each, {}) for method in ("GET", "PATCH", "DELETE") for each in (path, feed)),
        *(("POST", f"{path}/{each}", None) for each in ("test", "secret", "retry")),
        *(("GET", f"/v1/components/{news.id}/{each}", None) for each in ("items", "history")),
        *(
            ("GET", f"/v1/sources/{news.source}/{each}", None)
            for each in ("events", "events/stream")
        ),
        ("GET", f"{path}/deliveries", None),
        ("POST", f"{feed}/token", None),
        ("POST", f"{own}/replay", place),
        ("POST", f"{own}/deliveries/{delivery}/replay", None),
        ("PATCH", own, {"source_id": news.source}),
        ("POST", "/v1/feeds", {"component_id": news.id}),
    ]
    for method, target, body in attempts:
        assert (await other.api.request(method, target, json=body)).status_code == 404, target

    await news.becomes(listing("C"))
    await receiver.has_taken(2)
    assert not news.site.requests_for("/theirs")


async def test_what_has_lost_its_subject_or_its_age_is_deleted(quilt, news, receiver):
    store = quilt.runtime.store
    await subscribe(quilt, receiver, component_id=news.id)
    kept, _ = await subscribe(quilt, receiver)
    await quilt.post("/v1/feeds", {"component_id": news.id})
    await news.becomes(listing("C"))
    await receiver.has_taken(2)
    await until(quilt, kept, waiting=0)

    await quilt.call("DELETE", f"/v1/sources/{news.source}")
    assert len((await quilt.get("/v1/subscriptions"))["items"]) == 1
    await tidy(replace(quilt.runtime, clock=lambda: time.time() + 15 * 86400))

    counts = [await store.count(kind) for kind in (Subscription, Feed, DeliveryCursor, Delivery)]
    assert counts == [1, 0, 0, 0]
