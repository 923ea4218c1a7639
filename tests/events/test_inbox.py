"""The Changes inbox: one user's events over all sources."""

import asyncio
import json

from hypothesis import given
from hypothesis import strategies as st

from pagequilt.messages.events import EventData, new_event
from pagequilt.records.inbox import Mark, ReadMarks, logged_event
from pagequilt.records.sources import Pin
from pagequilt_composer.history import read_marks
from tests.events.blocks import listing
from tests.events.subscribers import follow


async def headlines(user, **filters):
    """One at a time, so that paging is tried under each filter."""
    found = []
    while True:
        part = await user.get("/v1/changes", limit=1, **filters)
        found += [each["news"]["summary"] for each in part["items"]]
        if not (after := part["next"]):
            return found
        filters["after"] = after


async def test_changes_are_listed_filtered_searched_and_marked(quilt, site, invite):
    ada, bob = await invite("ada"), await invite("bob")
    news = await follow(ada, site, listing("a"), "/news")
    price = await follow(ada, site, "<p>Kettle</p><p>£19.99</p>", "/kettle")
    other = await follow(bob, site, listing("a"), "/other")
    await news.becomes(listing("Crème", "a"))
    await price.becomes("<p>Kettle</p><p>£14.99</p>")
    await other.becomes(listing("Crème", "a"))
    await news.becomes(None)
    lost, cheaper, added = await headlines(ada)
    listed = await ada.get("/v1/changes")
    events = listed["items"]
    page = await ada.post("/v1/pages", {"components": [price.id]})

    assert (lost, added) == ("No longer found", "“Story Crème” added") and "£14.99" in cheaper
    assert events[1].items() >= (await ada.events(price.source))[0].items()
    for filters, expected in [
        ({"q": "CREME stor"}, [added]),
        ({"q": "kettle 19.99"}, [cheaper]),
        ({"q": "kettle crème"}, []),
        ({"q": "%\0"}, []),
        ({"type": "component.missing"}, [lost]),
        ({"source_id": news.source}, [lost, added]),
        ({"component_id": price.id}, [cheaper]),
        ({"page_id": page["id"]}, [cheaper]),
        ({"since": events[1]["time"]}, [lost, cheaper]),
        ({"before": events[1]["time"]}, [added]),
    ]:
        assert await headlines(ada, **filters) == expected, filters
    assert (await bob.api.get("/v1/changes", params={"source_id": news.source})).status_code == 404

    assert listed["unread"] == 3
    assert (await bob.post("/v1/changes/read", {"ids": [events[0]["id"]]}))["unread"] == 1
    assert (await ada.post("/v1/changes/read", {"ids": [events[1]["id"]]}))["unread"] == 2
    assert await headlines(ada, unread=True) == [lost, added]

    async with ada.api.stream("GET", "/v1/changes/live") as stream, asyncio.timeout(10):
        counts = (json.loads(ln[5:]) async for ln in stream.aiter_lines() if ln.startswith("data:"))
        assert (await anext(counts))["unread"] == 2
        await news.becomes(listing("Crème", "a"))
        assert (await anext(counts))["unread"] == 3
        await ada.post("/v1/changes/read", {"until": listed["until"]})
        assert (await anext(counts))["unread"] == 1
    await ada.post("/v1/changes/unread", {"ids": [events[2]["id"]]})
    assert await headlines(ada, unread=True) == ["Found again", added]

    await ada.call("DELETE", f"/v1/sources/{news.source}")
    assert await headlines(ada) == [cheaper]
    await quilt.call("DELETE", f"/v1/users/{ada.id}")
    assert await quilt.runtime.store.get(ReadMarks, ada.id) is None


def event_at(seq, fetched, logged):
    blank = dict.fromkeys(("url", "title", "text", "clip", "previous_clip", "reason"), "")
    data = EventData(seq=seq, source_id="s", snapshot=1, confidence=1, change=None, **blank)
    return logged_event(new_event("component.updated", "s-c", fetched, data), "admin", logged)


async def test_a_page_that_is_read_late_is_in_its_place_and_unread(quilt):
    store = quilt.runtime.store
    await store.put(Pin(id="s-c", source_id="s", owner_id="admin", created_at=0, selector="p"))
    await store.put(event_at(2, fetched=20, logged=21))
    await quilt.post("/v1/changes/read", {"until": 1e12})
    await store.put(event_at(1, fetched=10, logged=30))

    items = (await quilt.get("/v1/changes"))["items"]

    assert [(each["data"]["seq"], each["unread"]) for each in items] == [(2, False), (1, True)]


async def test_many_unread_are_listed_with_an_old_one_that_was_kept_unread(quilt):
    store = quilt.runtime.store
    await store.put(Pin(id="s-c", source_id="s", owner_id="admin", created_at=0, selector="p"))
    events = await store.put_many([event_at(n, n, n) for n in range(1, 301)])
    await quilt.post("/v1/changes/read", {"until": 50})
    await quilt.post("/v1/changes/read", {"ids": [events[-1].id]})
    await quilt.post("/v1/changes/unread", {"ids": [events[0].id]})

    listed = await quilt.get("/v1/changes", unread=True, limit=1000)

    assert [each["data"]["seq"] for each in listed["items"]] == [*range(299, 50, -1), 1]
    assert listed["unread"] == 250


async def test_reading_one_by_one_does_not_pile_up_marks(runtime):
    store = runtime.store
    events = await store.put_many([event_at(n, n, n) for n in range(1, 1201)])
    for start in range(1, 1200, 100):  # all but the oldest
        ids = [each.id for each in events[start : start + 100]]
        await read_marks.mark(store, "admin", ids, is_read=True)

    marks = await read_marks.load_marks(store, "admin")

    assert read_marks.unread_among(marks, events) == {events[0].id}
    assert await read_marks.count_unread(store, marks) == 1 and len(marks.exceptions) < 500


@given(st.lists(st.tuples(st.integers(1, 6), st.booleans()), max_size=12), st.integers(0, 7))
def test_tidying_keeps_each_mark_and_needs_no_more_exceptions(drawn, until):
    events = [event_at(n, 0, at) for n, (at, _) in enumerate(drawn)]
    arrivals = [Mark(each.id, each.logged_at) for each in events]
    excepted = [mark for mark, (_, is_excepted) in zip(arrivals, drawn, strict=True) if is_excepted]
    marks = ReadMarks(id="admin", read_until=until, exceptions=excepted)

    tidy = read_marks.tidied(marks, arrivals)

    assert read_marks.unread_among(tidy, events) == read_marks.unread_among(marks, events)
    assert len(tidy.exceptions) <= len(excepted)
