import json
from contextlib import AsyncExitStack, asynccontextmanager

import jsonschema
from cloudevents.core.formats.json import JSONFormat

from tests.events.blocks import listing, table
from tests.events.subscribers import follow
from tests.support.quilt import Quilt, client_for
from tests.support.replicas import another_composer


@asynccontextmanager
async def stream(quilt, source, **headers):
    async def messages(response):
        fields = {}
        async for line in response.aiter_lines():
            if line:
                name, _, value = line.partition(": ")
                fields[name] = value
            elif "id" in fields:
                yield fields
                fields = {}

    path = f"/v1/sources/{source}/events/stream"
    async with quilt.api.stream("GET", path, headers=headers) as response:
        assert response.headers["content-type"].startswith("text/event-stream")
        yield messages(response)


async def test_ticking_refreshes_the_clip_and_only_changes_are_logged(quilt, site):
    status = await follow(quilt, site, "<p>Up <i>1 hour ago</i>")

    await status.becomes("<p>Up <i>2 hours ago</i>")
    assert "2 hours ago" in await quilt.text_of(status.id)
    await status.becomes("<p>Down <i>2 hours ago</i>", "<p>Up <i>2 hours ago</i>")

    events = await quilt.events(status.source)
    assert [(each["data"]["seq"], each["subject"]) for each in events] == [
        (1, status.id),
        (2, status.id),
    ]
    first = await quilt.get(f"/v1/sources/{status.source}/events", limit=1)
    assert (first["items"], first["next"]) == (events[:1], "1")


async def test_events_are_cloudevents_that_fit_the_asyncapi_document(quilt, news, stranger):
    await news.becomes(listing(*"CAB"), None, listing(*"CAB"))
    described = await stranger.get("/asyncapi.json")

    events = await quilt.events(news.source)

    assert [each["type"].split(".")[1] for each in events] == ["updated", "missing", "recovered"]
    for event in events:
        assert JSONFormat().read(None, json.dumps(event)).get_subject() == news.id
        fitting = [
            type
            for type, message in described["components"]["messages"].items()
            if jsonschema.Draft7Validator(described | message["payload"]).is_valid(event)
        ]
        assert fitting == [event["type"]]


async def test_a_stream_starts_now_and_resumes_on_another_replica(quilt, news, environment):
    await news.becomes(listing("A"))
    async with stream(quilt, news.source) as messages:
        assert (await anext(messages))["id"] == "1"
        await news.becomes(listing("B"))
        live = await anext(messages)
    await news.becomes(listing("C"), listing("D"))

    async with (
        another_composer(quilt, environment) as replica,
        stream(replica, news.source, **{"Last-Event-ID": live["id"]}) as messages,
    ):
        resumed = [await anext(messages) for _ in range(3)][1:]

    logged = await quilt.events(news.source, after=1)
    assert [json.loads(each["data"]) for each in (live, *resumed)] == logged
    assert live["event"] == "component.updated"


async def test_a_stream_ends_when_its_token_is_revoked(quilt, news):
    token = await quilt.post("/v1/tokens", {"name": "stream"})
    async with stream(quilt, news.source, Authorization=f"Bearer {token['token']}") as messages:
        await anext(messages)

        await quilt.call("DELETE", f"/v1/tokens/{token['id']}")
        await news.becomes(listing("secret"))

        assert [each async for each in messages] == []


async def test_a_stream_ends_when_its_server_stops(quilt, news, environment):
    async with client_for(environment) as api, AsyncExitStack() as stack:
        async with another_composer(quilt, environment) as replica:
            api.base_url = replica.url
            messages = await stack.enter_async_context(stream(Quilt(api), news.source))
            await anext(messages)

        assert [each async for each in messages] == []


async def test_a_table_is_served_as_data_with_its_history_and_diffs(quilt, site):
    def prices(gold):
        rows = table(["Gold", f"{gold} EUR"], *([f"Metal {name}", 1] for name in "abcdef"))
        return rows.replace("<table>", "<table><tr><th>Metal<th>Price")

    metals = await follow(quilt, site, prices(10))
    await metals.becomes(prices(11), prices(12))
    path = f"/v1/components/{metals.id}"

    items = await quilt.get(f"{path}/items", limit=1)
    newest = await quilt.get(f"{path}/history", limit=2)
    oldest = await quilt.get(f"{path}/history", after=newest["next"])
    diff = await quilt.get(f"{path}/diff", **{"from": oldest["items"][0]["clip"], "context": 1})

    assert (items["columns"], items["total"], items["next"]) == (["Metal", "Price"], 7, "1")
    assert items["items"][0]["cells"] == ["Gold", "12 EUR"]
    assert [each["seq"] for each in newest["items"] + oldest["items"]] == [2, 1, 0]
    assert oldest["next"] is None
    assert [
        (row["op"], [piece["text"] for piece in row["pieces"] if piece["changed"]], row["lines"])
        for row in diff["items"][2:]
    ] == [("removed", ["10"], 1), ("added", ["12"], 1), ("same", [], 1), ("skipped", [], 5)]
    assert (await quilt.api.get(f"{path}/diff?from=00")).status_code == 404
