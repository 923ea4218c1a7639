from playwright.async_api import expect

from tests.screens.pages import centre_of, clip_in, followed_town, tile, town_page
from tests.support.waiting import eventually


async def drag(tab, handle, to):
    await tab.mouse.move(*await centre_of(handle))
    await tab.mouse.down()
    await tab.mouse.move(*to, steps=8)
    await tab.mouse.up()


async def test_change_arrives_live_and_only_its_tile_reloads(tab, quilt, site):
    source, page = await followed_town(quilt, site)
    await tab.goto(page["url"])
    news, sport = tile(tab, "Top stories"), tile(tab, "Sport")
    await expect(clip_in(sport)).to_contain_text("Rovers")
    await clip_in(sport).evaluate("body => body.dataset.loaded = 'once'")
    site.requests.clear()

    site.publish(town_page(["Bridge closed", "Harbour reopens"]))
    await quilt.refresh(source)
    await expect(clip_in(news).locator("[data-pq-new]")).to_have_text(["Bridge closed"])
    await expect(tab.locator(".tile mark")).to_have_count(1)
    await expect(clip_in(sport)).to_have_attribute("data-loaded", "once")
    assert len(site.requests) == 1

    await tab.get_by_role("button", name="Mark all seen").click()
    await expect(clip_in(news).locator("[data-pq-new]")).to_have_count(0)

    site.publish("", status=500)
    await quilt.refresh(source)
    await expect(news).to_contain_text("Stale. The site answered HTTP 500")


async def test_tiles_are_arranged_by_pointer_and_by_keyboard(tab, quilt, site):
    _, page = await followed_town(quilt, site)
    await tab.goto(page["url"])
    await expect(tab.get_by_role("navigation")).to_be_visible()

    async def stored_as(*layout):
        async def is_stored():
            tiles = (await quilt.get(f"/v1/pages/{page['id']}"))["tiles"]
            return [(each["title"], each["width"], each["height"]) for each in tiles] == [*layout]

        await eventually(is_stored, f"the layout {layout}")
        await expect(tab.locator(".tile h2")).to_have_text([title for title, *_ in layout])

    await drag(tab, tab.get_by_label("Move Sport"), await centre_of(tile(tab, "Top stories")))
    await stored_as(("Sport", 1, 2), ("Top stories", 1, 2), ("Weather", 1, 2))

    x, y = await centre_of(tab.get_by_label("Resize Sport"))
    await drag(tab, tab.get_by_label("Resize Sport"), (x + 330, y + 160))
    await stored_as(("Sport", 2, 3), ("Top stories", 1, 2), ("Weather", 1, 2))

    await tab.get_by_label("Move Weather").focus()
    for _ in range(2):
        await tab.keyboard.press("ArrowLeft")
    await tab.get_by_label("Resize Weather").press("ArrowUp")
    await stored_as(("Weather", 1, 1), ("Sport", 2, 3), ("Top stories", 1, 2))


async def test_a_notice_leaves_the_copy_of_a_one_row_tile_in_sight(tab, quilt, site):
    source = await quilt.add_source(site.publish(town_page()))
    tiles = [{"component_id": await quilt.pin(source, "#w b"), "width": 1, "height": 1}]
    page = await quilt.post("/v1/pages", {"tiles": tiles})
    site.publish("", status=500)
    await quilt.refresh(source)

    await tab.goto(page["url"])

    await expect(clip_in(tab.locator(".tile"))).to_contain_text("Sunny")
    await expect(tab.locator(".tile iframe")).to_be_in_viewport(ratio=0.99)
    await expect(tab.get_by_text("Stale.")).to_be_in_viewport(ratio=0.99)


async def test_tile_is_renamed_restyled_and_removed(tab, quilt, site):
    _, page = await followed_town(quilt, site)
    await tab.goto(page["url"])
    await tab.get_by_label("Settings of Sport").click()
    await tab.get_by_label("Name").fill("<i>Goals</i>")
    await tab.get_by_label("Look").select_option("reading")
    await tab.get_by_role("button", name="Save").click()
    assert "style=reading" in await tile(tab, "<i>Goals</i>").locator("iframe").get_attribute("src")

    await tab.get_by_label("Settings of Weather").click()
    await tab.get_by_role("button", name="Remove tile").click()
    await expect(tab.locator(".tile h2")).to_have_text(["Top stories", "<i>Goals</i>"])


async def test_read_only_link_is_live_until_it_is_revoked(tab, new_tab, quilt, site):
    source, page = await followed_town(quilt, site)
    await tab.goto(page["url"])
    await tab.get_by_role("button", name="Share").click()
    await tab.get_by_role("button", name="Make a read-only link").click()
    guest = await new_tab()
    await guest.goto(await tab.get_by_label("Copy it now").input_value())
    await expect(guest.get_by_role("button")).to_have_count(0)

    site.publish(town_page(forecast="Snow"))
    await quilt.refresh(source)
    await expect(clip_in(tile(guest, "Weather"))).to_contain_text("Snow")

    await tab.keyboard.press("Escape")
    await tab.get_by_role("button", name="Revoke").click()
    await tab.get_by_role("dialog", name="Revoke").get_by_role("button", name="Revoke").click()
    await expect(guest.get_by_text("This page cannot be shown")).to_be_visible()


async def test_page_is_readable_without_scripts(browser, quilt, site):
    _, page = await followed_town(quilt, site)
    link = await quilt.post(f"/v1/pages/{page['id']}/links")
    tab = await browser.new_page(java_script_enabled=False)
    await tab.goto(link["url"])
    await expect(clip_in(tile(tab, "Weather"))).to_contain_text("Sunny")
