import json

from playwright.async_api import expect

from tests.commands.shop import product
from tests.screens.pages import centre_of, clip_in, is_firefox
from tests.support.waiting import eventually


async def test_a_price_alert_takes_a_paste_and_one_click(tab, quilt, site, other_site):
    chat = other_site.publish("", "/chat").replace("http://", "json://")
    await quilt.post("/v1/notification-targets", {"name": "Phone", "url": chat})
    if not is_firefox(tab):  # which is started with this permission
        await tab.context.grant_permissions(["clipboard-write"])
    await expect(tab.get_by_label("Address of a web page")).to_be_focused()
    url = site.publish(product("Dune", "9.99", "Sold out"))
    await tab.evaluate("url => navigator.clipboard.writeText(url)", url)

    await tab.keyboard.press("Control+V")
    await expect(tab.get_by_role("button", name="when it is back in stock")).to_be_visible()
    await tab.get_by_role("button", name="Alert me when the price falls").click()
    await expect(tab.get_by_text("Phone will be told when the price falls.")).to_be_visible()

    (source,) = (await quilt.get("/v1/sources"))["items"]
    for price in ("10.99", "7.49"):
        site.publish(product("Dune", price))
        await quilt.refresh(source["id"])
    (request,) = await eventually(lambda: other_site.requests, "the notification")
    assert "7.49" in json.loads(request.body)["title"]


async def test_a_stock_line_without_an_element_is_picked_by_a_click(tab, site):
    page = product("Dune", "9.99").replace("<p class=stock>In stock</p>", "<i></i> Unavailable")
    await tab.get_by_label("Address of a web page").fill(site.publish(page))
    await tab.keyboard.press("Enter")
    await expect(tab.get_by_role("button", name="when it is back in stock")).to_be_visible()
    await tab.locator(".outline.offered").first.wait_for()
    line = tab.frame_locator(".stage iframe").get_by_text("Unavailable", exact=True)
    await tab.mouse.click(*await centre_of(line))
    await expect(clip_in(tab.locator(".preview"))).to_have_text("Unavailable")
    await tab.get_by_role("button", name="Add to page").click()
    await expect(clip_in(tab.locator(".tile"))).to_have_text("Unavailable")
