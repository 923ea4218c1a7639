"""A small site for the API's tests, and a reader of event streams."""

import asyncio
import json
from contextlib import asynccontextmanager

from tests.support.site import document
from tests.support.waiting import PATIENCE_SECONDS

STORIES = ("Bridge reopens after repairs", "Library extends its hours", "Market moves to the quay")


def town(forecast="Sun", stories=STORIES):
    links = "".join(f"<li><a href='/news/{s.split()[0]}'>{s}</a></li>" for s in stories)
    weather = (
        f"<section id=weather class=box><h2>Forecast</h2><p>{forecast} over the harbour today, "
        "with a light wind from the west and a calm sea until the evening.</p></section>"
    )
    return document(
        "<header><h1>Harbour Town</h1><p>The paper of the town since the first ferry</p></header>"
        f"<main><section id=news><h2>Headlines</h2><ul>{links}</ul></section>"
        f"{weather if forecast else ''}"
        "<table id=tides><tr><th>Tide<th>Time<tr><td>High<td>06:10<tr><td>Low<td>12:25</table>"
        "</main><footer><p>Printed on the quay. Letters are welcome.</p></footer>",
        title="Harbour Town",
    )


async def page_with(quilt, site, *selectors):
    """Follow the town, and return the ids of the source, its components and their page."""
    source = await quilt.add_source(site.publish(town()))
    components = [await quilt.pin(source, selector) for selector in selectors]
    page = await quilt.post("/v1/pages", {"title": "Morning", "components": components})
    return source, components, page["id"]


@asynccontextmanager
async def stream_of(client, path):
    """Gives `await until(name, test)`, which returns the data of the next such event."""
    async with client.stream("GET", path) as response:
        assert response.status_code == 200
        lines = response.aiter_lines()

        async def until(wanted, test=lambda _: True):
            name = None
            async with asyncio.timeout(PATIENCE_SECONDS):
                async for line in lines:
                    field, _, value = line.partition(": ")
                    if field == "event":
                        name = value
                    elif field == "data" and name == wanted and test(json.loads(value)):
                        return json.loads(value)
            return None

        yield until


def refusal(response, status):
    """The detail of a problem that has this status."""
    assert response.status_code == status, response.text
    assert response.headers["content-type"] == "application/problem+json"
    assert response.json()["status"] == status
    return response.json()["detail"]
