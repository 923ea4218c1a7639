"""Work goes on from the store when its messages are gone, and reads go on without a broker."""

import asyncio
from contextlib import contextmanager
from dataclasses import replace

import aio_pika
import pytest

from pagequilt.bus.rabbit_topology import PREFIX
from pagequilt.messages.queues import REFRESH_HTTP
from pagequilt.messages.sources import SnapshotOpened, SourceTouched
from pagequilt.records.crawls import CrawlProgress
from pagequilt.records.lessons import load_lessons
from pagequilt.records.sources import Source
from pagequilt.records.targets import Target
from pagequilt.records.tracks import Track
from pagequilt.settings import read_settings
from pagequilt_composer import service as composer
from pagequilt_composer.delivery import reconciling
from pagequilt_fetcher.checks import scheduling
from pagequilt_launcher.wiring import open_runtime
from tests.crawling.crawls import publish_tree
from tests.events.subscribers import Receiver, follow, page_with
from tests.support.quilt import client_for, free_port, quilt_in_process
from tests.support.site import document
from tests.support.waiting import eventually


@contextmanager
def losing(quilt, kind):
    """The bus confirms messages of this class, and drops them. Gives the list of them."""
    publish, lost = quilt.runtime.bus.publish, []

    async def lossy(*messages):
        lost.extend(each for each in messages if type(each).__name__ == kind)
        await publish(*(each for each in messages if type(each).__name__ != kind))

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(quilt.runtime.bus, "publish", lossy)
        yield lost


async def until_shown(quilt, component_id, text):
    async def is_shown():
        return text in (await quilt.text_of(component_id) or "")

    await eventually(is_shown, text)


async def until_announced(store):
    async def is_announced():
        marks = ((Source, "unannounced"), (Track, "unflushed"))
        return not any([await store.count(kind, {mark: True}) for kind, mark in marks])

    await eventually(is_announced)


@pytest.mark.parametrize(
    "kind", ["CheckRequested", "SnapshotStored", "SamplesStored", "EventsLogged"]
)
async def test_a_refresh_has_all_its_effects_though_the_queues_are_gone(
    environment, site, other_site, kind
):
    receiver = Receiver(other_site)
    async with quilt_in_process(environment) as quilt:
        block = await follow(quilt, site, "<p>Before</p>")
        await quilt.post("/v1/subscriptions", {"url": receiver.url})
        site.publish(page_with("<p>After</p><ul><li>and a list</ul>"))
        with losing(quilt, kind) as lost:
            await quilt.post(f"/v1/sources/{block.source}/refresh")
            await eventually(lambda: lost)
            await until_announced(quilt.runtime.store)

    async with quilt_in_process(environment) as quilt:
        await until_shown(quilt, block.id, "After")
        await eventually(lambda: receiver.taken, "the webhook")

        async def is_trained():
            return not (await load_lessons(quilt.runtime.store, block.id)).samples

        await eventually(is_trained)
    assert len(site.requests_for()) == 2


async def test_a_scheduled_check_is_made_though_its_request_is_gone(environment, site):
    async with quilt_in_process(environment) as quilt:
        block = await follow(quilt, site, "<p>Before</p>")
        site.publish(page_with("<p>After</p>"))
        with losing(quilt, "CheckRequested") as lost:
            await scheduling.request_due_checks(at(quilt.runtime, await due_of(quilt) + 1))
        assert lost

    async with quilt_in_process(environment) as quilt:
        await until_shown(quilt, block.id, "After")


async def test_a_pin_is_read_though_its_message_is_gone(environment, site):
    async with quilt_in_process(environment) as quilt:
        source = await quilt.add_source(site.publish(page_with("<p>Pinned</p>")))
        with losing(quilt, "PinsChanged") as lost:
            pin = await quilt.post(f"/v1/sources/{source}/components", {"selector": "#block"})
        assert lost

    async with quilt_in_process(environment) as quilt:
        await until_shown(quilt, pin["id"], "Pinned")


async def due_of(quilt):
    return (await quilt.runtime.store.find(Target))[0].due


def at(runtime, now):
    return replace(runtime, clock=lambda: now)


@pytest.mark.parametrize("kind", ["CrawlWoken", "CrawlFetchRequested"])
async def test_a_crawl_goes_on_after_a_restore(environment, site, kind):
    plan = {"url": publish_tree(site, 5), "mode": "static", "sitemaps": False}
    async with quilt_in_process(environment) as quilt:
        with losing(quilt, kind) as lost:
            path = f"/v1/crawls/{(await quilt.post('/v1/crawls', plan))['id']}"
            await eventually(lambda: lost)

            async def waits_for_long():
                out = await quilt.runtime.store.find(CrawlProgress)
                return all(each.batches[0].due > quilt.runtime.clock() + 300 for each in out)

            await eventually(waits_for_long)

    async with quilt_in_process(environment) as quilt:

        async def has_finished():
            return (await quilt.get(path))["state"] == "finished"

        await eventually(has_finished)
        assert (await quilt.get(path))["pages"] == 5


async def test_an_event_whose_message_is_lost_unnoticed_is_found_in_the_log(
    quilt, site, other_site, monkeypatch
):
    receiver, block = Receiver(other_site), await follow(quilt, site, "<p>Before</p>")
    await quilt.post("/v1/subscriptions", {"url": receiver.url})
    with losing(quilt, "EventsLogged") as lost:
        await block.becomes("<p>After</p>")
    assert lost
    monkeypatch.setattr(reconciling, "SETTLE_SECONDS", 0)

    await eventually(lambda: receiver.taken, "the webhook")

    await reconciling.reconcile(quilt.runtime)
    monkeypatch.delattr(reconciling, "enqueue_for_all")  # no source is looked at twice
    await reconciling.reconcile(quilt.runtime)


async def test_a_refresh_outlives_its_queue(environment, amqp_url, site):
    async with quilt_in_process(environment | {"PAGEQUILT_AMQP_URL": amqp_url}) as quilt:
        block = await follow(quilt, site, "<p>Before</p>")
        site.publish(page_with("<p>After</p>"))
        with losing(quilt, "CheckRequested"):
            await quilt.post(f"/v1/sources/{block.source}/refresh")

        async with await aio_pika.connect(amqp_url) as other:
            await (await other.channel()).queue_delete(PREFIX + REFRESH_HTTP.name)

        await until_shown(quilt, block.id, "After")


async def test_reads_are_served_while_the_broker_is_blocked_or_down(
    environment, amqp_url, rabbit_server, site
):
    environment |= {"PAGEQUILT_AMQP_URL": amqp_url}
    async with quilt_in_process(environment) as quilt:
        site.publish(document("<div id=a><h2>Weather</h2><p>Snow all day</p></div>"))
        source = await quilt.add_source(site.url)
        component = await quilt.pin(source, "#a")
        paths = ("/readyz", f"/v1/components/{component}", f"/v1/sources/{source}/snapshot/page")

        async def has_lost_the_bus():
            # The broker blocks a connection only when that publishes.
            await quilt.runtime.bus.offer(SourceTouched(source_ids=[source]))
            # The broker blocks a connection only once it publishes.
            await quilt.runtime.bus.offer(SnapshotOpened(source_id=source, snapshot=1))
            return await quilt.get("/readyz") == {"store": True, "bus": False}

        await asyncio.to_thread(rabbit_server.set_memory_alarm, True)
        try:
            await eventually(has_lost_the_bus, "the broker to block the connection")
            assert [(await quilt.api.get(path)).status_code for path in paths] == [200] * 3
        finally:
            await asyncio.to_thread(rabbit_server.set_memory_alarm, False)
        await quilt.until_ready()

    environment |= {"PAGEQUILT_AMQP_URL": f"amqp://127.0.0.1:{free_port()}"}
    async with (
        open_runtime(read_settings(environment), has_api=True) as runtime,
        composer.running(runtime),
        client_for(environment) as api,
    ):
        assert [(await api.get(path)).status_code for path in paths] == [200] * 3
