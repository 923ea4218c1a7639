import pytest
from playwright.async_api import expect

from tests.screens.pages import click_in_picker, clip_in, town_page


@pytest.mark.parametrize(
    ("where", "visitors_see"),
    [("Only on “Mine”", "Sunny"), ("Everywhere, for visitors too", "Rovers")],
)
async def test_the_user_chooses_whether_visitors_see_a_new_pick(
    where, visitors_see, tab, quilt, stranger, site
):
    source = await quilt.add_source(site.publish(town_page()))
    weather = await quilt.pin(source, "#w")
    tiles = [{"component_id": weather, "width": 2}]
    mine, shared = [
        await quilt.post("/v1/pages", {"title": title, "tiles": tiles})
        for title in ("Mine", "Family")
    ]
    key = (await quilt.post(f"/v1/pages/{shared['id']}/links"))["key"]

    await tab.goto(f"/#/sources/{source}/pick?component={weather}&page={mine['id']}")
    await click_in_picker(tab, "Rovers draw")
    await tab.get_by_role("button", name="Use this block").click()
    await expect(tab.get_by_role("dialog")).to_contain_text("also on “Family”")
    await tab.get_by_label("Use the new pick").select_option(label=where)
    await tab.get_by_role("button", name="Use it").click()

    await expect(clip_in(tab.locator(".tile"))).to_contain_text("Rovers")
    (own,) = (await quilt.get(f"/v1/pages/{mine['id']}"))["tiles"]
    (theirs,) = (await stranger.get(f"/v1/pages/{shared['id']}", key=key))["tiles"]
    assert own["width"] == 2 and visitors_see in theirs["text"]
