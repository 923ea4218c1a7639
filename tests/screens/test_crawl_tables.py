from playwright.async_api import expect

from tests.crawling.crawls import publish_tree
from tests.crawling.test_api import finished, until
from tests.crawling.test_tables import FIELDS, PRICES, publish_shop
from tests.screens.pages import centre_of
from tests.screens.test_management import press


async def start(tab, url):
    await tab.get_by_role("link", name="Crawls").first.click()
    await press(tab, "New crawl")
    await tab.get_by_label("Start at").fill(url)
    await tab.get_by_label("Read pages").select_option("static")


async def test_fields_are_clicked_and_the_table_shows_what_changed(tab, quilt, site):
    publish_shop(site, PRICES)
    await start(tab, site.url)
    await tab.get_by_label("Make a table of").select_option("click")
    await tab.get_by_label("An example page").fill(f"{site.origin}/Dune")
    await press(tab, "Start")
    await expect(tab.locator(".stage.ready")).to_be_visible()
    for text in ("Dune", "£19.99"):
        words = tab.frame_locator(".stage iframe").get_by_text(text)
        await tab.mouse.click(*await centre_of(words))
    await press(tab, "Start the crawl")

    names = tab.locator(".crawl-table td:first-child")
    await expect(names).to_have_text(list(PRICES))
    await tab.get_by_role("button", name="price").click()
    await expect(names).to_have_text(["Walden", "Emma", "Dune", "Ulysses"])
    await expect(tab.locator(".badge")).to_have_text("finished")
    assert (await quilt.get("/v1/sources"))["items"] == []

    publish_shop(site, PRICES | {"Emma": 7})
    await press(tab, "Run again")
    await expect(tab.get_by_text("Since the last run: 1 changed.")).to_be_visible()
    await expect(tab.get_by_text("was £8.99")).to_be_visible()


async def test_a_row_that_earlier_runs_may_have_missed_is_explained(tab, quilt, site):
    publish_shop(site, PRICES)
    path = await finished(quilt, site.url, like=f"{site.origin}/Dune", fields=FIELDS, max_pages=4)
    publish_shop(site, dict(reversed(PRICES.items())))
    await tab.evaluate("path => location.hash = path", path.removeprefix("/v1"))
    await press(tab, "Run again")

    await expect(
        tab.get_by_text("Since the last run: 1 discovered, 1 unconfirmed.")
    ).to_be_visible()
    await expect(tab.get_by_text("may be old on the site")).to_be_visible()
    await expect(tab.locator(".crawl-table .badge")).to_have_text(["discovered"])


async def test_a_running_crawl_lists_its_pages_and_asks_before_it_is_cancelled(tab, site):
    url = publish_tree(site, 2)
    site.publish("", "/n?1", status=429, headers={"Retry-After": "3600"})
    await start(tab, url)
    await press(tab, "Start")

    await expect(tab.get_by_role("button", name="Follow", exact=True)).to_have_count(1)
    await press(tab, "Cancel")
    await expect(tab.locator(".badge")).to_have_text("running")
    await press(tab, "End it")
    await expect(tab.locator(".badge")).to_have_text("cancelled")


async def test_a_table_is_made_of_a_block_that_is_followed(tab, quilt, site):
    publish_shop(site, PRICES)
    source = await quilt.add_source(f"{site.origin}/Emma")
    pin = await quilt.post(f"/v1/sources/{source}/components", {"selector": ".price"})
    await until(quilt, f"/v1/components/{pin['id']}", lambda each: each["state"] == "current")

    await start(tab, site.url)
    await tab.get_by_label("Make a table of").select_option("pinned")
    await expect(tab.get_by_label("On pages like")).to_be_visible()
    await press(tab, "Start")

    prices = [f"£{price:.2f}" for price in PRICES.values()]
    await expect(tab.locator(".crawl-table td:first-child")).to_have_text(prices)
