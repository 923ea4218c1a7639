"""The tiles that pagequilt draws itself: notes, links and headlines."""

import pytest
from selectolax.lexbor import LexborHTMLParser

from tests.api.town import STORIES, page_with, refusal, stream_of, town

SECRET = "k3Jx9QmZ7pLw2Rt8"


async def shared(quilt, page):
    """What a visitor gets, as HTML and as JSON."""
    key = {"key": (await quilt.post(f"/v1/pages/{page}/links"))["key"]}
    paths = (f"/p/{page}", f"/v1/pages/{page}")
    return [(await quilt.api.get(path, params=key)).text for path in paths]


async def test_visitors_get_notes_as_text_and_nothing_that_is_private(quilt, site):
    url = f"{site.publish(town())}?token={SECRET}"
    news = await quilt.pin(await quilt.add_source(url), "#news")
    page = (await quilt.post("/v1/pages", {"components": [news]}))["id"]
    links = [{"url": url}, {"url": "example.com/a#b", "title": "<b>Docs</b>"}]
    notes = f"/v1/pages/{page}/notes"
    await quilt.post(notes, {"title": "<i>", "text": f"<img src=x> {url}", "links": links})
    private = await quilt.post(notes, {"text": "The key is under the mat", "is_private": True})

    html, data = await shared(quilt, page)

    note = LexborHTMLParser(html).css_first(".note")
    assert note.css_first("p").text().startswith("<img src=x>")
    assert not note.css("img, b, i, button")
    assert note.css(".links a")[1].attributes["href"] == "https://example.com/a#b"
    assert not any(each in html + data for each in (SECRET, "the mat", private["id"]))
    assert "the mat" in (await quilt.api.get(f"/p/{page}")).text


@pytest.mark.parametrize("url", ["javascript:alert(1)", "data:text/html,a", "http://a:b@c.org", ""])
async def test_a_link_must_be_a_web_address(composer, url):
    page = await composer.post("/v1/pages", {})
    answer = await composer.api.post(
        f"/v1/pages/{page['id']}/notes", json={"links": [{"url": url}]}
    )
    assert "not an http or https address" in refusal(answer, 422)


async def test_notes_keep_their_places_and_travel_in_an_export(quilt, site):
    _, (news, weather), page = await page_with(quilt, site, "#news", "#weather")
    path = f"/v1/pages/{page}"
    text = await quilt.post(f"{path}/notes", {"text": "Oars", "is_private": True, "position": 1})
    links = await quilt.post(f"{path}/notes", {"links": [{"url": site.url}], "position": 0})
    async with stream_of(quilt.api, f"{path}/live") as until:
        await until("page")
        await quilt.call("PATCH", f"{path}/notes/{text['id']}", {"text": "Rope", "width": 2})
        before = await until("page")
    assert before["order"] == [links["id"], news, text["id"], weather]

    export = await quilt.get("/v1/export")
    await quilt.call("DELETE", path)
    for _ in range(2):
        await quilt.post("/v1/import", export)

    (again,) = (await quilt.get("/v1/pages"))["items"]
    after = await quilt.get(f"/v1/pages/{again['id']}")
    assert after["order"] == before["order"]
    assert after["notes"] == before["notes"][::-1]


async def test_headlines_list_the_items_and_mark_the_new_one(quilt, site):
    source, components, page = await page_with(quilt, site, "#news", "#weather")
    for id in components:
        await quilt.call("PATCH", f"/v1/pages/{page}/tiles/{id}", {"style": "headlines"})
    site.publish(town(stories=("Storm &lt;b&gt; closes the pier", *STORIES)))
    await quilt.refresh(source)

    news, weather = LexborHTMLParser((await quilt.api.get(f"/p/{page}")).text).css(".tile")

    assert [each.text() for each in news.css("li a")] == ["Storm <b> closes the pier", *STORIES]
    assert [each.attributes["href"] for each in news.css(".new a")] == [f"{site.url}news/Storm"]
    assert (len(news.css("iframe")), len(weather.css("iframe"))) == (0, 1)


async def test_headlines_give_visitors_no_secret_of_the_address(quilt, site):
    items = "".join(f"<li><a href='?token={SECRET}&n={n}'>{s}</a>" for n, s in enumerate(STORIES))
    source = await quilt.add_source(f"{site.publish(f'<ul>{items}</ul>')}?token={SECRET}")
    tile = {"component_id": await quilt.pin(source, "ul"), "style": "headlines"}
    page = await quilt.post("/v1/pages", {"tiles": [tile]})

    html, data = await shared(quilt, page["id"])

    assert len(LexborHTMLParser(html).css(".headlines a")) == len(STORIES)
    assert SECRET not in html + data
