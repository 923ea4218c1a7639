"""A value's chart, its tile, and the alert form that shows it."""

from playwright.async_api import expect

from tests.events.subscribers import follow
from tests.screens.pages import downloaded


def price(text):
    return f"<p>Steel kettle <b>{text}</b></p>"


async def test_a_block_s_screen_charts_its_value(quilt, site, tab):
    block = await follow(quilt, site, price("$59.99"))
    await block.becomes(*map(price, ["$64.00", "$39.99", "$44.50"]))

    await tab.goto(f"/#/components/{block.id}")

    facts = tab.locator(".facts > div")
    await expect(facts.filter(has_text="Lowest")).to_contain_text("$39.99")
    await expect(facts.filter(has_text="Highest")).to_contain_text("$64.00")
    await expect(tab.locator(".readout")).to_contain_text("$44.50")
    await tab.get_by_role("slider").press("Home")
    await expect(tab.locator(".readout")).to_contain_text("$59.99")
    assert "$39.99" in await downloaded(tab, "Download CSV")


async def test_a_tile_shows_the_value_to_its_owner_and_to_visitors(quilt, site, tab, new_tab):
    block = await follow(quilt, site, price("$50.00"))
    page = await quilt.post("/v1/pages", {"components": [block.id]})
    await tab.goto(page["url"])
    await tab.get_by_role("button", name="Settings of").click()
    await tab.get_by_label("Look").select_option("value")
    await tab.get_by_role("button", name="Save").click()
    await expect(tab.locator(".trend")).to_contain_text("No change yet")
    visitor = await new_tab()
    await visitor.goto((await quilt.post(f"/v1/pages/{page['id']}/links", {}))["url"])

    await block.becomes(price("$40.00"))

    for each in (tab, visitor):
        await expect(each.locator(".trend")).to_have_text("$40.00 ▼ 20% was $50.00")
        await expect(each.get_by_role("img", name="Its last 2 values")).to_be_visible()
    await block.becomes(price("Sold out"))
    await expect(visitor.locator(".trend")).to_contain_text("Sold out. This was the last.")


async def test_the_alert_form_shows_the_value_and_asks_when_it_is_open(quilt, site, tab):
    block = await follow(quilt, site, price("1,659 €"))
    await tab.goto(f"/#/components/{block.id}")
    await tab.get_by_role("button", name="Alert me").click()
    await tab.get_by_label("Webhook address").fill(site.url)
    await tab.get_by_label("Threshold").fill("1.6")
    await tab.get_by_label("By at least, in %").fill("2")

    await tab.get_by_role("button", name="Save").click()
    await expect(tab.get_by_role("alert")).to_have_text("Say which number 1,659 € is.")
    await tab.get_by_role("button", name="It is about 2").click()
    await expect(tab.locator(".reading")).to_contain_text("read as 1.659 EUR")
    await tab.get_by_role("button", name="Save").click()
    await tab.get_by_role("button", name="Done").click()

    (alert,) = (await quilt.get("/v1/subscriptions"))["items"]
    assert alert["conditions"]["threshold"]["decimal_mark"] == ","
    await tab.goto(f"/#/alerts/{alert['id']}")
    await expect(tab.locator(".facts > div", has_text="Sent when")).to_contain_text(
        "the value falls below 1.6, and the value falls or rises by at least 2%"
    )


async def test_the_alert_form_says_when_a_block_cannot_tell_of_stock(quilt, site, tab):
    block = await follow(quilt, site, price("$50.00"))
    await tab.goto(f"/#/components/{block.id}")
    await tab.get_by_role("button", name="Alert me").click()

    await tab.get_by_label("back in stock").check()

    await expect(tab.locator(".no-stock")).to_contain_text("says nothing about stock")
