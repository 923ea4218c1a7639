"""Reading changes, and managing many sources, through the screens."""

from playwright.async_api import expect

from tests.events.blocks import listing
from tests.events.subscribers import follow
from tests.events.test_comparing import cards
from tests.screens.test_management import press


async def test_changes_come_live_and_are_read_compared_and_searched(tab, quilt, site):
    rest = [("Emma", "In stock"), ("Kim", "In stock")]
    shop = await follow(quilt, site, cards(("Dune", "In stock"), *rest), "/shop")
    news = await follow(quilt, site, listing("a"), "/news")
    await shop.becomes(cards(("Dune", "Sold out"), *rest))
    await tab.reload()
    await tab.get_by_role("link", name="Changes 1 unread").click()
    rows, unread = tab.locator(".change"), tab.locator(".change.unread")
    await expect(rows.locator(".news")).to_contain_text("Dune: In stock")

    await tab.keyboard.type("jo")
    after = tab.frame_locator("iframe[title=After]")
    await expect(after.locator("[data-pq-mark=changed]")).to_have_id("Dune")
    await expect(after.locator("[data-pq-mark=value]")).to_have_text("Sold out")
    await expect(unread).to_have_count(0)

    await news.becomes(listing("&lt;b&gt;bold", "a"))
    await expect(unread.locator(".news a")).to_have_text("Story <b>bold")
    await expect(rows.last).to_be_focused()
    await tab.keyboard.press("m")
    await expect(tab.get_by_role("link", name="Changes 2 unread")).to_be_visible()

    await tab.keyboard.type("/dune")
    await expect(rows).to_have_count(1)
    await press(tab, "Mark these read")
    await expect(tab.get_by_role("link", name="Changes 1 unread")).to_be_visible()
    await tab.get_by_label("Search changes").fill("")
    await press(tab, "Mark all read")
    await expect(tab.get_by_text("Nothing is unread.")).to_be_visible()


async def test_sources_that_need_attention_are_paused_together(tab, quilt, site):
    await follow(quilt, site, listing("a"))
    for name in ("one", "two"):
        await quilt.add_source(site.publish("Broken", f"/{name}", status=500), title=name)
    await tab.goto("/#/sources")

    await press(tab, "Needs attention 2")
    await tab.get_by_label("Select all 2").check()
    await press(tab, "Pause")
    await expect(tab.get_by_text("No source needs attention")).to_be_visible()

    await press(tab, "Paused 2")
    await tab.get_by_label("Select one").check()
    await press(tab, "Check now")
    await expect(tab.get_by_role("dialog")).to_contain_text("oneThe source is paused")
    await press(tab, "Done")
    await tab.get_by_label("Select two").check()
    await press(tab, "Delete")
    await press(tab, "Delete")
    await expect(tab.get_by_role("button", name="All 2")).to_be_visible()
