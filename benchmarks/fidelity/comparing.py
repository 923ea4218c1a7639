"""A page's best offers, each seen on its site and as a tile on a personal page."""

import io
from dataclasses import dataclass, field
from pathlib import Path

from PIL import Image

from benchmarks.fidelity.judging import Sighting, faults_of
from benchmarks.rows import require
from tests.support.quilt import ADMIN_TOKEN
from tests.support.waiting import eventually

SEEING = Path(__file__).with_name("seeing.js").read_text()
# A selector may be for the page as served, whose blocks a script has since wrapped or moved.
# It may then find another element, so the one with the same words comes first.
FINDING = """([selector, served]) => {
    const block = new DOMParser().parseFromString(served, "text/html").querySelector(selector);
    const alike = block ? [...document.getElementsByTagName(block.localName)] : [];
    const wordsOf = (each) => each?.textContent.replace(/\\s/g, "");
    const [found, words] = [document.querySelector(selector), wordsOf(block)];
    return (words && [found, ...alike].find((each) => wordsOf(each) === words)) || found;
}"""
WINDOW = {"width": 1280, "height": 900}
TALLEST = 7000  # pixels of a page that are photographed
HEADER = 120  # pixels that may stay at the top of the window as a page scrolls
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
    state = await quilt.source(source)
    require(not state["problem"], f"{url} cannot be read: {state['problem']}")

    async def offered():
        return (await quilt.get(f"/v1/sources/{source}/components"))["items"][:count]

    offers = await eventually(offered, f"the offers of {url}")
    page = await quilt.post("/v1/pages", {"components": [offer["id"] for offer in offers]})
    pairs = [
        Pair(url, offer["title"], offer["selector"], (tile["width"], tile["height"]))
        for offer, tile in zip(offers, page["tiles"], strict=True)
    ]
    blocks = await _on_the_site(browser, pairs, url, state["rendered"])
    tiles = await _as_tiles(quilt, browser, pairs, page)
    for pair, block, tile in zip(pairs, blocks, tiles, strict=True):
        if block:
            pair.faults = faults_of(block, tile) if tile else ["the tile is empty"]
    await quilt.call("DELETE", f"/v1/sources/{source}")
    return pairs


async def _on_the_site(
    browser, pairs: list[Pair], url: str, is_rendered: bool
) -> list[Sighting | None]:
    async with await browser.new_context(viewport=WINDOW) as context:
        tab = await context.new_page()
        await tab.goto(url, timeout=120_000)
        await tab.wait_for_timeout(DRAWING_MS)
        served = "" if is_rendered else await (await context.request.get(url)).text()
        handles = [await tab.evaluate_handle(FINDING, [pair.selector, served]) for pair in pairs]
        elements = [handle.as_element() for handle in handles]
        found = [element and await element.evaluate(SEEING) for element in elements]
        screenshot = await _scrolled_screenshot(tab, max(s["box"][3] if s else 1 for s in found))
        sightings = []
        for pair, element, seen in zip(pairs, elements, found, strict=True):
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
        for pair, id in zip(pairs, page["components"], strict=True):
            frame = await tab.wait_for_selector(f'[id="{id}"] iframe')  # it may have been swapped
            pair.tile = screenshot.crop(await _box_of(tab.locator(f'[id="{id}"]')))
            await (content := await frame.content_frame()).wait_for_url("**/clips/**")
            block = await content.query_selector("[data-pq=clip]")
            seen = block and await block.evaluate(SEEING)
            inside = screenshot.crop(await _box_of(frame))
            sightings.append(seen and Sighting(seen["texts"], seen["pictures"], inside))
        return sightings


async def _screenshot(tab) -> Image.Image:
    return Image.open(io.BytesIO(await tab.screenshot(timeout=120_000))).convert("RGB")


async def _scrolled_screenshot(tab, bottom: float) -> Image.Image:
    """A window at a time: pages lay themselves out anew when it is resized."""
    whole = Image.new("RGB", (WINDOW["width"], min(int(bottom) + 1, TALLEST)), "white")
    for top in reversed(range(0, whole.height, WINDOW["height"] - HEADER)):
        reached = await tab.evaluate("top => (scrollTo({top, behavior: 'instant'}), scrollY)", top)
        skipped = HEADER if reached else 0
        window = (await _screenshot(tab)).crop((0, skipped, WINDOW["width"], WINDOW["height"]))
        whole.paste(window, (0, round(reached) + skipped))
    return whole


async def _box_of(element) -> tuple[float, ...]:
    box = await element.bounding_box()
    return box["x"], box["y"], box["x"] + box["width"], box["y"] + box["height"]
