"""What must be true after any faults."""

from collections import defaultdict
from itertools import pairwise

from pagequilt.blobs.compression import unpack
from pagequilt.blobs.snapshots import load_page, load_snapshot
from pagequilt.records.lessons import load_lessons
from pagequilt.records.sources import Source
from pagequilt.records.targets import Target
from pagequilt.settings import read_settings
from pagequilt_launcher.wiring import open_bus, open_store
from tests.crawling.crawls import word_for
from tests.faults.fleet import PATIENCE_SECONDS
from tests.faults.world import CRAWL_PAGES, NOTICE_EVERY, edition_in
from tests.support.waiting import eventually


async def assert_promises_kept(world, *, malformed=0):
    """End the world's work and check it. Returns the ids of all events."""
    await world.end()
    settings = read_settings(world.fleet.environment)
    async with open_store(settings) as store, open_bus(settings) as bus:
        logs = [await _assert_history(world, store, each) for each in world.followings]
        await _assert_delivered(world, logs)
        await _assert_added(world)
        crawls = await _assert_crawled(world)
        for following in world.followings:
            await _until_trained(store, following.news)
        parked = await bus.parked()
    requests = sum(_assert_paced(world, site, settings.host_delay) for site in world.paced_sites)

    assert [each.error[:9] for each in parked] == ["Malformed"] * malformed
    errors = [error for replica in world.fleet.replicas for error in replica.errors()]
    assert not (unforeseen := [e for e in errors if "Malformed message" not in e]), unforeseen[0]

    ids = {event["id"] for log in logs for event in log}
    print(
        f"{len(world.faults)} faults: {len(ids)} events, "
        f"{len(world.receiver.taken) - len(ids)} delivered again, {crawls} crawls, "
        f"{len(world.added)} sources added, {requests} paced requests"
    )
    return ids


async def _assert_history(world, store, following):
    paper = following.paper
    fetched = await _stored_editions(store, following.source)
    assert fetched == sorted(set(fetched))
    assert set(fetched) <= paper.served
    if following in world.asked:
        assert fetched == list(range(paper.edition + 1))
    else:
        # An answer is gone if its fetcher dies before storing it, and a source has one under way.
        followers = [each for each in world.scheduled if each.paper is paper]
        stored = {n for each in followers for n in await _stored_editions(store, each.source)}
        assert len(paper.served - stored) <= len(world.faults) * len(followers)

    expected = []
    for before, edition in pairwise(fetched):
        expected.append({(following.news, f"This is edition {edition}")})
        if before // NOTICE_EVERY != edition // NOTICE_EVERY:
            expected[-1].add((following.notice, f"See bulletin {edition // NOTICE_EVERY}"))
    count = sum(map(len, expected))
    path = f"/v1/sources/{following.source}/events?after={count - 1}"
    await world.until(path, lambda log: log["items"])

    log = await world.quilt.events(following.source)
    by_snapshot = defaultdict(set)
    for event in log:
        data = event["data"]
        by_snapshot[data["snapshot"]].add((event["subject"], data["text"].splitlines()[-1]))
    assert list(by_snapshot.values()) == expected
    assert [event["data"]["seq"] for event in log] == list(range(1, count + 1))
    assert {event["type"] for event in log} == {"component.updated"}
    return log


async def _stored_editions(store, source_id):
    target = await store.get(Target, (await store.get(Source, source_id)).target_id)
    editions = []
    for number in range(1, target.snapshots + 1):
        page = await load_page(store, await load_snapshot(store, target, number))
        editions.append(edition_in(unpack(page.packed).decode()))
    return editions


async def _assert_delivered(world, logs):
    ids = {event["id"] for log in logs for event in log}
    taken = world.receiver.taken
    await eventually(lambda: ids <= {e["id"] for e in tuple(taken)}, "webhooks", PATIENCE_SECONDS)
    first_copies = {}
    for event in taken:
        assert first_copies.setdefault(event["id"], event) == event
    assert first_copies.keys() == ids
    for log in logs:
        assert [e for e in first_copies.values() if e["source"] == log[0]["source"]] == log


async def _assert_added(world):
    for edition, id in enumerate(world.added):
        shown = await world.until(f"/v1/components/{id}", lambda it: it["state"] != "pending")
        assert (shown["state"], edition_in(shown["text"])) == ("current", edition)


async def _assert_crawled(world):
    """Also the crawls whose acknowledgement was lost."""
    crawls = (await world.quilt.get("/v1/crawls", limit=1000))["items"]
    for crawl in crawls:
        path = f"/v1/crawls/{crawl['id']}"
        ended = await world.until(path, lambda it: it["state"] != "running")
        assert (ended["state"], ended["pages"], ended["failed"]) == ("finished", CRAWL_PAGES, 0)
        titles = [page["title"] for page in (await world.quilt.get(f"{path}/pages"))["items"]]
        assert sorted(titles) == sorted(map(word_for, range(CRAWL_PAGES)))
    return len(crawls)


async def _until_trained(store, component_id):
    async def is_trained():
        lessons = await load_lessons(store, component_id)
        return lessons.learnt and not lessons.samples

    await eventually(is_trained, "the trainer to catch up", PATIENCE_SECONDS)


def _assert_paced(world, site, least):
    requests = sorted((r for r in site.requests if r.path != "/robots.txt"), key=lambda r: r.at)
    # A process that is frozen on the point of sending cannot know it, and sends as it thaws.
    for name, thawed in world.thaws:
        late = (r for r in requests if r.at >= thawed and name in r.headers["user-agent"])
        if first := next(late, None):
            requests.remove(first)
    hasty = [(one, other) for one, other in pairwise(requests) if other.at - one.at < least]
    assert hasty == []
    return len(requests)
