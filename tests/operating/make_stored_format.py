"""Store what today's pagequilt writes, for every later version to open.

    python -m tests.operating.make_stored_format

Run it once for each new format, and leave the files of released formats as they are.
"""

import asyncio
import json
import subprocess
import sys
import tarfile
import tempfile
import time
from dataclasses import replace
from pathlib import Path

from pagequilt.blobs.clip_packs import PACK_PREFIX
from pagequilt.durations import DAY
from pagequilt.records.assets import Look
from pagequilt.records.signatures import Generation
from pagequilt.service.retention import blobs_under
from pagequilt_launcher.upgrades.mark import FORMAT
from pagequilt_segmenter.retention import trim_history
from tests.groups.shop import group_of
from tests.support.quilt import environment_for, quilt_in_process
from tests.support.site import Answer, document, running_site
from tests.support.waiting import eventually

STORED = Path(__file__).with_name("stored")


def front_page(forecast, tide):
    news = "".join(f"<li><a href=/story>Harbour story number {n}</a></li>" for n in range(6))
    boxes = [
        f"<section id=news><h2>News</h2><ul>{news}</ul></section>",
        f"<div id=weather><h2>Weather</h2><img src=/sky.svg><p>{forecast} over the hills</p></div>",
        tide and f"<table id=tides><caption>Tides</caption><tr><td>High<td>{tide}</table>",
    ]
    return document("".join(filter(None, boxes)), "Harbour", "<link rel=stylesheet href=/a.css>")


async def use(quilt, site):
    """Do a bit of everything, and return the ids of what was made."""
    site.publish("h2 { color: teal }", "/a.css", content_type="text/css")
    site.publish(
        "<svg xmlns='http://www.w3.org/2000/svg'/>", "/sky.svg", content_type="image/svg+xml"
    )
    site.publish(document("<h1>A story</h1>"), "/story")
    site.publish(front_page("Snow", "09:15"))
    source = await quilt.add_source(site.url, cookies="session=mine")
    weather, tides = [await quilt.pin(source, selector) for selector in ("#weather", "#tides")]
    page = await quilt.post("/v1/pages", {"title": "Morning", "components": [weather, tides]})
    hook = await quilt.post(
        "/v1/subscriptions", {"url": site.publish("", "/hook"), "source_id": source}
    )
    await quilt.post("/v1/feeds", {"component_id": weather})
    for version in (front_page("Rain", "10:05"), front_page("Fog", None)):
        site.publish(version)
        await quilt.refresh(source)
    crawl = await quilt.post("/v1/crawls", {"url": site.url, "mode": "static"})

    async def has_crawled():
        return (await quilt.get(f"/v1/crawls/{crawl['id']}"))["state"] == "finished"

    await eventually(has_crawled)
    events = await quilt.events(source)
    await eventually(lambda: len(site.requests_for("/hook")) == len(events))
    for kind in (Generation, Look):
        await eventually(lambda kind=kind: quilt.runtime.store.count(kind))
    return {
        "source": source,
        "weather": weather,
        "tides": tides,
        "page": page["id"],
        "subscription": hook["id"],
        "crawl": crawl["id"],
        "events": [event["id"] for event in events],
    }


async def use_what_format_2_added(quilt, site):
    """A long series with an ignored part, JSON behind a sign-in, a group, a note and packs."""

    def publish(price):
        block = f"<div id=buy><p>Price: ${price}.99</p><p class=views>{price * 7} views</p></div>"
        site.publish(document(f"<h1>Kettle</h1>{block}"), "/kettle")

    publish(60)
    shop = await quilt.add_source(f"{site.origin}/kettle")
    pick = {"selector": "#buy", "ignore": [".views"]}
    price = await quilt.post(f"/v1/sources/{shop}/components", pick)
    for cheaper in range(59, 34, -1):
        publish(cheaper)
        await quilt.refresh(shop)

    def boats(request):
        if "authorization" not in request.headers:
            return Answer(status=401, headers={"WWW-Authenticate": 'Basic realm="harbour"'})
        return Answer('[{"id": 7, "fee": 12.5}]', content_type="application/json")

    sign_in = {"username": "ann", "password": "only-for-this-file"}
    api = await quilt.add_source(site.publish(boats, "/boats"), sign_in=sign_in)
    fee = await quilt.post(f"/v1/sources/{api}/components", {"pointer": "/0/fee"})
    group, _ = await group_of(quilt, site, "Emma")
    board = await quilt.post("/v1/pages", {"title": "Board"})
    await quilt.post(f"/v1/pages/{board['id']}/notes", {"text": "Buy rope"})

    await trim_history(replace(quilt.runtime, clock=lambda: time.time() + DAY))
    assert any(PACK_PREFIX in each.key for each in await blobs_under(quilt.runtime.store, "clip/"))
    return {
        "shop": shop,
        "price": price["id"],
        "fee": fee["id"],
        "group": group["id"],
        "board": board["id"],
    }


async def make(folder):
    with running_site() as site:
        async with quilt_in_process(environment_for(folder / "data")) as quilt:
            ids = await use(quilt, site) | await use_what_format_2_added(quilt, site)
            (folder / "ids.json").write_text(json.dumps(ids))


def anonymous(member):
    return member.replace(uid=0, gid=0, uname="", gname="", deep=False)


def main():
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        asyncio.run(make(folder))
        backup = ["backup", folder / "backup", "--data", folder / "data"]
        subprocess.run([sys.executable, "-m", "pagequilt_launcher", *backup], env={}, check=True)
        with tarfile.open(STORED / f"format-{FORMAT}.tar.xz", "w:xz") as archive:
            archive.add(folder, ".", filter=anonymous)


if __name__ == "__main__":
    main()
