"""A page's best offers, each seen on its site and as a tile on a personal page."""

import io
from dataclasses import dataclass, field
from pathlib import Path

from PIL import Image

from benchmarks.fidelity.judging import Sighting, faults_of
from tests.support.quilt import ADMIN_TOKEN
from tests.support.waiting import eventually

SEEING = Path(__file__).with_name("seeing.js").read_text()
WINDOW = {"width": 1280, "height": 900}
TALLEST = 5000  # pixels of a page that are photographed
DRAWING_MS = 2500  # charts grow into place


@dataclass
class Pair:
    url: str
    title: str
    selector: str
    size: tuple[int, ...] = ()  # the tile's columns and rows
    is_hidden: bool = False
    faults: list[str] = field(default_factory=list)
    block: Image.Image | None = None
    tile: Image.Image | None = None

    @property
    def verdict(self) -> str:
        return "hidden" if self.is_hidden else "flawed" if self.faults else "faithful"


async def pairs_of(quilt, browser, url: str, count: int) -> list[Pair]:
    source = await quilt.add_source(url, render="auto")
    offers = (await quilt.get(f"/v1/sources/{source}/components"))["items"][:count]
    page = await quilt.post("/v1/pages", {"components": [offer["id"] for offer in offers]})
    pairs = [
        Pair(url, offer["title"], offer["selector"], (tile["width"], tile["height"]))
        for offer, tile in zip(offers, page["tiles"], strict=True)
    ]
    blocks = await _on_the_site(browser, pairs, url)
    tiles = await _as_tiles(quilt, browser, pairs, page)
    for pair, block, tile in zip(pairs, blocks, tiles, strict=True):
        if block:
            pair.faults = faults_of(block, tile) if tile else ["the tile is empty"]
    await quilt.call("DELETE", f"/v1/sources/{source}")
    return pairs


async def _on_the_site(browser, pairs: list[Pair], url: str) -> list[Sighting | None]:
    async with await browser.new_context(viewport=WINDOW) as context:
        tab = await context.new_page()
        await tab.goto(url, timeout=120_000)
        await tab.wait_for_timeout(DRAWING_MS)
        screenshot = await _screenshot(tab, full_page=True)
        sightings = []
        for pair in pairs:
            element = await tab.query_selector(pair.selector)
            seen = element and await element.evaluate(SEEING)
            if seen:
                pair.block = screenshot.crop(seen["box"])
            elif element:
                pair.is_hidden = True
            else:
                pair.faults = ["its selector finds nothing on the site"]
            sightings.append(seen and Sighting(seen["texts"], seen["pictures"], screenshot))
        return sightings


async def _as_tiles(quilt, browser, pairs: list[Pair], page: dict) -> list[Sighting | None]:
    async def are_ready():
        for tile in (await quilt.get(f"/v1/pages/{page['id']}"))["tiles"]:
            if tile["state"] == "pending" or not tile["tile_url"]:
                return False
            awaited = f"/v1/sources/{tile['source_id']}/images/"
            if awaited in (await quilt.api.get(tile["tile_url"])).text:
                return False
        return True

    await eventually(are_ready, "the tiles' pictures", seconds=120)
    async with await browser.new_context(
        viewport=WINDOW | {"height": TALLEST},  # so that no tile waits to be scrolled to
        extra_http_headers={"Authorization": f"Bearer {ADMIN_TOKEN}"},
    ) as context:
        tab = await context.new_page()
        await tab.goto(quilt.url + page["url"], timeout=120_000)
        frames = [await tab.wait_for_selector(f'[id="{id}"] iframe') for id in page["components"]]
        for frame in frames:
            content = await frame.content_frame()
            await content.wait_for_url("**/clips/**")
        await tab.wait_for_timeout(1000)
        screenshot = await _screenshot(tab)
        sightings = []
        for pair, id, frame in zip(pairs, page["components"], frames, strict=True):
            pair.tile = screenshot.crop(await _box_of(tab.locator(f'[id="{id}"]')))
            block = await (await frame.content_frame()).query_selector("[data-pq=clip]")
            seen = block and await block.evaluate(SEEING)
            inside = screenshot.crop(await _box_of(frame))
            sightings.append(seen and Sighting(seen["texts"], seen["pictures"], inside))
        return sightings


async def _screenshot(tab, **options) -> Image.Image:
    area = {"x": 0, "y": 0, "width": WINDOW["width"], "height": TALLEST}
    png = await tab.screenshot(clip=area, timeout=120_000, **options)
    return Image.open(io.BytesIO(png)).convert("RGB")


async def _box_of(element) -> tuple[float, ...]:
    box = await element.bounding_box()
    return box["x"], box["y"], box["x"] + box["width"], box["y"] + box["height"]
