from playwright.async_api import expect

from tests.moving.files import old_store, saved
from tests.moving.market import open_market
from tests.moving.test_importing import send
from tests.screens.test_management import press
from tests.support.site import document


async def test_a_file_is_previewed_imported_and_reported_on(tab, quilt, site):
    open_market(site)
    await tab.get_by_role("link", name="Bring them all").click()
    await tab.get_by_label("Where from").select_option(label="A list of addresses")
    await tab.get_by_label("Or paste").fill("milk and eggs")
    await press(tab, "Preview")
    await expect(tab.get_by_text("no web address to follow")).to_be_visible()

    jobs = {"name": "urls.yaml", "mimeType": "text/yaml", "buffer": saved("urls.yaml", site)}
    await tab.get_by_label("File", exact=True).set_input_files(jobs)
    await press(tab, "Preview")
    await press(tab, "1 cannot come")
    await expect(tab.locator(".watches li")).to_contain_text(["It is a shell command"])
    assert (await quilt.get("/v1/sources"))["items"] == []

    await press(tab, "Import 5 watches")
    await press(tab, "4 whole")
    await expect(tab.locator(".watches li")).to_have_count(4)
    await expect(tab.get_by_text("Ignoring .views: 3 parts")).to_be_visible()
    await expect(tab.get_by_role("progressbar")).to_be_hidden()


async def test_a_watch_that_is_not_found_is_picked_by_hand(tab, quilt, site):
    url = site.publish(document("<section><h2>Sale</h2><p>Lanterns at half price</p></section>"))
    file = old_store({"url": url, "title": "Lanterns", "css_filter": "#old", "tag": "Shops"})
    report = await send(quilt, "changedetection", file)
    await tab.goto(f"/#/imports/{report['id']}")
    await tab.get_by_role("link", name="Pick it").click()
    await tab.locator(".offers input").first.check()
    await press(tab, "Add to page")

    await tab.wait_for_url("**/p/**")
    (page,) = (await quilt.get("/v1/pages"))["items"]
    titles = [(await quilt.component(id))["title"] for id in page["components"]]
    assert (page["title"], titles) == ("Shops", ["Lanterns"])
