import json

from playwright.async_api import expect

from tests.formats.documents import BOOKS, JSON, rss
from tests.screens.pages import click_in_picker, clip_in, tile


async def test_a_click_picks_a_json_value(tab, quilt, site):
    source = await quilt.add_source(site.publish(json.dumps({"books": BOOKS}), content_type=JSON))
    await tab.goto(f"/#/sources/{source}/pick")

    await click_in_picker(tab, "12.5")
    await expect(clip_in(tab.locator(".preview"))).to_have_text("12.5")
    await tab.get_by_role("button", name="Add to page").click()

    await expect(clip_in(tile(tab, "price of Ulysses"))).to_have_text("12.5")


async def test_the_new_entry_is_highlighted_and_not_an_older_namesake(tab, quilt, site):
    entries = [("3", "Gull Bay", "Edited"), ("2", "Ferries", "Made"), ("1", "Gull Bay", "Made")]
    source = await quilt.add_source(site.publish(rss(*entries[1:]), content_type="text/xml"))
    page = {"title": "Wiki", "components": [await quilt.pin(source, '[data-pointer="/items"]')]}
    await tab.goto((await quilt.post("/v1/pages", page))["url"])

    site.publish(rss(*entries), content_type="text/xml")
    await quilt.refresh(source)

    marked = clip_in(tab.locator(".tile")).locator("article:has([data-pq-new])")
    await expect(marked).to_contain_text(["Edited"])
    await expect(marked).to_have_count(1)
