from playwright.async_api import expect

from tests.screens.pages import open_add_screen
from tests.screens.test_management import press
from tests.support.proxies import PASSWORD, USER, running_proxy
from tests.support.site import document


async def test_a_proxy_is_defined_chosen_and_stays_chosen_once_deleted(tab, quilt, site, tmp_path):
    site.publish(document("<h1>Ferries</h1><p>All ferries run today.</p>"))
    async with running_proxy(tmp_path) as proxy:
        await tab.get_by_role("link", name="Admin").click()
        await press(tab, "New proxy")
        typed = {"Name": "Lisbon", "Address": proxy.address, "User name": USER}
        for label, text in (typed | {"Password": PASSWORD}).items():
            await tab.get_by_label(label, exact=True).fill(text)
        await press(tab, "Save")
        await expect(tab.get_by_text(f"{proxy.address} · as {USER}")).to_be_visible()

        await open_add_screen(tab)
        await tab.get_by_text("Fetch it through a proxy").click()
        await tab.get_by_label("Proxy", exact=True).select_option(label="Lisbon")
        await tab.get_by_label("Address of a web page").fill(site.url)
        await press(tab, "Open")
        await tab.wait_for_url("**/pick")
        [source] = (await quilt.get("/v1/sources"))["items"]
        assert (await quilt.checked(source["id"], 1))["state"] == "ok"
    assert {request.caller for request in site.requests} == {proxy.exit}

    await quilt.call("DELETE", f"/v1/proxies/{source['proxy_id']}")
    await quilt.refresh(source["id"])
    await tab.goto(f"/#/sources/{source['id']}")
    await expect(tab.get_by_text("proxy has been deleted")).to_be_visible()
    await press(tab, "Settings")
    await expect(tab.get_by_label("Proxy", exact=True)).to_have_value(source["proxy_id"])
    await tab.get_by_label("Proxy", exact=True).select_option(label="The default route")
    await press(tab, "Save")
    await expect(tab.get_by_role("dialog")).to_have_count(0)
    assert (await quilt.source(source["id"]))["proxy_id"] is None
