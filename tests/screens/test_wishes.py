from playwright.async_api import expect

from tests.screens.pages import centre_of, click_in_picker
from tests.support.site import document


def board(*views):
    names = ("Harbour reopens", "Tram line approved", "Library open late")
    items = "".join(
        f"<li><a href=/n/{len(name)}>{name}</a> <span>{count} views</span></li>"
        for name, count in zip(names, views, strict=True)
    )
    return document(
        f"<section><h2>Most read</h2><ul>{items}</ul><p>Checked at {views[0]}:00</p></section>"
        "<section><h2>Books</h2><table><tr><th>Book<th>Price<tr><td>Dune<td>£19<tr><td>Emma<td>£8"
        "</table></section>",
        head="<style>section { margin: 20px; padding: 10px; border: 1px solid }</style>",
    )


async def click_text(tab, text):
    await tab.mouse.click(*await centre_of(tab.frame_locator(".stage iframe").get_by_text(text)))


async def test_parts_are_clicked_in_the_picker_and_from_the_blocks_screen(tab, quilt, site):
    source = await quilt.add_source(site.publish(board(11, 22, 33)))
    await tab.goto(f"/#/sources/{source}/pick")
    await click_in_picker(tab, "Most read")
    await tab.get_by_role("button", name="Ignore parts").click()
    await click_text(tab, "22 views")
    await expect(tab.locator(".outline.ignored")).to_have_count(3)
    await tab.get_by_role("button", name="Only this one").click()
    await expect(tab.locator(".outline.ignored")).to_have_count(1)
    await tab.get_by_role("button", name="In every item").click()
    await tab.get_by_role("button", name="Add to page").click()
    await tab.locator(".tile").wait_for()
    (pinned,) = (await quilt.get(f"/v1/sources/{source}/components", pinned=True))["items"]

    await tab.goto(f"/#/components/{pinned['id']}")
    await expect(tab.get_by_text("In 3 items")).to_be_visible()
    await tab.get_by_role("link", name="Choose parts").click()
    await expect(tab.locator(".outline.ignored")).to_have_count(3)
    await click_text(tab, "Checked at")
    await tab.get_by_role("button", name="Save").click()
    await expect(tab.get_by_role("button", name="Count it again")).to_have_count(2)

    site.publish(board(12, 23, 34))
    await quilt.refresh(source)
    assert await quilt.events(source) == []
    await tab.get_by_role("button", name="Count it again").first.click()
    await expect(tab.get_by_role("button", name="Count it again")).to_have_count(1)


async def test_what_is_followed_is_said_and_can_be_turned_round(tab, quilt, site):
    source = await quilt.add_source(site.publish(board(1, 2, 3)))
    await tab.goto(f"/#/sources/{source}/pick")
    await tab.keyboard.down("Shift")
    await click_in_picker(tab, "£19")
    await tab.keyboard.up("Shift")
    await expect(tab.locator(".wishes b")).to_contain_text("Dune")
    await tab.get_by_role("button", name="Follow the place").click()
    await expect(tab.locator(".wishes b")).not_to_contain_text("Dune")
    await tab.get_by_role("button", name="Add to page").click()
    await tab.locator(".tile").wait_for()
    (pinned,) = (await quilt.get(f"/v1/sources/{source}/components", pinned=True))["items"]
    assert pinned["follows"] == "place"

    await tab.goto(f"/#/components/{pinned['id']}")
    await tab.get_by_role("button", name="Follow the thing instead").click()

    await expect(tab.locator("main b").first).to_contain_text("Dune")
    assert await quilt.events(source) == []
