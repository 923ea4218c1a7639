"""From one price to a table of them, in the browser."""

from playwright.async_api import expect

from tests.crawling.test_api import finished
from tests.groups.shop import about, examples, settled, shelve
from tests.screens.pages import is_firefox


async def test_a_pasted_list_becomes_a_table_that_anyone_can_sort(quilt, site, tab, new_tab):
    _, price, _ = await examples(quilt, site)
    urls = [shelve(site, name) for name in ("Emma", "Walden", "Ulysses")]
    await tab.goto(f"/#/components/{price}")
    await tab.get_by_role("link", name="Follow this on other pages").click()
    await tab.get_by_label("The stock of Dune").check()
    pasted = "\n".join(["to read", *urls, site.publish(about(), "/about")])
    await tab.get_by_label("Addresses of the other pages").fill(pasted)
    await tab.get_by_role("button", name="Preview").click()
    await expect(tab.get_by_role("dialog")).to_contain_text("Line 1: ")
    await tab.get_by_role("button", name="Done").click()

    await expect(tab.get_by_text("Found on 3 of 4 new pages.")).to_be_visible()
    await expect(tab.get_by_role("row", name="About us")).to_contain_text("not found")
    await tab.get_by_role("button", name="Remove Ulysses").click()
    await expect(tab.get_by_text("Found on 2 of 3 new pages.")).to_be_visible()
    await tab.get_by_label("Leave out pages").check()
    await tab.get_by_role("button", name="Follow them all").click()

    prices = "tbody td.price.current > bdi"
    await expect(tab.locator(prices)).to_have_text(["£19.99", "£108.50", "£9.25"])
    async with tab.expect_response("**/tables/*"):
        await tab.get_by_role("button", name="Price", exact=True).click()
    await expect(tab.locator(prices)).to_have_text(["£9.25", "£19.99", "£108.50"])

    # A visitor gets the owner's order, and keeps their own when a price changes.
    (page,), (group,) = [(await quilt.get(f"/v1/{each}"))["items"] for each in ("pages", "groups")]
    visitor = await new_tab()
    await visitor.goto((await quilt.post(f"/v1/pages/{page['id']}/links"))["url"])
    await expect(visitor.locator(prices)).to_have_text(["£9.25", "£19.99", "£108.50"])
    await visitor.get_by_role("button", name="Price", exact=True).press("Enter")
    shelve(site, "Emma", "£12.00")
    await quilt.refresh((await settled(quilt, group))["Emma"]["source_id"])
    await expect(visitor.locator(prices)).to_have_text(["£19.99", "£12.00", "£9.25"])

    await tab.bring_to_front()
    await tab.get_by_role("link", name="3 pages").click()
    await finished(quilt, urls[2], max_pages=1)
    await tab.get_by_role("button", name="Add pages").click()
    await tab.get_by_label("Or the pages of a crawl").select_option(index=1)
    async with tab.expect_request("**/rows") as adding:
        await tab.get_by_role("button", name="Preview").click()
    if not is_firefox(tab):  # its driver does not show a request's body
        assert (await adding.value).post_data_json["crawl_pages"] == [1]  # by the watched search
    await expect(tab.get_by_text("Found on 1 of 1 new page.")).to_be_visible()
    await tab.get_by_role("button", name="Follow them all").click()
    await expect(tab.locator(prices)).to_have_count(4)
    await tab.get_by_role("button", name="Alert me").click()
    await tab.get_by_label("Webhook address").fill(site.url)
    await tab.get_by_label("Column", exact=True).select_option(label="Price")
    await tab.get_by_label("Threshold").fill("10")
    await tab.get_by_role("button", name="Save").click()
    await tab.get_by_role("button", name="Done").click()
    (alert,) = (await quilt.get("/v1/subscriptions"))["items"]
    assert alert["group_id"] == group["id"] and alert["conditions"]["threshold"]["value"] == 10
    assert alert["conditions"]["column_id"] == group["columns"][0]["id"]

    await tab.get_by_role("button", name="Delete").click()
    await tab.get_by_role("dialog").get_by_role("button", name="Delete").click()
    await expect(tab.get_by_text("No groups yet")).to_be_visible()
    assert len((await quilt.get("/v1/sources"))["items"]) == 1
