import json

from playwright.async_api import expect

from tests.formats.documents import BOOKS, JSON
from tests.screens.pages import click_in_picker, clip_in, tile


async def test_a_click_picks_a_json_value(tab, quilt, site):
    source = await quilt.add_source(site.publish(json.dumps({"books": BOOKS}), content_type=JSON))
    await tab.goto(f"/#/sources/{source}/pick")

    await click_in_picker(tab, "12.5")
    await expect(clip_in(tab.locator(".preview"))).to_have_text("12.5")
    await tab.get_by_role("button", name="Add to page").click()

    await expect(clip_in(tile(tab, "price of Ulysses"))).to_have_text("12.5")
