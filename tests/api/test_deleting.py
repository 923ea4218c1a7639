"""Deleting a user, a source or a pin removes all that was theirs."""

import asyncio
import sqlite3
from contextlib import closing

import pytest

from pagequilt.blobs.clips import clips_of_component
from pagequilt.records.assets import Look
from pagequilt.records.signatures import Generation
from pagequilt.records.sources import Source
from pagequilt.records.subscriptions import Delivery
from pagequilt.records.targets import Target
from pagequilt.records.tracks import Track
from pagequilt_fetcher import retention as fetcher
from pagequilt_fetcher.assets.retention import remove_unused
from tests.support.site import document
from tests.support.traces import traces, traces_in_files
from tests.support.waiting import eventually


def statement(balance):
    news = "".join(f"<li><a href=/{n}>A long story, number {n}</a></li>" for n in range(6))
    return document(
        f"<section id=news><h2>News</h2><ul>{news}</ul></section>"
        f"<div id=account><h2>Account</h2><img src=/face.svg><p>Balance {balance}</p></div>",
        "Zanzibar bank",
        "<link rel=stylesheet href=/bank.css>",
    )


async def do_everything(user, site, hook):
    """Returns the ids of the source and the component, and the paths that others can read."""
    site.publish("h2 { color: teal; font-family: Zanzibar }", "/bank.css", content_type="text/css")
    drawing = "<svg xmlns='http://www.w3.org/2000/svg' id='Zanzibar'/>"
    site.publish(drawing, "/face.svg", content_type="image/svg+xml")
    url = site.publish(statement("Marzipan"), "/statement")
    source = await user.add_source(url, cookies="session=one")
    component = await user.pin(source, "#account")
    page = (await user.post("/v1/pages", {"title": "Money", "components": [component]}))["id"]
    scopes = [{"component_id": component}, {"page_id": page}]
    readable = [(await user.post("/v1/feeds", scope))["url"] for scope in scopes]
    readable.append((await user.post(f"/v1/pages/{page}/links"))["url"])
    for scope in (*scopes, {"source_id": source}, {}):
        await user.post("/v1/subscriptions", {"url": hook} | scope)
    await user.post("/v1/tokens", {"name": "A script"})
    site.publish(statement("Nougat"), "/statement")
    await user.refresh(source)
    store = user.runtime.store

    async def has_settled():
        return await store.count(Delivery) == 4 and all(
            [await store.count(kind) for kind in (Look, Generation)]
        )

    await eventually(has_settled)
    return source, component, readable


async def nothing_is_left(runtime, *words, clean_up=()):
    left = []

    async def is_clean():
        for work in clean_up:
            await work(runtime)
        left[:] = await traces(runtime.store, *words)
        return not left

    try:
        await eventually(is_clean, seconds=20)
    finally:
        assert not left


@pytest.mark.parametrize("deleted", ["user", "source"])
async def test_no_trace_is_left_even_of_a_paused_source(deleted, quilt, invite, site, other_site):
    ada, store = await invite("Adalovelace"), quilt.runtime.store
    mail = {"name": "Mail", "url": "json://127.0.0.1:9/", "user_ids": [ada.id]}
    await quilt.post("/v1/notification-targets", mail)
    source, _, readable = await do_everything(ada, site, other_site.publish("", "/hook"))
    await ada.call("PATCH", f"/v1/sources/{source}", {"cookies": "session=two"})
    await ada.refresh(source)
    await ada.call("PATCH", f"/v1/sources/{source}", {"paused": True})
    targets = [target.id async for target in store.scan(Target)]
    for id in targets:  # as after a day's pause
        await store.update(Target, id, lambda target: target.but(due=None))
    words = [source, "Marzipan", "Nougat", "Zanzibar", "/statement", *targets]
    assert {each.rpartition(": ")[2] for each in await traces(store, *words)} == set(words)

    if deleted == "user":
        await ada.post("/v1/crawls", {"url": site.url + "statement", "mode": "static"})
        await quilt.call("DELETE", f"/v1/users/{ada.id}")
        words += [ada.id, "Adalovelace", "adalovelace", "Money", "/hook", "A script"]
    else:
        await ada.call("DELETE", f"/v1/sources/{source}")

    assert (await quilt.api.get(readable[0])).status_code == 404
    await nothing_is_left(quilt.runtime, "Marzipan", "Nougat")  # with no retention pass
    await nothing_is_left(quilt.runtime, *words, clean_up=[fetcher.trim, remove_unused])
    assert not await traces(quilt.runtime.revocations, *words)


async def test_a_source_deleted_while_its_offers_are_made_leaves_none(quilt, site, monkeypatch):
    store, put_blobs = quilt.runtime.store, quilt.runtime.store.put_blobs
    is_stored = asyncio.Event()

    async def after_the_deletion(blobs):
        is_index = any(key.startswith("index/") for key in blobs)
        if is_index:
            (source,) = await store.find(Source)
            await quilt.call("DELETE", f"/v1/sources/{source.id}")
            await nothing_is_left(quilt.runtime, "Marzipan")
            await eventually(lambda: has_no_track(source))
        await put_blobs(blobs)
        if is_index:
            is_stored.set()

    async def has_no_track(source):
        return await store.get(Track, source.id) is None

    monkeypatch.setattr(store, "put_blobs", after_the_deletion)
    site.publish(statement("Marzipan"))
    await quilt.post("/v1/sources", {"url": site.url})
    await is_stored.wait()

    await nothing_is_left(quilt.runtime, "Marzipan")


async def test_deleted_records_are_wiped_from_the_file(runtime, tmp_path):
    await runtime.store.put_blobs({"clip/a": b"Marzipan" * 50_000})
    await runtime.store.scrub()
    await runtime.store.delete_blobs("clip/a")
    with closing(sqlite3.connect(tmp_path / "data" / "store.sqlite")) as db:
        db.execute("PRAGMA wal_checkpoint(TRUNCATE)")  # as stopping the server does

    assert not traces_in_files(tmp_path / "data", "Marzipan")


async def test_one_users_deletion_leaves_a_shared_fetch_to_the_other(quilt, invite, site):
    ada = await invite("Ada")
    site.publish(statement("Marzipan"))
    theirs, mine = await ada.add_source(site.url), await quilt.add_source(site.url)
    component = await quilt.pin(mine, "#account")

    await ada.call("DELETE", f"/v1/sources/{theirs}")
    for _ in range(2):
        await fetcher.trim(quilt.runtime)

    site.publish(statement("Nougat"))
    await quilt.refresh(mine)
    assert "Nougat" in await quilt.text_of(component)
    assert len(await quilt.events(mine)) == 1


@pytest.mark.parametrize("passes", [0, 1, 2])
async def test_an_address_can_be_followed_again_at_any_stage_of_its_removal(passes, quilt, site):
    site.publish(statement("Marzipan"))
    await quilt.call("DELETE", f"/v1/sources/{await quilt.add_source(site.url)}")
    await nothing_is_left(quilt.runtime, "Marzipan")
    for _ in range(passes):
        await fetcher.trim(quilt.runtime)

    source = await quilt.add_source(site.url)
    await fetcher.trim(quilt.runtime)

    assert "Marzipan" in await quilt.text_of(await quilt.pin(source, "#account"))


async def test_a_block_picked_again_brings_back_no_alert_feed_or_history(quilt, site, other_site):
    store = quilt.runtime.store
    source, component, (feed, *_) = await do_everything(
        quilt, site, other_site.publish("", "/hook")
    )
    await quilt.get(f"/v1/sources/{source}/components")  # so that the page index is up to date

    async def old_clips():
        # A block that is pinned before its page is indexed is also offered under another id.
        own = f"blobs/{clips_of_component(component)}"
        return [each for each in await traces(store, "Marzipan") if each.startswith(own)]

    async def only_the_offer_is_left():
        places = {each.partition("/")[0] for each in await traces(store, component)}
        places &= {"events", "samples", "signatures", "tracks", "pages"}
        return not places and not await old_clips()

    assert await old_clips()
    await quilt.call("DELETE", f"/v1/components/{component}")

    await eventually(only_the_offer_is_left)
    again = await quilt.pin(source, "#account")
    assert (await quilt.api.get(feed)).status_code == 404
    for kind in ("feeds", "subscriptions"):
        assert not any(each["component_id"] for each in (await quilt.get(f"/v1/{kind}"))["items"])
    assert len((await quilt.get(f"/v1/components/{again}/history"))["items"]) == 1
    site.publish(statement("Fudge"), "/statement")
    await quilt.refresh(source)
    assert [event["data"]["seq"] for event in await quilt.events(source)] == [2]
