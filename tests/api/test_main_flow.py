from tests.support.site import document


async def test_a_block_is_pinned_shown_and_kept_fresh(quilt, site):
    site.publish(document("<h1>Town</h1><section id=w><h2>Forecast</h2><p>Sun</p></section>"))
    source = await quilt.add_source(site.url)
    weather = await quilt.pin(source, "#w")
    page = await quilt.post("/v1/pages", {"title": "Morning", "components": [weather]})
    assert "Sun" in (await quilt.api.get(f"/p/{page['id']}")).text

    site.publish(document("<h1>Town</h1><section id=w><h2>Forecast</h2><p>Snow</p></section>"))
    await quilt.refresh(source)

    html = (await quilt.api.get(f"/p/{page['id']}")).text
    assert "Snow" in html
    assert "Sun" not in html
    assert "Snow" in (await quilt.component(weather))["html"]
    assert (await quilt.get(f"/v1/sources/{source}/components"))["items"][0]["id"] == weather
